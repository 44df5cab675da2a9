"""A lesson's numbers, as far as the driven page has computed them, and its text with them filled in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from irt_explorer.lessons.formulas import Blank, LessonText, Numbers, Run
from irt_explorer.lessons.numbers import (
    SETTING,
    SOURCES,
    Viewpoint,
    grouped,
    model_numbers,
    prefixed,
    setting_numbers,
)
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import reason
from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.ui.markup import Content, tag, text


@dataclass(frozen=True)
class Live:
    numbers: Numbers
    pending: bool = False
    """Whether some are missing or belong to earlier settings."""
    problem: str | None = None
    """Why some will not come."""

    @property
    def current(self) -> bool:
        return not self.pending and not self.problem


def _result(guest: Any, page: str, prefix: str, wanted: tuple[str, ...]) -> Result[Numbers]:
    state = guest.state
    if prefix == SETTING:
        return Result(setting_numbers(state))
    if source := SOURCES[page].get(prefix):
        arguments = source.arguments(state, getattr(guest, "draw", None))
        return guest.compute(f"lesson's {prefix}", source.compute, *arguments, label="The lesson's numbers")
    if prefix not in guest.outcomes:
        return Result(error=f"This needs “{MODEL_STYLES[prefix].label}”, which is not ticked.")
    view = Viewpoint.of(state, guest.draw)
    found = guest.details("lesson's numbers", model_numbers, wanted, view, models=[prefix])
    return replace(found[prefix], error=reason(guest.outcomes[prefix]) or found[prefix].error)


def live_numbers(guest: Any, page: str, names: Iterable[str]) -> Live:
    if problem := getattr(guest, "problem", None):
        return Live({}, problem=problem)
    results = {prefix: _result(guest, page, prefix, wanted) for prefix, wanted in grouped(names).items()}
    numbers: dict[str, float] = {}
    for prefix, result in results.items():
        numbers |= prefixed(prefix, result.value or {})
    pending = any(result.pending or result.stale for result in results.values())
    return Live(numbers, pending, next(filter(None, map(reason, results.values())), None))


def _piece(piece: str | Blank, live: Live) -> Content:
    if isinstance(piece, str):
        return piece
    waiting = live.pending and not piece.formula.names <= live.numbers.keys()
    return tag("span", "…" if waiting else piece.filled(live.numbers), class_="live", data_stale=live.pending)


def _run(run: Run, live: Live) -> Content:
    pieces = [_piece(piece, live) for piece in run.pieces]
    return tag("strong", pieces) if run.bold else pieces


def inline(words: LessonText, live: Live) -> Content:
    return [_run(run, live) for paragraph in words.paragraphs for run in paragraph]


def filled(words: LessonText, live: Live) -> Content:
    return [text([_run(run, live) for run in paragraph]) for paragraph in words.paragraphs]
