"""Unseen answers on a grid of two blocks, with the items on the first block and their gates on the second.

An unseen cell has the probability Σ_y P(y | q) · P(gate y = 0 | r), and nothing else ties the blocks
together. So only the persons who have such cells need an array over the pairs of nodes (q, r), and only
those cells enter it one by one. A posterior covers a small part of the pairs. Every third node shows where,
and persons with similar posteriors are then integrated on a rectangle that holds them all.
"""

from collections.abc import Iterator
from math import isqrt
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.chunks import Counted, dense
from irtcore.engine.integration import exponentiate
from irtcore.engine.kernel import Kernel

_STRIDE = 3
_PAIRS_IN_A_WINDOW = 200_000
"""Counted on the whole grid. Fewer would save less than a window's fixed cost."""


class UnseenPairs:
    def __init__(
        self, kernel: Kernel, features: Floats, table: Floats, coupling: Floats, dtype: type[np.floating]
    ) -> None:
        """`features` and the kernel's costs `table` are at the nodes of both blocks, laid end to end."""
        assert kernel.structure.unseen is not None
        self.kernel, (self._items, self._gates) = kernel, kernel.structure.unseen
        self.shape, cut = coupling.shape[1:], coupling.shape[1]
        self.n_items, self._features = len(self._items), features[:, :cut]
        self._answers = np.exp(kernel.unseen_answers(self._features, table[:, :cut]))
        self._shut = np.exp(-table[:, cut:][self._gates])
        self._chances = self._answers.mT @ self._shut + 1e-300
        self.dtype = dtype
        self.logs = np.asarray(np.log(np.vstack([self._chances, coupling])), dtype)
        """(row, q, r): a row for each item, and then each population's prior."""
        self.counts = np.zeros(self.logs.shape)
        """The posterior weight of the persons for whom each row counts."""

    def finish_gradient(self, counts: Floats) -> Floats:
        """Spread the cells over the answers that they may hide, into the `counts` of the kernel's costs.

        Return the weight of all persons with unseen answers on the pairs, by population.
        """
        kernel, structure, cut = self.kernel, self.kernel.structure, self.shape[0]
        assert kernel.gradient is not None
        ratios = self.counts[: self.n_items] / self._chances
        answers, shut = self._answers * (self._shut @ ratios.mT), self._shut * (self._answers @ ratios)
        counts[self._items, :cut] += answers.sum(axis=1)
        for gates, own in zip(self._gates.T, shut.swapaxes(0, 1), strict=True):
            counts[gates, cut:] += own
        rows = structure.cell_rows[self._items]
        counts[rows[rows >= 0], :cut] += answers[rows >= 0]
        answers[~structure.structured[self._items]] = 0
        kernel.gradient.intercepts[kernel.latent_class, self._items] += answers.sum(axis=2)
        kernel.gradient.slopes[self._items] += answers @ self._features.T
        return self.counts[self.n_items :]


class _Window(NamedTuple):
    """Some persons, on a rectangle of pairs."""

    places: Ints
    q: slice
    r: slice
    mask: Floats
    """(row, person)"""
    mass: Floats
    """(q, r, person)"""


