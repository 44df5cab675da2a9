"""The parameters of a treatment's model: test items, response indicators and the latent distribution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import Parameters
from irtcore.engine.structure import Structure, Unseen
from irtcore.models.anchors import Anchors
from irtcore.models.entries import Treatment
from irtcore.models.latent import add_means, add_regression, add_roots, starting_root
from irtcore.models.margins import add_intercepts, free_categories, starting_intercepts
from irtcore.models.options import Options
from irtcore.models.specification import Dimension
from irtcore.models.treatments.background import Background
from irtcore.models.treatments.guessing import ItemGuessing, add_guessing, guessing_fields

_OMISSION_SLOPE = -0.7
_STARTING_CORRELATION = 0.5


@dataclass(frozen=True, eq=False)
class TestItems:
    """Arrays cover all of the data's items, of which `fitted` are used."""

    fitted: Ints
    top: Ints
    counts: Floats
    possible: Bools
    abilities: list[str]
    loads: Bools
    free_slopes: bool
    nominal: bool
    anchors: Anchors | None
    guessing: ItemGuessing | None

    @property
    def anchored(self) -> Bools:
        """(ability,): whether fixed items set its scale."""
        return self.loads[self.anchors.fixed if self.anchors else slice(0)].sum(axis=0) > 0


class Indicators(NamedTuple):
    items: Ints
    counts: Floats
    """(indicator, omitted or answered)"""
    propensities: list[str]
    loads: Bools
    """(indicator, propensity)"""


class TreatmentParameters(NamedTuple):
    structure: Structure
    dimensions: tuple[Dimension, ...]
    n_parameters: int
    indicated: Ints
    given: Ints
    """With `indicated`, as in `TreatmentCoding`."""
    dependence: tuple[int, int] | None


def treatment_parameters(
    treatment: Treatment, options: Options, items: TestItems, indicators: Indicators, background: Background
) -> TreatmentParameters:
    n_fitted, n_abilities, n_categories = len(items.fitted), len(items.abilities), items.possible.shape[1]
    n_dimensions = n_abilities + len(indicators.propensities)

    # Where it depends on the answer, an indicator is one binary item for each answer, with tied parameters.
    # At λ = 0 these would be equal, and one item serves at a fraction of the cost.
    dependent = np.isin(indicators.items, items.fitted) & treatment.answer_dependent
    gated = dependent & (options.dependence != 0)
    copies = np.where(gated, items.top[indicators.items] + 1, 1)
    indicator, first = np.repeat(np.arange(len(copies)), copies), np.cumsum(copies) - copies
    given = np.where(gated[indicator], np.arange(len(indicator)) - first[indicator], -1)
    rows = n_fitted + np.arange(len(indicator))

    parameters = Parameters(
        n_items=n_fitted + len(rows),
        n_categories=n_categories,
        n_dimensions=n_dimensions,
        n_populations=len(background.groups) * background.n_strata,
        n_covariates=len(background.predictors.names),
    )
    _add_test_items(parameters, items)
    dimensions = _abilities(items, n_fitted + len(rows))
    possible = np.vstack([items.possible[items.fitted], np.tile(np.arange(n_categories) < 2, (len(rows), 1))])
    unseen, dependence, n_redundant = None, None, 0
    if len(rows):
        credit = given.clip(0) / items.top[indicators.items][indicator]
        dimensions += _add_indicators(parameters, treatment, options, items, indicators, indicator, credit)
        # One indicator cannot tell its threshold, its propensity's variance and their correlation apart.
        n_redundant += int((indicators.loads.sum(axis=0) == 1).sum())
    if gated.any():
        tops = items.top[indicators.items[gated], None]
        gates = n_fitted + first[gated, None] + np.minimum(np.arange(n_categories), tops)
        unseen = Unseen(np.searchsorted(items.fitted, indicators.items[gated]), gates)
    if dependent.any():
        own = rows[indicator == dependent.argmax()]
        dependence = int(own[0]), int(own[-1])

    add_means(parameters, background.occupied, np.eye(n_dimensions))
    start, free = starting_root(n_dimensions, _STARTING_CORRELATION), np.ones((n_dimensions,) * 2, bool)
    if len(background.occupied) > 1:
        add_roots(parameters, background.occupied[1:], start, free)
    if treatment.indicators == "ability-and-propensity":
        # The indicators' own slopes on the abilities stand in for the correlation.
        start[n_abilities:, :n_abilities] = free[n_abilities:, :n_abilities] = False
    add_roots(parameters, background.occupied[:1], start, free)
    if background.predictors.names:
        add_regression(parameters, background.whitening.varies, np.eye(n_dimensions))
    n_redundant += sum(dimension.centred + dimension.standardised for dimension in dimensions)
    structure = Structure(
        parameters.finish(),
        possible,
        unseen=unseen,
        **guessing_fields(items.guessing and items.guessing.rows(items.fitted)),
    )
    return TreatmentParameters(
        structure, dimensions, parameters.n_free - n_redundant, indicators.items[indicator], given, dependence
    )


