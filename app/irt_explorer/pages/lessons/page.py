"""The Lessons page: the list of lessons, the glossary, or a lesson above the real page that it drives."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from irt_explorer.lessons.lesson import Exercise, Lesson, Scene, Step
from irt_explorer.lessons.library import Library, load_library
from irt_explorer.lessons.stages import STAGES, staged
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.lessons.contents import contents
from irt_explorer.pages.lessons.exercise import Attempt
from irt_explorer.pages.lessons.glossary_view import glossary_view
from irt_explorer.pages.lessons.guide import guide
from irt_explorer.pages.lessons.live_numbers import Live, live_numbers
from irt_explorer.pages.lessons.state import LessonsState
from irt_explorer.ui.frame import highlight
from irt_explorer.ui.markup import Content
from irt_explorer.ui.settings import apply_settings, written

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

_NO_CHANGE = {"seed", "tab"}
"""Drawing another sample or opening another tab leaves a step as it is meant."""


class Lessons(Page):
    State = LessonsState
    state: LessonsState

    def __init__(self, visit: "Visit", name: str) -> None:
        super().__init__(visit, name)
        self.library: Result[Library] = Result()
        self.predictions: dict[tuple[str, int], int] = {}
        self.solved: set[str] = set()
        self.attempt: Attempt | None = None
        self.driven: Any = None
        self._guests: dict[str, Page] = {}
        self._staged: tuple[str, int, bool] | None = None
        self._as_staged: dict[str, str] = {}
        self._arrived = False

    # Where the visitor is

    @property
    def lesson(self) -> Lesson | None:
        return self.library.value.find(self.state.lesson) if self.library.value else None

    @property
    def part(self) -> Step | Exercise:
        assert self.lesson
        return self.lesson.parts[self.state.step - 1]

    @property
    def scene(self) -> Scene:
        part = self.part
        return part.before if isinstance(part, Step) and not self.state.revealed else part.scene

    def go(self, step: int, revealed: bool = False) -> None:
        self.state.param.update(step=step, revealed=revealed)

    def open(self, lesson: str) -> None:
        """Open a lesson at its beginning, or with "" the list of them."""
        self.reset()
        self.state.lesson = lesson

    def reset(self) -> None:
        super().reset()
        self.driven = self._staged = None

    # The page that is driven

    def guest(self) -> Page | None:
        self.library = self.compute(
            "library", load_library, self.visit.options.lessons, label="Lessons", pace="slow"
        )
        state, lesson = self.state, self.lesson
        if lesson is None:
            return None
        if state.step > len(lesson.parts):
            self.visit.notices = [f"This lesson has no step {state.step}, so it opens at its beginning."]
            self.go(1)
        if self._staged != (state.lesson, state.step, state.revealed):
            self.restage()
        return None if state.glossary else self.driven

    def restage(self, **more: Any) -> None:
        """Put the sliders where the step has them. A sample that the visitor drew stays."""
        scene, state = self.scene, self.state
        seed = {name: value for name, value in self.moved.items() if name == "seed"}
        if scene.page not in self._guests:
            # A page of the lessons' own, so that the visitor's work on the ordinary one is kept.
            self._guests[scene.page] = STAGES[scene.page].page(self.visit, f"lesson-{scene.page}")
        self.driven = self._guests[scene.page]
        self.driven.state = staged(scene)
        self._as_staged = self.settings
        if more:
            self.driven.state = staged(scene, **more)
        if refused := apply_settings(self.driven.state, seed | dict(parse_qsl(state.moved, True))):
            self.visit.notices = ["Part of this link could not be used.", *refused[:5]]
        state.param.update(moved="", _typed="")
        self._staged, self._arrived, self.attempt = (state.lesson, state.step, state.revealed), False, None

    @property
    def settings(self) -> dict[str, str]:
        return {name: written(value) for name, value in self.driven.linked().items()} if self.driven else {}

    @property
    def moved(self) -> dict[str, str]:
        return {name: value for name, value in self.settings.items() if value != self._as_staged.get(name)}

    @property
    def strayed(self) -> bool:
        """Whether the visitor has moved something that can change what the step shows."""
        return not self.moved.keys() <= _NO_CHANGE

    def live(self, names: Iterable[str]) -> Live:
        """Return the numbers. Until a scene's own have come, none of the last scene's stand in for them."""
        live = live_numbers(self.driven, self.scene.page, names)
        return Live({}, pending=True) if live.pending and not self._arrived else live

    def linked(self) -> dict[str, Any]:
        # One setting may reset others, so the changes alone would not always bring the view back.
        moved = urlencode(self.settings if self.strayed else self.moved) if self.driven else self.state.moved
        settings = super().linked() | {"moved": moved}
        return {name: value for name, value in settings.items() if value != self.State.param[name].default}

    def close(self) -> None:
        for guest in self._guests.values():
            guest.close()
            vars(guest).clear()

    # Views

    def main(self) -> Content:
        if self.state.glossary:
            return glossary_view(self)
        return self.library.show(lambda library: contents(self, library), "Reading the lessons…")

    def guide(self) -> Content:
        if self.lesson is None or self.state.glossary:
            self._arrived = False
            return None
        shown = guide(self, self.lesson)
        # The browser scrolls to a new highlight once, so the results around it must have their size by then.
        self._arrived = self._arrived or not self._computing()
        if self._arrived and self.scene.highlight:
            highlight(self.scene.highlight)
        return shown

    def _computing(self) -> bool:
        tasks = self.visit.runner.tasks
        own = (task for name, task in tasks.items() if name.startswith(f"{self.driven.name}/"))
        return any(task.result.pending and task.pace != "background" for task in own)
