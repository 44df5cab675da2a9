"""Skipped ratings: recoded to the midpoint, or given response indicators beside any rating model."""

from dataclasses import replace

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.responses import OMITTED, Responses
from irtcore.errors import ModelError
from irtcore.messages import Message, Remedy
from irtcore.models.latent import add_means, enlarged
from irtcore.models.margins import starting_intercepts
from irtcore.models.ratings.items import RatingParameters
from irtcore.models.specification import Dimension

_STARTING_SD = 1.2


def with_midpoints(data: Responses) -> Ints:
    """Return the values with every omitted answer in its item's middle category."""
    omitted = data.values == OMITTED
    if (even := (data.n_categories % 2 == 0) & omitted.any(axis=0)).any():
        text = (
            f"Item {data.items[even.argmax()]} has {data.n_categories[even.argmax()]} categories, so it "
            "has no midpoint to which a skipped answer could be recoded."
        )
        raise ModelError(Message("no-midpoint", text, [Remedy("Ignore omissions", {"omissions": "ignore"})]))
    return np.where(omitted, (data.n_categories // 2).astype(np.int8), data.values)


def responded(values: Ints) -> Ints:
    """Return 1 where answered and 0 where omitted. A cell not reached or not administered has -1."""
    return (values >= 0).view(np.int8) - (values < OMITTED).view(np.int8)


def with_propensity(made: RatingParameters, counts: Floats, *, free_slopes: bool) -> RatingParameters:
    """Add a binary item for each row of `counts` (indicator, omitted or answered), all on one propensity.

    The propensity is the engine's last dimension. Its row of the covariance's root is free, so it correlates
    freely with all the others, whatever holds among them. Its mean is free in every latent class.
    """
    old, n = made.structure.parameters, len(counts)
    (n_rows, n_categories, d), (n_groups, n_classes) = old.shapes[0], old.shapes[-1]
    parameters = enlarged(old, n_items=n, n_dimensions=1)
    slots, groups, rows = parameters.slots, np.arange(n_groups), n_rows + np.arange(n)

    start = starting_intercepts(counts, np.broadcast_to([0.0, _STARTING_SD], counts.shape))[:, 1]
    parameters.add(slots.intercepts[:, rows, 1], 1.0, parameters.free(start, item=rows))
    free_slopes &= n >= 3
    parameters.add(slots.slopes[rows, 1, d], 1.0, parameters.free(1.0, item=rows) if free_slopes else 0)
    last = np.eye(d + 1)[d:]
    for latent_class in range(n_classes):
        add_means(parameters, groups, last, latent_class)
    # The levels of a style share one covariance, and a mixture's classes do not.
    n_roots = n_classes if made.levels is None else 1
    root = np.broadcast_to(_STARTING_SD * last, (n_roots, d + 1))
    parameters.add(slots.roots[:, :, d], 1.0, parameters.free(root, population=groups[:, None, None]))

    unit_variance = None if old.unit_variance is None else np.pad(old.unit_variance, [(0, 0), (0, 0), (0, 1)])
    mapping, added = parameters.finish(unit_variance), parameters.n_free - len(old.start)
    answering = np.arange(n_categories) == 1
    propensity = Dimension(
        "propensity",
        is_propensity=True,
        standardised=free_slopes,
        direction=1.0 * answering if free_slopes else None,
    )
    dimensions = [
        replace(each, direction=np.pad(each.direction, [(0, n), (0, 0)]))
        if each.direction is not None and each.direction.ndim == 2
        else each
        for each in made.dimensions
    ]
    possible = np.vstack([made.structure.possible, np.tile(np.arange(n_categories) < 2, (n, 1))])
    return made._replace(
        structure=replace(made.structure, parameters=mapping, possible=possible),
        dimensions=(*dimensions[:d], propensity, *dimensions[d:]),
        # One indicator cannot tell its threshold, the propensity's variance and their correlation apart.
        n_parameters=made.n_parameters + added - 1 - free_slopes - (n == 1),
    )
