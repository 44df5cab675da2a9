"""Observations as the matrices that the likelihood multiplies, a bounded number of persons at a time.

A person's log-likelihood at z is `scored · (slopes · z + intercepts) − counted · costs(z)`, where `scored`
marks the categories chosen and `counted` the items that count. From here to the integrators, persons are the
last axis, since NumPy is far faster along a long one.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.cancelling import checkpoint
from irtcore.engine.booklets import booklet_numbers, cuts_between
from irtcore.engine.structure import FRACTION, SKIPPED, UNSEEN, Observations, Structure

_MOST_PERSONS = 2500
_MOST_CELLS = 2_000_000
_FEW_ITEMS = 12
_MANY_ITEMS = 100
_SPARSE_SHARE = 0.08
"""Of the cells. Below it, sparse matrices multiply faster."""
_BOOKLET_SHARE = 0.4
_FEWEST_PERSONS, _FEWEST_BOOKLET_CHUNKS = 250, 10


class Counted(NamedTuple):
    """The rows of the kernel's costs that count for only some of a chunk's persons."""

    rows: Ints
    mask: Floats | Bools
    """(row, person)"""


@dataclass(frozen=True, eq=False)
class Chunk:
    """Persons of one population or of several small ones, with only the items that any of them has.

    Large data keep `scored` and the masks as truth values, or as sparse matrices if nearly all are 0.
    Indexing a chunk turns them into arrays of floats.
    """

    cells: Ints
    """Positions in the flattened (item, category)."""
    scored: Floats
    """(cell, person)"""
    always: Floats
    """For each row of the kernel's costs, 1 if it counts for everyone here."""
    counted: tuple[Counted, ...]
    """One for each side of the structure's split, and then one for any unseen answers, which span both."""
    covariates: Floats
    """(covariate, person)"""
    weights: Floats
    population: Ints
    """(person,), in rising order."""

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, persons: slice | Ints) -> "Chunk":
        return self._converted(lambda matrix: dense(_columns(matrix, persons)), persons)

    @cached_property
    def cuts(self) -> list[int]:
        """Where each population's persons begin, and then the number of persons."""
        if self.population[0] == self.population[-1]:
            return [0, len(self)]
        return [0, *(np.flatnonzero(self.population[1:] != self.population[:-1]) + 1).tolist(), len(self)]

    @cached_property
    def populations(self) -> Ints:
        return self.population[self.cuts[:-1]]

    @cached_property
    def runs(self) -> list[slice]:
        """The persons of each of `populations`."""
        return [slice(*ends) for ends in pairwise(self.cuts)]

    @property
    def members(self) -> Floats:
        """(one of `populations`, person): 1 where the person belongs to it."""
        return (self.populations[:, None] == self.population).astype(float)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.scored, np.ndarray)

    def as_floats(self, dtype: type[np.floating]) -> "Chunk":
        """Return the chunk for matrix products in this precision. Sparse matrices stay so."""
        if dtype is np.float32:
            return self._rounded
        return self if self._has_floats else self._converted(lambda each: each.astype(float), slice(None))

    @cached_property
    def _rounded(self) -> "Chunk":
        return self._converted(lambda each: each.astype(np.float32), slice(None))

    def piece(self, persons: slice | Ints) -> "Chunk":
        """Like `part`, but all of a chunk of floats is the chunk itself, with what it has cached."""
        is_whole = isinstance(persons, slice) and persons == slice(0, len(self))
        return self if is_whole and self._has_floats else self.part(persons)

    @cached_property
    def _has_floats(self) -> bool:
        return all(each.dtype == float for each in (self.scored, *(mask for _, mask in self.counted)))

    def part(self, persons: slice | Ints) -> "Chunk":
        """Like indexing, but the matrices are kept as they are here."""
        return self._converted(lambda matrix: _columns(matrix, persons), persons)

    def _converted(self, convert: Callable[[np.ndarray], np.ndarray], persons: slice | Ints) -> "Chunk":
        counted = tuple(Counted(rows, convert(mask)) for rows, mask in self.counted)
        own = self.covariates[:, persons], self.weights[persons], self.population[persons]
        return Chunk(self.cells, convert(self.scored), self.always, counted, *own)

    def stored(self, *, small: bool) -> "Chunk":
        """Return the chunk as it is best kept, in `small` data or in large."""
        n_rows = sum(len(rows) for rows, _ in self.counted)
        if n_rows >= _MANY_ITEMS:
            n_counted = sum(np.count_nonzero(mask) for _, mask in self.counted)
            if n_counted < _SPARSE_SHARE * n_rows * len(self):
                return self._converted(as_sparse, slice(None))
        return self[:] if small else self

    def mask(self) -> Floats:
        """Return (row of the kernel's costs, person): 1 where it counts."""
        full = np.repeat(self.always[:, None], len(self), axis=1)
        for rows, mask in self.counted:
            full[rows] = dense(mask)
        return full

    def totals(self) -> Floats:
        """Return (row of the kernel's costs, population): the weight of the persons for whom it counts."""
        weights = self.members * self.weights
        totals = self.always[:, None] * weights.sum(axis=1)
        for rows, mask in self.counted:
            totals[rows] = mask @ weights.T
        return totals


