"""Whether the intervals on a reporting scale hold the population's values, in samples of schools."""

import numpy as np
import pandas as pd

import irtcore
from tests.models.cluster_samples import school_sample

CASES = {"Each model by itself": None, "Anchored": "incorrect"}
KINDS = {"Mean": "mean", "SD": "sd", "Percentiles": r"p\d+", "Shares above cuts": r"above_\d+"}


def results(data, anchor):
    """Return the estimates and their errors, by model, group and column."""
    comparison = irtcore.compare(data, ["incorrect", "ignore"], anchor=anchor)
    table = irtcore.on_scale(comparison, cuts=[400, 550], percentiles=[10, 50, 90]).table
    errors = table.filter(regex="_se$").rename(columns=lambda name: name.removesuffix("_se"))
    return table[errors.columns].stack(), errors.stack()


def person_changes(data, anchor, slopes):
    """Return the same for the change by the share unanswered."""
    comparison = irtcore.compare(data, ["incorrect", "ignore"], anchor=anchor, slopes=slopes)
    bands = irtcore.on_scale(comparison, percentiles=()).by_omission.query("n >= 30")
    return bands["change"], bands["change_se"]


def person_coverage(seeds, anchor, slopes, population=8000):
    """Return the share of intervals that cover, and their number."""
    truth, _ = person_changes(school_sample(10**6, population), anchor, slopes)
    covered = []
    for seed in seeds:
        estimates, errors = person_changes(school_sample(seed), anchor, slopes)
        covered.append((abs(estimates - truth[estimates.index]) < 1.96 * errors)[errors.notna()])
    return pd.concat(covered).agg(["mean", "size"])


def scale_coverage(seeds, anchor, population=20_000):
    """Return the share of intervals that cover, by kind of result. What the scale fixes is left out."""
    truth, _ = results(school_sample(10**6, population), anchor)
    covered = []
    for seed in seeds:
        estimates, errors = results(school_sample(seed), anchor)
        covered.append((abs(estimates - truth) < 1.96 * errors)[errors > 1e-4])
    covered = pd.concat(covered).droplevel([0, 1]).rename({"change": "mean_change"})
    return pd.DataFrame(
        {
            kind: [np.mean(covered[covered.index.str.fullmatch(name + end)]) for end in ("", "_change")]
            for kind, name in KINDS.items()
        },
        ["value", "change"],
    )
