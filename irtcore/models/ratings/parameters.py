"""The parameters of the rating models that have thresholds, as their catalogue entries describe them."""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import ONE, Parameters
from irtcore.engine.structure import Structure
from irtcore.errors import ModelError
from irtcore.models.anchors import ROUNDING
from irtcore.models.entries import RatingModel
from irtcore.models.latent import add_means, add_roots
from irtcore.models.margins import (
    add_intercepts,
    free_categories,
    starting_graded_intercepts,
    starting_intercepts,
)
from irtcore.models.options import Options
from irtcore.models.ratings import thresholds
from irtcore.models.ratings.items import RatingItems, RatingParameters, add_slopes, has_free_slopes
from irtcore.models.ratings.styles import StyleSet, check_free_slopes, check_styles, confounding, style_set
from irtcore.models.specification import Dimension
from irtcore.models.styles import style_weights

LEVELS = np.array([-1.0, 0.0, 1.0])
_STARTING_SD = {"threshold": 0.6, "preference": 0.4, "dispersion": 0.4}


def rating_parameters(
    model: RatingModel, options: Options, items: RatingItems, n_groups: int
) -> RatingParameters:
    n_items, n_categories = items.counts.shape
    styles = style_set(model, options, n_categories)
    notes = check_styles(model, items, styles)
    if has_free_slopes(model, options):
        check_free_slopes(model, items, styles)
    has_levels = model.has_levels
    n_classes = len(LEVELS) if has_levels else options.n_classes if model.is_mixture else 1
    n_dimensions = len(items.traits) + (0 if has_levels else len(styles.names))
    parameters = Parameters(
        n_items=n_items,
        n_categories=n_categories,
        n_dimensions=n_dimensions,
        n_populations=n_groups,
        n_classes=n_classes,
    )

    possible = _add_thresholds(parameters, model, items, n_classes)
    trait_slopes = _add_traits(parameters, model, options, items)
    n_of_items = parameters.n_free
    # Slopes that also act on the styles cannot take up a trait's unit, so there the fit itself holds it.
    tied, free_slopes = model.style_slopes == "trait", has_free_slopes(model, options)
    direction = items.trait_weights - items.trait_weights.mean(axis=1, keepdims=True) if free_slopes else None
    dimensions = tuple(Dimension(name, True, True, free_slopes, direction) for name in items.traits)
    style_dimensions, given_style_slopes = _add_styles(parameters, model, items, styles, trait_slopes)
    dimensions += style_dimensions
    basis = _mean_basis(model, items, styles, n_dimensions)
    n_held = _add_distribution(parameters, model, items, styles, n_groups, basis)

    unit_variance = None
    if tied:
        unit_variance = np.zeros((n_groups, 1, n_dimensions), bool)
        unit_variance[0, :, : len(items.traits)] = True
    mapping = parameters.finish(unit_variance)
    exponentiated = (n_dimensions - 1,) if model.shifts == "dispersion" else ()
    n_redundant = sum(dimension.centred + dimension.standardised for dimension in dimensions) - n_held
    n_redundant += 2 * (model.thresholds == "class-scaled")  # The first class's a and b.
    # What the items share, their steps in `rsm`, is given with any of them.
    given = np.append(items.fixed, True)[mapping.item] & (np.arange(parameters.n_free) < n_of_items)
    given[given_style_slopes - 1] = True
    return RatingParameters(
        given=given,
        structure=Structure(
            mapping, possible, exponentiated, graded=tuple(range(n_items * model.is_cumulative))
        ),
        dimensions=dimensions,
        n_parameters=parameters.n_free - n_redundant,
        sources=np.arange(n_items),
        outcomes=np.tile(np.arange(n_categories), (n_items, 1)),
        levels=LEVELS if has_levels else None,
        notes=notes,
        mean_basis=basis,
    )


def _add_thresholds(parameters: Parameters, model: RatingModel, items: RatingItems, n_classes: int) -> Bools:
    """Return the possible categories."""
    possible = items.counts > 0
    if model.is_cumulative:
        start = starting_graded_intercepts(items.counts)
    else:
        start = starting_intercepts(items.counts, items.trait_weights)
    if items.anchors is not None:
        start[items.fixed] = np.nan_to_num(items.anchors.intercepts[items.fixed], neginf=0)
    spreads = np.linspace(-0.5, 0.5, n_classes)
    if model.thresholds == "shared":
        return thresholds.add_shared_steps(parameters, items, start)
    if model.thresholds == "class":
        thresholds.add_class_thresholds(parameters, items, start, spreads)
    elif model.thresholds == "class-scaled":
        thresholds.add_scaled_thresholds(parameters, items, start, spreads)
    elif model.shifts == "dispersion":
        tilt, bends, inner = thresholds.locations_and_bends(start, possible)
        thresholds.add_locations(parameters, tilt)
        thresholds.add_bends(parameters, parameters.slots.slopes[..., -1], bends, inner)
    else:
        add_intercepts(parameters, start, free_categories(possible))
    return possible


def _add_traits(parameters: Parameters, model: RatingModel, options: Options, items: RatingItems) -> Ints:
    """Return the slopes' parameters."""
    if model.slopes != "category":
        rows = np.arange(len(items.trait))
        return add_slopes(
            parameters,
            rows,
            items.trait,
            items.trait_weights,
            items.given_slopes[:, 1],
            free=has_free_slopes(model, options),
        )
    possible = items.counts > 0
    item, category = np.nonzero(free_categories(possible))
    start = np.where(
        items.fixed[item], items.given_slopes[item, category], category - possible.argmax(axis=1)[item]
    )
    slopes = parameters.free(items.keying[item] * start, item=item)
    parameters.add(parameters.slots.slopes[item, category, items.trait[item]], 1.0, slopes)
    return slopes