def _columns(matrix: Any, persons: slice | Ints) -> Any:
    """Indexing an array by a list of columns would be slower, and would give it the other order in memory."""
    if isinstance(persons, slice) or not isinstance(matrix, np.ndarray):
        return matrix[:, persons]
    return matrix.take(persons, axis=1)


def dense(matrix: Any) -> Floats:
    """Return one of a chunk's matrices as an array of floats."""
    return np.asarray(matrix, float) if isinstance(matrix, np.ndarray) else matrix.toarray(order="C")


def as_sparse(matrix: Floats | Bools) -> Any:
    from scipy import sparse  # Slow to import, and few data need it.

    places = np.flatnonzero(matrix)
    values = np.asarray(matrix.ravel()[places], float)
    return sparse.csc_array((values, np.unravel_index(places, matrix.shape)), matrix.shape)


@dataclass(frozen=True, eq=False)
class Chunks:
    stored: tuple[Chunk, ...]
    """In the order of the populations."""
    column: Ints
    """Each person's place when all chunks are laid end to end. Merged persons share one."""
    n_populations: int

    @cached_property
    def starts(self) -> list[int]:
        """Each chunk's first column, and then the number of columns."""
        return list(accumulate(map(len, self.stored), initial=0))

    @cached_property
    def population(self) -> Ints:
        """(column,)"""
        return np.concatenate([chunk.population for chunk in self.stored])

    @cached_property
    def weights(self) -> Floats:
        """(column,)"""
        return np.concatenate([chunk.weights for chunk in self.stored])

    @cached_property
    def by_population(self) -> list[list[Chunk]]:
        own: list[list[Chunk]] = [[] for _ in range(self.n_populations)]
        for chunk in self.stored:
            for population, run in zip(chunk.populations, chunk.runs, strict=True):
                own[population].append(chunk if len(chunk.runs) == 1 else chunk.part(run))
        return own

    def pieces(self, columns: Ints, size: int) -> Iterator[tuple[Chunk, Ints]]:
        """Cut some columns, in rising order, into even pieces of at most `size`. Yield each with its own."""
        first, last = bisect(self.starts, columns[0]) - 1, bisect(self.starts, columns[-1])
        cuts = columns.searchsorted(self.starts[first : last + 1]).tolist()
        for number, (begin, end) in enumerate(pairwise(cuts), first):
            for own in _even_pieces(columns[begin:end], size):
                low, high = int(own[0]) - self.starts[number], int(own[-1]) + 1 - self.starts[number]
                persons = slice(low, high) if high - low == len(own) else own - self.starts[number]
                yield self.stored[number].piece(persons), own


