"""The strip above the driven page: the way through a lesson, and the present step."""

from functools import partial
from typing import TYPE_CHECKING

from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.glossary import glossary
from irt_explorer.lessons.lesson import Lesson, Step
from irt_explorer.pages.lessons.exercise import exercise_view
from irt_explorer.pages.lessons.glossary_view import equations
from irt_explorer.pages.lessons.live_numbers import Live, filled
from irt_explorer.pages.lessons.options import option_buttons
from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, note, tag

if TYPE_CHECKING:
    from irt_explorer.pages.lessons.page import Lessons


def _forward(page: "Lessons", lesson: Lesson) -> Content:
    state = page.state
    if state.step <= len(lesson.steps):
        to = (state.step + 1, False) if state.revealed else (state.step, True)
        help = "Goes on." if state.revealed else "Shows the result, without a prediction."
        return button("Next", partial(page.go, *to), help, primary=state.revealed)
    following = page.library.value and page.library.value.after(state.lesson)
    label = "Next lesson" if following else "Finish"
    return button(label, partial(page.open, following or ""), primary=state.lesson in page.solved)


def _header(page: "Lessons", lesson: Lesson) -> Content:
    state = page.state
    stops = [
        tag(
            "li",
            button(
                str(count) if isinstance(part, Step) else "Exercise",
                partial(page.go, count),
                part.title,
                name=part.key.capitalize(),
            ),
            aria_current="step" if count == state.step else None,
        )
        for count, part in enumerate(lesson.parts, 1)
    ]
    back = (state.step, False) if state.revealed else (state.step - 1, True)
    return tag(
        "header",
        tag("h2", lesson.title),
        tag("ol", stops, class_="stops", aria_label="Steps"),
        tag(
            "span",
            button("All lessons", partial(page.open, "")),
            button("Glossary", partial(setattr, state, "glossary", True), "Your place is kept."),
            class_="aside",
        ),
        button("Back", partial(page.go, *back), disabled=back[0] == 0),
        _forward(page, lesson),
    )


def _caveat(page: "Lessons", claims: tuple[Claim, ...], live: Live) -> Content:
    """The numbers follow the sliders and the words cannot, so say when the two have parted."""
    untrue = live.current and not all(claim.holds(live.numbers) for claim in claims)
    if not page.strayed:
        unusual = "This sample does not bear the text out. Try “New sample”." if untrue else None
        return (words := live.problem or unusual) and note(words, "warning")
    words = live.problem or (
        "At your settings the text no longer holds." if untrue else "You have moved the sliders."
    )
    restore = button("Put them back", page.restage, "Returns to this step's settings.")
    return note([tag("span", words), restore], "warning" if untrue or live.problem else "info")


def _predict(page: "Lessons", position: int) -> None:
    page.predictions[page.state.lesson, page.state.step] = position
    page.go(page.state.step, revealed=True)


def _step_view(page: "Lessons", step: Step) -> tuple[Content, Content]:
    revealed, chosen = page.state.revealed, page.predictions.get((page.state.lesson, page.state.step))
    if revealed:
        live = page.live(step.names)
        told = [filled(step.explanation, live), _caveat(page, step.claims, live)]
        marks = {} if chosen is None else {chosen: "Your prediction"}
        marks[step.answer or 0] = "As you predicted" if chosen == step.answer else "What happens"
        options = option_buttons(step.options, None, step.answer, marks)
    else:
        live = page.live(step.names_before)
        shown = step.equation and equations(glossary().equations[step.equation])
        told = [filled(step.text, live), shown, _caveat(page, step.premises, live)]
        options = option_buttons(step.options, partial(_predict, page), None, {})
    return told, [tag("p", tag("span", "Predict", class_="label"), step.question, class_="question"), options]


def guide(page: "Lessons", lesson: Lesson) -> Content:
    part = page.part
    told, asked = _step_view(page, part) if isinstance(part, Step) else exercise_view(page, part)
    return tag(
        "div",
        _header(page, lesson),
        tag("div", tag("h3", part.title), told, class_="told"),
        tag("div", asked, class_="asked"),
        class_="lesson",
    )
