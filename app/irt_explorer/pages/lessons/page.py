"""The Lessons page: the list of lessons, the glossary, or a step beside its picture."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from irt_explorer.components.controls import button, controls
from irt_explorer.components.custom import Memory
from irt_explorer.components.frame import panes
from irt_explorer.components.layout import bound, html, region, row, stack, switch, when
from irt_explorer.lessons.lesson import Exercise, Lesson, Scene, Step
from irt_explorer.lessons.library import Library, load_library
from irt_explorer.lessons.numbers import numbers_of
from irt_explorer.lessons.progress import STORE, LessonProgress
from irt_explorer.lessons.stages import STAGES, picture_of, sliders_of, staged
from irt_explorer.live.result import Result
from irt_explorer.live.visit import Visit
from irt_explorer.pages.base import Page
from irt_explorer.pages.lessons.contents import contents, welcome
from irt_explorer.pages.lessons.exercise import CSS, Attempt
from irt_explorer.pages.lessons.glossary_view import glossary_heading, glossary_sections
from irt_explorer.pages.lessons.guide import guide, header
from irt_explorer.pages.lessons.live_numbers import Live, live_numbers
from irt_explorer.pages.lessons.picture import new_guest, picture
from irt_explorer.pages.lessons.state import LessonsState
from irt_explorer.ui.markup import Content, note, tag
from irt_explorer.ui.settings import apply_settings, written

_NO_CHANGE = {"seed", "tab"}
"""Drawing another sample or opening another tab leaves a step as it is meant."""


class Lessons(Page):
    """The course, in steps that ask for a prediction and then explain: `Lessons(lesson="04-mechanisms")`."""

    State = LessonsState
    state: LessonsState

    def __init__(self, visit: Visit | None = None, name: str | None = None, **settings: Any) -> None:
        super().__init__(visit, name, **settings)
        self.library: Result[Library] = Result()
        self.progress: dict[str, LessonProgress] = {}
        self.attempt: Attempt | None = None
        self.driven: Any = None
        self._guests: dict[str, Page] = {}
        self._staged: tuple[str, int, bool] | None = None
        self._as_staged: dict[str, str] = {}
        self._sliders: tuple[str, ...] = ()
        self._recalled = False

    # Where the visitor is

    @property
    def lesson(self) -> Lesson | None:
        return self.library.value.lessons.get(self.state.lesson) if self.library.value else None

    @property
    def part(self) -> Step | Exercise:
        assert self.lesson
        return self.lesson.parts[self.state.step - 1]

    @property
    def scene(self) -> Scene:
        part = self.part
        return part.before if isinstance(part, Step) and not self.state.revealed else part.scene

    @property
    def done(self) -> LessonProgress:
        return self.progress.setdefault(self.state.lesson, LessonProgress())

    @property
    def step(self) -> str:
        state = self.state
        return f"{state.lesson} {state.step} {state.revealed} {state.glossary}"

    def go(self, step: int, revealed: bool = False) -> None:
        self.state.param.update(step=step, revealed=revealed)

    def open(self, lesson: str) -> None:
        """Open a lesson where it was left, or with "" the list of them."""
        self.reset()
        self.state.param.update(**self._place(lesson))

    def _place(self, lesson: str) -> dict[str, Any]:
        done = self.progress.get(lesson)
        left = {"step": done.step, "revealed": done.revealed} if done and not done.exercise else {}
        return {"lesson": lesson, **left}

    def reset(self) -> None:
        super().reset()
        self.driven = self._staged = None

    def _arrive(self) -> str | tuple[str, bool]:
        """Stage the present step, and return which of the page's screens shows it."""
        folder, state = self.visit.options.lessons, self.state
        self.library = self.compute("library", load_library, folder, label="Lessons", pace="slow")
        if self.library.value:
            state.lesson = self.library.value.named(state.lesson) or state.lesson
        if self.lesson is None:
            return "glossary" if state.glossary else "contents"
        if state.step > len(self.lesson.parts):
            self.visit.notices = [f"This lesson has no step {state.step}, so it opens at its beginning."]
            self.go(1)
        if self._staged != (state.lesson, state.step, state.revealed):
            self.restage()
        self.done.step, self.done.revealed = state.step, state.revealed
        self.visit.highlights = {picture_of(self.scene), self.scene.highlight or ""} if state.whole else set()
        return "glossary" if state.glossary else (self.scene.page, state.whole)

    # The page that is driven

    def restage(self, **more: Any) -> None:
        """Put the sliders where the step has them. A sample that the visitor drew stays."""
        scene, state, earlier = self.scene, self.state, self.settings
        seed = {name: value for name, value in self.moved.items() if name == "seed"}
        if scene.page not in self._guests:
            self._guests[scene.page] = new_guest(self.visit, scene.page, str(self.name))
        self.driven = self._guests[scene.page]
        self.driven.state = staged(scene)
        self.driven.resets += 1
        self._as_staged = self.settings
        if more:
            self.driven.state = staged(scene, **more)
        if refused := apply_settings(self.driven.state, seed | dict(parse_qsl(state.moved, True))):
            self.visit.notices = ["Part of this link could not be used.", *refused[:5]]
        if self.settings != earlier:
            self.driven.forget()  # No number or curve of the last step stands in for this one's.
        state.moved = ""
        self._sliders = sliders_of(self.part) if scene is self.part.scene else ()
        self._staged, self.attempt = (state.lesson, state.step, state.revealed), None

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
        return live_numbers(self.driven, self.scene.page, names)

    def earlier(self, step: Step) -> Live:
        """Return the numbers of a step's set-up, which stay as they were once its result is shown."""
        seed = self.driven.state.seed if "seed" in self.moved else None
        found = self.compute(
            "set-up", numbers_of, step.before, sorted(step.names_before), seed, label="The set-up"
        )
        return Live(found.current or {}, found.pending, found.error)

    def shown(self) -> Page:
        return self.driven if self.lesson and self.driven and not self.state.glossary else self

    def linked(self) -> dict[str, Any]:
        # One setting may reset others, so the changes alone would not always bring the view back.
        moved = urlencode(self.settings if self.strayed else self.moved) if self.driven else self.state.moved
        settings = super().linked() | {"moved": moved}
        # The list of lessons has an address of its own, to which the browser's Back can return.
        return {k: one for k, one in settings.items() if k == "lesson" or one != self.State.param[k].default}

    # What the browser keeps

    def _memory(self) -> Memory:
        memory = Memory(prefix=STORE, margin=0)
        memory.param.watch(self.visit.changed, "found")

        def kept() -> dict[str, str] | None:
            if not self._recalled and memory.found is not None and self.library.value:
                self._recalled = True
                for name, lesson in self.library.value.lessons.items():
                    if name in memory.found:
                        self.progress[name] = LessonProgress.read(memory.found[name], lesson)
                self.visit.changed()
            return {name: one.written for name, one in self.progress.items()} if self._recalled else None

        return bound(memory, kept=kept, place=lambda: self.step)

    # Views

    def layout(self) -> Any:
        screens = switch(self._arrive, self._screen, keep=True, into=stack(classes="body screens"))
        return stack(screens, self._memory(), classes="body screens")

    def _screen(self, screen: str | tuple[str, bool]) -> Any:
        if isinstance(screen, str):
            return panes(None, self._glossary() if screen == "glossary" else self._contents())
        guest, whole = self.driven, screen[1]
        if whole:
            return panes(guest.sidebar(), guest.main(), [header(self), guide(self), controls(self, "whole")])
        sliders = switch(
            lambda: self._sliders,
            lambda names: controls(guest, *names),
            into=stack(classes="toolbar sliders"),
        )
        again = when(lambda: STAGES[screen[0]].sampled, lambda: button(self, "New sample", guest.new_sample))
        shown = stack(
            picture(guest, lambda: self.scene),
            sliders,
            row(again, controls(self, "whole")),
            classes="stack shown",
        )
        words = region(guide(self), role="region", label="Lesson", classes="guide")
        return panes(None, [header(self), stack(words, shown, classes="step")])

    def _card(self, name: str, lesson: Lesson) -> tuple[Content, Content]:
        query = urlencode({"page": self.name, **{k: written(one) for k, one in self._place(name).items()}})
        if self.visit.open:
            title = tag("a", lesson.title, href=f"?{query}")
        else:  # Outside the dashboard, the address is not ours.
            title = tag("button", lesson.title, type="button", data_value=name)
        return title, self.progress.get(name, LessonProgress()).summary(lesson)

    def _contents(self) -> Any:
        def listed(library: Library) -> Content:
            unknown = self.state.lesson and note(f"There is no lesson “{self.state.lesson[:60]}”.", "warning")
            return [unknown, contents(library, self._card)]

        def forget() -> None:
            question = "This browser keeps your predictions and solved exercises. Remove them?"
            self.confirm("Forget my answers", question, "Remove them", self.progress.clear)

        buttons = [
            button(self, "Glossary", lambda: setattr(self.state, "glossary", True)),
            button(self, "Forget my answers", forget, disabled=lambda: not self.progress),
        ]
        cards = html(
            lambda: self.library.show(listed, "Reading the lessons…"), partial(self.visit.act, self.open), CSS
        )
        return [row(stack(html(welcome(), css=CSS), classes="grows"), buttons), cards]

    def _glossary(self) -> Any:
        back = button(self, "All lessons", lambda: setattr(self.state, "glossary", False), primary=True)
        bound(back, label=lambda: "Back to the lesson" if self.lesson else "All lessons")
        return [
            row(stack(html(glossary_heading(), css=CSS), classes="grows"), controls(self, "_search"), back),
            html(lambda: glossary_sections(self.state._search[:200]), css=CSS),
        ]
