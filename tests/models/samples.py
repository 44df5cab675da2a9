"""A small test with groups, weights, three-category items and every kind of missing cell."""

from dataclasses import replace

import numpy as np

from irtcore import MissingDesign
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED


def _mixed():
    design = MissingDesign(
        n_persons=700,
        n_items=8,
        correlation=0.5,
        missing=0.25,
        difficulty_sd=0.7,
        threshold_sd=0.5,
        three_category_share=0.4,
        ability_gap=0.4,
        propensity_gap=-0.5,
    )
    data, rng = design.simulate(1).responses, np.random.default_rng(1)
    values, complete = data.values.copy(), data.complete.copy()
    values[np.arange(8) >= rng.integers(4, 20, (700, 1))] = NOT_REACHED
    values[::3, 1] = complete[::3, 1] = NOT_ADMINISTERED
    return replace(data, values=values, complete=complete, weights=rng.uniform(1, 5, 700))


MIXED = _mixed()
