"""The fit of the whole test: C2 (Cai & Monroe 2014), and the residual correlations of SRMSR.

With e the residuals of each group's margins, Ξ their covariance and Δ their derivatives by the parameters,

    C2 = eᵀΞ⁻¹e − eᵀΞ⁻¹Δ (ΔᵀΞ⁻¹Δ)⁻ ΔᵀΞ⁻¹e,    df = the number of margins − the rank of Δ.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.cancelling import checkpoint
from irtcore.data.missingness import person_chunks
from irtcore.engine.threads import numerics
from irtcore.fitting.checks.margins import Margins, ModelMargins
from irtcore.fitting.checks.pair_sums import PairSums, PairTotals, effective_size, weights_of_pairs
from irtcore.fitting.checks.populations import Band, bands_by_group, chances_in, normal_rule
from irtcore.fitting.checks.scored_items import FEWEST_ANSWERS, ScoredItems

MOST_MARGINS = 3000
"""In one group. Their covariance is a dense matrix."""
_MOST_OPERATIONS = 1e11
_MOST_SUMS = 5_000_000
"""Of items² times bands. It bounds the memory that SRMSR takes."""
_NODES_FOR_MEANS, _NODES_FOR_THE_REST = 4096, 512
"""The residuals are small differences, so their means need finer integration than Ξ and Δ do."""
_STEP = 1e-6


class _Observed(NamedTuple):
    """What one band's persons answered."""

    band: Band
    shares: Floats
    """(item, score): the weight of those who have the score."""
    sums: PairSums
    n_both: Floats
    """(item, item): how many answered both."""
    patterns: Bools
    """(pattern, item): the sets of cells that the model describes."""
    weights: Floats
    squared_weights: Floats
    """(pattern,)"""


