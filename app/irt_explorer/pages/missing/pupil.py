"""Which pupil the overview shows, and with which answers."""

from collections.abc import Mapping
from dataclasses import dataclass

from irt_explorer.pages.simulation.work import Draw, Fitted
from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED
from irtcore.results.answer_sheet import (
    AnswerSheet,
    Filling,
    answer_sheet,
    filling,
    sheet_points,
    typical_person,
)

AS_SAMPLED, BLANK = ".", "b"
"""In the setting `answers`, which has a character for each item. A digit is a score."""


@dataclass(frozen=True)
class ChosenRow:
    """Its sample ignores the first screen's sliders, so that the pupil stays while they move."""

    draw: Draw
    ability: float
    rank: int

    @cached_property
    def person(self) -> int:
        return typical_person(self.draw.sample, self.ability, self.rank)


@dataclass(frozen=True)
class Seat:
    """The sheet is made when a worker first needs it."""

    draw: Draw
    row: ChosenRow
    shift: float
    answers: str

    @cached_property
    def changes(self) -> dict[int, int]:
        data = self.draw.sample.responses
        given, tops = data.values[self.row.person], (data.n_categories - 1).tolist()
        return {
            item: OMITTED if mark == BLANK else min(int(mark), top)
            for item, (mark, top) in enumerate(zip(self.answers, tops, strict=False))
            if mark != AS_SAMPLED and given[item] != NOT_ADMINISTERED
        }

    @cached_property
    def sheet(self) -> AnswerSheet:
        return answer_sheet(self.draw.sample, self.row.person, self.shift, self.changes)


@dataclass(frozen=True, eq=False)
class ScoredSheet:
    sheet: AnswerSheet
    points: Mapping[str, tuple[Fitted, AnswerSheet, Floats]]
    """By treatment, the last fit and sheet that were scored, and their `sheet_points`."""
    filling: Filling | None

    def points_by(self, fitted: Fitted) -> Floats | None:
        if self.sheet.differs:
            return self.points[fitted.model][2] if fitted.model in self.points else None
        own, person = fitted.verdicts({}).points, self.sheet.person
        return own[[person, person]] if person < len(own) else None


def score_sheet(
    seat: Seat, fits: Mapping[str, Fitted], filled: str, previous: ScoredSheet | None
) -> ScoredSheet:
    """Score the sheet by the finished fits. `filled` names the one whose scores for the blanks are wanted."""
    sheet, points = seat.sheet, dict(previous.points if previous else {})
    done = {one for one, scored, _ in points.values() if scored is sheet}
    if sheet.differs:
        points |= {
            label: (one, sheet, sheet_points(one.fit, sheet))
            for label, one in fits.items()
            if one not in done
        }
    return ScoredSheet(sheet, points, filling(fits[filled].fit, sheet) if filled in fits else None)


def clicked(answers: str, sheet: AnswerSheet, item: int) -> str:
    """Return the answers with one item a step on: from right down to wrong, to blank, and to right again."""
    mark = answers[item : item + 1].replace(AS_SAMPLED, "")
    # The setting is ahead of the sheet during a double click.
    now = int(sheet.values[item]) if not mark else OMITTED if mark == BLANK else int(mark)
    top = min(int(sheet.data.n_categories[item]) - 1, 9)
    step = str(top) if now < 0 else str(min(now, top) - 1) if now else BLANK
    return answers[:item].ljust(item, AS_SAMPLED) + step + answers[item + 1 :]
