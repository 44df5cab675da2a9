"""From a treatment of missing answers, and a test's responses, to what the engine fits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.groups import group_notes
from irtcore.data.responses import Responses
from irtcore.data.selection import Patterns, select
from irtcore.engine.checking import posterior_moments
from irtcore.engine.estimation import Progress, estimate
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.structure import Structure
from irtcore.errors import ModelError
from irtcore.models.anchors import read_anchors
from irtcore.models.entries import Treatment
from irtcore.models.identification import (
    booklet_notes,
    check_dimensions,
    check_lengths,
    check_links,
    check_loadings,
)
from irtcore.models.indicators import indicator_counts, indicator_notes
from irtcore.models.layout import ItemLayout
from irtcore.models.margins import category_counts, category_notes
from irtcore.models.options import Options
from irtcore.models.persons import covariate_notes, group_names, weights_of
from irtcore.models.specification import Rotation, Specification
from irtcore.models.treatments.background import Propensities, make_background
from irtcore.models.treatments.coding import CellCoding, TreatmentCoding
from irtcore.models.treatments.guessing import guessing_notes, item_guessing
from irtcore.models.treatments.missing_cells import default_rule, item_credit, missing_as
from irtcore.models.treatments.parameters import Indicators, TestItems, treatment_parameters
from irtcore.wording import counted, listing


def _difference(covariance: Floats, n: int) -> Floats:
    return np.full_like(covariance[n:, :n], -1)


def _residual(covariance: Floats, n: int) -> Floats:
    return -covariance[n:, :n] @ np.linalg.pinv(covariance[:n, :n], hermitian=True)


def rotation_of(treatment: Treatment) -> Rotation | None:
    return {"difference": _difference, "residual": _residual}.get(treatment.coordinates)


def specify_treatment(
    treatment: Treatment, data: Responses, options: Options, progress: Progress | None = None
) -> Specification:
    if data.kind != "test":
        raise ModelError(
            f"{treatment.name} is for test items that are right or wrong, and these are ratings. "
            "Choose a rating model such as pcm, or read the data with kind='test'."
        )
    top, nominal = np.maximum(data.n_categories - 1, 1), treatment.omitted == "category"
    n_scores, groups = int(top.max()) + 1, group_names(data)
    credit = item_credit(treatment, data, weights_of(data), options)
    cell_coding = CellCoding(
        treatment, options.score_not_reached or default_rule(treatment), data.items, top, credit
    )
    cells = cell_coding.cells(data)
    every_item = cell_coding.observe(data, cells)
    weights = every_item.weights
    if treatment.omitted == "dropped" and np.count_nonzero(weights) < 2:
        raise ModelError(
            f"{counted(int(np.count_nonzero(weights)), 'person')} answered every item, so there are no "
            "complete cases to fit. Choose another treatment."
        )

    counts = category_counts(every_item, n_scores + nominal)
    if credit is not None:
        counts[~(cells.responded > 0).any(axis=0)] = 0  # Credit alone says nothing about an item.
    abilities, loads = _loadings(data.scales, data.items, "ability")
    possible = counts > 0
    usable = (possible[:, :n_scores].sum(axis=1) > 1) & loads.any(axis=1)
    anchors = read_anchors(treatment, options, data, top, dict(zip(abilities, loads.T, strict=True)))
    if anchors is not None:
        possible[anchors.fixed, :n_scores] = np.isfinite(anchors.intercepts[anchors.fixed])
        possible[anchors.fixed & np.isfinite(anchors.column("omission_intercept")), n_scores:] = True
        usable |= anchors.fixed
    fitted = np.flatnonzero(usable)
    notes = category_notes(data.items, list(data.categories), counts, usable, possible[:, :n_scores])
    free_slopes = nominal or options.slopes == "free"
    if guessing := item_guessing(options, data.items, top, anchors):
        notes += guessing_notes(guessing, data.items, counts, usable & ~anchors.fixed if anchors else usable)
    items = TestItems(
        fitted, top, counts, possible, abilities, loads, free_slopes, nominal, anchors, guessing
    )
    unanchored = [name for name, fixed in zip(abilities, items.anchored, strict=True) if not fixed]
    check_lengths(
        {name: loads[fitted, abilities.index(name)].sum() for name in unanchored}, free_slopes=free_slopes
    )

    indicators = _indicators(treatment, options, data, cells.responded, weights, items)
    if treatment.has_indicators:
        by_propensity = dict(zip(indicators.propensities, indicators.loads.sum(axis=0).tolist(), strict=True))
        notes += indicator_notes(len(indicators.items), by_propensity)
    if anchors is not None:
        notes += anchors.notes(usable, free_slopes=free_slopes)
    check_dimensions([*abilities, *indicators.propensities])
    if not items.anchored.all():
        check_loadings(abilities, loads[fitted], free_slopes=free_slopes and anchors is None)
    check_loadings(indicators.propensities, indicators.loads, free_slopes=free_slopes)
    on = dict(zip(abilities, loads.T & usable, strict=True))
    notes += [*booklet_notes(data, on, anchors.fixed if anchors else None), *group_notes(data)]
    propensities = None
    if treatment.background == "regression" and options.regress_on == "propensity":
        propensities = _estimated_propensities(cell_coding, options, data, items, progress)
    background = make_background(treatment, options, data, cells.responded, weights, groups, propensities)
    population, covariates = background.of(data, cells.responded)
    notes += covariate_notes(data, background.predictors.covariates)
    if len(groups) > 1:
        counts_in_fit = (every_item.answers != -1) & (weights > 0)[:, None] & usable
        check_links(
            counts_in_fit, population // background.n_strata, groups, on, anchors.fixed if anchors else None
        )

    made = treatment_parameters(treatment, options, items, indicators, background)
    coding = TreatmentCoding(
        cell_coding, background, fitted, made.indicated, made.given, made.structure.possible
    )
    first_gates = np.flatnonzero(made.given <= 0)
    return Specification(
        structure=made.structure,
        observations=coding.arrange(every_item, cells, population, covariates),
        coding=coding,
        n_parameters=made.n_parameters,
        dimensions=made.dimensions,
        groups=groups,
        n_strata=background.n_strata,
        items=tuple(data.items[item] for item in fitted),
        layout=ItemLayout(np.arange(len(fitted))),
        keying=np.ones(len(fitted)),
        n_scores=n_scores,
        indicators={data.items[made.indicated[row]]: len(fitted) + row for row in first_gates.tolist()},
        dependence=made.dependence,
        predictors=background.predictors.names,
        to_predictors=background.whitening.matrices,
        has_local_optima=nominal or (treatment.answer_dependent and options.dependence is None),
        fixed_items=tuple(compress(data.items, anchors.fixed)) if anchors else (),
        reports_guessing=guessing is not None,
        missing_as=missing_as(treatment, cell_coding.rule),
        rotation=rotation_of(treatment),
        notes=tuple(notes),
    )


def _loadings(
    patterns: Mapping[str, Patterns] | None, items: tuple[str, ...], name: str
) -> tuple[list[str], Bools]:
    """Return the dimensions' names, and (item, dimension). With no patterns there is one, called `name`."""
    if not patterns:
        return [name], np.ones((len(items), 1), bool)
    return list(patterns), np.stack(
        [np.isin(items, select(chosen, items)) for chosen in patterns.values()], axis=1
    )


