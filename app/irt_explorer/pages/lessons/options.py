"""A question and its options, as the page and the exported course both show them."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from irt_explorer.lessons.formulas import LessonText
from irt_explorer.lessons.glossary import glossary
from irt_explorer.lessons.lesson import Step
from irt_explorer.pages.lessons.glossary_view import equations
from irt_explorer.pages.lessons.live_numbers import Live, filled, inline
from irt_explorer.ui.markup import Content, tag


def set_up(step: Step, live: Live) -> Content:
    return [filled(step.text, live), step.equation and equations(glossary().equations[step.equation])]


def question(step: Step, live: Live) -> Content:
    return tag(
        "p", tag("span", "Predict", class_="label"), " ", inline(step.question, live), class_="question"
    )


def option_buttons(
    options: Sequence[LessonText],
    live: Live,
    marks: Mapping[int, str],
    right: int | None = None,
    spent: bool = False,
) -> Content:
    """Return a lettered list. Once `right` is given, a mark on any other option is red.

    A `spent` option is still a button, so that the keyboard's focus stays where it was.
    """
    rows = [
        tag(
            "li",
            tag(
                "button",
                inline(option, live),
                type="button",
                data_value=not spent and f"option {position}",
                aria_disabled=spent and "true",
            ),
            tag("span", marks[position], class_="mark") if position in marks else None,
            class_=right is not None and ("right" if position == right else position in marks and "wrong"),
            data_letter=ascii_uppercase[position],
        )
        for position, option in enumerate(options)
    ]
    return tag("ol", rows, class_="options")