def _abilities(items: TestItems, n_rows: int) -> tuple[Dimension, ...]:
    """Higher ability means a higher score."""
    direction = np.zeros((n_rows, items.possible.shape[1]))
    direction[np.arange(len(items.fitted)), items.top[items.fitted]] = 1
    return tuple(
        Dimension(
            name,
            True,
            not anchored,
            items.free_slopes and not anchored,
            direction if items.free_slopes and not anchored else None,
            given_unit=anchored and items.anchors is not None and not items.anchors.has_unit_slopes,
        )
        for name, anchored in zip(items.abilities, items.anchored.tolist(), strict=True)
    )


def _add_test_items(parameters: Parameters, items: TestItems) -> None:
    fitted, slots = items.fitted, parameters.slots
    loads, estimated = items.loads[fitted], np.ones(len(fitted), bool)
    free = free_categories(items.possible[fitted])
    if items.anchors is not None:
        estimated = ~items.anchors.fixed[fitted]
        free &= ~_add_fixed_items(parameters, items, items.anchors.rows(fitted))

    scores = np.arange(items.possible.shape[1], dtype=float)
    if items.nominal:
        scores[-1] = _OMISSION_SLOPE
    counts = items.counts[fitted] + (items.possible[fitted] & ~estimated[:, None])
    if items.guessing is not None:
        counts = add_guessing(parameters, items.guessing.rows(fitted), counts)
    add_intercepts(parameters, starting_intercepts(counts, np.broadcast_to(scores, counts.shape)), free)
    if items.nominal:
        item, category, ability = np.nonzero(free[..., None] & loads[:, None])
        parameters.add(
            slots.slopes[item, category, ability], 1.0, parameters.free(scores[category], item=item)
        )
        return
    item, ability = np.nonzero(loads & estimated[:, None])
    slopes = parameters.free(1.0, item=item)[:, None] if items.free_slopes else 0
    parameters.add(slots.slopes[item, :, ability], scores, slopes)


def _add_fixed_items(parameters: Parameters, items: TestItems, anchors: Anchors) -> Bools:
    """Return the categories that are given: (item, category). An omission category may be estimated."""
    slopes, intercepts = anchors.slopes, anchors.intercepts
    given = np.broadcast_to(anchors.fixed[:, None], (len(slopes), items.possible.shape[1])).copy()
    if items.nominal:
        slope, intercept = anchors.column("omission_slope"), anchors.column("omission_intercept")
        given[:, -1] &= np.isfinite(intercept)
        on_abilities = np.nan_to_num(slope)[:, None] * items.loads[items.fitted]
        slopes = np.concatenate([slopes, on_abilities[:, None]], axis=1)
        intercepts = np.column_stack([intercepts, intercept])
    item, category = np.nonzero(given)
    parameters.add(parameters.slots.slopes[item, category, : slopes.shape[2]], slopes[given])
    parameters.add(parameters.slots.intercepts[:, item, category], np.nan_to_num(intercepts[given], neginf=0))
    return given


def _add_indicators(
    parameters: Parameters,
    treatment: Treatment,
    options: Options,
    items: TestItems,
    indicators: Indicators,
    indicator: Ints,
    credit: Floats,
) -> tuple[Dimension, ...]:
    """`indicator` and `credit` say, for each engine item after the test's, which one it is and y."""
    n_fitted, n_abilities = len(items.fitted), len(items.abilities)
    slopes, intercepts = parameters.slots.slopes[n_fitted:, 1], parameters.slots.intercepts[0, n_fitted:, 1]
    owner = n_fitted + np.searchsorted(indicator, np.arange(len(indicators.items)))

    start = starting_intercepts(indicators.counts, np.broadcast_to([0.0, 1.0], indicators.counts.shape))[:, 1]
    if credit.any():
        if options.dependence is None:
            parameters.add(intercepts, credit, parameters.free(0.0))
        else:
            parameters.add(intercepts, credit * options.dependence)
            start = _shifted_start(start, items, indicators, options.dependence)
    parameters.add(intercepts, 1.0, parameters.free(start, item=owner)[indicator])

    def load(on: Bools, first_dimension: int, free: Bools | bool, start: float) -> None:
        which = np.zeros(on.shape, np.intp)
        place = np.nonzero(on & free)
        which[place] = parameters.free(start, item=owner[place[0]])
        parameters.add(
            slopes[:, first_dimension : first_dimension + on.shape[1]], on[indicator], which[indicator]
        )

    if treatment.indicators == "ability":
        load(items.loads[indicators.items], 0, items.free_slopes, 1.0)
    elif treatment.indicators == "ability-and-propensity":
        load(np.ones((len(owner), n_abilities), bool), 0, True, _STARTING_CORRELATION)
    free = items.free_slopes & (indicators.loads.sum(axis=0) >= 3)
    load(indicators.loads, n_abilities, free, 1.0)
    answering = np.arange(items.possible.shape[1]) == 1
    return tuple(
        Dimension(name, is_propensity=True, standardised=own, direction=1.0 * answering if own else None)
        for name, own in zip(indicators.propensities, free.tolist(), strict=True)
    )


def _shifted_start(start: Floats, items: TestItems, indicators: Indicators, dependence: float) -> Floats:
    """An answer y seen stands for exp(−intercept − λy) omitted ones, and these add up to the omissions."""
    counts = items.counts[indicators.items]
    right = counts @ np.arange(counts.shape[1]) / items.top[indicators.items]
    wrong = indicators.counts[:, 1] - right
    return start + np.log((wrong + right * np.exp(-dependence) + 0.5) / (wrong + right + 0.5))
