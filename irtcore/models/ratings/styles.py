"""A rating model's styles: their names and scoring weights, and whether the items can tell them apart."""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.errors import ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.identification import confounded
from irtcore.models.options import Options
from irtcore.models.ratings.items import RatingItems
from irtcore.models.styles import Styles, resolve_styles, style_weights, t_matrices, threshold_shifts
from irtcore.wording import listing, numbered


class StyleSet(NamedTuple):
    names: tuple[str, ...]
    weights: Floats
    """(style, category). Where they are estimated, a typical pattern; where there are none, 0."""
    toward_extremes: Floats
    """(style,): what one unit of style means for each. Where they are not distinct styles, but thresholds,
    categories or a spread, that is extreme responding."""
    correlation: float = 0.0
    """Between any two of them, if they treat all categories alike."""


def model_styles(
    model: RatingModel, n_categories: int, styles: Styles | None = None, n_styles: int = 1
) -> StyleSet:
    """Return a model's style dimensions, or refuse them. Fits and generators both begin here."""
    count = n_categories - 1
    match model.shifts:
        case "threshold":
            extreme = threshold_shifts(style_weights("ers", n_categories))
            return StyleSet(numbered("shift", count), t_matrices(n_categories)["shifts"], extreme)
        case "preference":
            centred = style_weights("ers", n_categories) - 2 / n_categories
            extreme = centred[1:] / np.linalg.norm(centred) * np.sqrt(n_categories / count)
            weights = t_matrices(n_categories)["sum-to-zero"]
            return StyleSet(numbered("preference", count), weights, extreme, -1 / count)
        case "dispersion":
            return StyleSet(("dispersion",), np.zeros((1, n_categories)), -np.ones(1))
        case "fixed":
            given = resolve_styles(model.default_styles if styles is None else styles, n_categories)
            if not given:
                raise ModelError(f"{model.name} needs at least one style. With none it is pcm.")
            if len(given) > 1 and model.has_levels:
                raise ModelError(f"{model.name} has one style, and {len(given)} were given. Choose one.")
            return StyleSet(tuple(given), np.array(list(given.values())), np.ones(len(given)))
        case "estimated":
            n_styles = 1 if model.has_levels else n_styles
            if n_styles > n_categories - 2:
                raise ModelError(
                    f"{n_categories} categories leave room for {n_categories - 2} styles at most, "
                    f"and n_styles is {n_styles}."
                )
            # Style d avoids category d, so that its first d − 1 shifts are 0.
            weights = -np.eye(n_categories)[1 : n_styles + 1]
            weights[0] = style_weights("ers", n_categories) - 1
            return StyleSet(numbered("style", n_styles), weights, np.ones(n_styles))
    names = () if model.has_thresholds else ("mrs",) * (n_categories % 2) + ("ers",) * (n_categories > 3)
    return StyleSet(names, np.zeros((len(names), n_categories)), np.ones(len(names)))


def style_set(model: RatingModel, options: Options, n_categories: int) -> StyleSet:
    """Return the styles with the weight 0 for the first category, and estimated weights at their start."""
    styles = model_styles(model, n_categories, options.styles, options.n_styles)
    weights = styles.weights - styles.weights[:, :1]
    if model.estimates_weights:
        weights[0] *= 0.8
        weights[1:] *= 0.5
    return styles._replace(weights=weights)


def confounding(items: RatingItems, styles: StyleSet) -> Floats:
    """Return the combinations of traits and styles that change no threshold: (combination, dimension)."""
    on_traits = items.trait_weights[..., None] * (items.trait[:, None, None] == np.arange(len(items.traits)))
    on_styles = np.broadcast_to(styles.weights.T, (len(on_traits), *styles.weights.T.shape))
    return confounded(np.concatenate([on_traits, on_styles], axis=2))


def check_free_slopes(model: RatingModel, items: RatingItems, styles: StyleSet) -> None:
    """Refuse free slopes that could take up any multiple of the trait that is added to a style.

    With several traits they cannot, since a style acts on the items of all. Nor can a fixed item's.
    """
    if len(items.traits) > 1 or items.fixed.any() or model.has_levels or model.slopes_shared_by_styles:
        return
    if model.styles_correlate and not model.stretches_thresholds:
        with_trait = np.vstack([styles.weights, np.arange(items.counts.shape[1])])
        if model.slopes_by_category or len(confounded(with_trait.T[None])):
            raise ModelError(
                f"With free slopes and a single scale, {model.name} is not identified: the slopes can stand "
                "in for a correlation of the styles with the trait. Use equal slopes, or add a second scale."
            )


def check_styles(model: RatingModel, items: RatingItems, styles: StyleSet) -> tuple[str, ...]:
    """Refuse styles that Σ, being free, cannot separate. Return a note on those separated only weakly."""
    n_traits, n_categories = len(items.traits), items.counts.shape[1]
    if model.shifts in ("fixed", "preference") and len(combinations := confounding(items, styles)):
        involved = abs(combinations).max(axis=0) > 1e-6
        names = listing([name for name, used in zip(styles.names, involved[n_traits:], strict=True) if used])
        if len(confounded(styles.weights.T[None])):
            raise ModelError(
                f"With {n_categories} categories, the weights of {names} are not independent, so these "
                "styles are not identified. Leave one out."
            )
        raise ModelError(
            f"{model.name} is not identified without reversed items: with all of a scale's items keyed one "
            f"way, {'category preferences' if model.shifts == 'preference' else names} can stand in for the "
            "trait. Each scale needs some reversed items (a file's are named with reverse), or other styles."
        )
    both_ways = any(np.ptp(items.keying[items.trait == trait]) for trait in range(n_traits))
    leaning = [
        name
        for name, weights in zip(styles.names, styles.weights, strict=True)
        if model.shifts == "estimated"
        or (model.shifts == "fixed" and not np.allclose(weights, weights[::-1]))
    ]
    if leaning and not both_ways:
        return (f"With no reversed items, {listing(leaning)} can be told from the trait only weakly.",)
    return ()
