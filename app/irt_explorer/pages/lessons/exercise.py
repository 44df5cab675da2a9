"""A lesson's exercise, and the checking of an answer to it."""

import math
from dataclasses import dataclass
from typing import Any

import panel as pn

from irt_explorer.components.controls import button
from irt_explorer.components.custom import look
from irt_explorer.components.layout import html, region, row
from irt_explorer.lessons.answers import typed_number
from irt_explorer.lessons.formulas import Numbers
from irt_explorer.lessons.lesson import Exercise
from irt_explorer.lessons.stages import staged
from irt_explorer.pages.lessons.live_numbers import Live, filled
from irt_explorer.pages.lessons.options import option_buttons
from irt_explorer.ui.markup import Content, loading, note, tag, text
from irt_explorer.ui.settings import written
from irt_explorer.ui.tables import number
from irtcore.wording import listing

CSS = "page-lessons.css"
NO_NUMBER = "Type a number, such as 0.25."
_VIEW_ONLY = {
    "seed",
    "tab",
    "score",
    "explained",
    "model_view",
    "focus",
    "form",
    "dragged",
    "uncover",
    "filled",
}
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


def _forbidden(page: Any) -> list[str]:
    """Make the allowed changes afresh, with all that follows from them, and see what still differs."""
    exercise, state = page.part, page.driven.state
    if not page.strayed or exercise.options:
        return []
    free = exercise.may_change or exercise.sliders or ()
    allowed = staged(exercise.scene, **{name: getattr(state, name) for name in free})
    return [
        state.param[name].label
        for name, value in page.settings.items()
        if name not in _VIEW_ONLY
        and not name.startswith("sweep")
        and value != written(getattr(allowed, name))
    ]


def submit(page: Any, chosen: int | None = None, typed: str = "", given_up: bool = False) -> None:
    page.attempt = Attempt(_decisive(page.settings), typed, chosen, _forbidden(page), given_up)


def _give_up(page: Any) -> None:
    page.restage(**page.part.solution)
    page.done.exercise = page.done.exercise or "shown"
    submit(page, page.part.answer, given_up=True)


def _fault(exercise: Exercise, attempt: Attempt, numbers: Numbers) -> str | None:
    """Return why an answer is not accepted, or None if it is right."""
    if attempt.forbidden:
        return f"Leave {listing(f'“{label}”' for label in attempt.forbidden)} as the exercise set it."
    if exercise.options:
        return None if attempt.chosen == exercise.answer else "Not that one."
    if exercise.number:
        answer = typed_number(attempt.typed)
        if not math.isfinite(answer):
            return NO_NUMBER
        return None if abs(answer - exercise.number.value(numbers)) <= exercise.within else "Not yet."
    return None if all(goal.holds(numbers) for goal in exercise.goals) else "Not yet."


def solution(exercise: Exercise, live: Live) -> Content:
    value = f" It is {number(exercise.number.value(live.numbers))}." if exercise.number else None
    return note([text(tag("strong", "The solution."), value), " ", filled(exercise.explanation, live)])


def accepted(exercise: Exercise, live: Live) -> Content:
    return note([text(tag("strong", "Right.")), " ", filled(exercise.explanation, live)], "good")


def refused(why: str, hint: Content = None) -> Content:
    return note([text(tag("strong", why)), " ", hint], "warning")


def _verdict(page: Any) -> tuple[bool, Content]:
    """Return whether the answer is right, and the words for it."""
    exercise, attempt, live = page.part, page.attempt, page.live(page.part.names)
    if attempt is None or attempt.settings != _decisive(page.settings):
        page.attempt = None
        return False, None
    if live.problem:
        return False, note(live.problem, "warning")
    if live.pending:
        return False, loading("Checking…")
    if attempt.given_up:
        return True, solution(exercise, live)
    if why := _fault(exercise, attempt, live.numbers):
        return False, refused(why, None if attempt.forbidden else filled(exercise.hint, live))
    page.done.exercise = page.done.exercise or "solved"
    return True, accepted(exercise, live)


def task(page: Any) -> Content:
    exercise, live = page.part, page.live(page.part.names)
    right, _ = _verdict(page)
    chosen = page.attempt.chosen if page.attempt else None
    marks = {} if chosen is None else {chosen: "Right" if right else "Your answer"}
    labels = listing((f"“{page.driven.state.param[name].label}”" for name in exercise.may_change), last="or")
    return [
        tag("div", filled(exercise.text, live), class_="question"),
        option_buttons(exercise.options, live, marks, exercise.answer if right else -1)
        if exercise.options
        else None,
        text(f"You may move {labels}.", muted=True) if exercise.goals else None,
    ]


def answering(page: Any) -> Any:
    """Build the means of answering the open exercise, and the place for the verdict."""
    box = pn.widgets.TextInput(label="Your answer", width=None, **look("widgets.css"))

    def check() -> None:
        submit(page, typed=box.value or "")

    def verdict() -> Content:
        return tag("div", _verdict(page)[1], class_="verdict")

    box.param.watch(lambda _: page.visit.act(check), "enter_pressed")
    again = button(page, "Start again", page.restage, disabled=lambda: not page.strayed)
    buttons = row(
        None if page.part.options else button(page, "Check", check, primary=True),
        button(page, "Show the solution", lambda: _give_up(page)),
        again,
    )
    return [box if page.part.number else None, buttons, region(html(verdict, css=CSS), role="status")]
