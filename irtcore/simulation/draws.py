"""Random numbers that depend on the seed alone, and the transformations that inputs apply to them.

Each cell keeps its own numbers whatever the settings and sizes, so a small step changes few cells.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError

Seed = int | Sequence[int] | np.random.SeedSequence

_GOLDEN = (5**0.5 - 1) / 2
# The jump of PCG64.jumped. Strides that are powers of two would leave the rows with equal low bits.
_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835
_ROWS_PER_STREAM = 4096
_CELLS_AT_ONCE = 16_000


class Draws:
    """Numbered streams of rows. A row is unchanged by how many rows or columns are asked for."""

    def __init__(self, seed: Seed) -> None:
        try:
            self._bits = np.random.PCG64([None] if seed is None else seed)
        except (TypeError, ValueError):
            raise DataError(f"The seed is {seed!r}, but must be a whole number, 0 or above.") from None
        self._origin = self._bits.state
        self._generator = np.random.Generator(self._bits)

    def uniform(self, stream: int, n_rows: int, n_columns: int, first_row: int = 0) -> Floats:
        self._bits.state = self._origin
        self._bits.advance((stream * _ROWS_PER_STREAM + first_row) * _STRIDE % 2**128)
        numbers = np.empty((n_rows, n_columns))
        for row in numbers:
            self._generator.random(out=row)
            self._bits.advance(_STRIDE - n_columns)
        return numbers

    def normal(self, stream: int, n_rows: int, n_columns: int) -> Floats:
        return ndtri(self.uniform(stream, n_rows, n_columns).clip(2.0**-54))


def item_runs(n_items: int, n_persons: int) -> list[slice]:
    """Cut the items into runs whose cells stay in the processor's cache."""
    run = max(1, _CELLS_AT_ONCE // n_persons)
    return [slice(first, min(first + run, n_items)) for first in range(0, n_items, run)]


def scattered(n: int, step: float = _GOLDEN) -> Floats:
    """Return n points spread evenly over (0, 1) in a scrambled order, the same whatever n."""
    return (0.5 + step * np.arange(n)) % 1


def scrambled_ranks(n: int, step: float = _GOLDEN) -> Ints:
    """Return 0 … n − 1 in an order unrelated to position. Another irrational step gives another order."""
    return scattered(n, step).argsort().argsort()


def evenly_spread(n: int, step: float = _GOLDEN) -> Floats:
    """Return the n mid-quantiles of U(−1, 1) in scrambled order."""
    return (2 * scrambled_ranks(n, step) + 1) / n - 1


def stretch(values: Sequence, n: int) -> tuple:
    """Return n of the values, taken evenly from first to last."""
    return tuple(values[(2 * i + 1) * len(values) // (2 * n)] for i in range(n))


def lower_root(covariance: Floats) -> Floats:
    """Return lower-triangular L with L Lᵀ = Σ, also where Σ is singular, which LAPACK refuses.

    Being triangular, it leaves the earlier variables as they are when a later one's correlations change.
    """
    root = np.zeros_like(covariance, float)
    for column in range(len(root)):
        rest = covariance[column:, column] - root[column:] @ root[column]
        if rest[0] > 1e-12:
            root[column:, column] = rest / np.sqrt(rest[0])
    return root


def is_correlation_matrix(matrix: Floats) -> bool:
    return bool(
        np.allclose(matrix, matrix.T)
        and np.allclose(np.diag(matrix), 1)
        and np.linalg.eigvalsh(matrix)[0] > -1e-9
    )


def pick(probabilities: Floats, uniform: Floats) -> Ints:
    """Return the category in which each uniform number falls. (category, ...), (...) -> (...)"""
    above = np.zeros_like(uniform)
    picked = np.zeros(uniform.shape, np.int8)
    for probability in probabilities[:0:-1]:
        above += probability
        picked += uniform < above
    return picked
