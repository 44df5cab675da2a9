"""The item formulas of the generators. They are apart from the engine's, so that each checks the other."""

import numpy as np

from irtcore.arrays import Floats


def logistic(logit: Floats) -> Floats:
    # Several times faster than scipy.special.expit, which is not vectorised.
    return 1 / (1 + np.exp(np.minimum(-logit, 700)))


def category_probabilities(adjacent_logits: Floats) -> Floats:
    """Return P(k) ∝ exp(Σ_{j≤k} logit_j). A logit of −∞ ends the item's categories.

    (n_thresholds, ...) -> (n_thresholds + 1, ...)
    """
    terms = np.zeros((len(adjacent_logits) + 1, *adjacent_logits.shape[1:]))
    if len(adjacent_logits) == 1:
        terms[1] = logistic(adjacent_logits[0])
        terms[0] = 1 - terms[1]
        return terms
    for k, logit in enumerate(adjacent_logits):
        terms[k + 1] = terms[k] + logit
    terms = np.exp(terms - terms.max(axis=0))
    return terms / terms.sum(axis=0)


def graded_probabilities(cumulative_logits: Floats) -> Floats:
    """Return P(k) = σ(logit_k) − σ(logit_{k+1}), for falling logits.

    (n_thresholds, ...) -> (n_thresholds + 1, ...)
    """
    ends = np.full_like(cumulative_logits[:1], np.inf)
    logits = np.concatenate([ends, cumulative_logits, -ends])
    # This form of the difference keeps its precision in the tails.
    return logistic(logits[:-1]) * logistic(-logits[1:]) * -np.expm1(np.diff(logits, axis=0).clip(None, 0))


def score_moments(probabilities: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the variance of the score. (category, ...) -> 2 × (...)"""
    scores = np.arange(len(probabilities)).reshape(-1, *[1] * (probabilities.ndim - 1))
    mean = (scores * probabilities).sum(axis=0)
    return mean, ((scores - mean) ** 2 * probabilities).sum(axis=0)
