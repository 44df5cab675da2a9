"""A rating model's styles: their names and scoring weights, and whether the items can tell them apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.errors import ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.identification import confounded
from irtcore.models.options import Options
from irtcore.models.ratings.items import RatingItems
from irtcore.models.styles import resolve_styles, style_weights, t_matrices
from irtcore.wording import listing, numbered


class StyleSet(NamedTuple):
    names: Sequence[str]
    weights: Floats
    """(style, category), with 0 for the first category. Where they are estimated, the start."""


def style_set(model: RatingModel, options: Options, n_categories: int) -> StyleSet:
    names: Sequence[str] = []
    weights: Floats = np.empty((0, n_categories))
    match model.shifts:
        case "threshold":
            names, weights = numbered("shift", n_categories - 1), t_matrices(n_categories)["shifts"]
        case "preference":
            names, weights = numbered("preference", n_categories - 1), t_matrices(n_categories)["sum-to-zero"]
        case "dispersion":
            names, weights = ["dispersion"], np.zeros((1, n_categories))
        case "fixed":
            styles = resolve_styles(
                model.default_styles if options.styles is None else options.styles, n_categories
            )
            if not styles:
                raise ModelError(f"{model.name} needs at least one style. With none it is pcm.")
            if len(styles) > 1 and model.style_distribution.startswith("levels"):
                raise ModelError(f"{model.name} has one style, and {len(styles)} were given. Choose one.")
            names, weights = list(styles), np.array(list(styles.values()))
        case "estimated":
            if options.n_styles > n_categories - 2:
                raise ModelError(
                    f"{n_categories} categories leave room for {n_categories - 2} styles beside the trait, "
                    f"and n_styles is {options.n_styles}."
                )
            # Style d starts as avoiding category d, so that its first d − 1 shifts are 0.
            names, weights = (
                numbered("style", options.n_styles),
                -0.5 * np.eye(n_categories)[1:][: options.n_styles],
            )
            weights[0] = 0.8 * style_weights("ers", n_categories)
    return StyleSet(names, weights - weights[:, :1])


def confounding(items: RatingItems, styles: StyleSet) -> Floats:
    """Return the combinations of traits and styles that change no threshold: (combination, dimension)."""
    on_traits = items.trait_weights[..., None] * (items.trait[:, None, None] == np.arange(len(items.traits)))
    on_styles = np.broadcast_to(styles.weights.T, (len(on_traits), *styles.weights.T.shape))
    return confounded(np.concatenate([on_traits, on_styles], axis=2))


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
