"""A lesson's exercise, and the checking of an answer to it."""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from irt_explorer.lessons.formulas import Numbers
from irt_explorer.lessons.lesson import Exercise
from irt_explorer.lessons.stages import staged
from irt_explorer.pages.lessons.live_numbers import Live, filled
from irt_explorer.pages.lessons.options import option_buttons
from irt_explorer.ui.controls import button, controls
from irt_explorer.ui.markup import Content, loading, note, row, tag, text
from irt_explorer.ui.settings import written
from irt_explorer.ui.tables import number
from irtcore.wording import listing

if TYPE_CHECKING:
    from irt_explorer.pages.lessons.page import Lessons

_VIEW_ONLY = {"seed", "tab", "score", "explained", "model_view", "focus", "form", "dragged"}
"""Settings that may always change. No number in a lesson depends on them, except through the sample."""


@dataclass(frozen=True)
class Attempt:
    """An answer, which is judged for as long as the settings stay as they were."""

    settings: dict[str, str]
    typed: str
    chosen: int | None
    forbidden: list[str]
    """The labels of the controls that were moved and had to stay."""
    given_up: bool


def _decisive(settings: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in settings.items() if name == "seed" or name not in _VIEW_ONLY}


def _forbidden(page: "Lessons", exercise: Exercise) -> list[str]:
    """Make the allowed changes afresh, with all that follows from them, and see what still differs."""
    if not page.strayed or exercise.options:
        return []
    state = page.driven.state
    allowed = staged(exercise.scene, **{name: getattr(state, name) for name in exercise.may_change})
    return [
        state.param[name].label
        for name, value in page.settings.items()
        if name not in _VIEW_ONLY
        and not name.startswith("sweep")
        and value != written(getattr(allowed, name))
    ]


def _submit(page: "Lessons", exercise: Exercise, chosen: int | None = None, given_up: bool = False) -> None:
    typed = page.state._typed
    page.attempt = Attempt(_decisive(page.settings), typed, chosen, _forbidden(page, exercise), given_up)


def _give_up(page: "Lessons", exercise: Exercise) -> None:
    page.restage(**exercise.solution)
    _submit(page, exercise, exercise.answer, given_up=True)


def typed_number(typed: str) -> float:
    """Read 0.25, 0,25 or 25%. Anything else is NaN."""
    plain = typed.strip().replace("−", "-").replace(",", ".")
    try:
        return float(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
    except ValueError:
        return math.nan


def fault(exercise: Exercise, attempt: Attempt, numbers: Numbers) -> str | None:
    """Return why an answer is not accepted, or None if it is right."""
    if attempt.forbidden:
        return f"Leave {listing(f'“{label}”' for label in attempt.forbidden)} as the exercise set it."
    if exercise.options:
        return None if attempt.chosen == exercise.answer else "Not that one."
    if exercise.number:
        answer = typed_number(attempt.typed)
        if not math.isfinite(answer):
            return "Type a number, such as 0.25."
        return None if abs(answer - exercise.number.value(numbers)) <= exercise.within else "Not yet."
    return None if all(goal.holds(numbers) for goal in exercise.goals) else "Not yet."


def _inputs(page: "Lessons", exercise: Exercise, right: bool) -> Content:
    state: Any = page.driven.state
    check = button("Check", partial(_submit, page, exercise), primary=not right)
    reveal = button("Show the solution", partial(_give_up, page, exercise))
    again = (
        button("Start again", page.restage, "Returns to the exercise's settings.") if page.strayed else None
    )
    if exercise.options:
        chosen = page.attempt.chosen if page.attempt else None
        marks = {} if chosen is None else {chosen: "Right" if right else "Your answer"}
        answer = exercise.answer if right else None
        return [option_buttons(exercise.options, partial(_submit, page, exercise), answer, marks), row(again)]
    if exercise.number:
        return tag("div", controls(page.state, "_typed"), check, reveal, again, class_="answer")
    labels = listing((f"“{state.param[name].label}”" for name in exercise.may_change), last="or")
    return [text(f"You may move {labels}.", muted=True), row(check, reveal, again)]


def _verdict(exercise: Exercise, attempt: Attempt, live: Live) -> tuple[bool, Content]:
    """Return whether the answer is right, and the words for it."""
    if live.problem:
        return False, note(live.problem, "warning")
    if live.pending:
        return False, loading("Checking…")
    if attempt.given_up:
        value = f" It is {number(exercise.number.value(live.numbers))}." if exercise.number else None
        return True, note([text(tag("strong", "The solution."), value), filled(exercise.explanation, live)])
    if why := fault(exercise, attempt, live.numbers):
        hint = None if attempt.forbidden else filled(exercise.hint, live)
        return False, note([text(tag("strong", why)), hint], "warning")
    return True, note([text(tag("strong", "Right.")), filled(exercise.explanation, live)], "good")


def exercise_view(page: "Lessons", exercise: Exercise) -> tuple[Content, Content]:
    """Return the task, and the means of answering it."""
    live = page.live(exercise.names)
    if page.attempt and (page.attempt.settings, page.attempt.typed) != (
        _decisive(page.settings),
        page.state._typed,
    ):
        page.attempt = None
    right, words = _verdict(exercise, page.attempt, live) if page.attempt else (False, None)
    if right and page.attempt and not page.attempt.given_up:
        page.solved.add(page.state.lesson)
    verdict = tag("div", words, class_="verdict", aria_live="polite")
    return filled(exercise.text, live), [_inputs(page, exercise, right), verdict]
