"""The gradient c of persons' log-likelihoods at their nodes, and its covariance over their posteriors.

Each latent class has a list of `NodeGradients`, of which the last is on the class's whole support.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from irtcore.arrays import Floats, Ints
from irtcore.engine.integration import Support


class NodeGradients(NamedTuple):
    """Some elements of c, times √(weight · mass), at the nodes of a support or of one of its margins."""

    places: Ints
    """(run, element)"""
    cuts: list[int]
    """Between runs of persons. The elements of the prior are other parameters in each population."""
    values: Floats
    """(element, node)"""
    support: Support
    node: Ints
    """For each node of the whole support, its own."""

    def means(self) -> Floats:
        """Return √weight · E[c]: (place, person)."""
        roots = np.sqrt(self.support.mass, dtype=self.values.dtype)
        # `reduceat` is as fast, but would hold the interpreter lock against a thread beside this one.
        means = self.values @ sparse.csc_array((roots, np.arange(len(roots)), self.support.starts))
        return _block_diagonal([means[:, start:stop] for start, stop in pairwise(self.cuts)])

    def parts(self, mass: Floats) -> Floats:
        """Return the root of the share that each node of the whole support has of its own."""
        return np.sqrt(mass / (self.support.mass[self.node] + 1e-300))

    def products(self, other: "NodeGradients", mass: Floats) -> Floats:
        """Return Σ weight · E[c cᵀ] between these places and the other's. `mass` is the whole support's.

        These elements have one run, unless they are the other's.
        """
        values = np.asarray(other.values, self.values.dtype).T
        if other.support is not self.support:
            shape = self.values.shape[1], other.values.shape[1]
            shares = np.asarray(self.parts(mass) * other.parts(mass), values.dtype)
            values = sparse.coo_array((shares, (self.node, other.node)), shape) @ values
        runs = pairwise(self.support.starts[other.cuts].tolist())
        blocks: list[Floats] = [self.values[:, start:stop] @ values[start:stop] for start, stop in runs]
        return _block_diagonal(blocks) if other is self else np.hstack(blocks)

    def by_person(self, whole: Support) -> Iterator[tuple[Ints, Floats]]:
        """Yield the places where a person's c is not 0, and its values on the whole support."""
        used = np.logical_or.reduceat(self.values != 0, self.support.starts[:-1], axis=1).T
        parts, starts = self.parts(whole.mass), self.support.starts.tolist()
        for places, (first, last) in zip(self.places, pairwise(self.cuts), strict=True):
            for person in range(first, last):
                rows, nodes = used[person].nonzero()[0], slice(*whole.starts[person : person + 2])
                own = self.values[rows, starts[person] : starts[person + 1]]
                yield places[rows], own.take(self.node[nodes] - starts[person], axis=1) * parts[nodes]


def summed_covariance(by_class: list[list[NodeGradients]], means: Floats) -> Floats:
    """Return Σ weight · Cov(c) over the persons, given all the `means` laid end to end: (place, place)."""
    covariance, end = -(means @ means.T), 0
    for parts in by_class:
        spans = [slice(end, end := end + each.places.size) for each in parts]
        for (one, rows), (other, columns) in combinations_with_replacement(zip(parts, spans, strict=True), 2):
            products = one.products(other, parts[-1].support.mass)
            covariance[rows, columns] += products
            if one is not other:
                covariance[columns, rows] += products.T
    return covariance


def own_covariances(by_class: list[list[NodeGradients]]) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield pairs of each person's own places, with weight · Cov(c) added to its mirror image."""
    wholes = [parts[-1].support for parts in by_class]
    streams = [[each.by_person(parts[-1].support) for each in parts] for parts in by_class]
    for person in range(len(wholes[0].starts) - 1):
        own = [[next(stream) for stream in of_class] for of_class in streams]
        values = _block_diagonal([np.concatenate([each for _, each in parts]) for parts in own])
        masses = [whole.mass[whole.starts[person] : whole.starts[person + 1]] for whole in wholes]
        roots = np.sqrt(np.concatenate(masses))
        values -= (values @ roots)[:, None] * roots
        places = np.concatenate([places for parts in own for places, _ in parts])
        rows, columns, counts = _triangle(len(places))
        products = (values @ values.T).take(rows * len(places) + columns)
        yield places.take(rows), places.take(columns), products * counts


@lru_cache(maxsize=32)
def _triangle(size: int) -> tuple[Ints, Ints, Floats]:
    rows, columns = np.triu_indices(size)
    return rows, columns, 2.0 - (rows == columns)


def _block_diagonal(blocks: list[Floats]) -> Floats:
    """SciPy's function takes longer than the products that it would join."""
    if len(blocks) == 1:
        return np.asarray(blocks[0], float)
    matrix, bottom, right = np.zeros(np.sum([block.shape for block in blocks], axis=0)), 0, 0
    for block in blocks:
        top, left, bottom, right = bottom, right, bottom + block.shape[0], right + block.shape[1]
        matrix[top:bottom, left:right] = block
    return matrix