def _add_styles(
    parameters: Parameters, model: RatingModel, items: RatingItems, styles: StyleSet, trait_slopes: Ints
) -> tuple[tuple[Dimension, ...], Ints]:
    """Return the styles' dimensions, and the parameters of the slopes on them that a bank gives."""
    held: Ints = np.empty(0, np.intp)
    if not styles.names or model.shifts == "dispersion":
        return tuple(Dimension(name) for name in styles.names), held
    (n_styles, n_categories), slots = styles.weights.shape, parameters.slots
    has_levels, estimated = model.has_levels, model.shifts == "estimated"
    # Both have the axes (class, item, style, category).
    targets = (
        slots.intercepts[:, :, None] if has_levels else slots.slopes[None, ..., -n_styles:].swapaxes(2, 3)
    )
    levels = LEVELS[:, None, None, None] if has_levels else 1.0

    if estimated:
        free = np.arange(n_categories) > np.arange(n_styles)[:, None]
        weights = np.zeros(free.shape, np.intp)
        weights[free] = parameters.free(styles.weights[free])
        parameters.add(targets, levels * free, weights)
    else:
        slopes: Ints | int = ONE
        if model.style_slopes == "trait":
            slopes = trait_slopes[..., None]
        elif model.slopes_by_style:
            slopes, held = _free_style_slopes(parameters, model, items, styles)
        parameters.add(targets, levels * styles.weights, slopes)

    own_unit = not has_levels and (estimated or model.style_slopes == "item")
    pointing = np.tile(style_weights("ers", n_categories), (n_styles, 1)) if estimated else styles.weights
    signed = estimated or model.style_slopes in ("common", "item")
    return tuple(
        Dimension(name, False, not has_levels, own_unit, weights - weights.mean() if signed else None)
        for name, weights in zip(styles.names, pointing, strict=True)
    ), held


def _free_style_slopes(
    parameters: Parameters, model: RatingModel, items: RatingItems, styles: StyleSet
) -> tuple[Ints, Ints]:
    """Return the parameters, which broadcast to (item, style, 1), and those among them that are given."""
    given = np.full((len(items.trait), len(styles.names), 1), np.nan)
    if items.anchors is not None:
        given[..., 0] = np.transpose(
            [items.anchors.column(f"discrimination_{name}") for name in styles.names]
        )
    known = ~np.isnan(given)
    if model.style_slopes_by_item:
        slopes = parameters.free(np.where(known, given, 0.8), item=np.arange(len(given))[:, None, None])
        return slopes, slopes[known]
    if known.any() and np.ptp(given[known]) > ROUNDING:
        raise ModelError(f"{model.name} has one slope on its style, and fixed_items gives several. Keep one.")
    slope = parameters.free([given[known].mean() if known.any() else 1 / np.ptp(styles.weights)])
    return slope, slope[: int(known.any())]


def _mean_basis(model: RatingModel, items: RatingItems, styles: StyleSet, n_dimensions: int) -> Floats:
    basis, n_traits = np.eye(n_dimensions), len(items.traits)
    if model.shifts == "threshold" and len(confounding(items, styles)):
        # With no reversed items, a mean shift of all thresholds is a mean of the traits.
        return np.vstack([basis[:n_traits], np.diff(basis[n_traits:], axis=0)])
    return basis


def _add_distribution(
    parameters: Parameters,
    model: RatingModel,
    items: RatingItems,
    styles: StyleSet,
    n_groups: int,
    basis: Floats,
) -> int:
    """Return how many of the origins that are reported as 0 the fit itself holds at 0."""
    groups, n_traits = np.arange(n_groups), len(items.traits)
    _, n_classes, d = parameters.slots.means.shape
    is_trait = np.arange(d) < n_traits
    start = np.diag(np.where(is_trait, 1.0, _STARTING_SD.get(model.shifts, 1.0)))
    if model.shifts == "fixed" and model.style_slopes == "one":
        start[~is_trait, ~is_trait] = 0.8 / abs(np.diff(styles.weights)).max(axis=1)
    free = (model.style_distribution != "independent") | np.eye(d, dtype=bool) | np.outer(is_trait, is_trait)

    if model.shares_steps and d > n_traits and items.anchors is None:
        # Shared steps cannot take up every mean of the styles, so the first group's are held at 0.
        add_roots(parameters, groups, start, free)
        add_means(parameters, groups[:1], basis[:n_traits])
        if n_groups > 1:
            add_means(parameters, groups[1:], basis)
        return d - n_traits
    if model.is_mixture:
        add_means(parameters, groups[:1], basis)
        for latent_class in range(n_classes):
            add_roots(parameters, groups, start, free, latent_class)
            if n_groups > 1:
                add_means(parameters, groups[1:], basis, latent_class)
    else:
        add_roots(parameters, groups, start, free)
        by_level = range(n_classes) if model.style_distribution == "levels-with-trait" else [slice(None)]
        for classes in by_level:
            add_means(parameters, groups, basis, classes)
    if n_classes > 1:
        logits = parameters.free(np.zeros(n_classes - 1), population=groups[:, None])
        parameters.add(parameters.slots.class_logits[:, 1:], 1.0, logits)
    return d - len(basis)
