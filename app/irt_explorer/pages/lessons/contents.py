"""The list of lessons."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from irt_explorer.lessons.lesson import Lesson
from irt_explorer.lessons.library import Library
from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, note, tag, text
from irtcore.wording import counted

if TYPE_CHECKING:
    from irt_explorer.pages.lessons.page import Lessons

_WELCOME = (
    "Each step asks you to predict, then moves the sliders of a real page and explains what happened. "
    "The data are simulated, so the truth is known. The sliders stay yours: move them, or draw a new sample, "
    "and the numbers in the text follow."
)


def _progress(page: "Lessons", name: str, lesson: Lesson) -> Content:
    made = [
        page.predictions[name, count] == step.answer
        for count, step in enumerate(lesson.steps, 1)
        if (name, count) in page.predictions
    ]
    told = [f"{sum(made)} of {counted(len(made), 'prediction')} right"] if made else []
    told += ["exercise solved"] if name in page.solved else []
    return tag("span", ", ".join(told).capitalize(), class_="done") if told else None


def _card(page: "Lessons", name: str, lesson: Lesson) -> Content:
    facts = [counted(len(lesson.steps), "step"), lesson.minutes and f"{lesson.minutes} min", lesson.reading]
    return tag(
        "li",
        tag("h3", tag("a", lesson.title, href="?" + urlencode({"page": page.name, "lesson": name}))),
        text(lesson.summary),
        text(" · ".join(str(fact) for fact in facts if fact), _progress(page, name, lesson), muted=True),
    )


def _course(page: "Lessons", title: str, lessons: Mapping[str, Lesson]) -> Content:
    minutes = [lesson.minutes or 0 for lesson in lessons.values()]
    length = counted(len(lessons), "lesson") + (f", about {sum(minutes)} minutes" if all(minutes) else "")
    cards = [_card(page, name, lesson) for name, lesson in lessons.items()]
    return [tag("h2", title, tag("span", length, class_="muted")), tag("ol", cards, class_="cards")]


def contents(page: "Lessons", library: Library) -> Content:
    unknown = page.state.lesson and note(f"There is no lesson “{page.state.lesson[:60]}”.", "warning")
    glossary = button(
        "Glossary", partial(setattr, page.state, "glossary", True), "Terms, symbols and sources."
    )
    return tag(
        "div",
        tag("header", tag("div", tag("h2", "Predict, then look"), text(_WELCOME)), glossary),
        unknown,
        [note(mistake, "error") for mistake in library.mistakes],
        _course(page, "Your course", library.own) if library.own else None,
        _course(page, "Missing answers and response styles", library.bundled),
        class_="lessons",
    )
