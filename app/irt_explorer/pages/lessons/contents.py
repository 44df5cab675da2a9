"""The list of lessons, as the page and the exported course both show it."""

from collections.abc import Callable, Mapping
from itertools import groupby

from irt_explorer.lessons.lesson import Lesson
from irt_explorer.lessons.library import Library
from irt_explorer.ui.markup import Content, note, tag, text
from irtcore.wording import counted

_WELCOME = (
    "Each step asks you to predict, then shows what happens and explains it. The data are simulated, so the "
    "truth is known. Move the sliders under a picture, and the numbers in the text follow."
)
Card = Callable[[str, Lesson], tuple[Content, Content]]
"""From a lesson's name and the lesson, to its title as a link and the words on what has been done."""


def welcome() -> Content:
    return tag("header", tag("h2", "Predict, then look"), text(_WELCOME), class_="welcome")


def _card(lesson: Lesson, title: Content, done: Content) -> Content:
    facts = [counted(len(lesson.steps), "step"), lesson.minutes and f"{lesson.minutes} min", lesson.reading]
    about = text(
        " · ".join(str(fact) for fact in facts if fact), tag("span", done, class_="done"), muted=True
    )
    return tag("li", tag("h3", title), text(lesson.summary), about)


def _course(title: str, lessons: Mapping[str, Lesson], card: Card) -> Content:
    units, before = [], 0
    for unit, grouped in groupby(lessons.items(), lambda entry: entry[1].unit):
        members = dict(grouped)
        minutes = [lesson.minutes or 0 for lesson in members.values()]
        length = counted(len(members), "lesson") + (f", about {sum(minutes)} minutes" if all(minutes) else "")
        cards = [_card(lesson, *card(name, lesson)) for name, lesson in members.items()]
        units += [
            tag("h2", unit or title, " ", tag("span", length, class_="muted")),
            tag("ol", cards, class_="cards", style=f"counter-reset: lesson {before}"),
        ]
        before += len(members)
    return units


def contents(library: Library, card: Card) -> Content:
    mistakes = [note(mistake, "error") for mistake in library.mistakes]
    courses = _course("Your course", library.own, card), _course("Lessons", library.bundled, card)
    return tag("div", mistakes, courses, class_="lessons")
