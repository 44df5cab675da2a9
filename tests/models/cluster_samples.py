"""Samples of schools with unequal weights, under each way of declaring the design, and their intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import hadamard
from scipy.special import expit

import irtcore
from irtcore.data.coding.replicate_kinds import stored_replicates
from irtcore.data.replicates import ZoneReplicates
from irtcore.data.responses import OMITTED, Responses

N_ITEMS = 8
MODELS = ["ignore", "incorrect"]


def school_sample(seed, n_schools=120, size=10):
    """Two groups of schools, which differ in ability, in omitting and in how hard they find each item."""
    rng = np.random.default_rng([7, seed])
    school = np.arange(n_schools).repeat(size)
    second = school >= n_schools // 2

    def shared(between, within, columns=1):
        by_school = rng.normal(0, between, (n_schools, columns))[school]
        return by_school + rng.normal(0, within, (len(school), columns))

    logits = 0.4 * second[:, None] + shared(0.6, 0.8) - np.linspace(-1, 1, N_ITEMS) + shared(0.4, 0, N_ITEMS)
    values = (rng.random(logits.shape) < expit(logits)).astype(np.int8)
    values[rng.random(logits.shape) < expit(-1.8 + 0.6 * second[:, None] + shared(0.6, 0.8))] = OMITTED
    return Responses(
        values,
        tuple(f"q{item + 1}" for item in range(N_ITEMS)),
        ((0, 1),) * N_ITEMS,
        groups=pd.Categorical.from_codes(second.astype(int), ["a", "b"]),
        weights=rng.uniform(1, 3, n_schools)[school],
        clusters=school,
    )


def small_group_sample(seed, size=20, answering=1.7):
    """A group of 150 and a small one, on 20 items. `answering` is the mean logit of giving an answer."""
    rng, second = np.random.default_rng([8, seed]), np.arange(150 + size) >= 150
    traits = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], len(second)) + np.outer(
        second, [0.3, -0.3]
    )
    values = (rng.random((len(second), 20)) < expit(traits[:, :1] - np.linspace(-1.5, 1.5, 20))).astype(
        np.int8
    )
    values[rng.random(values.shape) > expit(traits[:, 1:] + answering)] = OMITTED
    groups = pd.Categorical.from_codes(second.astype(int), ["a", "b"])
    return Responses(values, tuple(f"q{item + 1}" for item in range(20)), ((0, 1),) * 20, groups=groups)


def replicate_weights(data):
    """Return each kind's columns (replicate, person), with neighbouring schools as the halves of a zone."""
    school, weights = data.clusters, data.weights
    (zone, half), n_zones = np.divmod(school, 2), school.max() // 2 + 1
    signs = hadamard(2 ** int(n_zones).bit_length())[:, 1 + zone] * (2 * half - 1)
    own_zone = np.arange(n_zones)[:, None] == zone
    halves = [weights * np.where(own_zone, 2 * (half == kept), 1) for kept in (0, 1)]
    return {
        "jk1": weights * (np.arange(2 * n_zones)[:, None] != school) / (1 - 0.5 / n_zones),
        "jk2": halves[0],
        "jk2, both halves": np.vstack(halves),
        "brr": weights * (1 + signs),
        "fay": weights * (1 + 0.5 * signs),
        "fay:0.3": weights * (1 + 0.7 * signs),
    }


def designs(data):
    zone, half = np.divmod(data.clusters, 2)
    plain = replace(data, clusters=None)
    zones = ZoneReplicates("zones", 2 * zone.max() + 2, 0.5, data.weights, zone, half)
    stored = {
        kind: replace(plain, replicates=stored_replicates(columns, data.weights, kind.split(",")[0]))
        for kind, columns in replicate_weights(data).items()
    }
    return {"cluster": data, "jackknife": replace(plain, replicates=zones), **stored, "none": plain}


def results(fits):
    """Return (result, [estimate, error]): the difficulties, the second group's mean, and the gap's change."""
    fit, gap = fits["ignore"], irtcore.compare_groups(fits).gaps.loc["incorrect"].iloc[0]
    items = np.column_stack([fit.items["difficulty"], fit.item_errors["difficulty"]])
    return np.vstack(
        [items, [fit.groups["mean"]["b"], fit.group_errors["mean"]["b"]], gap[["change", "change_se"]]]
    ).astype(float)


def coverage(seeds, n_kinds=None, population=20_000):
    """Return by design whether each interval holds the value in a population of schools: (sample, result).

    With `n_kinds`, each sample is analysed under only so many of the designs, in turn.
    """
    truth = results(irtcore.compare(school_sample(10**6, population), MODELS).fits)[:, 0]
    covered = {}
    for seed in seeds:
        data = school_sample(seed)
        fits, declared = irtcore.compare(data, MODELS).fits, [*designs(data).items()]
        for turn in range(n_kinds or len(declared)):
            kind, each = declared[(seed * (n_kinds or 0) + turn) % len(declared)]
            estimates, errors = results({model: replace(fit, data=each) for model, fit in fits.items()}).T
            covered.setdefault(kind, []).append(abs(estimates - truth) < 1.96 * errors)
    return {kind: np.array(rows) for kind, rows in covered.items()}
