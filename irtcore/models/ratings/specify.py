"""From a rating model, and a questionnaire's responses, to what the engine fits."""

from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Bools, Ints
from irtcore.data.groups import group_notes
from irtcore.data.responses import Responses
from irtcore.engine.structure import SKIPPED, Observations
from irtcore.errors import DataError, ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.identification import (
    booklet_notes,
    check_dimensions,
    check_lengths,
    check_links,
    check_size,
)
from irtcore.models.layout import ItemLayout
from irtcore.models.margins import category_counts, category_notes
from irtcore.models.options import Options
from irtcore.models.persons import columns_of, group_names, group_numbers, weights_of
from irtcore.models.ratings.items import RatingItems, has_free_slopes
from irtcore.models.ratings.parameters import rating_parameters
from irtcore.models.ratings.tree import TreeLayout, tree_parameters
from irtcore.models.specification import Specification


@dataclass(frozen=True, eq=False)
class RatingCoding:
    groups: tuple[str, ...]
    items: tuple[str, ...]
    """The data's item behind each of the engine's."""
    codes: tuple[tuple[int, ...], ...]
    outcomes: Ints
    """(engine's item, category): what each answer is to the engine. The last column is for missing ones."""

    def observe(self, data: Responses, score_not_reached: str | None = None) -> Observations:
        codes = dict(zip(data.items, data.categories, strict=True))
        values = np.maximum(columns_of(data, data.values, self.items), np.int8(SKIPPED))
        if other := [item for item, own in zip(self.items, self.codes, strict=True) if codes[item] != own]:
            raise DataError(
                f"Item {other[0]} has other categories here than in the fit. Name them with categories."
            )
        plain = np.append(np.arange(self.outcomes.shape[1] - 1), SKIPPED)
        for item in np.flatnonzero((self.outcomes != plain).any(axis=1)):
            values[:, item] = self.outcomes[item, values[:, item]]
        return Observations(
            values, weights_of(data), group_numbers(data, self.groups), np.empty((len(values), 0))
        )


def _coding(data: Responses, columns: Ints, outcomes: Ints, possible: Bools) -> RatingCoding:
    """An answer that the fit holds impossible can come only from a person outside it, and is skipped."""
    outcomes = np.where(
        np.take_along_axis(possible, outcomes.clip(0, possible.shape[1] - 1), axis=1), outcomes, SKIPPED
    )
    outcomes = np.pad(outcomes, [(0, 0), (0, 1)], constant_values=SKIPPED).astype(np.int8)
    items = tuple(data.items[column] for column in columns)
    codes = tuple(data.categories[column] for column in columns)
    return RatingCoding(group_names(data), items, codes, outcomes)


def specify_rating_model(model: RatingModel, data: Responses, options: Options) -> Specification:
    n_categories, groups, weights = int(data.n_categories.max()), group_names(data), weights_of(data)
    traits, trait = _traits(data)
    has_styles = model.shifts != "none" or model.thresholds != "item"
    if has_styles and np.ptp(data.n_categories):
        raise ModelError(
            f"{model.name} needs one response scale for all items, and these have "
            f"{data.n_categories.min()} to {n_categories} categories. "
            "Fit the items of each response scale separately."
        )
    if n_categories < 3 and (model.shifts != "none" or model.thresholds == "class-scaled"):
        raise ModelError(f"{model.name} needs at least 3 categories to tell a style from the trait. Use pcm.")

    population = group_numbers(data, groups)
    counts = category_counts(Observations(data.values, weights, population, np.empty((0, 0))), n_categories)
    usable = ((counts > 0).sum(axis=1) > 1) & (trait >= 0)
    lengths = {name: int((usable & (trait == t)).sum()) for t, name in enumerate(traits)}
    check_lengths(lengths, free_slopes=has_free_slopes(model, options))
    if model.shifts != "none" and usable.sum() < 3:
        raise ModelError("There are too few items: with fewer than 3, a style is not identified. Add items.")
    on = {name: usable & (trait == t) for t, name in enumerate(traits)}
    if len(groups) > 1:
        check_links((data.values >= 0) & (weights > 0)[:, None], population, groups, on)

    # Items with the same trait and keying come together, since the engine shares work between neighbours.
    keying = np.array([-1.0 if item in data.reverse else 1.0 for item in data.items])
    fitted = np.flatnonzero(usable)
    columns = fitted[np.lexsort([keying[fitted], trait[fitted]])]
    items = RatingItems(traits, trait[columns], keying[columns], counts[columns])
    made = (rating_parameters if model.has_thresholds else tree_parameters)(
        model, options, items, len(groups)
    )
    check_dimensions([dimension.name for dimension in made.dimensions])
    check_size(made.n_parameters, (items.counts > 0).sum(axis=1), len(groups))

    possible = counts > 0
    if model.thresholds == "shared":
        possible[columns] = made.structure.possible
    coding = _coding(data, columns[made.sources], made.outcomes, made.structure.possible)
    rows = np.argsort(columns)
    return Specification(
        structure=made.structure,
        observations=coding.observe(data),
        coding=coding,
        starts=made.starts,
        n_parameters=made.n_parameters,
        dimensions=made.dimensions,
        groups=groups,
        items=tuple(data.items[item] for item in fitted),
        layout=ItemLayout(rows) if model.has_thresholds else TreeLayout(rows, made.outcomes, len(traits)),
        keying=keying[fitted],
        n_scores=made.structure.possible.shape[1],
        levels=made.levels,
        has_local_optima=len(made.starts) > 1 or model.slopes == "category" or model.shifts == "estimated",
        notes=(
            *category_notes(data.items, list(data.categories), counts, usable, possible),
            *made.notes,
            *booklet_notes(data, on),
            *group_notes(data),
        ),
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
