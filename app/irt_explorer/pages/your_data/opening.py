"""The page before there is a file."""

from collections.abc import Callable
from functools import partial

from irt_explorer.pages.your_data.state import EXAMPLES
from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, card, columns, row, tag, text

_ABOUT = {
    "booklet_test": "A test in rotated booklets, in four countries, with omitted and not-reached codes.",
    "questionnaire": "Ratings on two scales, with reverse-keyed items, from countries that differ in style.",
}
_STEPS = {
    "1. Confirm the coding": "See how each column and code was read, and change what is wrong.",
    "2. Compare": "Fit several models, and see which groups, persons and items move.",
    "3. Take it with you": "Download scores, item parameters, and a report with a script that reproduces it.",
}


def opening(drop: Content, problem: Content, open_example: Callable[[str], object]) -> Content:
    examples = [
        card(
            f"{label} (simulated)",
            text(_ABOUT[name], muted=True),
            row(button(f"Open the {label.lower()}", partial(open_example, name))),
        )
        for name, label in EXAMPLES.items()
    ]
    steps = [tag("div", tag("h2", title), text(words, muted=True)) for title, words in _STEPS.items()]
    return tag(
        "div",
        tag("p", "Do missing answers or response styles change your results?", class_="question"),
        problem,
        drop,
        text("The file stays in this server's memory, for you alone, and goes when you leave.", muted=True),
        columns(steps),
        columns(examples),
        class_="opening",
    )
