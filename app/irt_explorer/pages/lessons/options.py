"""The options of a prediction or an exercise, as buttons."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from string import ascii_uppercase

from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, tag


def _spent(option: str) -> Content:
    """Still a button, so that the keyboard's focus stays where it was."""
    return tag("button", option, type="button", aria_disabled="true")


def option_buttons(
    options: Sequence[str], choose: Callable[[int], None] | None, right: int | None, marks: Mapping[int, str]
) -> Content:
    """Return a lettered list. Without `choose` it is only read. Any other mark than on `right` is red."""
    rows = [
        tag(
            "li",
            button(option, partial(choose, position)) if choose else _spent(option),
            tag("span", marks[position], class_="mark") if position in marks else None,
            class_="right" if position == right else "wrong" if position in marks else None,
            data_letter=ascii_uppercase[position],
        )
        for position, option in enumerate(options)
    ]
    return tag("ol", rows, class_="options")