def _even_pieces(persons: Ints, size: int) -> Iterator[Ints]:
    count = -(-len(persons) // size)
    for piece in range(count):
        yield persons[piece * len(persons) // count : (piece + 1) * len(persons) // count]


def neighbours(sizes: Ints, limit: int) -> Iterator[slice]:
    """Cut a list of sizes into runs that sum to no more than the limit, or are one long."""
    first = total = 0
    for place, size in enumerate(sizes.tolist()):
        if total and total + size > limit:
            yield slice(first, place)
            first, total = place, 0
        total += size
    yield slice(first, len(sizes))


def make_chunks(structure: Structure, observations: Observations, *, merge: bool) -> Chunks:
    """Cut the observations into chunks; with `merge`, persons with the same posterior become one."""
    stored, column, filled = [], np.empty(len(observations.weights), np.intp), 0
    for persons in _batches(observations):
        checkpoint()
        chunk, key = _chunk(structure, observations, persons)
        place: Ints = np.arange(len(chunk))
        if merge:
            chunk, place = _merged(structure, chunk, key)
        stored.append(chunk.stored(small=observations.answers.size <= _MOST_CELLS))
        column[persons] = filled + place
        filled += len(chunk)
    return Chunks(tuple(stored), column, structure.n_populations)


def _batches(observations: Observations) -> Iterator[Ints]:
    answers = observations.answers
    largest = min(_MOST_PERSONS, _MOST_CELLS // answers.shape[1] + 1)
    some = answers[:: len(answers) // _FEWEST_PERSONS + 1]
    in_booklets = answers.shape[1] >= _MANY_ITEMS and np.mean(some != SKIPPED) < _BOOKLET_SHARE
    order, sizes = np.argsort(observations.population, kind="stable"), np.bincount(observations.population)
    starts, booklet = list(accumulate(sizes.tolist(), initial=0)), None
    for run in neighbours(sizes, min(largest, _FEWEST_PERSONS) if in_booklets else largest):
        persons, size = order[starts[run.start] : starts[run.stop]], largest
        if in_booklets:
            size = min(size, max(_FEWEST_PERSONS, -(-len(persons) // _FEWEST_BOOKLET_CHUNKS)))
        if len(persons) > size:
            # Persons with the same booklet come together, so that a chunk has few items.
            booklet = booklet_numbers(answers) if booklet is None else booklet
            persons = persons[np.argsort(-booklet[persons], kind="stable")]
            if in_booklets:
                yield from np.split(persons, cuts_between(booklet[persons], size))
                continue
        yield from _even_pieces(persons, size)


def _chunk(structure: Structure, observations: Observations, persons: Ints) -> tuple[Chunk, Bools]:
    """Return the chunk, and the masks of all its `counted` rows as truth values."""
    answers = np.ascontiguousarray(observations.answers.take(persons, axis=0).T)
    counts = answers >= 0
    highest = answers.max(axis=1)
    if observations.top is not None:
        fraction = answers == FRACTION
        counts |= fraction
        highest = np.where(fraction.any(axis=1), observations.top, highest)

    categories = np.arange(structure.possible.shape[1], dtype=np.int8)
    item, category = np.nonzero(structure.possible & (categories > 0) & (categories <= highest[:, None]))
    scored = answers[item] == categories[category, None]
    if observations.top is not None and observations.credit is not None:
        credit = np.broadcast_to(observations.credit, observations.answers.shape)
        tops = np.flatnonzero(category == observations.top[item])
        scored = scored.astype(float)
        scored[tops] += fraction[item[tops]] * credit[persons].T[item[tops]]

    if structure.unseen is not None:
        counts = np.concatenate([counts, answers[structure.unseen.items] == UNSEEN])
    always = np.asarray(counts.all(axis=1))
    if structure.forms:
        rows = structure.cell_rows[item, category]
        counts = np.vstack([counts, np.zeros((structure.n_rows - len(counts), len(persons)), scored.dtype)])
        counts[rows[rows >= 0]] = scored[rows >= 0]
        always = (counts == 1).all(axis=1)
    always[structure.unseen_rows] = False
    partly = np.flatnonzero(counts.any(axis=1) & ~always)
    sides = [partly]
    if structure.split:
        side = 1 * structure.rows_past_split
        side[structure.unseen_rows] = 2
        sides = [partly[side[partly] == each] for each in range(2 + bool(structure.unseen))]
    chunk = Chunk(
        cells=item * len(categories) + category,
        scored=scored,
        always=always.astype(float),
        counted=tuple(Counted(rows, counts[rows]) for rows in sides),
        covariates=np.ascontiguousarray(observations.covariates[persons].T),
        weights=observations.weights[persons],
        population=observations.population[persons],
    )
    return chunk, counts[partly] > 0


def _merged(structure: Structure, chunk: Chunk, counted: Bools) -> tuple[Chunk, Ints]:
    """Merge persons who agree in their sufficient statistics, and return each one's place in the result.

    The log-likelihood is linear in `scored` once the statistics are given, so one person with the weighted
    mean of their answers has exactly the likelihood of them all.
    """
    unchanged = chunk, np.arange(len(chunk))
    statistics: Floats
    if structure.fixed_slopes is not None and structure.n_classes == 1 and not structure.forms:
        statistics = structure.fixed_slopes.reshape(-1, structure.n_dimensions)[chunk.cells].T @ chunk.scored
    elif structure.n_items <= _FEW_ITEMS and structure.possible.shape[1] <= 3:
        statistics = chunk.scored
    elif structure.n_dimensions > 2:
        # Persons are costly here. Two sums of random whole numbers agree only for the same answers.
        statistics = np.random.default_rng(0).integers(2**40, size=(2, len(chunk.cells))) @ (
            1.0 * chunk.scored
        )
    else:
        return unchanged
    # Each run of 52 truth values is one float, exactly.
    patterns = [2.0 ** np.arange(len(run)) @ run for run in np.split(counted, range(52, len(counted), 52))]
    most = (0.8 if structure.n_dimensions <= 2 else 0.98) * len(chunk)
    if any(np.count_nonzero(np.diff(np.sort(pattern))) >= most for pattern in patterns):
        return unchanged
    keys = np.vstack([statistics, *patterns, chunk.covariates, chunk.population])
    order = np.lexsort(keys)
    is_new = np.concatenate([[True], np.diff(keys[:, order]).any(axis=0)])
    starts = np.flatnonzero(is_new)
    if len(starts) > most:
        return unchanged

    place = np.empty_like(order)
    place[order] = np.cumsum(is_new) - 1
    weights = chunk.weights[order] + 1e-100  # Persons of weight 0 still get their scores.
    totals = np.add.reduceat(weights, starts)
    scored = np.add.reduceat(chunk.scored.take(order, axis=1) * weights, starts, axis=1) / totals
    return replace(chunk[order[starts]], scored=scored, weights=totals), place
