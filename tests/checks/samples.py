"""Samples from true models, and from models with one planted fault, with what the checks make of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

import irtcore
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from tests.models.cluster_samples import designs, school_sample

N_ITEMS = 12
PLANTED = "q05"
"""The item that has any fault. It shares a dependence with q06."""


def answers(
    seed, n=1000, *, booklets=False, omitting=None, guessing=0.0, weighted=False, slope=1, shared=0, dif=0
):
    """Two groups take a Rasch test.

    `omitting` is "propensity", which correlates 0.7 with ability; "wrong", where wrong answers are also
    omitted more; or "rate", where ability is normal given the share answered.
    """
    rng, second = np.random.default_rng([16, seed]), np.arange(n) % 2
    ability, propensity = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], n).T
    noise = rng.logistic(size=(n, N_ITEMS))
    if omitting == "rate":
        ability = 3.5 * ((propensity[:, None] + noise > -1.5).mean(axis=1) - 0.8) + rng.normal(0, 0.8, n)
    logits = (ability + 0.4 * second)[:, None] - 1.3 * np.cos(2.4 * np.arange(N_ITEMS))
    logits[:, 4] = slope * logits[:, 4] - dif * second
    logits[:, 4:6] += rng.normal(0, shared, (n, 1))
    values = (rng.random(logits.shape) < guessing + (1 - guessing) * expit(logits)).astype(np.int8)
    if omitting:
        values[propensity[:, None] + noise + (omitting == "wrong") * (values - 0.5) < -1.5] = OMITTED
    if booklets:
        values[np.arange(N_ITEMS) // 4 == (np.arange(n) % 3)[:, None]] = NOT_ADMINISTERED
    return Responses(
        values,
        tuple(f"q{item + 1:02}" for item in range(N_ITEMS)),
        ((0, 1),) * N_ITEMS,
        groups=pd.Categorical.from_codes(second, ["a", "b"]),
        weights=rng.lognormal(0, 0.6, n) if weighted else None,
    )


def ratings(seed, model, n=600, **settings):
    data = irtcore.StyleDesign(model=model, n_persons=n, **settings).simulate(seed).responses
    return replace(data, groups=pd.Categorical.from_codes(np.arange(n) % 2, ["a", "b"]))


TRUE_MODELS = {
    "Rasch": lambda seed: irtcore.fit(answers(seed), "ignore"),
    "Booklets, free slopes": lambda seed: irtcore.fit(answers(seed, booklets=True), "ignore", slopes="free"),
    "Guessing": lambda seed: irtcore.fit(answers(seed, guessing=0.2), "ignore", guessing="estimated"),
    "`between`, booklets": lambda seed: irtcore.fit(
        answers(seed, booklets=True, omitting="propensity"), "between"
    ),
    "`mislevy-wu`": lambda seed: irtcore.fit(answers(seed, omitting="wrong"), "mislevy-wu", dependence=1),
    "`latent-regression`": lambda seed: irtcore.fit(answers(seed, omitting="rate"), "latent-regression"),
    "`grm`, a tenth blank": lambda seed: irtcore.fit(ratings(seed, "grm", missing=0.1), "grm"),
    "`mpcm`": lambda seed: irtcore.fit(ratings(seed, "mpcm"), "mpcm"),
    "Weights": lambda seed: irtcore.fit(answers(seed, weighted=True), "ignore"),
    "Schools, `cluster`": lambda seed: irtcore.fit(school_sample(seed), "ignore"),
    "Schools, Fay's replicates": lambda seed: irtcore.fit(designs(school_sample(seed))["fay"], "ignore"),
}
FAULTS = {
    "A slope of 0": {"slope": 0},
    "Two items share a factor of SD 2": {"shared": 2},
    "DIF of 0.8 logits": {"dif": 0.8},
}


def outcomes(fit, item):
    """Return the p-values of C2 and of one item's DIF, C2 / df, and whether any check fails."""
    model = fit.model_fit()
    return (
        model["p"],
        irtcore.dif(fit, item)["p"].iloc[0],
        model["c2"] / model["df"],
        bool(fit.checks.failures),
    )


def under_true_model(name, seeds):
    """Return (seed, outcome). The item that is tested for DIF changes with the seed."""
    fits = ((seed, TRUE_MODELS[name](seed)) for seed in seeds)
    return np.array([outcomes(fit, fit.items.index[seed % len(fit.items)]) for seed, fit in fits])
