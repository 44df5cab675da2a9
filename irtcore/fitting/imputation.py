"""Missing answers drawn from a fitted model, given each person's drawn latent values."""

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.data.responses import Responses
from irtcore.engine.kernel import item_probabilities
from irtcore.engine.structure import FRACTION, UNSEEN
from irtcore.fitting.person_scores import PersonScores
from irtcore.fitting.points import usual_answers

_NUMBERS_AT_ONCE = 1_000_000


def imputations(scores: PersonScores, data: Responses, n: int, seed: int) -> list[pd.DataFrame]:
    specification = scores.solution.specification
    fitted = np.array([data.items.index(item) for item in specification.items])
    base = data.values.copy()
    for item, answer in usual_answers(data, specification.items).items():
        column = base[:, data.items.index(item)]
        if (column[column >= 0] == answer).all():
            column[:] = answer
    codes = np.full((data.n_items, data.n_categories.max() + 1), np.nan)
    for row, own in zip(codes, data.categories, strict=True):
        row[: len(own)] = own
    size, tables = 1 + _NUMBERS_AT_ONCE // specification.structure.possible.size, []
    for z, classes, rng in zip(*scores.draws(n, seed), strict=True):
        values = base.copy()
        for latent_class in np.unique(classes):
            members = np.flatnonzero(classes == latent_class)
            for persons in np.split(members, range(size, len(members), size)):
                checkpoint()
                cumulative = _chances(scores, persons, z[persons], latent_class).cumsum(axis=1)
                drawn = (cumulative < rng.random((len(fitted), 1, len(persons))) * cumulative[:, -1:]).sum(
                    axis=1
                )
                cells = np.ix_(persons, fitted)
                values[cells] = np.where(base[cells] < 0, drawn.T, base[cells])
        if scores.unfitted is not None:
            values[scores.unfitted] = data.values[scores.unfitted]
        answers = codes[np.arange(data.n_items), values.clip(-1)]
        table = pd.DataFrame(answers, scores.index, list(data.items))
        tables.append(table if np.isnan(answers).any() else table.astype(int))
    return tables


def _chances(scores: PersonScores, persons: Ints, z: Floats, latent_class: int) -> Floats:
    """Return (item, score, person) up to a factor, given z and what the fit made of each cell."""
    specification, observations, values = (
        scores.solution.specification,
        scores.observations,
        scores.check.values,
    )
    structure, answers = specification.structure, observations.answers[persons].T
    chances = item_probabilities(
        structure, values.slopes, values.intercepts[latent_class], structure.features(z.T)
    )
    if (unseen := structure.unseen) is not None:
        chances[unseen.items] *= np.where(answers[unseen.items, None] == UNSEEN, chances[unseen.gates, 0], 1)
    categories = np.arange(chances.shape[1])[:, None]
    recoded = (answers >= 0) & (answers < specification.n_scores)
    chances = np.where(recoded[:, None], categories == answers[:, None], chances)
    if observations.credit is not None and observations.top is not None:
        credit = np.broadcast_to(observations.credit, observations.answers.shape)[persons].T[:, None]
        credited = credit * (categories == observations.top[:, None, None]) + (1 - credit) * (categories == 0)
        chances = np.where(answers[:, None] == FRACTION, credited, chances)
    return specification.layout.probabilities(chances[:, : specification.n_scores])