class WholeTest:
    """Pairs that fewer than `FEWEST_ANSWERS` of a group answered are left out, and so are such items."""

    @numerics
    def __init__(self, items: ScoredItems, free: Floats) -> None:
        self._items, self._free, specification = items, free, items.specification
        self._mapping = specification.structure.parameters
        self._values = self._mapping.values(free)
        self._fine = normal_rule(specification, self._values, _NODES_FOR_MEANS)
        self._coarse = normal_rule(specification, self._values, _NODES_FOR_THE_REST)
        self.bands = bands_by_group(specification, self._values)
        self.n_margins = self.most_margins = self.n_pairs = 0
        self.size = 0.0
        """The effective number of persons behind a margin, on average, summed over the groups."""
        self._groups: list[tuple[Margins, list[_Observed], Floats]] = []
        self._squares, self._operations = np.zeros(3), 0.0
        self.is_too_large = len(specification.items) ** 2 * sum(map(len, self.bands)) > _MOST_SUMS
        for bands in filter(None, [] if self.is_too_large else self.bands):
            self._add_group([self._observed(band) for band in bands])

    @property
    def srmsr(self) -> float:
        """The groups count by their weight."""
        return float(np.sqrt(self._squares[1] / self._squares[0])) if self._squares[0] else np.nan

    @property
    def srmsr_by_chance(self) -> float:
        """The most that sampling alone would give on average."""
        return float(np.sqrt(self._squares[2] / self._squares[0])) if self._squares[0] else np.nan

    @property
    def is_affordable(self) -> bool:
        return self.most_margins <= MOST_MARGINS and self._operations <= _MOST_OPERATIONS

    def _observed(self, band: Band) -> _Observed:
        specification = self._items.specification
        n_items, weights = len(specification.items), specification.observations.weights[band.persons]
        shares, sums, end = np.zeros((n_items, self._items.n_scores)), PairTotals(n_items), 0
        described = self._items.described(band.persons)
        for scores in person_chunks(np.where(described, self._items.scores(band.persons), np.int8(-1))):
            checkpoint()
            own = weights[end : (end := end + len(scores))]
            shares += np.transpose([own @ (scores == score) for score in range(shares.shape[1])])
            sums.add(np.arange(n_items), scores.T >= 0, 1.0 * scores.T.clip(0), own)
        packed = np.ascontiguousarray(np.packbits(described, axis=1))
        _, firsts, pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
        by_pattern = (np.asarray(np.bincount(pattern, each), float) for each in (weights, weights**2))
        return _Observed(band, shares, *sums.result(), described[firsts], *by_pattern)

    def _moved(self, band: Band, free: Floats, *, fine: bool = False) -> tuple[Floats, Floats]:
        """Return the chances (item, score, point) and the points' weights under some parameters."""
        checkpoint()
        nodes, node_weights = self._fine if fine else self._coarse
        values = self._mapping.values(free)
        weights = np.outer(values.class_shares[band.population], node_weights).ravel()
        return chances_in(self._items, values, band, nodes), weights

    def _add_group(self, bands: list[_Observed]) -> None:
        count = np.sum([each.n_both for each in bands], axis=0)
        if not (pairs := np.triu(count >= FEWEST_ANSWERS, 1)).any():
            return
        possible = self._moved(bands[0].band, self._free)[0].any(axis=2)
        shares = possible & (possible.cumsum(axis=1) > 1) & (count.diagonal() >= FEWEST_ANSWERS)[:, None]
        (item, score), (first, second) = np.nonzero(shares), np.nonzero(pairs)
        margins = Margins(item, score, first, second)
        self.n_margins += margins.size
        self.n_pairs += len(first)
        self.most_margins = max(self.most_margins, margins.size)
        n_points = len(self._coarse[1]) * self._items.specification.structure.n_classes
        # Work on each element of a matrix costs as much as some hundred terms of a product.
        terms = margins.size / 3 + sum(n_points + len(each.patterns) + 300 for each in bands)
        self._operations += margins.size**2 * terms
        # A derivative takes all items' chances anew, at some hundred terms for each.
        n_moved = np.isin(
            self._mapping.population[self._mapping.item < 0], [-1, bands[0].band.population]
        ).sum()
        self._operations += 200.0 * len(bands) * n_moved * n_points * possible.size

        sums, totals = np.zeros((4, *count.shape)), np.zeros(margins.size)
        for each in bands:
            model = ModelMargins(margins, *self._moved(each.band, self._free, fine=True))
            sums += np.multiply(model.sums, _given(each))
            totals += (
                margins.of(each.shares, each.sums.products) - model.means * each.sums.weight[margins.items]
            )
        self._groups.append((margins, bands, totals))
        observed = PairSums(*np.sum([each.sums for each in bands], axis=0))
        weight, squared = np.sum([(each.weights.sum(), each.squared_weights.sum()) for each in bands], axis=0)
        sizes = count * effective_size(weight, squared) / sum(len(each.band.persons) for each in bands)
        self.size += sizes[margins.items].mean()
        residuals = (observed.correlations - PairSums(*sums).correlations)[pairs]
        if (defined := np.isfinite(residuals)).any():
            by_chance = (1 / sizes[pairs][defined]).mean()
            self._squares += weight * np.array([1, (residuals[defined] ** 2).mean(), by_chance])

    @numerics
    def c2(self) -> tuple[float, int]:
        """Return the statistic and its degrees of freedom."""
        gram = np.zeros((len(self._free) + 1,) * 2)
        for margins, bands, residuals in self._groups:
            covariance = np.zeros((margins.size, margins.size))
            columns = np.zeros((margins.size, len(gram)))
            columns[:, -1] = residuals
            for each in bands:
                model = ModelMargins(margins, *self._moved(each.band, self._free))
                covariance += model.covariance() * margins.overlaps(each.patterns, each.squared_weights)
                columns[:, :-1] += (
                    self._slopes(margins, model, each.band) * _given(each)[margins.items][:, None]
                )
            covariance[np.diag_indices_from(covariance)] += 1e-9 * covariance.diagonal() + 1e-12
            used = np.flatnonzero(columns.any(axis=0))
            # The transpose is the same matrix in LAPACK's order, which saves a copy.
            root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
            whitened = solve_triangular(root, columns[:, used], lower=True, check_finite=False)
            gram[np.ix_(used, used)] += whitened.T @ whitened

        scale = (gram.diagonal()[:-1] + 1e-3) ** -0.5
        sizes, axes = np.linalg.eigh(gram[:-1, :-1] * scale * scale[:, None])
        rank = min(int((sizes > 1e-9).sum()), self._items.specification.n_parameters)
        kept = slice(len(sizes) - rank, None)
        explained = ((gram[-1, :-1] * scale) @ axes[:, kept]) ** 2 @ (1 / sizes[kept])
        return max(float(gram[-1, -1] - explained), 0.0), self.n_margins - rank

    def _slopes(self, margins: Margins, model: ModelMargins, band: Band) -> Floats:
        """Return (margin, parameter). One parameter of every item is moved at once."""
        slopes, every = np.zeros((margins.size, len(self._free))), np.arange(margins.size)
        owner = self._owner
        for parameters in self._turns:
            step = _STEP * np.isin(np.arange(len(owner)), parameters)
            changes = (self._moved(band, self._free + step)[0] - model.chances) / _STEP
            of_item = np.full(len(changes), -1)
            of_item[owner[parameters]] = parameters
            for item, by_item in zip(margins.items, model.item_slopes(changes), strict=True):
                moved = of_item[item] >= 0
                slopes[every[moved], of_item[item[moved]]] += by_item[moved]
        for parameter in np.flatnonzero(
            (owner < 0) & np.isin(self._mapping.population, [-1, band.population])
        ):
            step = _STEP * (np.arange(len(owner)) == parameter)
            slopes[:, parameter] = model.residuals(*self._moved(band, self._free + step)) / _STEP
        return slopes

    @cached_property
    def _owner(self) -> Ints:
        """(parameter,): its item, or −1."""
        return np.append(self._items.item_of_row, -1)[self._mapping.item]

    @cached_property
    def _turns(self) -> list[Ints]:
        """The first parameter of each item, then the second, and so on."""
        own = np.flatnonzero(self._owner >= 0)
        turn = pd.Series(own).groupby(self._owner[own]).cumcount().to_numpy()
        return [own[turn == each] for each in np.unique(turn)]


def _given(observed: _Observed) -> Floats:
    """Return the weight of the persons who were given both items: (item, item)."""
    return weights_of_pairs(observed.patterns.T, observed.weights)
