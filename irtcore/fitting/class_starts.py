"""Starts for models with latent classes, whose likelihood has many maxima.

Small changes to one start mostly lead back to its maximum, so their agreement proves little. Here each start
builds its classes around a few persons who are far apart, chosen as in k-means++ (Arthur & Vassilvitskii,
2007). Items and persons are first put in an order of their own, so that the order of the data has no effect.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.parameters import ONE, slots_of
from irtcore.engine.structure import Observations, Structure
from irtcore.models.margins import category_counts

_NOISE_OF_ITEMS = 0.3
_NOISE_OF_SHARED = 0.6
_PRIOR_COUNT = 2.0


def class_starts(
    structure: Structure, observations: Observations, start: Floats, seed: int
) -> Iterator[Floats]:
    """Yield `start`, and then other starts without end."""
    yield start
    mapping, rng, possible = structure.parameters, np.random.default_rng(seed), structure.possible
    slots, pooled = slots_of(mapping), mapping.values(start).intercepts.mean(axis=0)
    counts = category_counts(observations, possible.shape[1])
    rank = np.argsort(np.lexsort(counts.round(6).T))
    order = np.argsort(observations.answers @ rng.integers(2**40, size=len(rank))[rank], kind="stable")
    answers, weights = observations.answers[order], observations.weights[order]
    persons = Observations(answers, weights, observations.population[order], np.empty((0, 0)))
    category_use = np.stack([(answers == k).sum(axis=1) for k in range(possible.shape[1])], axis=1)

    # An intercept that is free in each class follows from the class's persons. Others get noise.
    on_intercepts = np.isin(mapping.slot, slots.intercepts)
    own = on_intercepts & (np.bincount(mapping.first)[mapping.first] == 1) & (mapping.first != ONE)
    own &= np.append(-1, mapping.item)[mapping.first] >= 0
    moves = np.zeros(len(start) + 1, bool)
    of_populations = np.isin(mapping.slot, np.append(slots.means, slots.class_logits))
    terms = on_intercepts if own.any() else on_intercepts | of_populations
    moves[mapping.first[terms]] = moves[mapping.second[terms]] = True
    noise = moves[1:] * np.where(mapping.item < 0, _NOISE_OF_SHARED, _NOISE_OF_ITEMS)
    place = np.argsort(np.argsort(np.append(rank, -1)[mapping.item], kind="stable"))

    for number in count():
        moved = start + noise * rng.standard_normal(len(start))[place]
        if own.any():
            classes = _around_persons(category_use if number % 3 == 2 else answers, persons, structure, rng)
            intercepts = pooled + [
                _log_ratios(persons, classes == c, counts) for c in range(structure.n_classes)
            ]
            intercepts -= np.take_along_axis(intercepts, possible.argmax(axis=1)[None, :, None], axis=2)
            moved[mapping.first[own] - 1] = intercepts.ravel()[mapping.slot[own] - slots.intercepts.min()]
        yield moved


def _around_persons(
    features: Ints, persons: Observations, structure: Structure, rng: np.random.Generator
) -> Ints:
    """Choose one person for each class, and return everyone's nearest."""
    distances, chances = [], persons.weights
    for _ in range(structure.n_classes):
        gaps = features - features[rng.choice(len(features), p=chances / chances.sum())]
        distances.append((gaps != 0 if features is persons.answers else gaps**2).sum(axis=1))
        chances = persons.weights * (np.min(distances, axis=0) + 1e-9)
    return np.argmin(distances, axis=0)


def _log_ratios(persons: Observations, members: Ints, counts: Floats) -> Floats:
    """Return how much more often the members choose each category than everyone: (item, category)."""
    checkpoint()
    own = category_counts(replace(persons, weights=persons.weights * members), counts.shape[1])
    expected = counts * own.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True).clip(1e-9)
    return np.log((own + _PRIOR_COUNT) / (expected + _PRIOR_COUNT))
