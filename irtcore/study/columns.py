"""The columns of a study's tables, besides one for each factor and one for each measure."""

import pyarrow as pa

FIT_COLUMNS = {
    "condition": pa.int64(),
    "replication": pa.int64(),
    "seed": pa.int64(),
    "model": pa.string(),
    "status": pa.string(),
    "message": pa.string(),
    "cpu_seconds": pa.float64(),
}
STATUSES = ("converged", "unconverged", "failed")
SUMMARY_COLUMNS = (
    "model",
    "measure",
    "estimate",
    "mc_error",
    "n_values",
    "n_fits",
    "n_unconverged",
    "n_failed",
)
RESERVED = frozenset((*FIT_COLUMNS, *SUMMARY_COLUMNS))
MAX_MESSAGE = 500


def factor_column(name: str) -> str:
    """Return a factor's column. `model` is taken by the fitted model."""
    return "generating_model" if name == "model" else name
