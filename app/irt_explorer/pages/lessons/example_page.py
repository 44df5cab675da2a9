"""The example file, as a page that a lesson can drive."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import controls, tabs
from irt_explorer.components.layout import grid, html, named
from irt_explorer.lessons.example_file import ExampleState, compared, example
from irt_explorer.lessons.glossary import glossary
from irt_explorer.pages.base import Page
from irt_explorer.pages.simulation.views import shown
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import Content, tag
from irt_explorer.ui.tables import table, table_row
from irtcore.data.responses import Responses

_OF_BLANKS: dict[str, Callable[[Responses], Chart]] = {
    "response-matrix": plots.responses.chart,
    "blanks-by-country": partial(plots.missingness.chart, by="group"),
    "blanks-by-score": partial(plots.missingness.chart, by="score"),
}


def _blanks(name: str) -> Chart:
    return _OF_BLANKS[name](example())


def _means(dependence: float) -> Chart:
    drawn = plots.groups.chart(compared(dependence))
    return drawn.placed(y=replace(drawn.plot.y, low=-0.55, high=0.5))


def which_method() -> Content:
    rows = [table_row(one.when, [one.method, one.why]) for one in glossary().methods]
    return [tag("h2", "Which method, when"), table("Which method, when", ["If", "Then", "Because"], rows)]


class ExampleFile(Page):
    State = ExampleState
    state: ExampleState

    def sidebar(self) -> Any:
        return controls(self, "dependence")

    def main(self) -> Any:
        def blanks(name: str) -> Chart:
            return shown(self.compute(name, _blanks, name, label="The blanks", pace="slow"), name)

        def means() -> Chart:
            found = self.compute("means", _means, self.state.dependence, label="The countries", pace="slow")
            return shown(found, "country-means")

        builders = {
            "blanks": lambda: grid(chart(self, partial(blanks, name)) for name in _OF_BLANKS),
            "means": lambda: chart(self, means),
            "guide": lambda: named(self, "which-method", html(which_method())),
        }
        return tabs(self, "tab", builders)
