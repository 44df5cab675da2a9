"""A covariate's effect on ability, estimated from plausible values in simulated samples."""

import numpy as np
import pandas as pd

import irtcore
from irtcore.data.responses import OMITTED

EFFECT = 0.5
N_PERSONS = 500
N_DRAWS = 10


def sample(seed, n_items):
    """Rasch items, of which the less able omit more. Ability is EFFECT · x plus a standard normal."""
    rng = np.random.default_rng(seed)
    x, rest, other = rng.normal(size=(3, N_PERSONS, 1))
    ability, noise = EFFECT * x + rest, rng.logistic(size=(2, N_PERSONS, n_items))
    values = np.where(
        0.6 * rest + 0.8 * other + noise[0] > -2, ability + noise[1] > np.linspace(-1, 1, n_items), OMITTED
    )
    items = tuple(f"I{item}" for item in range(n_items))
    return irtcore.Responses(
        values.astype(np.int8), items, ((0, 1),) * n_items, covariates=pd.DataFrame({"x": x[:, 0]})
    )


def pooled_effects(seeds, model, n_items, conditioned):
    """Regress each plausible value on x by least squares, and pool. Return a row for each sample."""
    rows = []
    for seed in seeds:
        data = sample(seed, n_items)
        draws = irtcore.fit(data, model, conditioned=conditioned).plausible_values(N_DRAWS, seed)
        line, covariance = np.polyfit(data.covariates["x"], draws.filter(like="ability"), 1, cov=True)
        rows.append(irtcore.pool(line[0], covariance[0, 0]))
    pooled = pd.concat(rows)
    return pooled.assign(covers=(pooled["low"] < EFFECT) & (pooled["high"] > EFFECT))
