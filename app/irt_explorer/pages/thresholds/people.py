"""Two people with one opinion: their rulers, their ticks on ten items, and the sentence about them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, html, named, stack
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.simulation.views import shown
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_respondents import answer_words
from irt_explorer.ui.markup import Content, tag
from irt_explorer.ui.tables import number
from irtcore.results.respondent import Respondent
from irtcore.wording import listing

CSS = "page-thresholds.css"
_ITEM = tag(
    "p",
    tag("q", "I enjoy meeting new people."),
    tag(
        "span",
        "The solid needle is the opinion of both. Drag it, or a person's dashed boundaries.",
        class_="muted",
    ),
    class_="item",
)
Found = Callable[[], Result[Respondent]]


def _judged(person: Respondent) -> str:
    error = person.inferred - person.trait
    verdict = (
        "the truth" if abs(error) < 0.005 else f"{number(abs(error))} too {'high' if error > 0 else 'low'}"
    )
    return f"{number(person.inferred)} ({verdict})"


def sentence(first: Respondent, second: Respondent) -> str:
    said = (
        f"Both have a trait of {number(first.trait)}. On average A answers {number(first.expected)} and B "
        f"{number(second.expected)}, so a model blind to style puts A at {_judged(first)} and B at "
        f"{_judged(second)}."
    )
    for name, person in (("A", first), ("B", second)):
        if lost := [str(answer) for answer in person.never_likeliest]:
            which = f"answers {listing(lost)} are" if lost[1:] else f"answer {lost[0]} is"
            said += f" {name}'s thresholds are disordered: {which} never the likeliest."
    return said


@lru_cache(maxsize=256)
def _sheet(name: str, answers: tuple[int, ...], n_categories: int) -> Content:
    rows = [
        tag("tr", tag("th", f"{k} {word}", scope="row"), [tag("td", "✓" * (one == k)) for one in answers])
        for k, word in enumerate(answer_words(n_categories), 1)
    ]
    caption = tag("caption", f"{name}'s ticks on ten such items")
    return tag("table", caption, tag("tbody", reversed(rows)), class_="ticks")


def drawn(found: Found, name: str, draw: Callable[[Respondent], Chart], **placed: Any) -> Callable[[], Chart]:
    """Return the view of a person's chart. It is described anew only when the person has changed."""
    described = lru_cache(maxsize=1)(lambda person: draw(person).placed(**placed))

    def view() -> Chart:
        result = found()
        value = described(result.value) if result.value else None
        return shown(Result(value, result.stale, result.pending, result.error), name)

    return view


def two_people(page: Page, first: Found, second: Found) -> Any:
    def move_needle(to: float) -> None:
        page.state.move_trait(to)

    def person(letter: str, found: Found) -> Any:
        name = f"Person {letter.upper()}"

        def drag(position: int, to: float) -> None:
            page.state.drag(position, to, other=found is second)

        def ticks(one: Respondent) -> Content:
            return _sheet(name, tuple(one.answers.tolist()), len(one.shifts) + 1)

        ruler = drawn(
            found, f"ruler-{letter}", lambda one: plots.answer_ruler.chart(one, name, drag, move_needle)
        )
        return [
            chart(page, ruler),
            named(page, f"ticks-{letter}", html(lambda: found().show(ticks), css=CSS)),
        ]

    both = grid(person("a", first), person("b", second), widths="minmax(0, 1fr) 21rem")
    return named(page, "two-people", stack(html(_ITEM, css=CSS), both, gap="0.2rem"))
