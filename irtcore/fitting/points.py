"""The expected score on the whole test, as a function of the latent values: Σ_i E(Y_i | ability)."""

from collections.abc import Mapping

import numpy as np

from irtcore.arrays import Floats
from irtcore.data.responses import Responses
from irtcore.fitting import item_curves
from irtcore.fitting.solution import Solution
from irtcore.models.options import check_choice

_NUMBERS_AT_ONCE = 200_000


def usual_answers(data: Responses, fitted: tuple[str, ...]) -> dict[str, float]:
    """Return the mean category of each item that has answers and is not among the `fitted`."""
    columns = {item: data.values[:, data.items.index(item)] for item in sorted({*data.items} - {*fitted})}
    return {item: float(own[own >= 0].mean()) for item, own in columns.items() if (own >= 0).any()}


class ExpectedScore:
    """Where omission is a category, an item's curve is that of its score given an answer.

    An item that the fit set aside, because its answers did not vary, adds its `usual` answer to every person.
    """

    def __init__(
        self, solution: Solution, data: Responses, scale: str | None, usual: Mapping[str, float]
    ) -> None:
        if scale is not None:
            check_choice("scale", scale, tuple(data.scales))
        self._solution, fitted = solution, solution.specification.items
        counted = set(data.items if scale is None else data.scales[scale])
        top = dict(zip(data.items, data.n_categories - 1, strict=True))
        tops = np.array([top[item] for item in fitted])[:, None]
        categories = np.arange(tops.max() + 1)
        keyed = np.where(solution.specification.keying[:, None] < 0, tops - categories, categories)
        self._is_score = (categories <= tops).astype(float)
        self._scores = keyed * self._is_score * np.array([item in counted for item in fitted])[:, None]
        self._constant = sum(
            top[item] - answer if item in data.reverse else answer
            for item, answer in usual.items()
            if item in counted
        )

    def __call__(self, z: Floats) -> Floats:
        """Take the engine's latent values (dimension, point) to the expected score (point,)."""
        solution, n = self._solution, len(self._solution.specification.abilities)
        abilities = solution.transform[:n, :n] @ (z[:n] - solution.origin[:n, None])
        n_runs = 1 + z.shape[1] * self._scores.size // _NUMBERS_AT_ONCE
        return np.concatenate([self._at(run) for run in np.array_split(abilities, n_runs, axis=1)])

    def _at(self, abilities: Floats) -> Floats:
        chances = item_curves.probabilities(self._solution, abilities)[:, : self._scores.shape[1]]
        width = chances.shape[1]
        earned, answered = (np.vecmat(each[:, :width], chances) for each in (self._scores, self._is_score))
        return (earned / answered.clip(1e-300)).sum(axis=0) + self._constant
