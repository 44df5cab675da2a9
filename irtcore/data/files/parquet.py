"""Parquet files."""

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from irtcore.data.files.table import Table, frame_columns, stack_chunks
from irtcore.data.limits import check_bytes, check_table
from irtcore.errors import DataError

_CHUNK_CELLS = 4_000_000


def read_parquet(content: bytes) -> Table:
    try:
        file = ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        check_table(meta.num_rows, meta.num_columns)
        unpacked = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
        check_bytes(unpacked, "Unpacked, the file")
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        batches = file.iter_batches(_CHUNK_CELLS // max(1, len(names)), columns=names)
        frames = (batch.to_pandas(ignore_metadata=True) for batch in batches)
        return Table(tuple(stack_chunks(map(frame_columns, frames))))
    except (pa.ArrowException, OSError) as error:
        raise DataError("The Parquet file cannot be opened: it is damaged or cut short.") from error
