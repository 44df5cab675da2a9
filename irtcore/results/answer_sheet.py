"""One person of a simulated sample: their answers, a twin's, and what a fit makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.responses import OMITTED, Responses
from irtcore.engine.structure import FRACTION
from irtcore.errors import DataError
from irtcore.simulation.kernel import score_moments
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

FEWEST_CANDIDATES = 20


@dataclass(frozen=True, eq=False)
class AnswerSheet:
    person: int
    """The row of the sample, from 0."""
    data: Responses
    """Two rows: the sheet, and the same person as sampled."""
    order: Ints
    """The items' positions, from the easiest to the hardest."""
    true_points: float

    @property
    def values(self) -> Ints:
        return self.data.values[0]

    @property
    def hidden(self) -> Ints:
        """The answers that the person would have given."""
        assert self.data.complete is not None
        return self.data.complete[0]

    @property
    def differs(self) -> bool:
        """Whether the sheet is other than the sampled row."""
        return bool((self.data.values[0] != self.data.values[1]).any())


def _latent(sample: Sample, persons: Ints) -> Floats:
    names = sample.abilities + sample.propensities
    return np.array([sample.persons[name].to_numpy()[persons] for name in names])


def _twins(sample: Sample, persons: Ints, shift: float) -> Ints:
    """Return the persons' rows with their omissions drawn again, by the same random numbers."""
    process, latent, values = (
        sample.design.process,
        _latent(sample, persons),
        sample.responses.values[persons],
    )
    latent[len(sample.abilities) :] += shift
    complete, omitted = process.answer(latent, process.uniforms(sample.seed, persons), slice(None))
    return np.where(values < OMITTED, values, np.where(omitted, OMITTED, complete).T).astype(np.int8)


def typical_person(sample: Sample, ability: float = 0.0, rank: int = 1) -> int:
    """Return the row of a person of about this ability whose answers owe the least to luck.

    Among the twentieth of the persons nearest in ability, it has the usual willingness and number of blanks.
    It has about the expected score on all items and on those answered, also at a willingness of ±1.
    `rank` 2 is the next most typical.
    """
    process, abilities = sample.design.process, sample.persons[sample.abilities[0]].to_numpy()
    near = np.argsort(abs(abilities - ability))[: max(len(abilities) // 20, FEWEST_CANDIDATES)]
    if not 1 <= rank <= len(near):
        raise DataError(f"The rank is {rank}, but must be from 1 to {len(near)}.")
    latent = _latent(sample, near)
    expected, variance = score_moments(process.answer_probabilities(process.logits(latent)[0]))
    assert sample.responses.complete is not None
    residuals = sample.responses.complete[near] - expected.T
    counted: list[Floats | Bools] = [
        np.ones_like(residuals),
        *(_twins(sample, near, shift) >= 0 for shift in (0, -1, 1)),
    ]
    luck = sum(
        weight * (cells * residuals).sum(axis=1) ** 2 / (0.1 + (cells * variance.T).sum(axis=1))
        for cells, weight in zip(counted, (2, 6, 1, 1), strict=True)
    )
    usual = process.sds[:, :1] * process.root[:, :1] * ability / process.sds[0, 0]
    answer, response = process.logits(usual)
    answering = (
        (process.answer_probabilities(answer) * process.response_probabilities(response)).sum(axis=0).T
    )
    values, loads = sample.responses.values[near], process.indicator_slopes != 0
    presented = values >= OMITTED
    excess, spread = (
        (presented * cells) @ loads for cells in ((values >= 0) - answering, answering * (1 - answering))
    )
    luck += (excess**2 / (0.1 + spread)).sum(axis=1)
    n_presented = presented.sum(axis=1)
    luck += 2 * (n_presented - n_presented.mean()) ** 2 / (1 + n_presented.var())
    oddity = ((latent - usual) ** 2).sum(axis=0) + 10 * (latent[0] - ability) ** 2
    return int(near[np.argsort(luck + 4 * oddity)[rank - 1]])


def answer_sheet(
    sample: Sample, person: int, shift: float = 0.0, changes: Mapping[int, int] | None = None
) -> AnswerSheet:
    """Return a person's row of a sample from a `MissingDesign`, or that of a twin.

    The twin has the same ability and would give the same answers, but is `shift` logits more willing.
    `changes` then sets single cells: by an item's position, a score, or -1 for a blank.

        answer_sheet(sample, typical_person(sample), shift=-1, changes={0: 1})
    """
    data, process, rows = sample.responses, sample.design.process, np.array([person, person])
    if not 0 <= person < data.n_persons:
        raise DataError(f"There is no person {person}. Give a row from 0 to {data.n_persons - 1}.")
    assert data.complete is not None
    values, complete = data.values[rows], data.complete[rows]
    if shift:
        values[:1] = _twins(sample, rows[:1], shift)
    for item, score in (changes or {}).items():
        if not (0 <= item < data.n_items and OMITTED <= score <= process.maximum[item]):
            raise DataError(f"There is no item at position {item} that can have the score {score}.")
        values[0, item], complete[0, item] = score, complete[0, item] if score < 0 else score
    covariate = np.zeros(2) if data.covariates is None else data.covariates.to_numpy()[rows, 0]
    both = process.responses(values, complete, sample.design.members(data.n_persons)[rows], covariate)
    return AnswerSheet(
        person, both, np.argsort(process.difficulty, kind="stable"), float(sample.points[person])
    )


def sheet_points(fit: "Fit", sheet: AnswerSheet) -> Floats:
    """Return the points of the sheet and of the sampled row, by the fit's parameters."""
    return fit.points(data=sheet.data)["points"].to_numpy()


@dataclass(frozen=True, eq=False)
class Filling:
    scores: Floats
    """For each item, what a blank is worth. NaN where there is an answer, or the fit has no value."""
    filled_in: bool
    """Whether the treatment writes a score into a blank. Otherwise they are expected from the estimate."""


def filling(fit: "Fit", sheet: AnswerSheet) -> Filling:
    """Return what a fit puts in a sheet's blanks: a score of its own, or what its curves expect."""
    data, n = sheet.data, len(fit.items)
    places = np.array([data.items.index(item) for item in fit.items.index])
    top, seen = (data.n_categories - 1)[places], fit.specification.coding.observe(data, None)
    answers = seen.answers[0, :n]
    written = np.where((answers >= 0) & (answers <= top), answers, np.nan)
    if seen.credit is not None:
        written = np.where(answers == FRACTION, np.broadcast_to(seen.credit, (2, n))[0] * top, written)

    estimates = fit.scores(data=data)[list(fit.abilities)].to_numpy()[0]
    # A fit's curves move all abilities together, so each is read at the item's weighted mean ability.
    weights = fit.loadings.to_numpy()[:n, : len(estimates)] if len(estimates) > 1 else np.ones((n, 1))
    at = weights @ estimates / weights.sum(axis=1)
    chances = fit.probabilities(np.nan_to_num(at))[np.arange(n), :, np.arange(n)]
    chances = chances * (np.arange(chances.shape[1]) <= top[:, None])
    expected = np.where(np.isnan(at), np.nan, chances @ np.arange(chances.shape[1]) / chances.sum(axis=1))

    blank, scores = sheet.values[places] < 0, np.full(data.n_items, np.nan)
    scores[places[blank]] = np.where(np.isnan(written), expected, written)[blank]
    return Filling(scores, bool(np.isfinite(written[blank]).any()))
