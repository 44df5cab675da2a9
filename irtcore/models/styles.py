"""Response styles as threshold shifts and as scoring weights, which are two views of one thing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats
from irtcore.errors import ModelError


@dataclass(frozen=True)
class StandardStyle:
    """A standard style, with its weights as a function of each category's distance above the centre."""

    label: str
    weights: Callable[[Floats], Floats]


def _extreme(distance: Floats) -> Floats:
    return 1.0 * (abs(distance) == distance[-1])


STYLES: Mapping[str, StandardStyle] = {
    "ers": StandardStyle("Extreme responding", _extreme),
    "mrs": StandardStyle("Midpoint responding", lambda distance: 1.0 * (distance == 0)),
    "ars": StandardStyle("Acquiescence", lambda distance: 1.0 * (distance > 0)),
    "ars-graded": StandardStyle("Graded acquiescence", lambda distance: np.ceil(distance).clip(0) + 0.0),
    "dars": StandardStyle("Disacquiescence", lambda distance: 1.0 * (distance < 0)),
    "tutz": StandardStyle(
        "Middle against extremes (Tutz)", lambda distance: (distance[0] ** 2 - distance**2) / 2
    ),
    "morren": StandardStyle("Extreme responding (Morren)", lambda distance: 2.5 * _extreme(distance) - 1),
}

Styles = Sequence[str] | Mapping[str, Sequence[float] | None]
"""Names of standard styles, or names with the user's own weights (None for the standard ones)."""


def style_weights(name: str, n_categories: int) -> Floats:
    """Return a standard style's scoring weights: (n_categories,)."""
    if name not in STYLES:
        raise ModelError(f"There is no style {name!r}. Choose from {', '.join(STYLES)}, or give its weights.")
    if n_categories < 3:
        raise ModelError(
            f"A response style needs at least 3 categories, and these items have {n_categories}."
        )
    weights = STYLES[name].weights(np.arange(n_categories) - (n_categories - 1) / 2)
    if not weights.any():
        raise ModelError(
            f"The style {name} is a liking for the midpoint, and a scale of {n_categories} categories "
            "has none. Leave it out."
        )
    return weights


def resolve_styles(styles: Styles, n_categories: int) -> dict[str, Floats]:
    """Return the scoring weights of each style named or given."""
    if not isinstance(styles, Mapping):
        names = list(styles) if isinstance(styles, Iterable) and not isinstance(styles, str) else [styles]
        if not all(isinstance(name, str) for name in names):
            raise ModelError('styles must be names, or names with weights, as in {"own": [1, 0, 0, 0, 1]}.')
        styles = dict.fromkeys(map(str, names))
    return {name: _weights(name, weights, n_categories) for name, weights in styles.items()}


def _weights(name: str, given: Sequence[float] | None, n_categories: int) -> Floats:
    if given is None:
        return style_weights(name, n_categories)
    with suppress(TypeError, ValueError):
        weights = np.asarray(given, float)
        if weights.shape == (n_categories,) and np.isfinite(weights).all():
            return weights
    raise ModelError(f"The style {name} needs {n_categories} weights, one number for each category.")


def scoring_weights(shifts: Floats) -> Floats:
    """Return category weights s with s[k] - s[k-1] = shifts[k-1] and s[0] = 0.

    (..., n_thresholds) -> (..., n_thresholds + 1)
    """
    return np.cumulative_sum(shifts, axis=-1, include_initial=True)


def threshold_shifts(weights: Floats) -> Floats:
    """Return the shifts s[k] - s[k-1]; a positive one lowers its threshold.

    (..., n_categories) -> (..., n_categories - 1)
    """
    return np.diff(weights, axis=-1)


def t_matrices(n_categories: int) -> dict[str, Floats]:
    """Return the three matrices that take a person's style values to category logits.

    Each is (n_thresholds, n_categories). "shifts" cumulates threshold shifts, "preferences" leaves category
    preferences as they are, and "sum-to-zero" makes them sum to 0.
    """
    identity = np.eye(n_categories - 1)
    return {
        "shifts": scoring_weights(identity),
        "preferences": np.pad(identity, [(0, 0), (1, 0)]),
        "sum-to-zero": np.pad(identity, [(0, 0), (1, 0)], constant_values=-1),
    }
