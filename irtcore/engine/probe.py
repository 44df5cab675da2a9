"""A rough look at how informative the items are, from a few points of the latent distribution.

It sets the spacing of grids and the scaling of the optimiser, so it affects speed but not the estimates.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.chunks import Chunks
from irtcore.engine.kernel import category_probabilities, item_probabilities
from irtcore.engine.steepness import steps
from irtcore.engine.structure import Structure

_NEAR_THE_CENTRE = np.sqrt(1.5) * np.array([1.0, -1.0]), np.full(2, 1 / 3)
_INTO_THE_TAILS = np.delete(np.polynomial.hermite_e.hermegauss(7), 3, axis=1) / [[1], [np.sqrt(2 * np.pi)]]
"""Nodes and weights for a standard normal, without the centre. Guessing shows only in the lower tail."""


@dataclass(frozen=True, eq=False)
class Tally:
    """How much data each population has."""

    weights: Floats
    item_weights: Floats
    """(population, item): the weight of the persons for whom the item counts."""
    fullest: Floats
    """(population, item): how much each item counts for the persons who have the most items."""
    n_columns: Ints
    n_counted: Ints
    """(population,): the most rows of masks in any of its chunks."""
    covariates: list[Floats]
    evaluated: float
    """The largest share of the items that any chunk needs at its persons' own nodes."""


def tally_data(structure: Structure, chunks: Chunks) -> Tally:
    n, end = structure.n_populations, structure.unseen_rows.stop
    totals, most, n_counted = np.zeros((n, structure.n_rows)), np.zeros(n), np.zeros(n, np.intp)
    for chunk in chunks.stored:
        own = chunk.populations
        totals[own] += chunk.totals().T
        lengths = sum(mask[: rows.searchsorted(end)].sum(axis=0) for rows, mask in chunk.counted)
        longest = chunk.always[:end].sum() + np.maximum.reduceat(lengths, chunk.cuts[:-1])
        most[own] = np.maximum(most[own], longest)
        n_counted[own] = np.maximum(n_counted[own], sum(len(rows) for rows, _ in chunk.counted))
    item_weights, weights = totals[:, : structure.n_items], np.bincount(chunks.population, chunks.weights, n)
    if structure.unseen is not None:
        item_weights[:, structure.unseen.gates[:, 0]] += totals[:, structure.unseen_rows]

    shares = (item_weights + 1e-9) / (weights[:, None] + 1e-9)
    # The items that some lack are scaled up together, to the length of the longest test.
    everyone = shares > 1 - 1e-9
    stretch = (most - everyone.sum(axis=1)) / np.maximum(np.vecdot(shares, ~everyone), 1e-9)
    fullest = np.where(everyone, 1.0, np.minimum(1.0, shares * np.maximum(stretch, 1.0)[:, None]))
    n_columns = np.bincount(chunks.population, minlength=n)
    of_all = np.concatenate([chunk.covariates for chunk in chunks.stored], axis=1)
    covariates = [of_all[:, start:stop] for start, stop in pairwise([0, *n_columns.cumsum().tolist()])]
    widest = max(chunk.always.sum() + sum(len(rows) for rows, _ in chunk.counted) for chunk in chunks.stored)
    evaluated = max(widest, 1) / structure.n_items if structure.has_only_item_rows else 1.0
    return Tally(
        np.asarray(weights, float), item_weights, fullest, n_columns, n_counted, covariates, evaluated
    )


class Probe:
    def __init__(self, structure: Structure, tally: Tally, free: Floats) -> None:
        self.free, self.values = free, structure.parameters.values(free)
        values, d = self.values, structure.n_dimensions
        self.steps = steps(structure, values).reshape(-1, d)
        shares = (tally.weights[:, None] + 1e-9) * values.class_shares
        shares /= shares.sum()
        self.class_shares = shares.sum(axis=0)

        # The centre, and some points on each axis, with the pooled distribution's mean and covariance.
        means = values.means.reshape(-1, d)
        centre = shares.ravel() @ means
        within = values.covariances + (values.regression @ values.regression.mT)[:, None]
        covariance = (shares.ravel() @ within.reshape(-1, d * d)).reshape(d, d)
        covariance += ((means - centre).T * shares.ravel()) @ (means - centre) + 1e-9 * np.eye(d)
        nodes, weights = _INTO_THE_TAILS if structure.guessed else _NEAR_THE_CENTRE
        reach = np.sqrt(d) * (np.linalg.cholesky(covariance)[:, None] * nodes[:, None]).reshape(d, -1)
        self.features = structure.features(centre[:, None] + np.hstack([np.zeros((d, 1)), reach]))
        self.point_weights = np.append(1 - weights.sum(), weights.repeat(d) / d)
        self.probabilities = (
            item_probabilities(structure, values.slopes, values.intercepts[0], self.features)[None]
            if structure.forms
            else category_probabilities(values.slopes, values.intercepts, structure.possible, self.features)
        )
        """(class, item, category, point)"""
        self.general = [
            (form, form.outcome_slopes(np.dstack([values.slopes, values.intercepts[0]]), self.features))
            for form in structure.forms
        ]
        """Each form, with the derivatives of its log probabilities by the logits."""

        by_point = self.probabilities.transpose(3, 0, 1, 2)[..., None]
        deviations = values.slopes - (by_point * values.slopes).sum(axis=-2, keepdims=True)
        for form, by_logits in self.general:
            by_features = by_logits.transpose(3, 0, 1, 2) @ values.slopes[form.items]
            deviations[:, 0, form.items[:, None], form.categories] = by_features
        information = (by_point * deviations).mT @ deviations
        chain = structure.feature_slopes(self.features).T[:, None, None, None]
        information = (information * chain * chain.mT).reshape(*by_point.shape[:3], d * d)
        self.peak_information = (
            (tally.fullest @ information).transpose(2, 0, 1, 3).reshape(len(shares), -1, d, d)
        )
        """(population, point and class, dimension, dimension), for the persons with the most items."""
        typical = np.einsum("q,c,qcid->id", self.point_weights, self.class_shares, information)
        per_person = tally.item_weights / (tally.weights[:, None] + 1e-9)
        self.mean_information = (per_person @ typical).reshape(-1, d, d)
        """(population, dimension, dimension), for an average person."""
