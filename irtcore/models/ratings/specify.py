"""From a rating model, and a questionnaire's responses, to what the engine fits."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from irtcore.arrays import Bools, Ints
from irtcore.data.covariates import Covariate, as_numbers, predictor_names
from irtcore.data.groups import group_notes
from irtcore.data.responses import Responses
from irtcore.engine.structure import SKIPPED, Observations
from irtcore.errors import ModelError
from irtcore.models.anchors import Anchors, read_anchors
from irtcore.models.entries import RatingModel
from irtcore.models.identification import (
    booklet_notes,
    check_dimensions,
    check_lengths,
    check_links,
    check_size,
)
from irtcore.models.indicators import indicator_counts, indicator_notes
from irtcore.models.layout import ItemLayout
from irtcore.models.margins import category_counts, category_notes
from irtcore.models.options import Options
from irtcore.models.persons import (
    Whitening,
    columns_of,
    conditioning,
    covariate_notes,
    group_names,
    group_numbers,
    weights_of,
)
from irtcore.models.ratings.conditioning import with_regression
from irtcore.models.ratings.fixing import bank_columns, with_items_held
from irtcore.models.ratings.items import RatingItems, RatingParameters, has_free_slopes
from irtcore.models.ratings.parameters import rating_parameters
from irtcore.models.ratings.skipping import responded, with_midpoints, with_propensity
from irtcore.models.ratings.tree import TreeLayout, tree_parameters
from irtcore.models.specification import Specification

_OMITTED_AS = {"ignore": "ignored", "midpoint": "midpoint", "between": "indicator"}


@dataclass(frozen=True, eq=False)
class RatingCoding:
    groups: tuple[str, ...]
    items: tuple[str, ...]
    """The data's item behind each of the engine's."""
    outcomes: Ints
    """(engine's item, category): what each answer is to the engine. The last column is for missing ones."""
    midpoint: bool
    """Whether an omitted answer counts as the middle category."""
    indicated: tuple[str, ...]
    """The items whose response indicators follow the engine's other items."""
    covariates: tuple[Covariate, ...]
    whitening: Whitening

    def observe(self, data: Responses, score_not_reached: str | None = None) -> Observations:
        given = with_midpoints(data) if self.midpoint else data.values
        values = np.maximum(columns_of(data, given, self.items), np.int8(SKIPPED))
        plain = np.append(np.arange(self.outcomes.shape[1] - 1), SKIPPED)
        for item in np.flatnonzero((self.outcomes != plain).any(axis=1)):
            values[:, item] = self.outcomes[item, values[:, item]]
        if self.indicated:
            values = np.hstack([values, responded(columns_of(data, data.values, self.indicated))])
        population = group_numbers(data, self.groups)
        predictors = as_numbers(self.covariates, data.covariates, data.n_persons)
        return Observations(
            values, weights_of(data), population, self.whitening.apply(predictors, population)
        )


def _coding(
    data: Responses,
    columns: Ints,
    made: RatingParameters,
    options: Options,
    indicated: tuple[str, ...],
    covariates: tuple[Covariate, ...],
    whitening: Whitening,
) -> RatingCoding:
    """An answer that the fit holds impossible can come only from a person outside it, and is skipped."""
    columns, possible = columns[made.sources], made.structure.possible[: len(made.sources)]
    held_possible = np.take_along_axis(possible, made.outcomes.clip(0, possible.shape[1] - 1), axis=1)
    outcomes = np.where(held_possible, made.outcomes, SKIPPED)
    outcomes = np.pad(outcomes, [(0, 0), (0, 1)], constant_values=SKIPPED).astype(np.int8)
    items = tuple(data.items[column] for column in columns)
    return RatingCoding(
        group_names(data),
        items,
        outcomes,
        options.omissions == "midpoint",
        indicated,
        covariates,
        whitening,
    )


def specify_rating_model(model: RatingModel, data: Responses, options: Options) -> Specification:
    n_categories, groups, weights = int(data.n_categories.max()), group_names(data), weights_of(data)
    _check_categories(model, data)
    traits, trait = _traits(data)
    free_slopes, population = has_free_slopes(model, options), group_numbers(data, groups)
    values = with_midpoints(data) if options.omissions == "midpoint" else data.values
    counts = category_counts(Observations(values, weights, population, np.empty((0, 0))), n_categories)
    anchors = _anchors(model, options, data, {name: trait == t for t, name in enumerate(traits)})
    fixed = np.zeros(data.n_items, bool) if anchors is None else anchors.fixed
    counts += fixed[:, None] & (np.arange(n_categories) < data.n_categories[:, None])
    usable = ((counts > 0).sum(axis=1) > 1) & (trait >= 0)
    on = {name: usable & (trait == t) for t, name in enumerate(traits)}
    lengths = {name: int(own.sum()) for name, own in on.items() if not fixed[own].any()}
    check_lengths(lengths, free_slopes=free_slopes)
    if model.shifts != "none" and usable.sum() < 3:
        raise ModelError("There are too few items: with fewer than 3, a style is not identified. Add items.")
    if len(groups) > 1:
        check_links((values >= 0) & (weights > 0)[:, None], population, groups, on, fixed)

    # Items with the same trait and keying come together, since the engine shares work between neighbours.
    keying = np.array([-1.0 if item in data.reverse else 1.0 for item in data.items])
    fitted = np.flatnonzero(usable)
    columns = fitted[np.lexsort([keying[fitted], trait[fitted]])]
    items = RatingItems(
        traits, trait[columns], keying[columns], counts[columns], anchors and anchors.rows(columns)
    )
    made = (rating_parameters if model.has_thresholds else tree_parameters)(
        model, options, items, len(groups)
    )
    possible = counts > 0
    if model.shares_steps:
        possible[columns] = made.structure.possible
    notes = [*category_notes(data.items, list(data.categories), counts, usable, possible), *made.notes]
    notes += [*booklet_notes(data, on, fixed), *group_notes(data)]
    if anchors is not None:
        made = with_items_held(made, model, options, items)
        notes += anchors.notes(usable, free_slopes=free_slopes)
    check_size(made.n_parameters, (items.counts > 0).sum(axis=1), len(groups))

    indicated: tuple[str, ...] = ()
    if options.omissions == "between":
        by_outcome = indicator_counts(responded(data.values), weights)
        varies = by_outcome.all(axis=1) & (trait >= 0)
        indicated = tuple(compress(data.items, varies))
        notes += indicator_notes(len(indicated), {"propensity": len(indicated)})
        if indicated:
            made = with_propensity(made, by_outcome[varies], free_slopes=free_slopes)
    check_dimensions([dimension.name for dimension in made.dimensions])

    covariates = conditioning(data, options.conditioned)
    predictors = as_numbers(covariates, data.covariates, data.n_persons)
    whitening = Whitening.of(predictors, population, weights, len(groups))
    notes += covariate_notes(data, covariates)
    if covariates:
        made = with_regression(made, whitening)

    coding = _coding(data, columns, made, options, indicated, covariates, whitening)
    rows = np.argsort(columns)
    return Specification(
        structure=made.structure,
        observations=coding.observe(data),
        coding=coding,
        n_parameters=made.n_parameters,
        dimensions=made.dimensions,
        groups=groups,
        items=tuple(data.items[item] for item in fitted),
        layout=ItemLayout(rows) if model.has_thresholds else TreeLayout(rows, made.outcomes, len(traits)),
        keying=keying[fitted],
        n_scores=made.structure.possible.shape[1],
        indicators={item: row for row, item in enumerate(indicated, start=len(made.sources))},
        predictors=tuple(predictor_names(covariates)),
        to_predictors=whitening.matrices,
        levels=made.levels,
        has_local_optima=model.slopes == "category" or model.shifts == "estimated",
        fixed_items=tuple(compress(data.items, fixed)),
        missing_as=(_OMITTED_AS[options.omissions], "ignored"),
        notes=tuple(notes),
    )


def _check_categories(model: RatingModel, data: Responses) -> None:
    fewest, most = data.n_categories.min(), data.n_categories.max()
    if (model.has_styles or model.shares_steps) and fewest < most:
        raise ModelError(
            f"{model.name} needs one response scale for all items, and these have {fewest} to {most} "
            "categories. Fit the items of each response scale separately."
        )
    if most < 3 and (model.shifts != "none" or model.thresholds == "class-scaled"):
        raise ModelError(f"{model.name} needs at least 3 categories to tell a style from the trait. Use pcm.")


def _anchors(model: RatingModel, options: Options, data: Responses, on: dict[str, Bools]) -> Anchors | None:
    if options.fixed_items is None:
        return None
    # In a tree, the difficulty and the discrimination are those of one decision: the direction.
    top = np.maximum(data.n_categories - 1, 1) if model.has_thresholds else np.ones(data.n_items, int)
    return read_anchors(
        model, options, data, top, on, bank_columns(model, options, int(data.n_categories.max()))
    )


def _traits(data: Responses) -> tuple[list[str], Ints]:
    """Return the traits' names, and each item's trait or -1."""
    if not data.scales:
        return ["trait"], np.zeros(data.n_items, np.intp)
    loads = np.array([np.isin(data.items, items) for items in data.scales.values()])
    if (shared := loads.sum(axis=0) > 1).any():
        raise ModelError(
            f"Item {data.items[shared.argmax()]} is in two scales, and a rating measures one trait."
        )
    return list(data.scales), np.where(loads.any(axis=0), loads.argmax(axis=0), -1)
