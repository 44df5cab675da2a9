"""Fixed items under a rating model. Their parameters start at the bank's values, and are then held there."""

from dataclasses import replace

import numpy as np

from irtcore.arrays import Bools, Floats
from irtcore.engine.parameters import ONE, ParameterMap
from irtcore.errors import ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.options import Options
from irtcore.models.ratings.items import RatingItems, RatingParameters
from irtcore.models.ratings.styles import confounding, model_styles, style_set


def bank_columns(model: RatingModel, options: Options, n_categories: int) -> list[str]:
    """Return the columns that a bank may have for this model's styles."""
    if model.is_mixture:
        raise ModelError(
            f"{model.name} has other thresholds in each latent class, and fixed_items gives only one set. "
            "Choose a model without classes."
        )
    names = model_styles(model, n_categories, options.styles, options.n_styles).names
    if model.has_thresholds:
        return [f"discrimination_{name}" for name in names if model.slopes_by_style]
    steps = {"mrs": 1, "ers": n_categories // 2 - 1}
    return [
        f"{name}_{part}"
        for name in names
        for part in ("slope", *(f"step_{k + 1}" for k in range(steps[name])))
    ]


def with_items_held(
    made: RatingParameters, model: RatingModel, options: Options, items: RatingItems
) -> RatingParameters:
    """Hold the parameters that are `given`. The fixed items then set the origins, and the traits' units."""
    assert items.anchors is not None and made.given is not None
    n_traits, mapping = len(items.traits), made.structure.parameters
    anchored = np.isin(np.arange(n_traits), items.trait[items.fixed])
    if model.has_thresholds:
        _check_origins(model, options, items, anchored)
    dimensions = []
    for d, dimension in enumerate(made.dimensions):
        if d < n_traits and not anchored[d]:
            dimensions.append(dimension)
        elif (
            d < n_traits
            or not model.has_thresholds
            or f"discrimination_{dimension.name}" in items.anchors.table
        ):
            own = d >= n_traits or not items.anchors.has_unit_slopes
            direction = dimension.direction if model.slopes_by_style and d >= n_traits else None
            dimensions.append(
                replace(dimension, centred=False, standardised=False, direction=direction, given_unit=own)
            )
        else:
            dimensions.append(replace(dimension, centred=False))
    if mapping.unit_variance is not None:
        unit_variance = mapping.unit_variance.copy()
        unit_variance[..., np.flatnonzero(anchored)] = False
        mapping = replace(mapping, unit_variance=unit_variance if unit_variance.any() else None)
    mapping = _holding(mapping, made.given)
    return made._replace(
        structure=replace(made.structure, parameters=mapping),
        dimensions=tuple(dimensions),
        n_parameters=len(mapping.start) - sum(each.centred + each.standardised for each in dimensions),
    )


def _check_origins(model: RatingModel, options: Options, items: RatingItems, anchored: Bools) -> None:
    """Refuse fixed items on which a mean of the styles can stand in for a mean of the traits."""
    if model.shifts not in ("threshold", "preference", "fixed"):
        return
    styles = style_set(model, options, items.counts.shape[1])
    fixed = RatingItems(
        items.traits, items.trait[items.fixed], items.keying[items.fixed], items.counts[items.fixed]
    )
    if len(confounding(fixed, styles)) > len(confounding(items, styles)) + (~anchored).sum():
        raise ModelError(
            f"Under {model.name}, fixed items that are all keyed one way cannot tell the trait's mean from "
            "the styles', so it is not identified. Fix some reversed items too."
        )


def _holding(mapping: ParameterMap, held: Bools) -> ParameterMap:
    """Return the map without the `held` parameters, which keep their starting values."""
    factors: Floats = np.concatenate([[1.0], np.where(held, mapping.start, 1.0)])
    numbers = np.concatenate([[ONE], np.where(held, ONE, np.cumsum(~held))])
    coefficient = mapping.coefficient * factors[mapping.first] * factors[mapping.second]
    kept = coefficient != 0
    first, second = numbers[mapping.first[kept]], numbers[mapping.second[kept]]
    return replace(
        mapping,
        start=mapping.start[~held],
        item=mapping.item[~held],
        population=mapping.population[~held],
        slot=mapping.slot[kept],
        coefficient=coefficient[kept],
        first=np.where(first == ONE, second, first),
        second=np.where(first == ONE, ONE, second),
    )