def _indicators(
    treatment: Treatment,
    options: Options,
    data: Responses,
    responded: Ints,
    weights: Floats,
    items: TestItems,
) -> Indicators:
    """An item has an indicator if somebody answered it and somebody omitted it."""
    if treatment.indicators == "none":
        return Indicators(np.empty(0, np.intp), np.empty((0, 2)), [], np.empty((0, 0), bool))
    counts = indicator_counts(responded, weights)
    varies = counts.all(axis=1)
    names, loads = _loadings(options.propensities, data.items, "propensity")
    if (orphans := varies & ~loads.any(axis=1)).any():
        raise ModelError(
            f"propensities leaves out {listing(np.array(data.items)[orphans])}. "
            "Every item that somebody omitted needs a propensity."
        )
    in_use = (loads[varies].sum(axis=0) > 0) & (treatment.indicators != "ability")
    names = [name for name, used in zip(names, in_use, strict=True) if used]
    return Indicators(np.flatnonzero(varies), counts[varies], names, loads[varies][:, in_use])


@dataclass(frozen=True, eq=False)
class PropensityModel:
    """The indicators' own model, whose EAPs stand in for the propensities."""

    coding: TreatmentCoding
    structure: Structure
    free: Floats

    @property
    def units(self) -> Floats:
        """Slopes that are fixed set the unit. Otherwise it is the SD."""
        sds = np.sqrt(self.structure.parameters.values(self.free).covariances[0, 0].diagonal())
        return sds if self.structure.fixed_slopes is None else np.ones(len(sds))

    def __call__(self, data: Responses) -> Floats:
        likelihood = Likelihood(self.structure, self.coding.observe(replace(data, groups=None)), self.free)
        origin = self.structure.parameters.values(self.free).means[0, 0]
        return (posterior_moments(likelihood, self.free).means[:, 0] - origin) / self.units


def _estimated_propensities(
    cell_coding: CellCoding, options: Options, data: Responses, items: TestItems, progress: Progress | None
) -> tuple[tuple[str, ...], Propensities] | None:
    treatment = replace(cell_coding.treatment, omitted="ignored", indicators="propensity", background="none")
    pooled, responded, weights = (
        replace(data, groups=None),
        cell_coding.cells(data).responded,
        weights_of(data),
    )
    indicators = _indicators(treatment, options, data, responded, weights, items)
    if not indicators.propensities:
        return None
    no_items = replace(items, fitted=items.fitted[:0], abilities=[], loads=items.loads[:, :0], anchors=None)
    options = replace(options, conditioned=False)
    background = make_background(treatment, options, pooled, responded, weights, ("all",), None)
    made = treatment_parameters(treatment, options, no_items, indicators, background)
    coding = TreatmentCoding(
        cell_coding, background, no_items.fitted, made.indicated, made.given, made.structure.possible
    )
    free = estimate(made.structure, coding.observe(pooled), [made.structure.parameters.start], progress).free
    return tuple(indicators.propensities), PropensityModel(coding, made.structure, free)
