"""A run of samples' fits as a Parquet file. It may come from an upload, so it is checked as it is read."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from irtcore.apart import read_apart
from irtcore.errors import DataError
from irtcore.study.analysis import check_name
from irtcore.study.columns import FIT_COLUMNS, MAX_MESSAGE, STATUSES
from irtcore.study.design import Study

PART = re.compile(r"results/([0-9]{12})-([0-9]{12})\.parquet")
_TEXT = [name for name, kind in FIT_COLUMNS.items() if kind == pa.string()]


def part_name(samples: range) -> str:
    return f"results/{samples.start:012}-{samples.stop:012}.parquet"


def encode_part(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Return one row per fit, with a column for each measure.

    Measures are noise that does not compress, and a file with no compression cannot swell when it is read.
    """
    measures = dict.fromkeys(name for row in rows for name in row if name not in FIT_COLUMNS)
    kinds = {**FIT_COLUMNS, **dict.fromkeys(measures, pa.float64())}
    table = pa.table(
        {name: pa.array([row.get(name, np.nan) for row in rows], kind) for name, kind in kinds.items()}
    )
    sink = pa.BufferOutputStream()
    pq.write_table(
        table, sink, compression="none", use_dictionary=_TEXT, write_statistics=False, store_schema=False
    )
    return sink.getvalue().to_pybytes()


def decode_part(raw: bytes, study: Study, samples: range) -> pd.DataFrame:
    """Return the fits in a file that should hold `samples` of the study."""
    try:
        file = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=_TEXT)
        _check_layout(file, len(raw), len(samples) * len(study.analyses))
        table = file.read(use_threads=False)
        for name in _TEXT:
            for chunk in table[name].chunks:
                _require((pc.max(pc.utf8_length(chunk.dictionary)).as_py() or 0) <= MAX_MESSAGE)
        _require(all(column.null_count == 0 for column in table.columns))
        part = table.to_pandas(ignore_metadata=True, use_threads=False).astype(dict.fromkeys(_TEXT, "str"))
        number = sample_numbers(part, study)
        _require(bool(((number >= samples.start) & (number < samples.stop)).all()))
        _require(part["condition"].between(0, study.n_conditions - 1).all())
        _require(part["model"].isin(study.labels).all() and part["status"].isin(STATUSES).all())
        # A message goes into failures.csv, where it must not begin as a formula does.
        _require(part["message"].str.match("[A-Za-z_]|$").all())
        _require(not part.duplicated(["condition", "replication", "model"]).any())
    except (pa.ArrowException, OSError, KeyError, ValueError):
        raise DataError(_damaged(samples)) from None
    return part


def decode_apart(raw: bytes, study: Study, samples: range) -> pd.DataFrame:
    """Decode a file in another process, since Arrow aborts the process on some damaged files."""
    return read_apart(decode_part, raw, study, samples, refusal=_damaged(samples))


def _damaged(samples: range) -> str:
    return (
        f"{part_name(samples)} is damaged, or belongs to another study. "
        "Delete it, and its samples will be run again."
    )


def sample_numbers(part: pd.DataFrame, study: Study) -> np.ndarray:
    return part["replication"].to_numpy() * study.n_conditions + part["condition"].to_numpy()


def _check_layout(file: pq.ParquetFile, n_bytes: int, most_rows: int) -> None:
    """Refuse, before any values are read, what would take much more memory than the file's own size."""
    schema, metadata = file.schema_arrow, file.metadata
    _require(schema.names[: len(FIT_COLUMNS)] == list(FIT_COLUMNS) and len(set(schema.names)) == len(schema))
    for column in schema:
        check_name(column.name, "a measure")
        kind = column.type.value_type if column.name in _TEXT else column.type
        _require(kind == FIT_COLUMNS.get(column.name, pa.float64()))
    _require(metadata.num_rows <= most_rows and metadata.num_rows * (len(schema) - len(_TEXT)) * 8 <= n_bytes)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    _require(sum(group.num_rows for group in groups) == metadata.num_rows)
    for group in groups:
        for number in range(group.num_columns):
            chunk = group.column(number)
            _require(chunk.compression == "UNCOMPRESSED" and chunk.num_values == group.num_rows)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError
