"""Parquet files."""

import re
from dataclasses import replace

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from irtcore.data.files.table import Column, Table, frame_columns, stack_chunks, unnamed
from irtcore.data.limits import check_bytes, check_table
from irtcore.errors import DataError

_CHUNK_CELLS = 4_000_000
_LONG_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
"""With a blank among them these would become floats, which round a long ID."""


def read_parquet(content: bytes) -> Table:
    try:
        file = ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        check_table(meta.num_rows, meta.num_columns)
        unpacked = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
        check_bytes(unpacked, "Unpacked, the file")
        batches = file.iter_batches(_CHUNK_CELLS // max(1, meta.num_columns))
        columns = stack_chunks(map(_columns, batches))
        return Table(tuple(_with_index(columns, file.schema_arrow) if columns else ()))
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise DataError("The Parquet file cannot be opened: it is damaged or cut short.") from error


def _columns(batch: pa.RecordBatch) -> list[Column]:
    batch.validate(full=True)
    return frame_columns(batch.to_pandas(ignore_metadata=True, types_mapper=_LONG_NUMBERS.get))


def _with_index(columns: list[Column], schema: pa.Schema) -> list[Column]:
    """Put the index of a saved DataFrame first, as in CSV. An evenly spaced one is only in the metadata."""
    by_name = {column.name: column for column in columns}
    index: list[Column] = []
    for level in dict(schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(level, str) and level in by_name:
            name = unnamed(len(index)) if re.fullmatch(r"__index_level_\d+__", level) else level
            index.append(replace(by_name[level], name=name))
            columns = [column for column in columns if column is not by_name[level]]
        elif isinstance(level, dict) and level["name"] is not None and str(level["name"]) not in by_name:
            ids = pd.RangeIndex(level["start"], level["stop"], level["step"])
            if columns and len(ids) == len(columns[0].index):  # Other programs filter rows and keep this.
                index.append(Column.of(str(level["name"]), ids.to_numpy()))
    return [*index, *columns]