class PairPosterior:
    """Of those persons in a chunk who have unseen answers. Their masses lack a factor exp(`peak`)."""

    def __init__(self, pairs: UnseenPairs, unseen: Counted, priors: Counted, logs: Floats) -> None:
        """`logs` (node, person) is the log-likelihood of all that was seen, in a part for each block.

        `priors` says to which of the grid's populations each person belongs.
        """
        self._pairs, dtype = pairs, pairs.dtype
        mask, n_items = dense(unseen.mask) > 0, pairs.kernel.structure.n_items
        self.persons, used = np.flatnonzero(mask.any(axis=0)), mask.any(axis=1)
        self._rows = np.concatenate([unseen.rows[used] - n_items, priors.rows + pairs.n_items])
        self._mask: Floats = np.concatenate([mask[used], priors.mask], dtype=dtype).take(self.persons, axis=1)

        logs, cut = logs.take(self.persons, axis=1), pairs.shape[0]
        sides = logs[:cut], logs[cut:]
        peaks = [side.max(axis=0) for side in sides]
        self._sides = [np.asarray(side - peak, dtype) for side, peak in zip(sides, peaks, strict=True)]
        self.peak = peaks[0] + peaks[1]
        self._windows = [self._window(*rectangle) for rectangle in self._rectangles()]
        for window in self._windows:
            self.peak[window.places] += exponentiate(window.mass.reshape(-1, len(window.places)))

    def _window(self, places: Ints, q: slice, r: slice) -> _Window:
        """Its `mass` is still a logarithm."""
        mask, logs = self._mask.take(places, axis=1), self._pairs.logs[self._rows, q, r]
        mass = (logs.reshape(len(logs), -1).T @ mask).reshape(*logs.shape[1:], -1)
        mass += self._sides[0][q].take(places, axis=1)[:, None]
        mass += self._sides[1][r].take(places, axis=1)
        return _Window(places, q, r, mask, mass)

    def _rectangles(self) -> Iterator[tuple[Ints, slice, slice]]:
        """Yield persons, and the nodes of each block outside which their mass is lost in rounding."""
        everyone, (n_first, n_second) = np.arange(len(self.persons)), self._pairs.shape
        n_windows = len(everyone) * n_first * n_second // _PAIRS_IN_A_WINDOW
        if n_windows < 2:
            yield everyone, slice(None), slice(None)
            return
        rough = self._window(everyone, *[slice(None, None, _STRIDE)] * 2).mass
        profiles = rough.max(axis=1), rough.max(axis=0)
        floor = profiles[0].max(axis=0) + np.log(np.finfo(rough.dtype).eps) - 1
        (q_low, q_high), (r_low, r_high) = (_extent(~(profile < floor)) for profile in profiles)
        n_across = isqrt(min(n_windows, len(everyone)))
        for strip in np.array_split(np.argsort(r_low + r_high), min(n_windows, len(everyone)) // n_across):
            for own in np.array_split(strip[np.argsort((q_low + q_high)[strip])], n_across):
                yield (
                    own,
                    slice(q_low[own].min(), q_high[own].max()),
                    slice(r_low[own].min(), r_high[own].max()),
                )

    def margins(self) -> Floats:
        """Return (node of either block, person)."""
        margins, cut = (
            np.zeros((sum(self._pairs.shape), len(self.persons)), self._mask.dtype),
            self._pairs.shape[0],
        )
        for places, q, r, _, mass in self._windows:
            margins[:cut][q, places] = np.ones(mass.shape[1], mass.dtype) @ mass
            margins[cut:][r, places] = mass.sum(axis=0)
        return margins

    def mass(self) -> Floats:
        """Return (person, q, r)."""
        whole = np.zeros((len(self.persons), *self._pairs.shape), self._mask.dtype)
        for places, q, r, _, mass in self._windows:
            whole[places, q, r] = mass.transpose(2, 0, 1)
        return whole

    def across(self, first: Floats, second: Floats) -> Floats:
        """Return Σ mass · first[q] · second[..., r]: (..., person)."""
        across = np.empty((*second.shape[:-1], len(self.persons)))
        for places, q, r, _, mass in self._windows:
            summed = np.asarray(first[q], mass.dtype) @ mass.reshape(len(mass), -1)
            across[..., places] = second[..., r] @ summed.reshape(mass.shape[1:])
        return across

    def add_gradient(self, scale: Floats) -> None:
        """`scale` is each of the chunk's persons' weight over their total mass."""
        scale = np.asarray(scale[self.persons], self._mask.dtype)
        for places, q, r, mask, mass in self._windows:
            counts = (mask * scale[places]) @ mass.reshape(-1, len(places)).T
            self._pairs.counts[self._rows, q, r] += counts.reshape(-1, *mass.shape[:2])


def _extent(kept: Bools) -> tuple[Ints, Ints]:
    """Return the ends of each person's nodes, just inside those not kept: (every third node, person)."""
    low, high = kept.argmax(axis=0), len(kept) - kept[::-1].argmax(axis=0)
    return np.maximum(_STRIDE * (low - 1) + 1, 0), _STRIDE * high
