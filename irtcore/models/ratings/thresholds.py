"""The intercepts of the rating models, under each constraint on the thresholds.

Category k has the intercept −k·β − T_k, where T_k is the sum of the first k steps τ, and T = 0 at both ends.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import Parameters
from irtcore.errors import ModelError
from irtcore.models.anchors import ROUNDING
from irtcore.models.margins import add_intercepts, free_categories
from irtcore.models.ratings.items import RatingItems


def locations_and_bends(intercepts: Floats, possible: Bools) -> tuple[Floats, Floats, Bools]:
    """Split intercepts into −β (item,) and −T (item, category), and mark the categories between the ends."""
    categories = np.arange(possible.shape[1])
    low, high = possible.argmax(axis=1)[:, None], categories[-1] - possible[:, ::-1].argmax(axis=1)[:, None]
    at_low, at_high = (np.take_along_axis(intercepts, end, axis=-1) for end in (low, high))
    tilt = (at_high - at_low) / np.maximum(high - low, 1)
    inner = possible & (categories > low) & (categories < high)
    return tilt[:, 0], np.where(inner, intercepts - at_low - tilt * (categories - low), 0.0), inner


def widening(n_categories: int) -> Floats:
    """Return the change of −T that adds 1 to every distance between thresholds."""
    categories = np.arange(n_categories)
    return categories * (categories[-1] - categories) / 2


def add_locations(parameters: Parameters, start: Floats) -> None:
    slots = parameters.slots.intercepts
    parameters.add(
        slots, np.arange(slots.shape[2]), parameters.free(start, item=np.arange(len(start)))[:, None]
    )


def add_bends(parameters: Parameters, slots: Ints, start: Floats, inner: Bools) -> Ints:
    """Put a free −T at the `inner` places of `slots` (item, category), and return these parameters."""
    bends = parameters.free(start[inner], item=np.nonzero(inner)[0])
    parameters.add(slots[inner], 1.0, bends)
    return bends


def mirrored(values: NDArray[Any], items: RatingItems) -> NDArray[Any]:
    """Reverse the categories of reverse-keyed items."""
    return np.where(items.keying[:, None] < 0, values[..., ::-1], values)


def add_shared_steps(parameters: Parameters, items: RatingItems, start: Floats) -> Bools:
    """Return the possible categories: those chosen on any item, once reversed ones are mirrored."""
    chosen = mirrored(items.counts, items).sum(axis=0) > 0
    tilt, bends, _ = locations_and_bends(start, items.counts > 0)
    inner = locations_and_bends(np.zeros((1, len(chosen))), chosen[None])[2][0]
    add_locations(parameters, tilt)
    bends = mirrored(bends, items)
    if items.fixed.any() and np.ptp(np.diff(bends := bends[items.fixed]), axis=0).max() > 3 * ROUNDING:
        raise ModelError(
            "In a rating scale model the items share their steps, and those of fixed_items differ. "
            "Choose a model with thresholds for each item, such as pcm."
        )
    shared = parameters.free(bends.mean(axis=0)[inner])
    parameters.add(mirrored(parameters.slots.intercepts[0], items)[:, inner], 1.0, shared)
    return mirrored(chosen, items) > 0


def add_class_thresholds(parameters: Parameters, items: RatingItems, start: Floats, spreads: Floats) -> None:
    """Free thresholds in every class, which start with their distances changed by `spreads`."""
    possible = items.counts > 0
    for latent_class, spread in enumerate(spreads):
        change = spread * widening(possible.shape[1])
        moved = start + change - change[possible.argmax(axis=1), None]
        add_intercepts(parameters, moved, free_categories(possible), latent_class)


def add_scaled_thresholds(parameters: Parameters, items: RatingItems, start: Floats, spreads: Floats) -> None:
    """In class c, distances between thresholds are a_c + b_c times a pattern that the classes share.

    The first class has an a and a b too, which are redundant. Were its distances the pattern, and all about
    equal, the other classes' b would have to run to infinity.
    """
    slots, possible = parameters.slots.intercepts, items.counts > 0
    tilt, bends, inner = locations_and_bends(start, possible)
    wider = locations_and_bends(np.broadcast_to(widening(start.shape[1]), start.shape), possible)[1]
    usual = (bends * wider).sum() / max((wider**2).sum(), 1)
    add_locations(parameters, tilt)
    pattern = parameters.free((bends - usual * wider)[inner], item=np.nonzero(inner)[0])
    for latent_class, spread in enumerate(spreads):
        parameters.add(slots[latent_class], wider, parameters.free(usual + spread))
        parameters.add(slots[latent_class][inner], 1.0, pattern, parameters.free(1.0))
