"""The stored fits of other programs, and how to get each of their quantities from one of ours."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import irtcore

REFERENCE = Path(__file__).parents[1] / "reference"


def stored(name):
    return json.loads((REFERENCE / f"{name}.json").read_text())


@cache
def responses(name):
    if name in ("omissions", "guessing"):
        return irtcore.read_responses(REFERENCE / f"{name}.csv")
    if name == "two_groups":
        willing = pd.read_csv(REFERENCE / "omissions_truth.csv")["propensity"] > 0
        return replace(responses("omissions"), groups=pd.Categorical(np.where(willing, "b", "a")))
    scales = {"a": "a*", "b": "b*"} if name == "ratings" else None
    return irtcore.read_responses(REFERENCE / f"{name}.csv", scales=scales, reverse="*r")


@cache
def fit_for(key):
    """A key is `treatment/slopes` on omissions.csv, `guessing/its value`, or `data/model`."""
    first, second = key.split("/")
    if first in irtcore.TREATMENTS:
        return irtcore.fit(responses("omissions"), first, slopes=second)
    if first == "guessing":
        guessing = second if second == "estimated" else float(second)
        return irtcore.fit(responses(first), "ignore", slopes="free", guessing=guessing)
    return irtcore.fit(responses(first), second, slopes="free" if first == "two_groups" else None)


def _recoded(table, prefix, sign):
    """The other programs were given the reversed items recoded."""
    steps = table[[f"{prefix}_{k}" for k in range(1, 5)]].to_numpy()
    is_reversed = table.index.get_level_values("item").str.endswith("r")
    return np.where(is_reversed[:, None], sign * steps[:, ::-1], steps)


def _slope_on_rate(fit):
    return fit.coefficients.loc["response_rate", "ability"]


def _residual_variance(fit):
    return fit.covariance.iloc[0, 0] - _slope_on_rate(fit) ** 2 * (fit.data.values >= 0).mean(axis=1).var()


QUANTITIES = {
    "loglik": lambda fit: fit.loglik,
    "difficulty": lambda fit: fit.items["difficulty"],
    "discrimination": lambda fit: fit.items["discrimination"],
    "discrimination_ers": lambda fit: fit.items["discrimination_ers"],
    "thresholds": lambda fit: _recoded(fit.items, "threshold", -1),
    "thresholds_se": lambda fit: _recoded(fit.item_errors, "threshold", 1),
    "guessing": lambda fit: fit.items["guessing"],
    "guessing_se": lambda fit: fit.item_errors["guessing"],
    "step_discriminations": lambda fit: _recoded(fit.items, "discrimination", 1),
    "variance": lambda fit: fit.covariance.iloc[0, 0],
    "correlation": lambda fit: fit.correlation.iloc[0, 1],
    "slope_on_response_rate": _slope_on_rate,
    "residual_variance": _residual_variance,
    "second_mean": lambda fit: fit.groups["mean"].iloc[1],
    "second_sd": lambda fit: fit.groups["sd"].iloc[1],
    "class_shares": lambda fit: fit.classes["share"],
    "class_sds": lambda fit: fit.classes["sd"],
    "class_thresholds": lambda fit: _recoded(fit.class_thresholds, "threshold", -1),
    "eap_first_10": lambda fit: fit.scores("eap")["ability"][:10],
    "eap_sd_first_10": lambda fit: fit.scores("eap")["ability_se"][:10],
    "wml_first_10": lambda fit: fit.scores("wml")["ability"][:10],
    "wml_se_first_10": lambda fit: fit.scores("wml")["ability_se"][:10],
    "eap_reliability": lambda fit: fit.reliability().iloc[0],
    "difficulty_se": lambda fit: fit.item_errors["difficulty"],
    "discrimination_se": lambda fit: fit.item_errors["discrimination"],
    "second_mean_se": lambda fit: fit.group_errors["mean"].iloc[1],
    "second_sd_se": lambda fit: fit.group_errors["sd"].iloc[1],
}
