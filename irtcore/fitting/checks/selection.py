"""Whether the persons who have an item are like all the others, as C2 and SRMSR assume."""

import numpy as np
from scipy.special import ndtri

from irtcore.arrays import Floats
from irtcore.fitting.checks.populations import Band
from irtcore.fitting.checks.scored_items import ScoredItems

_LEVEL = 0.001


def selection_by_ability(items: ScoredItems, bands: list[Band], abilities: Floats) -> float:
    """Return how far an item's persons lie from all in their band, or 0 if that could be chance.

    The distance is the root mean square over the items, in SDs of `abilities` (person, ability), which are
    posterior means. These have the same mean under any set of items that was chosen at random.
    """
    weights = items.specification.observations.weights
    totals, variances, scales = np.zeros((3, len(items.ability)))
    for band in bands:
        own, described = weights[band.persons], items.described(band.persons)
        centred = abilities[band.persons] - np.average(abilities[band.persons], 0, own)
        sds = np.sqrt(np.average(centred**2, 0, own))
        shares = np.einsum("n,ni->i", own, described) / own.sum()
        for ability, values in enumerate(centred.T * own):
            on = items.ability == ability
            totals[on] += np.einsum("n,ni->i", values, described[:, on])
            variances[on] += shares[on] * (1 - shares[on]) * (values @ values)
            scales[on] += shares[on] * own.sum() * sds[ability]
    partly = (variances > 1e-6) & (scales > 0)
    if (
        not partly.any()
        or (totals[partly] ** 2 / variances[partly]).max() < ndtri(_LEVEL / 2 / partly.sum()) ** 2
    ):
        return 0.0
    return float(np.sqrt((totals[partly] ** 2 / scales[partly]).sum() / scales.sum()))
