"""One pass over the posteriors, which gathers all that infit, outfit, RMSD, item curves and Q3 need.

With E and V the mean and variance of an item's score x at the latent values, and ⟨ ⟩ the mean over a person's
posterior, infit is Σ⟨(x − E)²⟩ / Σ⟨V⟩, outfit is the mean of ⟨(x − E)² / V⟩, and the residual is x − ⟨E⟩.
Where a model describes omitting too, the chances are those of a score given that the item was answered.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from irtcore.arrays import Floats, Ints
from irtcore.engine.integration import Posterior, Support
from irtcore.engine.likelihood import ChunkPosteriors, Likelihood
from irtcore.engine.threads import numerics
from irtcore.fitting.checks.pair_sums import PairTotals
from irtcore.fitting.checks.scored_items import ScoredItems
from irtcore.fitting.solution import Solution

LEVELS = np.linspace(-5, 5, 51)
"""The abilities at which curves are observed, in SDs from the mean of the person's group."""
_SHARED_POINTS = 400
"""With no more points than this, a dense matrix of the persons' posteriors is the faster."""


class Residuals:
    """Sums over the persons, under their weights."""

    @numerics
    def __init__(
        self, items: ScoredItems, solution: Solution, likelihood: Likelihood, *, only_pairs: bool = False
    ) -> None:
        """With `only_pairs`, the sums for items and curves stay 0, which halves the work."""
        self._only_pairs = only_pairs
        self._items, self._solution, specification = items, solution, solution.specification
        self._values = specification.structure.parameters.values(solution.free)
        # In many dimensions the rules err far more than single precision does.
        self._dtype: type[np.floating] = (
            np.float32 if specification.structure.n_dimensions > 2 else np.float64
        )
        self._values_of_items = self._values._replace(
            slopes=self._values.slopes.astype(self._dtype),
            intercepts=self._values.intercepts.astype(self._dtype),
        )
        shape = len(specification.groups), len(specification.items)
        self.count, self.weight, self.squared_weight = np.zeros((3, *shape))
        """(group, item): of the persons with a score."""
        self.squares, self.variances, self.standardised, self.scatter = np.zeros((4, *shape))
        """(group, item): ⟨(x − E)²⟩, ⟨V⟩, ⟨(x − E)² / V⟩, and the sampling variance of Σ⟨(x − E)² − V⟩."""
        self.observed, self.expected = np.zeros((2, *shape, items.n_scores, len(LEVELS)))
        """(group, item, score, level): posterior counts."""
        self.positions = np.zeros((*shape, len(LEVELS)))
        """(group, item, level): the abilities behind those counts, which lie a little off the level."""
        self.density = np.zeros((shape[0], len(specification.abilities), len(LEVELS)))
        """(group, ability, level): of all persons, whichever items they have."""
        self._pairs = PairTotals(shape[1])
        self.abilities = np.zeros((len(specification.observations.weights), len(specification.abilities)))
        """(person, ability): posterior means, in the engine's units."""

        apart = likelihood.unmerged(specification.observations)
        person_at = np.argsort(apart.chunks.column)
        for visit in apart.visits(self._values, apart=True):
            self._add(visit, person_at[visit.columns])
        self.pairs, self.pair_count = self._pairs.result()
        """(item, item): of the residuals."""

    def _add(self, visit: ChunkPosteriors, persons: Ints) -> None:
        all_scores = self._items.scores(persons).T
        group = int(visit.chunk.population[0]) // self._solution.specification.n_strata
        weights = visit.chunk.weights
        used = np.flatnonzero((all_scores >= 0).any(axis=1))
        scores = all_scores[used]
        present = 1.0 * (scores >= 0)
        means = np.zeros((1 if self._only_pairs else 6, *scores.shape))
        for latent_class, posterior in enumerate(visit.posteriors):
            for support, own, abilities in self._sides(posterior, used):
                mass = _mass_matrix(support, visit.class_probabilities[latent_class])
                points = support.points.astype(self._dtype)
                chances = self._items.chances(self._values_of_items, latent_class, points)[used[own]]
                chances /= chances.sum(axis=1, keepdims=True) + np.finfo(chances.dtype).tiny
                for total, moment in zip(means, _moments(chances), strict=False):
                    total[own] += (mass @ moment.T).T
                if self._only_pairs:
                    continue
                counts = (present[own] * weights) @ mass
                for ability in abilities:
                    on = self._items.ability[used[own]] == ability
                    items, (reported, levels) = used[own[on]], self._levels(group, ability, support.points)
                    by_person = (mass @ levels) * weights[:, None]
                    chosen = scores[own[on], None] == np.arange(chances.shape[1])[:, None]
                    self.observed[group, items] += np.tensordot(1.0 * chosen, by_person, 1)
                    self.expected[group, items] += np.tensordot(chances[on] * counts[on, None], levels, 1)
                    self.positions[group, items] += (counts[on] * reported) @ levels
                    self.density[group, ability] += by_person.sum(axis=0)
                    self.abilities[persons, ability] += mass @ support.points[ability]

        self._pairs.add(used, scores >= 0, present * (scores - means[0]), weights)
        if self._only_pairs:
            return

        mean, mean_square, variance, inverse, ratio, ratio_square = means
        squares = present * (scores * (scores - 2 * mean) + mean_square)
        standardised = present * (scores * (scores * inverse - 2 * ratio) + ratio_square)
        variance *= present
        self.count[group, used] += present @ (weights > 0)
        self.weight[group, used] += present @ weights
        self.squared_weight[group, used] += present @ weights**2
        self.squares[group, used] += squares @ weights
        self.variances[group, used] += variance @ weights
        self.standardised[group, used] += standardised @ weights
        self.scatter[group, used] += (squares - variance) ** 2 @ weights**2

    def _sides(self, posterior: Posterior, used: Ints) -> Iterator[tuple[Support, Ints, Ints]]:
        """Yield nodes, the places in `used` of the items that need no others, and the abilities on them."""
        specification = self._solution.specification
        structure, abilities = specification.structure, np.array(specification.abilities)
        past = structure.past_split[self._items.answer_rows[used]]
        supports = posterior.margins() if (past == past[:, :1]).all() else [posterior.support()]
        if len(supports) == 1:
            yield supports[0], np.arange(len(used)), abilities
            return
        for side, support in enumerate(supports):
            if len(own := abilities[(abilities >= structure.split) == side]):
                yield support, np.flatnonzero(past[:, 0] == side), own

    def _levels(self, group: int, ability: int, z: Floats) -> tuple[Floats, Floats]:
        """Return each point's reported ability, and its shares in the two nearest levels: (point, level)."""
        solution = self._solution
        reported = solution.transform[ability, ability] * (z[ability] - solution.origin[ability])
        place = np.interp(reported, _levels_of(solution)[group, ability], np.arange(len(LEVELS)))
        below, shares = place.astype(np.intp).clip(0, len(LEVELS) - 2), np.zeros((len(place), len(LEVELS)))
        every = np.arange(len(place))
        shares[every, below], shares[every, below + 1] = below + 1 - place, place - below
        return reported, shares


def _levels_of(solution: Solution) -> Floats:
    """Return `LEVELS` on the reported scale: (group, dimension, level)."""
    means, covariances = solution.marginals
    return means[..., None] + np.sqrt(np.einsum("gdd->gd", covariances).clip(1e-4))[..., None] * LEVELS


def _mass_matrix(support: Support, shares: Floats) -> Floats | sparse.csr_array:
    """Return the posteriors as (person, point), each times the person's share in their class."""
    mass = support.mass * np.repeat(shares, np.diff(support.starts))
    matrix = sparse.csr_array((mass, support.point, support.starts), (len(shares), support.points.shape[1]))
    return matrix.toarray() if matrix.shape[1] <= _SHARED_POINTS else matrix


def _moments(chances: Floats) -> Iterator[Floats]:
    """Yield E, E², V, 1 / V, E / V and E² / V: (item, score, point) -> (item, point) each."""
    scores = np.arange(chances.shape[1], dtype=chances.dtype)
    mean = np.asarray(scores @ chances, float)
    yield mean
    square = mean**2
    variance = np.maximum(scores**2 @ chances - square, 1e-9 if chances.dtype == float else 1e-5)
    yield from (square, variance, 1 / variance, mean / variance, square / variance)
