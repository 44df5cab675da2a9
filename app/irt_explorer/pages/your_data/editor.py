"""The open file and its coding, with a way back from each change."""

from pathlib import Path
from typing import Any

from irt_explorer.report.account import Account
from irtcore.data.coding.options import Coding
from irtcore.data.files.source import Upload

MOST_UNDONE = 100


class Editor:
    def __init__(self, source: Upload | Path | None = None, coding: Coding | None = None) -> None:
        self.source = source
        self.name = source.name if source else ""
        self.coding = self._first = coding or Coding()
        self.account: Account | None = None
        """The last that could be made, which stays in view while a change is refused."""
        self.find = ""
        self.dimension: str | None = None
        self.entered: dict[str, Any] = {}
        """By label, what controls were set to since the file was last read, so that they do not jump back."""
        self.earlier: list[Coding] = []
        self.undone: list[Coding] = []

    @property
    def edited(self) -> bool:
        return self.coding != self._first

    def change(self, coding: Coding) -> None:
        if coding != self.coding:
            self.earlier, self.undone = [*self.earlier[-MOST_UNDONE:], self.coding], []
            self.coding = coding

    def undo(self) -> None:
        self._move(self.earlier, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.earlier)

    def look_for(self, find: str) -> None:
        self.find = find.strip()

    def _move(self, source: list[Coding], target: list[Coding]) -> None:
        if source:  # A second click can arrive before the button is disabled.
            target.append(self.coding)
            self.coding, self.entered = source.pop(), {}
