"""The sampling errors of anything that a fit reports, by linearisation.

A change of the persons' weights moves the parameters by H⁻¹ Σ change · score, with H the observed
information. The changes are those of the replicates, the clusters or the persons (`SamplingUnits`). Only an
unweighted likelihood of a simple random sample has the covariance H⁻¹ itself. Where strata or predictors
explain part of a group's mean and variance, these also depend directly on which persons it has.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.cancelling import checkpoint
from irtcore.data.responses import Responses
from irtcore.data.sampling_units import SamplingUnits, sampling_units
from irtcore.engine.information import observed_information
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.precision import covariance_root, held_items
from irtcore.engine.threads import numerics
from irtcore.fitting.estimates import Estimates
from irtcore.fitting.solution import Marginals, Solution
from irtcore.models.persons import weights_of

Report = Callable[[Solution], Floats]
Dependence = Literal["everything", "distribution", "own item", "own group"]

_STEP = 1e-6
_PERSONS_AT_ONCE = 20_000
_EVERY_ROW, _NO_ROW = -1, -2


@dataclass(frozen=True, eq=False)
class SamplingErrors:
    """Its coordinates are the free parameters and, where persons move them directly, the groups' moments."""

    data: Responses
    solution: Solution
    likelihood: Likelihood
    """Under the rule of integration with which the solution was found."""
    _roots: list[Floats] = field(default_factory=list)
    """The root of H⁻¹, from whichever pass over the persons came first."""

    @cached_property
    def units(self) -> SamplingUnits:
        return sampling_units(self.data, self._weights > 0)

    @property
    def from_information(self) -> bool:
        """Whether the errors of this fit alone are those of the inverse information."""
        designed = self.data.replicates is not None or self.data.clusters is not None
        return not (designed or self.solution.specification.is_pseudo_likelihood)

    @property
    def method(self) -> str:
        """How the errors of this fit are found, in a sentence."""
        source = "the observed information" if self.from_information else self.units.label
        return f"Standard errors are from {source}."

    @property
    def unvaried_groups(self) -> Bools:
        """(group,): where the design gives a group's results no standard error."""
        unvaried = () if self.from_information else self.units.unvaried
        return np.array([group in unvaried for group in self.solution.specification.groups])

    @property
    def small_group_factors(self) -> Floats:
        """(group,): by how much to widen the error of a group's change from one fit to another.

        Such a change rests on the relations within the group, which its p parameters were fitted to. The
        deviations of its n persons are therefore too small, and √((n − 1) / (n − p)) corrects them (HC1 of
        MacKinnon & White 1985). The factor is held below √2.
        """
        specification = self.solution.specification
        population = specification.structure.parameters.population
        n = np.array([len(persons) for persons in self._members]).clip(2)
        p = np.bincount(population[population >= 0] // specification.n_strata, minlength=len(n))
        return np.sqrt((n - 1) / np.maximum(n - p, n / 2))

    @numerics
    def estimates(
        self, report: Report, depends_on: Dependence = "everything", *, paired: bool = False
    ) -> Estimates:
        """Return any smooth function of the solution, with its sampling errors.

        `depends_on` saves time: "distribution" if the items play no part; "own item" or "own group" if
        the first axis is of the fit's items or groups, each with only its own parameters and the scale.
        With `paired`, the result can be combined with those of other fits of the same persons.

            fit.sampling.estimates(lambda solution: solution.marginals.covariances, "own group").errors
        """
        values = report(self.solution)
        slopes, n_free = self._jacobian(report, values, depends_on), len(self.solution.free)
        if paired or not self.from_information:
            scores = self._scores
            deviations = slopes[:, :n_free] @ self._root.T @ self._root @ scores
            if self._n_moments:
                deviations += slopes[:, n_free:] @ self._moment_deviations
            return self._of_units(values, deviations)
        deviations = slopes[:, :n_free] @ self._root.T
        if self._n_moments:
            roots = [
                np.transpose(np.linalg.qr(self._moments(persons).T, mode="r")) for persons in self._members
            ]
            deviations = np.hstack([deviations, slopes[:, n_free:] @ block_diag(*roots)])
        return Estimates(values, deviations.T.reshape(-1, *values.shape), self)

    @cached_property
    def shares(self) -> Estimates:
        """Each group's share of the sample's weight, as paired estimates: (group,)."""
        weights, n_groups = weights_of(self.data), len(self._members)
        codes = np.zeros(len(weights)) if self.data.groups is None else self.data.groups.codes
        members = [np.flatnonzero(codes == group) for group in range(n_groups)]
        sums = np.array([weights[persons].sum() for persons in members])
        totals = self._by_group(lambda persons: weights[None, persons] / sums.sum(), members)
        shares = sums / sums.sum()
        return self._of_units(shares, totals - shares[:, None] * totals.sum(axis=0))

    def means(self, values: Floats) -> Estimates:
        """Return each group's weighted means of known values, as paired estimates.

        (person, value) -> (group, value). If the values depend on the parameters, as posteriors do, add
        the deviations that `estimates` gives for these means under fixed weights.
        """

        def influences(persons: Ints) -> Floats:
            weights = self._weights[persons] / self._weights[persons].sum()
            return (values[persons] - weights @ values[persons]).T * weights

        means = [np.average(values[persons], 0, self._weights[persons]) for persons in self._members]
        return self._of_units(np.array(means), self._by_group(influences, self._members))

    @numerics
    def design_effects(self, contrasts: Floats) -> Floats:
        """Return the eigenvalues of the contrasts' design-based covariance, relative to that from H⁻¹.

        `contrasts` is (contrast, free parameter). These are Rao and Scott's (1984) design effects.
        """
        scores = self._scores
        deviations = np.linalg.qr(self._root @ contrasts.T)[0].T @ self._root @ scores
        return np.linalg.eigvalsh(deviations @ deviations.T)

    # The persons

    @property
    def _weights(self) -> Floats:
        return self.solution.specification.observations.weights

    @cached_property
    def _members(self) -> list[Ints]:
        specification = self.solution.specification
        group = specification.observations.population // specification.n_strata
        persons = np.flatnonzero(self._weights)
        persons = persons[np.argsort(group[persons], kind="stable")]
        return np.split(persons, np.searchsorted(group[persons], range(1, len(specification.groups))))

    def _of_units(self, values: Floats, deviations: Floats) -> Estimates:
        units = self.data.n_persons, self.units.label, self.units.count
        return Estimates(values, deviations.T.reshape(-1, *values.shape), units)

    def _by_group(self, influences_of: Callable[[Ints], Floats], members: Sequence[Ints]) -> Floats:
        """Turn each group's weighted influences (value, person) into deviations (group and value, unit)."""
        parts = []
        for persons in members:
            influences = self.units.centred(persons, influences_of(persons))
            parts.append(np.zeros((len(influences), self.units.count)))
            for start in range(0, len(persons), _PERSONS_AT_ONCE):
                some = slice(start, start + _PERSONS_AT_ONCE)
                self.units.add(parts[-1], persons[some], np.arange(len(influences)), influences[:, some])
        return np.vstack(parts)

    # The parameters

    def _invert(self, information: Floats) -> None:
        specification = self.solution.specification
        dimensions = specification.dimensions[: specification.structure.n_dimensions]
        origins, units = np.array([(each.centred, each.standardised) for each in dimensions]).T
        self._roots.append(
            covariance_root(specification.structure, self.solution.free, information, origins, units)
        )

    @property
    def _root(self) -> Floats:
        if not self._roots:
            self._invert(observed_information(self.likelihood, self.solution.free))
        return self._roots[0]

    @cached_property
    def _scores(self) -> Floats:
        """The deviations of the summed scores: (parameter, unit)."""
        specification, free = self.solution.specification, self.solution.free
        # Unlike `zeros`, this gets its memory now, and not while `add.at` holds the interpreter lock.
        scores = np.full((len(free), self.units.count), 0.0)
        likelihood = numerics(self.likelihood.unmerged)(specification.observations)
        information = observed_information(likelihood, free, partial(self.units.add, scores))
        if not self._roots:
            self._invert(information)
        return scores

    # The groups' moments

    @property
    def _n_moments(self) -> int:
        """How many of a group's moments depend directly on its persons."""
        specification, d = self.solution.specification, len(self.solution.origin)
        return d + d * d if specification.n_strata > 1 or specification.predictors else 0

    def _moments(self, persons: Ints) -> Floats:
        """Return the weighted influences of one group's persons on its mean and covariance."""
        if not len(persons):
            return np.zeros((self._n_moments, 0))
        specification, raw = self.solution.specification, self.solution.raw
        observations = specification.observations
        population, weights = observations.population[persons], self._weights[persons]
        mean, covariance = (
            each[population[0] // specification.n_strata] for each in self.solution.raw_marginals
        )
        centres = (
            raw.means[population]
            + np.matvec(raw.regression[population], observations.covariates[persons])[:, None]
        )
        deviations, shares = centres - mean, raw.class_shares[population]
        squares = deviations[..., None] * deviations[..., None, :] + raw.covariances[population] - covariance
        moments = np.concatenate([deviations, squares.reshape(*shares.shape, -1)], axis=2)
        return np.vecmat(shares, moments).T * weights / weights.sum()

    @cached_property
    def _moment_deviations(self) -> Floats:
        return self._by_group(self._moments, self._members)

    # What is reported

    @cached_property
    def _item_of_row(self) -> Ints:
        """For each of the engine's items, its place among the fit's items, or _NO_ROW."""
        layout = self.solution.specification.layout
        items = np.full(self.solution.specification.structure.n_items, _NO_ROW)
        for rows in (layout.rows, *(node.rows for node in layout.style_nodes)):
            items[rows] = np.arange(len(rows))
        return items

    @property
    def held_items(self) -> Ints:
        """The fit's items whose slopes are held at their limit, and so have no standard error."""
        items = self._item_of_row[held_items(self.solution.specification.structure, self.solution.free)]
        return items[items != _NO_ROW]

    def _rows(self, depends_on: Dependence) -> Ints:
        """Return the one row of a report that each coordinate moves, or _EVERY_ROW or _NO_ROW."""
        specification = self.solution.specification
        mapping, n_groups = specification.structure.parameters, len(specification.groups)
        group = np.append(
            mapping.population // specification.n_strata, np.arange(n_groups).repeat(self._n_moments)
        )
        if depends_on == "own item":
            row_of = np.append(self._item_of_row, _EVERY_ROW)
            item = np.pad(mapping.item, (0, n_groups * self._n_moments), constant_values=-1)
            return np.where(group > 0, _NO_ROW, row_of[item])
        rows = np.where((group > 0) & (depends_on == "own group"), group, _EVERY_ROW)
        return np.where((group < 0) & (depends_on != "everything"), _NO_ROW, rows)

    def _jacobian(self, report: Report, values: Floats, depends_on: Dependence) -> sparse.csr_array:
        """Return (value, coordinate). Coordinates that move different rows are moved at once."""
        rows, solution, d = self._rows(depends_on), self.solution, len(self.solution.origin)
        own = np.flatnonzero(rows >= 0)
        own = own[np.argsort(rows[own], kind="stable")]
        turn = np.arange(len(own)) - rows[own].searchsorted(rows[own])
        together = [
            *np.flatnonzero(rows == _EVERY_ROW)[:, None],
            *(own[turn == each] for each in np.unique(turn)),
        ]
        places = np.arange(values.size).reshape(len(np.atleast_1d(values)), -1)
        terms = [(np.empty(0), np.empty(0, np.intp), np.empty(0, np.intp))]
        for coordinates in together:
            checkpoint()
            step = np.zeros(len(rows))
            step[coordinates] = _STEP
            move, nudge = step[: len(solution.free)], step[len(solution.free) :].reshape(-1, d + d * d)
            moved = replace(
                solution,
                free=solution.free + move,
                nudge=Marginals(nudge[:, :d], nudge[:, d:].reshape(-1, d, d)) if nudge.any() else None,
            )
            slopes = (report(moved) - values).ravel() / _STEP
            place = places if rows[coordinates[0]] == _EVERY_ROW else places[rows[coordinates]]
            terms.append(
                (slopes[place].ravel(), place.ravel(), coordinates.repeat(place.size // len(coordinates)))
            )
        slopes, place, coordinate = map(np.concatenate, zip(*terms, strict=True))
        slopes[~np.isfinite(slopes)] = 0
        return sparse.csr_array((slopes, (place, coordinate)), (values.size, len(rows)))
