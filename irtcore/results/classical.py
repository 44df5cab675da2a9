"""Scores and item statistics that need no model (Rose 2013, 3.1 and 3.2.1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from irtcore.errors import DataError
from irtcore.simulation.kernel import logistic
from irtcore.simulation.sample import Sample

__all__ = ["classical_items", "classical_scores", "omitted_correct"]


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def classical_scores(source: Sample | Responses, difficulties: ArrayLike | None = None) -> pd.DataFrame:
    """Return a row for each person.

    The sum score silently counts a missing answer as wrong; the proportion correct is of the items answered.
    `answered_difficulty` is the mean difficulty of those items, given a sample or `difficulties` (a fit's
    column will do). A sample adds the complete sum score and `answered_difficulty_weighted`, in which each
    item counts by the person's true chance of answering it.

    >>> classical_scores(data, fit.items["difficulty"]).head()
    """
    data = source.responses if isinstance(source, Sample) else source
    answered = 1.0 * (data.values >= 0)
    score, count = data.values.clip(0).sum(axis=1), answered.sum(axis=1)
    columns = {
        "sum_score": score,
        "proportion_correct": _ratio(score, answered @ (data.n_categories - 1)),
        "n_answered": count.astype(int),
        "response_rate": _ratio(count, (data.values != NOT_ADMINISTERED).sum(axis=1)),
    }
    if difficulties is None and isinstance(source, Sample):
        difficulties = source.items["difficulty"].to_numpy()
    if isinstance(difficulties, pd.Series):
        difficulties = difficulties.reindex(list(data.items))
    if difficulties is not None:
        difficulty = np.asarray(difficulties, float)
        if difficulty.shape != (data.n_items,):
            raise DataError(f"difficulties needs one number for each of the {data.n_items} items.")
        known, difficulty = 1.0 * np.isfinite(difficulty), np.nan_to_num(difficulty, posinf=0, neginf=0)
        columns["answered_difficulty"] = _ratio(answered @ difficulty, answered @ known)
        if isinstance(source, Sample) and source.propensities:
            chance = _chance_of_answering(source) * (data.values >= OMITTED)
            columns["answered_difficulty_weighted"] = _ratio(chance @ difficulty, chance @ known)
    if data.complete is not None:
        columns["sum_complete"] = data.complete.sum(axis=1)
    return pd.DataFrame(columns, data.ids)


def _chance_of_answering(sample: Sample) -> Floats:
    """Return P(D = 1 | ξ, θ): (person, item)."""
    process = sample.design.process
    latent = np.array([sample.persons[name] for name in sample.abilities + sample.propensities])
    answer, response = process.logits(latent)
    if not sample.design.dependence:
        return logistic(response).T
    return (process.answer_probabilities(answer) * process.response_probabilities(response)).sum(axis=0).T


def classical_items(source: Sample | Responses) -> pd.DataFrame:
    """Return a row for each item. Means are of the score over its maximum, under any sampling weights.

    A sample adds the mean of the complete answers, and the true ability of those who did and did not answer.

    >>> classical_items(sample)
    """
    data = source.responses if isinstance(source, Sample) else source
    weights = np.ones(data.n_persons) if data.weights is None else data.weights
    answered, given = data.values >= 0, data.values != NOT_ADMINISTERED
    maximum = np.maximum(data.n_categories - 1, 1)
    credit, n_answered, n_given = weights @ data.values.clip(0) / maximum, weights @ answered, weights @ given
    columns = {
        "mean_answered": _ratio(credit, n_answered),
        "mean_scored_wrong": _ratio(credit, n_given),
        "missing": 1 - _ratio(n_answered, n_given),
    }
    if isinstance(source, Sample) and data.complete is not None:
        ability, missing = source.persons[source.abilities[0]].to_numpy(), given & ~answered
        columns |= {
            "mean_complete": data.complete.mean(axis=0) / maximum,
            "ability_answered": _ratio(ability @ answered, answered.sum(axis=0)),
            "ability_omitted": _ratio(ability @ missing, missing.sum(axis=0)),
        }
    return pd.DataFrame(columns, pd.Index(data.items, name="item"))


def omitted_correct(sample: Sample) -> float:
    """Return the share of omitted cells that would have been correct, counting partial credit in part.

    >>> omitted_correct(sample)
    """
    data = sample.responses
    omitted = data.values == OMITTED
    if data.complete is None or not omitted.any():
        return np.nan
    return float(((data.complete * omitted).sum(axis=0) / (data.n_categories - 1)).sum() / omitted.sum())
