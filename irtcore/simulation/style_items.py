"""The items of a rating design, and the probabilities of their categories."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.errors import DataError
from irtcore.models.styles import threshold_shifts
from irtcore.simulation.draws import Draws, Seed, evenly_spread, scattered
from irtcore.simulation.kernel import category_probabilities, graded_probabilities, logistic
from irtcore.simulation.style_dimensions import LOG_SPREAD

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

_LOCATION_STREAM, _STEP_STREAM = 10, 11


@dataclass(frozen=True, eq=False)
class GeneratedItems:
    """logit P(k | k − 1 or k) = slope_ik (±θ − b_ik) + Σ_f feature_f · shifts_fik, on answers as given.

    In a cumulative model that is the logit of P(k or more).
    """

    design: "StyleDesign"
    traits: Ints
    reverse: Bools
    slopes: Floats
    """(item, threshold)."""
    thresholds: Floats
    """(item, threshold). In a mixture, the classes' mean."""
    shifts: Floats
    """(feature, item, threshold), in logits."""
    style_slopes: Floats
    """(style, item)."""

    def probabilities(self, traits: Floats, features: Floats, items: slice = slice(None)) -> Floats:
        """(trait, person), (feature, person) -> (category, item, person)"""
        signed = np.where(self.reverse[items], -1, 1)[:, None] * traits[self.traits[items]]
        return self._probabilities(signed, features, items)

    def _probabilities(self, signed: Floats, features: Floats, items: slice) -> Floats:
        logits = self.slopes[items].T[..., None] * (signed - self.thresholds[items].T[..., None])
        link = graded_probabilities if self.design.entry.is_cumulative else category_probabilities
        return link(logits + self.shifts[:, items].T @ features)

    @cached_property
    def names(self) -> tuple[str, ...]:
        width = max(2, len(str(np.bincount(self.traits).max())))
        return self.design.item_names or tuple(
            f"{ascii_uppercase[trait]}{(self.traits[: i + 1] == trait).sum():0{width}}{'r' * int(reverse)}"
            for i, (trait, reverse) in enumerate(zip(self.traits, self.reverse, strict=True))
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        design = self.design
        columns: dict[str, Any] = {
            "trait": np.array(design.trait_names)[self.traits],
            "reversed": self.reverse,
            "difficulty": self.thresholds.mean(axis=1),
            "discrimination": self.slopes.mean(axis=1),
        }
        columns |= self._step_columns()
        if design.entry.slopes_by_category:
            columns |= _numbered_columns("discrimination", self.slopes)
        if design.entry.style_slopes_by_item:
            for style, column in zip(design.style_names, self.style_slopes, strict=True):
                columns[f"discrimination_{style}"] = column
        return pd.DataFrame(columns, pd.Index(self.names, name="item"))

    def _step_columns(self) -> dict[str, Floats]:
        return _numbered_columns("threshold", self.thresholds)


class GeneratedDecisions(GeneratedItems):
    """The kernel of a model without thresholds: the midpoint or not, the direction, and how strongly."""

    def _probabilities(self, signed: Floats, features: Floats, items: slice) -> Floats:
        midpoint, extremity = (node[items].T[..., None] for node in self._nodes)
        location = self.thresholds[items].mean(axis=1, keepdims=True)
        agree = logistic(self.slopes[items, :1] * (signed - location))
        middle = logistic(features[0] - midpoint)
        strength = category_probabilities(features[-1] - extremity) * (1 - middle.sum(axis=0))
        return np.concatenate([(1 - agree) * strength[::-1], middle, agree * strength])

    @cached_property
    def _nodes(self) -> tuple[Floats, Floats]:
        """The thresholds of the midpoint node (item, 0 or 1) and of the extremity node (item, step).

        Wide thresholds make the midpoint likelier and the extremes rarer, as they do in the other models.
        """
        n_thresholds = self.thresholds.shape[1]
        widths = ((self.thresholds - self.thresholds[:, ::-1]) / 2)[:, (n_thresholds + 1) // 2 :]
        n_middle = 1 - n_thresholds % 2
        return np.log(n_thresholds) - widths[:, :n_middle], widths[:, n_middle:] - 1

    def _step_columns(self) -> dict[str, Floats]:
        midpoint, extremity = self._nodes
        return dict(zip(["midpoint"], midpoint.T, strict=False)) | _numbered_columns("extremity", extremity)


def _numbered_columns(word: str, values: Floats) -> dict[str, Floats]:
    return {f"{word}_{k}": column for k, column in enumerate(values.T, start=1)}


def rating_items(design: "StyleDesign", seed: Seed) -> GeneratedItems:
    entry, dimensions, n = design.entry, design.dimensions, design.n_items
    n_thresholds = design.n_categories - 1
    traits = np.array(design.item_traits or np.arange(n) // design.items_per_trait, int)
    reverse = np.array(design.reversed_items, bool) if design.reversed_items else _reversed(design, traits)

    locations, steps = (
        _random_thresholds(design, traits, seed) if design.random_items else _thresholds(design)
    )
    if entry.shares_steps:
        steps = np.tile(steps.mean(axis=0), (n, 1))
    if entry.is_cumulative and (np.diff(steps) < 0).any():
        raise DataError(f"In {entry.name} an item's thresholds must rise. Put each item's in order.")
    keyed = locations[:, None] + steps
    thresholds = np.where(reverse[:, None], -keyed[:, ::-1], keyed)
    steps = thresholds - thresholds.mean(axis=1, keepdims=True)

    spread = design.slope_spread
    slope = np.array(design.discriminations or 1 + spread * evenly_spread(n, 2**0.5), float)
    slopes = np.repeat(slope[:, None], n_thresholds, axis=1)
    if entry.slopes_by_category:
        slopes *= 1 + spread / 2 * evenly_spread(n * n_thresholds).reshape(n, n_thresholds)

    style_slopes = np.repeat(dimensions.slopes[:, None], n, axis=1)
    if entry.slopes_shared_by_styles:
        style_slopes = style_slopes * slope
    elif entry.style_slopes_by_item:
        style_slopes *= [1 + spread * evenly_spread(n, (3 + 4 * d) ** 0.5) for d in range(len(style_slopes))]

    if dimensions.weights is not None:
        shifts = style_slopes[..., None] * threshold_shifts(dimensions.weights)[:, None]
    elif entry.is_mixture:
        by_class = thresholds + _class_differences(design, steps)
        thresholds = np.tensordot(dimensions.class_shares, by_class, 1)
        shifts = slopes * (thresholds - by_class)
    elif entry.stretches_thresholds:
        shifts = -(slopes * steps)[None]
    else:
        shifts = np.zeros((0, n, n_thresholds))
    kernel = GeneratedItems if entry.has_thresholds else GeneratedDecisions
    return kernel(design, traits, reverse, slopes, thresholds, shifts, style_slopes)


def _reversed(design: "StyleDesign", traits: Ints) -> Bools:
    """Reverse the last items of each scale."""
    reverse = np.zeros(len(traits), bool)
    for trait in range(design.n_traits):
        items = np.flatnonzero(traits == trait)
        reverse[items[len(items) - int(design.reversed_share * len(items) + 0.5) :]] = True
    return reverse


def pattern_moments(pattern: Floats) -> dict[str, Any]:
    """Return the settings that leave thresholds (item, threshold) as they are."""
    locations = pattern.mean(axis=1)
    return {
        "location": float(locations.mean()),
        "location_sd": float(locations.std()),
        "threshold_spread": float(np.ptp(pattern, axis=1).mean() / 2),
    }


def _thresholds(design: "StyleDesign") -> tuple[Floats, Floats]:
    """Return the items' locations, and their steps, which sum to 0."""
    n = design.n_items
    if design.threshold_pattern:
        pattern = np.array(design.threshold_pattern, float)
    else:
        widths = 0.75 + 0.5 * scattered(n, 3**0.5)
        pattern = scattered(n)[:, None] + np.outer(widths, np.linspace(-1, 1, design.n_categories - 1))
    own = pattern_moments(pattern)
    locations = pattern.mean(axis=1)
    return (
        design.location + (locations - own["location"]) * design.location_sd / max(own["location_sd"], 1e-9),
        (pattern - locations[:, None]) * design.threshold_spread / max(own["threshold_spread"], 1e-9),
    )


def _random_thresholds(design: "StyleDesign", traits: Ints, seed: Seed) -> tuple[Floats, Floats]:
    """Draw β ~ N(0, 1) within ±1.5, centred in each scale, and τ ~ U(±2.5), centred and sorted."""
    draws, n = Draws(seed), design.n_items
    tail = ndtr(-1.5)
    locations = ndtri(tail + (1 - 2 * tail) * draws.uniform(_LOCATION_STREAM, 1, n)[0])
    locations -= (np.bincount(traits, locations) / np.bincount(traits))[traits]
    steps = np.sort(5 * draws.uniform(_STEP_STREAM, design.n_categories - 1, n).T, axis=1)
    return design.location + locations, steps - steps.mean(axis=1, keepdims=True)


def _class_differences(design: "StyleDesign", steps: Floats) -> Floats:
    """Return how each class departs from the thresholds, from the narrowest to the widest: (class, item, k).

    Where thresholds are free in each class, the items' locations differ a little too.
    """
    levels = design.dimensions.strength * np.linspace(-1, 1, design.n_classes)[:, None, None]
    differences = steps * np.expm1(LOG_SPREAD * levels)
    if design.entry.locations_by_class:
        differences += 0.2 * levels * evenly_spread(design.n_items, 7**0.5)[:, None]
    return differences
