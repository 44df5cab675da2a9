"""A page that uses the parts of the frame which the Thresholds page does not. Run it to serve it."""

import hashlib
import itertools
import time

import numpy as np
import param

from irt_explorer.pages.base import Page
from irt_explorer.pages.listing import PAGES, Entry
from irt_explorer.plots import series
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import MODEL_STYLES, TRUTH, nth_style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.ui.controls import button, controls, tabs
from irt_explorer.ui.file_drop import FileDrop
from irt_explorer.ui.markup import text
from irt_explorer.ui.settings import choice, choices, slider, switch
from irtcore.errors import DataError

ENTRY = Entry("Sandbox", "tests.app.sandbox", "SandboxPage")
POINTS = Plot("points", "Points", Axis("x", 0, 10), Axis("y", 0, 10))
NAMES = ["<b>A</b>", "$$B$$"]


class State(param.Parameterized):
    size = slider(2, 0, 20, 1, "Size", "13 is refused.")
    share = slider(0.07, 0, 1, 0.01, "Share", "A share.", percent=True)
    endless = switch(False, "Endless", "Adds work that never ends.")
    models = choices(["ignore"], {"ignore": "Ignored", "between": "Two-dimensional"}, "Models", "Some.")
    tab = choice("plain", {"plain": "Plain", "glyphs": "Glyphs"}, "Details", "Tabs.")


def doubled(size):
    if size == 13:
        raise DataError("13 is <not> allowed.")
    return 2 * size


def negated(size, endless, progress):
    for step in itertools.count() if endless else ():
        progress(step)
        time.sleep(0.01)
    return -size


def every_glyph():
    style = nth_style(0, NAMES[0])
    return [
        series.cells([[0, 1]], {0: TRUTH, 1: style}),
        series.band([0, 1], [0, 1], [1, 2], style),
        series.bars([0, 1], [1, 9], style, width=0.2),
        series.segments([0, 1], 0, 1, 2, style),
        series.labels([0, 1], 2, NAMES),
        series.rule(y=1),
        series.diagonal(0, 1),
        series.points([0, 1, 1], [2, np.nan, -np.inf], style, hover={"Name": [*NAMES, "=1+1"]}),
    ]


GLYPHS = Plot("glyphs", "Glyphs", Axis.of("Group", NAMES), Axis("Height", 0, 3))


class SandboxPage(Page):
    State = State

    def __init__(self, visit, name):
        super().__init__(visit, name)
        self.said = "Nothing yet"
        self.drop = FileDrop(self._received, limit=6_000_000)

    def _received(self, name, content):
        self.said = f"{name} {hashlib.sha1(content).hexdigest()}"

    def _clicked(self, position):
        self.said = f"Point {position}"

    def sidebar(self):
        return [controls(self.state, "size", "share", "endless", "models"), button("Reset", self.reset)]

    def main(self):
        state = self.state
        slow = self.compute("slow", negated, state.size, state.endless, label="Slow work")
        fast = self.compute("fast", doubled, state.size)
        return [
            text(self.said),
            fast.show(lambda value: text(f"Doubled: {value}")),
            slow.show(lambda value: text(f"Negated: {value}")),
            chart(
                POINTS,
                fast.series(lambda y: series.points([1, 5], [1, y], TRUTH, on_click=self._clicked)),
                slow.series(lambda y: series.line([0, 10], [0, -y], MODEL_STYLES["ignore"])),
            ),
            tabs(state, "tab", {"plain": lambda: self.drop.render("File"), "glyphs": self._glyphs}),
        ]

    def _glyphs(self):
        return self.compute("glyphs", every_glyph).show(lambda drawn: chart(GLYPHS, drawn))


if __name__ == "__main__":
    from irt_explorer.server import run

    PAGES["sandbox"] = ENTRY
    run(None, None, "127.0.0.1", 0, False, print)
