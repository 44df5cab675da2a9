"""Finding the booklets in the answers, so that persons who were given the same items are taken together.

It affects only speed. A person's omissions hide which items they were given, but hardly ever which blocks of
items. A block is a set of items that mostly the same persons have, wherever they stand in the data.
"""

import numpy as np

from irtcore.arrays import Bools, Ints
from irtcore.engine.structure import SKIPPED

_SAMPLE = 1000
_MOST_BLOCKS = 62
_LEAST_OVERLAP = 0.45
"""Of the persons who have either of two items, the share who have both. It is about 0.8 within a block, and
at most 1/3 between two blocks that each stand in two booklets."""
_RECENT, _NEW_SHARE = 5, 0.3
"""A booklet begins where so many persons lack this share of the next one's items."""


def booklet_numbers(answers: Ints) -> Ints:
    """Return a number with one bit for each block that a person has, the highest for the largest block.

    (person, item) -> (person,)
    """
    # At random, since booklets are often dealt out in turn.
    sample = answers[np.random.default_rng(0).integers(len(answers), size=_SAMPLE)] != SKIPPED
    numbers = np.zeros(len(answers), np.int64)
    for items in sorted(_blocks(sample), key=len, reverse=True):
        numbers = 2 * numbers + (answers.take(items, axis=1) != SKIPPED).any(axis=1)
    return numbers


def _blocks(given: Bools) -> list[Ints]:
    counts = given.sum(axis=0)
    blocks: list[Ints] = []
    left = counts > 0
    while left.any() and len(blocks) < _MOST_BLOCKS:
        first = left.argmax()
        both = given[given[:, first]].sum(axis=0)
        blocks.append(np.flatnonzero(left & (both > _LEAST_OVERLAP * (counts + counts[first] - both))))
        left[blocks[-1]] = False
    return blocks


def cuts_between(numbers: Ints, size: int) -> Ints:
    """Return cuts about `size` apart in sorted booklet numbers, each where neighbours differ most."""
    count = -(-len(numbers) // size)
    reach = len(numbers) // (4 * count)
    near = (np.arange(1, count) * len(numbers) // count)[:, None] + np.arange(-reach, reach + 1)
    return near[np.arange(count - 1), np.bitwise_count(numbers[near] ^ numbers[near - 1]).argmax(axis=1)]


def booklet_starts(given: Bools) -> Ints:
    """Return where a person has many items that the last few have not. `given` is (item, person)."""
    counts = np.cumulative_sum(given, axis=1, dtype=np.uint8, include_initial=True)  # Overflow does no harm.
    own = given[:, _RECENT:]
    new = own & (counts[:, _RECENT:-1] == counts[:, : -_RECENT - 1])
    starts = _RECENT + np.flatnonzero(new.sum(axis=0) > _NEW_SHARE * own.sum(axis=0))
    return starts[np.diff(starts, prepend=0) >= _RECENT]
