"""The way through a lesson, and the words of the present step."""

from typing import Any

from irt_explorer.components.controls import button
from irt_explorer.components.layout import bound, html, stack, switch
from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.lesson import Step
from irt_explorer.pages.lessons.exercise import CSS, answering, submit, task
from irt_explorer.pages.lessons.live_numbers import Live, filled
from irt_explorer.pages.lessons.options import option_buttons, question, set_up
from irt_explorer.ui.markup import Content, fold, note, tag


def _pressed(page: Any, value: str) -> None:
    kind, _, position = value.partition(" ")
    if kind == "step":
        page.go(int(position))
    elif kind == "restore":
        page.restage()
    elif isinstance(page.part, Step):
        page.done.predictions[str(page.state.step)] = range(len(page.part.options))[int(position)]
        page.go(page.state.step, revealed=True)
    else:
        submit(page, int(position))


def _pane(page: Any, view: Any) -> Any:
    return html(view, lambda value: page.visit.act(_pressed, page, value), CSS)


def _stops(page: Any) -> Content:
    stops = [
        tag(
            "button",
            str(count) if isinstance(part, Step) else "Exercise",
            type="button",
            title=part.title,
            aria_label=part.key.capitalize(),
            aria_current="step" if count == page.state.step else None,
            data_value=f"step {count}",
            class_=(
                str(count) in page.done.predictions if isinstance(part, Step) else page.done.exercise != ""
            )
            and "visited",
        )
        for count, part in enumerate(page.lesson.parts, 1)
    ]
    steps = tag("nav", stops, class_="stops", aria_label="Steps")
    return tag("div", tag("h2", page.lesson.title), steps, class_="way")


def header(page: Any) -> Any:
    def following() -> str | None:
        return page.library.value.after(page.state.lesson)

    def forward() -> None:
        state = page.state
        if not isinstance(page.part, Step):
            page.open(following() or "")
        else:
            page.go(state.step + state.revealed, not state.revealed)

    def back() -> None:
        page.go(page.state.step - (not page.state.revealed), not page.state.revealed)

    def label() -> str:
        return "Next" if isinstance(page.part, Step) else "Next lesson" if following() else "Finish"

    def emphasis() -> list[str]:
        return ["primary"] * bool(page.state.revealed if isinstance(page.part, Step) else page.done.exercise)

    parts = [
        stack(_pane(page, lambda: _stops(page)), classes="grows"),
        button(page, "All lessons", lambda: page.open("")),
        button(page, "Glossary", lambda: setattr(page.state, "glossary", True)),
        button(page, "Back", back, disabled=lambda: page.state.step == 1 and not page.state.revealed),
        bound(button(page, "Next", forward), label=label, css_classes=emphasis),
    ]
    return stack(parts, classes="row way")


def _caveat(page: Any, claims: tuple[Claim, ...], live: Live) -> Content:
    """The numbers follow the sliders and the words cannot, so say when the two have parted."""
    untrue = live.current and not all(claim.holds(live.numbers) for claim in claims)
    if not page.strayed:
        unusual = "This sample does not bear the text out. Try “New sample”." if untrue else None
        return (words := live.problem or unusual) and note(words, "warning")
    words = live.problem or (
        "At your settings the text no longer holds." if untrue else "You have moved the sliders."
    )
    restore = tag("button", "Put them back", type="button", data_value="restore")
    return note([tag("span", words), " ", restore], "warning" if untrue or live.problem else "info")


def _step(page: Any, step: Step) -> Content:
    chosen = page.done.predictions.get(str(page.state.step))
    marks = {} if chosen is None else {chosen: "Your prediction"}
    if not page.state.revealed:
        live = page.live(step.names_before)
        told = tag("div", set_up(step, live), _caveat(page, step.premises, live), class_="set-up")
        return [
            told,
            tag("div", question(step, live), option_buttons(step.options, live, marks), class_="asked"),
        ]
    before, live = page.earlier(step), page.live(step.names)
    marks[step.answer or 0] = "As you predicted" if chosen == step.answer else "What happens"
    options = option_buttons(step.options, before, marks, step.answer, spent=True)
    return [
        tag("div", set_up(step, before), class_="set-up past"),
        fold("The set-up", set_up(step, before)),  # In its place, where there is little room.
        tag("div", question(step, before), options, class_="asked"),
        tag("div", filled(step.explanation, live), _caveat(page, step.claims, live), class_="explained"),
    ]


def guide(page: Any) -> Any:
    def words() -> Content:
        part = page.part
        body = _step(page, part) if isinstance(part, Step) else task(page)
        return tag("div", tag("h3", part.title), body, class_="lesson", data_compact=page.state.whole)

    def exercise() -> Any:
        return None if isinstance(page.part, Step) else page.part

    return [_pane(page, words), switch(exercise, lambda found: found and answering(page))]
