"""The engine's items under a treatment: first the test's, then the response indicators."""

from dataclasses import dataclass, replace

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.responses import Responses
from irtcore.engine.structure import FRACTION, SKIPPED, UNSEEN, Observations
from irtcore.models.entries import Treatment
from irtcore.models.persons import columns_of, scaled_weights, weights_of
from irtcore.models.treatments.background import Background
from irtcore.models.treatments.missing_cells import Cells, person_credit, treated_cells, values_for


@dataclass(frozen=True, eq=False)
class CellCoding:
    """Codes every item of the data, whether or not it is fitted."""

    treatment: Treatment
    rule: str
    items: tuple[str, ...]
    top: Ints
    credit: Floats | None

    def cells(self, data: Responses, rule: str | None = None) -> Cells:
        values = columns_of(data, values_for(self.treatment, data), self.items)
        return treated_cells(self.treatment, values, rule or self.rule, int(self.top.max()) + 1)

    def observe(self, data: Responses, cells: Cells) -> Observations:
        """Return the answers to the test items, of persons who are all in one population."""
        answers, credit, weights = cells.answers, self.credit, weights_of(data)
        if self.treatment.omitted == "person-mean":
            credit = person_credit(columns_of(data, data.values, self.items), self.top)
            answers[np.isnan(credit) & (answers == FRACTION)] = SKIPPED
            credit = np.nan_to_num(credit)
        elif self.treatment.omitted == "dropped":
            incomplete = (cells.responded == 0).any(axis=1)
            answers[incomplete] = SKIPPED
            weights = scaled_weights(weights * ~incomplete)
        nobody = np.zeros(data.n_persons, np.intp)
        top = None if credit is None else self.top
        return Observations(answers, weights, nobody, np.empty((data.n_persons, 0)), credit, top)


@dataclass(frozen=True, eq=False)
class TreatmentCoding:
    cell_coding: CellCoding
    background: Background
    fitted: Ints
    """The data's items that are fitted."""
    indicated: Ints
    """The data's item of each indicator."""
    given: Ints
    """For each indicator, the answer under which it applies, or -1 for any."""
    possible: Bools

    def observe(self, data: Responses, score_not_reached: str | None = None) -> Observations:
        coding = self.cell_coding
        cells = coding.cells(data, score_not_reached)
        # The latent distribution was fitted to the response rates under the fit's own rule.
        responded = cells.responded if score_not_reached is None else coding.cells(data).responded
        return self.arrange(coding.observe(data, cells), cells, *self.background.of(data, responded))

    def arrange(
        self, every_item: Observations, cells: Cells, population: Ints, covariates: Floats
    ) -> Observations:
        """Keep the fitted items, and add the indicators."""
        answers = _columns(every_item.answers, self.fitted)
        if len(self.indicated):
            indicators = _columns(cells.responded, self.indicated)
            if (gated := self.given >= 0).any():
                chosen = _columns(cells.answers, self.indicated) == self.given.astype(np.int8)
                # Sums of small integers are much faster than `np.where`.
                closed = gated & ~((indicators == 1) & chosen)
                indicators = indicators + closed * (SKIPPED - indicators)
                omitted = _columns(cells.responded, self.fitted) == 0
                hides = np.isin(self.fitted, self.indicated[gated]) & omitted
                answers = answers + hides * (UNSEEN - answers)
            answers = np.hstack([answers, indicators])
        # Only a person who did not enter the fit can have chosen a category that it holds impossible.
        limit = self.cell_coding.top[self.fitted, None]
        categories = np.arange(self.possible.shape[1])
        reachable = (categories <= limit) | (categories > self.cell_coding.top.max())
        for item, category in np.argwhere(~self.possible[: len(limit)] & reachable):
            answers[answers[:, item] == category, item] = SKIPPED

        credit, top = every_item.credit, every_item.top
        if credit is not None and top is not None:
            credit, top = credit[self.fitted] if credit.ndim == 1 else credit, top[self.fitted]
        return replace(
            every_item, answers=answers, population=population, covariates=covariates, credit=credit, top=top
        )


def _columns(matrix: Ints, columns: Ints) -> Ints:
    """`columns` are in order, so as many as there are, with no repeat, are all of them."""
    everything = len(columns) == matrix.shape[1] and (np.diff(columns) > 0).all()
    return matrix if everything else matrix.take(columns, axis=1)
