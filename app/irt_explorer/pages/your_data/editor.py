"""The open file and its coding, with a way back from each change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from irt_explorer.report.account import Account
from irt_explorer.ui.controls import field
from irt_explorer.ui.markup import Content
from irtcore.data.coding.options import Coding
from irtcore.data.files.source import Upload
from irtcore.messages import Remedy

MOST_UNDONE = 100


class Editor:
    def __init__(self, source: Upload | Path, coding: Coding, simulated: bool = False) -> None:
        self.source = source
        self.coding = coding
        self.simulated = simulated
        self.account: Account | None = None
        """The last that could be made, which stays in view while a change is refused."""
        self.find = ""
        self.first_row = 0
        self.dimension: str | None = None
        self.entered: dict[str, Any] = {}
        """By label, what controls were set to since the file was last read, so that they do not jump back."""
        self._earlier: list[Coding] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def change(self, coding: Coding) -> None:
        if coding != self.coding:
            self._earlier = [*self._earlier[-MOST_UNDONE:], self.coding]
            self.coding = coding

    def set(self, **options: Any) -> None:
        self.change(self.coding.replace(**options))

    def accept(self, *remedies: Remedy | None) -> None:
        """Take up the remedies of questions or notes, as one change."""
        self.change(self.coding.accept(*remedies))

    def undo(self) -> None:
        self.coding, self.entered = self._earlier.pop(), {}

    def look_for(self, find: str) -> None:
        self.find, self.first_row = find.strip(), 0

    def field(self, parameter: Any, edit: Callable[[Any], Coding], bare: bool = True) -> Content:
        """Return a control whose value `edit` turns into the next coding."""

        def on_change(value: Any) -> None:
            self.change(edit(value))
            self.entered[parameter.label] = value

        parameter.default = self.entered.get(parameter.label, parameter.default)
        return field(parameter, on_change, bare)
