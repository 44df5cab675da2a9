"""The course as static files, which need no server and no network."""

import asyncio
import re
from collections.abc import Callable
from itertools import count
from typing import Any

from bokeh.resources import Resources
from jinja2 import Environment
from markupsafe import Markup

from irt_explorer.course.lesson_page import Recorded, n_frames, record
from irt_explorer.course.staging import Studio
from irt_explorer.lessons.lesson import Lesson
from irt_explorer.lessons.library import Library
from irt_explorer.lessons.progress import STORE
from irt_explorer.pages.lessons.contents import contents, welcome
from irt_explorer.pages.lessons.glossary_view import glossary_heading, glossary_sections
from irt_explorer.resources import stylesheet
from irt_explorer.ui.markup import Content, joined, tag

_SHARED = ("index.html", "glossary.html", "answer-key.html", "course.css", "course.js", "bokeh.js")


def page_names(library: Library) -> dict[str, str]:
    """Return each lesson's file name, which any web server and file system can take."""
    files: dict[str, str] = {}
    for name in library.lessons:
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        spare = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
        files[name] = next(file for file in spare if file not in files.values())
    return files


def file_names(library: Library) -> list[str]:
    return [*_SHARED, *page_names(library).values()]


def course_files(
    library: Library, progress: Callable[[int, int, str], None] = lambda *_: None
) -> dict[str, str]:
    """Return the files' texts by their names. `progress` gets the frames done, their total and a title."""
    recorded, sheets = asyncio.run(_record_all(library, progress))
    names = page_names(library)

    def card(name: str, lesson: Lesson) -> tuple[Content, Content]:
        key = [step.answer for step in lesson.steps]
        done = tag("span", data_lesson=name, data_answers=key)
        return tag("a", lesson.title, href=names[name]), done

    key = [
        tag("section", tag("h2", lesson.title), recorded[name].answers, class_="key-of-lesson")
        for name, lesson in library.lessons.items()
    ]
    files = {
        "index.html": _page("Lessons", [welcome(), contents(library, card)]),
        "glossary.html": _page("Glossary", [glossary_heading(), glossary_sections()]),
        "answer-key.html": _page(
            "Answer key", [tag("header", tag("h2", "Answer key"), class_="welcome"), key]
        ),
        "course.css": _styles(sheets),
        "course.js": stylesheet("course.js"),
        "bokeh.js": "\n".join(Resources(mode="inline", components=["bokeh"], log_level="error").js_raw),
    }
    for name, lesson in library.lessons.items():
        following = names.get(library.after(name) or "")
        given = {"lesson": lesson, "name": name, "following": following, "data": Markup(recorded[name].data)}
        files[names[name]] = _page(lesson.title, recorded[name].sections, **given)
    return files


async def _record_all(
    library: Library, progress: Callable[[int, int, str], None]
) -> tuple[dict[str, Recorded], list[str]]:
    total, done, studio = sum(map(n_frames, library.lessons.values())), count(1), Studio()
    recorded = {}
    try:
        for name, lesson in library.lessons.items():

            def advance(title: str = lesson.title) -> None:
                progress(next(done), total, title)

            recorded[name] = await record(lesson, studio, advance)
    finally:
        studio.close()
    return recorded, list(studio.stylesheets)


def _page(title: str, body: Content, **given: Any) -> str:
    template = Environment(autoescape=True).from_string(stylesheet("course.html"))
    return template.render(title=title, body=joined(body), store=STORE, **given)


def _styles(of_pictures: list[str]) -> str:
    """The dashboard's own styles, with its frame as the document's root."""
    common = stylesheet("base.css", "text.css")
    further = [sheet.removeprefix(common) for sheet in of_pictures]
    theme = stylesheet("theme.css").replace(":host(.frame)", ":root")
    return "\n".join(
        [theme, stylesheet("figure.css"), common, *further, stylesheet("page-lessons.css", "course.css")]
    )
