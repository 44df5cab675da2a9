"""The lessons on offer: the bundled ones, and those in an instructor's folder."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from irt_explorer.lessons.checking import verify
from irt_explorer.lessons.lesson import Lesson
from irt_explorer.lessons.lesson_file import MAX_BYTES, parse_lesson
from irt_explorer.resources import asset
from irtcore.errors import DataError

OWN = "own-"
"""Before the name of an instructor's lesson, so that a copy of a bundled file stands beside it."""


@dataclass(frozen=True)
class Library:
    bundled: dict[str, Lesson]
    own: dict[str, Lesson]
    mistakes: list[str]
    """A message for each file that could not be used."""

    @property
    def lessons(self) -> dict[str, Lesson]:
        return self.own | self.bundled

    def named(self, name: str) -> str | None:
        """Return a lesson's present name. A link to a bundled one lasts when its number changes."""
        alike = (one for one in self.bundled if _unnumbered(one) == _unnumbered(name))
        return name if name in self.own else next(alike, None)

    def after(self, name: str) -> str | None:
        names = list(self.own if name in self.own else self.bundled)
        return next(iter(names[names.index(name) + 1 :]), None)


def _unnumbered(name: str) -> str:
    return re.sub(r"^\d+-", "", name)


def lesson_files(folder: Path) -> list[Path]:
    """Return a folder's lesson files by name, without the hidden ones that editors and systems leave."""
    files = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~"))]
    # Notepad saves "x.toml" as "x.toml.txt".
    lessons = [path for path in files if path.name.lower().endswith((".toml", ".toml.txt"))]
    return sorted(lessons, key=lambda path: path.name.lower())


@lru_cache(maxsize=128)
def _verified(raw: bytes, file: str) -> Lesson:
    lesson = parse_lesson(raw, file)
    verify(lesson)
    return lesson


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            return _verified(file.read(MAX_BYTES + 1), path.name)
    except OSError as error:
        raise DataError(f"{path.name}: The file cannot be opened: {error.strerror}.") from None


@cache
def bundled_lessons() -> dict[str, Lesson]:
    """The tests verify these, which spares every start that time."""
    return {path.stem: parse_lesson(path.read_bytes(), path.name) for path in lesson_files(asset("lessons"))}


def load_library(folder: Path | None) -> Library:
    """Read the folder anew, so that reloading the page shows an edit."""
    own, mistakes = {}, []
    try:
        files = lesson_files(folder) if folder else []
    except OSError as error:
        return Library(bundled_lessons(), {}, [f"The folder of lessons cannot be opened: {error.strerror}."])
    if folder and not files:
        mistakes.append("The folder of lessons holds no file whose name ends in .toml.")
    for path in files:
        try:
            own[OWN + path.name.removesuffix(".toml")] = read_lesson(path)
        except DataError as error:
            mistakes.append(str(error))
    return Library(bundled_lessons(), own, mistakes)
