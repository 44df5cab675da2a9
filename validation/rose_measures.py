"""What Rose reports of a sample, beyond the measures of every study."""

import numpy as np

import irtcore
from irtcore.data.responses import OMITTED

_MOST_OMITTED = slice(-3, None)


def of_example_a(sample: irtcore.Sample, fit: irtcore.Fit) -> dict[str, float]:
    answered = sample.responses.values != OMITTED
    measures = {
        "missing_share": 1 - answered.mean(),
        "mean_ability": sample.persons["ability"].mean(),
        "mean_difficulty": fit.items["difficulty"].mean(),
        "mean_slope": fit.items["discrimination"].mean(),
        "last_slopes": fit.items["discrimination"].iloc[_MOST_OMITTED].mean(),
        "item_correlation": sample.items["difficulty"].corr(sample.items["threshold"]),
    }
    background, omitted = (getattr(fit.model, name) for name in ("background", "omitted"))
    if background == "regression":
        slope = fit.coefficients["ability"].iloc[-1]
        measures["standardised_slope"] = slope * answered.mean(axis=1).std() / fit.groups["sd"].iloc[0]
    if background == "strata":
        measures |= {f"stratum_{place}": mean for place, mean in enumerate(fit.strata["mean"], start=1)}
    if omitted == "category":
        _, correct, skipped = fit.probabilities(np.zeros(1))[:, :, 0].T
        measures["intercept_bias"] = (np.log(skipped / correct) - sample.items["difficulty"]).mean()
    return measures


def of_example_c(sample: irtcore.Sample, fit: irtcore.Fit) -> dict[str, float]:
    """The source's difficulties here are the β of a·ξ − β, also for an item with one slope."""
    at_zero = fit.probabilities(np.zeros(1))[:, :, 0]
    truth = sample.items["intercept"]
    return {
        "intercept_bias": (np.log(at_zero[:, 0] / at_zero[:, 1]) - truth).mean(),
        "n_parameters": fit.n_parameters,
        "loglik": fit.loglik,
    }
