"""Small parts that the page's views share."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import param

from irt_explorer.components.controls import field
from irt_explorer.components.layout import html
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.ui.markup import Content, tag
from irtcore.data.coding.options import Coding
from irtcore.messages import Message, Remedy, worded

CSS = "page-data.css"


class Actions:
    """Text whose buttons follow the results, such as questions with their remedies.

    `content` gets this object, and makes buttons by its methods. A button is known by its words, so a
    second click on one that has gone does nothing.
    """

    def __init__(self, page: Workspace, content: Callable[["Actions"], Content]) -> None:
        self._page, self._content = page, content
        self._actions: dict[str, Callable[[], object]] = {}
        self.pane = html(self._view, self._click, CSS)

    def button(
        self, label: str, action: Callable[[], object], primary: bool = False, key: str = ""
    ) -> Content:
        self._actions[key or label] = action
        return tag(
            "button", label, type="button", data_value=key or label, class_="primary" if primary else None
        )

    def remedies(self, remedies: Iterable[Remedy]) -> list[Content]:
        page, buttons = self._page, []
        for remedy in filter(page.can_accept, remedies):
            # Two questions may word different remedies alike.
            key = f"{remedy.words} {remedy.options}" if remedy.words in self._actions else ""
            buttons.append(self.button(remedy.words, partial(page.accept, remedy), key=key))
        return buttons

    def banner(self, words: str, *buttons: Content) -> Content:
        """Return a sentence, with a button for each remedy that is complete. Without any, in words."""
        remedies = words.remedies if isinstance(words, Message) else ()
        offered = self.remedies(remedies)
        said = words.text if offered and isinstance(words, Message) else worded(words)
        return tag("div", tag("p", said), tag("div", offered, buttons, class_="row"), class_="banner")

    def _view(self) -> Content:
        self._actions = {}
        return self._content(self)

    def _click(self, key: str) -> None:
        self._page.visit.act(self._actions.get(key, bool))


def text_box(value: str, label: str, help: str) -> Any:
    return param.String(default=value, label=label, doc=help)


def described_field(page: Workspace, parameter: Callable[[], Any], on_change: Callable[[Any], object]) -> Any:
    """Return a control that shows the default of a parameter, which is made anew at each refresh."""
    return field(page, parameter, lambda: parameter().default, on_change)


def coding_field(page: Workspace, parameter: Callable[[], Any], edit: Callable[[Any], Coding]) -> Any:
    """Return a control whose value `edit` turns into the next coding."""
    label = parameter().label

    def on_change(value: Any) -> None:
        page.editor.change(edit(value))
        page.editor.entered[label] = value

    return field(page, parameter, lambda: page.editor.entered.get(label, parameter().default), on_change)
