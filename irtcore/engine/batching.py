"""Cutting persons into the batches in which the observed information is the cheapest to sum.

A batch has a fixed cost, and fewer persons have fewer items between them. Where persons share few items, as
in a sparse bank, their covariances are best taken singly, each on the person's own items.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Ints
from irtcore.engine.booklets import booklet_starts
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Support
from irtcore.engine.structure import Structure

_CACHED_NUMBERS = 2_400_000
_PER_BATCH, _PER_SINGLE_PERSON = 3_000_000, 100_000
"""In nanoseconds."""
_SPARSE = 2
"""Booklets are looked for if all persons together have so many times the items of one."""


class Batch(NamedTuple):
    persons: Ints
    supports: list[Support]
    """Of the whole chunk, in the form that serves these persons."""
    singly: bool


def cheapest_batches(
    structure: Structure, chunk: Chunk, supports: list[Support], parameters_per_item: float
) -> Iterator[Batch]:
    """An unseen answer ties a split's sides together, so the persons who have one are taken apart."""
    mask = chunk.mask() > 0
    is_tied = mask[structure.unseen_rows].any(axis=0)
    for tied, of_kind in ((False, supports), (True, [each._replace(in_blocks=None) for each in supports])):
        if len(persons := np.flatnonzero(is_tied == tied)):
            yield from _cut(mask, persons, of_kind, parameters_per_item)


def _cut(mask: Bools, order: Ints, supports: list[Support], parameters_per_item: float) -> Iterator[Batch]:
    """The persons keep the chunk's `order`, which in large data is by booklet. Its middle stands for all."""
    sample = mask[:, np.roll(order, -(len(order) // 2))]
    firsts = sample.argmax(axis=1)[sample.any(axis=1)]
    width = 10 + parameters_per_item * np.bincount(firsts, minlength=len(order)).cumsum()
    sizes, own_width = np.arange(1, len(order) + 1), 10 + parameters_per_item * sample.sum(axis=0).mean()
    n_nodes = all_nodes = sum(np.diff(each.starts)[order].mean() for each in supports)
    if supports[0].in_blocks is not None:
        n_nodes /= 4  # Only the latent distribution's parameters need the pairs.
    together = 8 * width**2 / sizes + 0.03 * n_nodes * width**2
    singly = _PER_SINGLE_PERSON + own_width**2 * (8 + 0.03 * all_nodes) + 3 * own_width * all_nodes
    nanoseconds = _PER_BATCH / sizes + 10 * n_nodes * width + np.minimum(together, singly)
    nanoseconds[1:][(sizes * n_nodes * width)[1:] > _CACHED_NUMBERS * len(supports)] = np.inf
    best = nanoseconds.argmin()
    runs, size, is_single = [order], sizes[best], bool(singly < together[best])
    if not is_single and width[-1] > _SPARSE * own_width:
        # A batch that lies across two booklets has the items of both.
        booklets = np.split(order, booklet_starts(mask[:, order]))
        if len(booklets) > 1 and len(order) / len(booklets) > size / 2:  # Or the batches would be too many.
            runs, size = booklets, np.isfinite(nanoseconds).sum()
    for run in runs:
        for batch in np.array_split(run, -(-len(run) // size)):
            yield Batch(batch, supports, is_single)
