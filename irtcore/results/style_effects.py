"""What a rating design's styles do to the answers, exactly and before any model is fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.docstrings import lists_fields
from irtcore.models.styles import scoring_weights, style_weights, threshold_shifts
from irtcore.simulation.draws import Seed
from irtcore.simulation.sample import Sample
from irtcore.simulation.style import StyleDesign

__all__ = ["centred_weights", "style_effect", "true_shifts"]

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(41)


def style_axes(design: StyleDesign) -> tuple[str, ...]:
    """Name the styles along which persons are compared.

    Where the dimensions are thresholds, categories or classes, that is the extreme responding they amount to.
    """
    return design.style_names if design.entry.has_distinct_styles else ("ers",)


def _extreme_shifts(design: StyleDesign) -> Floats:
    return threshold_shifts(style_weights("ers", design.n_categories))


def _mean_shifts(design: StyleDesign, seed: Seed) -> Floats:
    """(feature, threshold)."""
    return design.item_parameters(seed).shifts.mean(axis=1)


def _axis_weights(design: StyleDesign, seed: Seed) -> Floats:
    """Return what takes features to each style, in logits of its largest shift: (style, feature)."""
    if not design.entry.has_shifts:
        return np.eye(len(design.style_names))
    shifts = _mean_shifts(design, seed)
    if design.entry.has_distinct_styles:
        return np.diag(abs(shifts).max(axis=1))
    extreme = _extreme_shifts(design)
    return (shifts @ extreme / (extreme @ extreme))[None]


def true_styles(sample: Sample) -> pd.DataFrame:
    """Return each person's value on each of `style_axes`, in logits."""
    design, persons = sample.design, sample.persons
    styles = np.reshape([persons[name].to_numpy() for name in sample.styles], (-1, len(persons)))
    classes = persons["class"].to_numpy() - 1 if "class" in persons else np.zeros(len(persons), int)
    values = _axis_weights(design, sample.seed) @ design.dimensions.features(styles, classes)
    return pd.DataFrame(values.T, columns=list(style_axes(design)))


def _one_sd(covariance: Floats, direction: Floats) -> Floats:
    """Return the expected vector of a person who lies one SD along a direction."""
    along = covariance @ direction
    return along / np.sqrt(max(float(direction @ along), 1e-300))


def centred_weights(shifts: Floats) -> Floats:
    """Return the scoring weights of some `shifts`, centred to sum to 0: (..., threshold) -> (..., category).

    >>> centred_weights(true_shifts(ratings.design))
    """
    weights = scoring_weights(shifts)
    return weights - weights.mean(axis=-1, keepdims=True)


def true_shifts(design: StyleDesign, seed: Seed = 1) -> Floats | None:
    """Return the shifts at one SD of each of a design's styles: (style, threshold). A tree has none.

    Where the dimensions are thresholds, categories or classes, the style is the extreme responding that they
    amount to. The `seed` matters only with random items.

    >>> true_shifts(ratings.design)
    """
    if not design.entry.has_shifts:
        return None
    shifts, covariance = _mean_shifts(design, seed), design.dimensions.feature_covariance
    if design.entry.has_distinct_styles:
        return np.sqrt(covariance.diagonal())[:, None] * shifts
    return (_one_sd(covariance, _axis_weights(design, seed)[0]) @ shifts)[None]


def true_weights(design: StyleDesign, seed: Seed = 1) -> Floats | None:
    """Return the scoring weights at one SD of each style, centred: (style, category). A tree has none."""
    shifts = true_shifts(design, seed)
    return None if shifts is None else centred_weights(shifts)


@lists_fields
@dataclass(frozen=True, eq=False)
class StyleEffect:
    """The first scale's answers from three kinds of person: low in the style, without it, and high in it."""

    kinds: tuple[str, str, str]
    """The names of the three kinds of person."""
    shares: Floats
    """(kind, category): of the answers as given, with the trait distributed alike in every kind."""
    expected: Floats
    """(kind, point): the mean rating along the trait, from 1, with reversed items recoded."""


def _three_kinds(design: StyleDesign, style: int, seed: Seed) -> tuple[tuple[str, str, str], Floats]:
    """Return the kinds' names and their features: (feature, kind)."""
    dimensions, steps = design.dimensions, np.array([-1.0, 0.0, 1.0])
    if design.entry.is_mixture:
        classes = np.eye(design.n_classes)
        features = np.column_stack([classes[-1], dimensions.class_shares, classes[0]])
        return ("Moderate class", "Average", "Extreme class"), features
    if design.entry.has_levels:
        return ("Low level", "Middle", "High level"), steps[None]
    covariance = dimensions.covariance[design.n_traits :, design.n_traits :]
    if design.entry.has_distinct_styles:
        high = np.eye(len(covariance))[style] * np.sqrt(covariance[style, style])
    else:
        high = _one_sd(covariance, _axis_weights(design, seed)[style])
    return ("Style −1 SD", "Style 0", "Style +1 SD"), dimensions.features(
        np.outer(high, steps), np.zeros(3, int)
    )


def style_effect(design: StyleDesign, trait: ArrayLike, style: int = 0, seed: Seed = 1) -> StyleEffect:
    """Return the exact effect of one style on the answers, along `trait`.

    `style` is its position among the design's styles. The `seed` matters only with random items.

    >>> style_effect(ratings.design, trait=[-1, 0, 1]).expected
    """
    items, (kinds, features) = design.item_parameters(seed), _three_kinds(design, style, seed)
    points = np.concatenate([_NODES * design.dimensions.trait_sds[0, 0], np.asarray(trait, float)])
    traits = np.tile(points, (design.n_traits, 3))
    chances = items.probabilities(traits, features.repeat(len(points), axis=1))[:, items.traits == 0]
    chances = chances.reshape(design.n_categories, -1, 3, len(points))
    shares = chances[..., : len(_NODES)].mean(axis=1) @ _NODE_WEIGHTS / _NODE_WEIGHTS.sum()
    keyed = np.where(items.reverse[items.traits == 0, None, None], chances[::-1], chances).mean(axis=1)
    expected = np.tensordot(np.arange(1.0, design.n_categories + 1), keyed[..., len(_NODES) :], 1)
    return StyleEffect(kinds, shares.T, expected)


def unshifted_curves(design: StyleDesign, item: int, trait: ArrayLike, seed: Seed = 1) -> Floats:
    """Return one item's category probabilities for a person with no style: (category, point)."""
    points = np.asarray(trait, float)
    features = np.zeros((len(design.dimensions.feature_covariance), len(points)))
    traits = np.tile(points, (design.n_traits, 1))
    return design.item_parameters(seed).probabilities(traits, features, slice(item, item + 1))[:, 0]
