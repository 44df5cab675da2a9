"""A page that uses the parts of the frame which the Thresholds page does not. Run it to serve it."""

import hashlib
import itertools
import time

import numpy as np
import param

from irt_explorer.components.charts import chart
from irt_explorer.components.controls import button, controls, file_dropper, folded_controls, tabs
from irt_explorer.components.layout import html, only
from irt_explorer.pages.base import Page
from irt_explorer.pages.listing import PAGES, ListedPage
from irt_explorer.pages.thresholds.page import Thresholds
from irt_explorer.plots import series
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import MODEL_STYLES, TRUTH, nth_style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.ui.markup import tag, text
from irt_explorer.ui.settings import choice, choices, slider, switch
from irtcore.errors import Cancelled, DataError

ENTRY = ListedPage("Sandbox", "tests.app.sandbox", "SandboxPage")
POINTS = Plot("points", "Points", Axis("x", 0, 10), Axis("y", 0, 10))
NAMES = ["<b>A</b>", "$$B$$"]
TABS = {"plain": "Plain", "glyphs": "Glyphs", "static": "Static", "guest": "Guest"}


class State(param.Parameterized):
    size = slider(2, 0, 20, 1, "Size", "13 is refused.")
    share = slider(0.07, 0, 1, 0.01, "Share", "A share.", percent=True)
    endless = switch(False, "Endless", "Adds work that never ends.")
    models = choices(["ignore"], {"ignore": "Ignored", "between": "Two-dimensional"}, "Models", "Some.")
    tab = choice("plain", TABS, "Details", "Tabs.")
    _words = param.String("", label="Words")


def doubled(size):
    if size == 13:
        raise DataError("13 is <not> allowed.")
    return 2 * size


def negated(size, endless, progress):
    try:
        for step in itertools.count() if endless else ():
            progress(step)
            time.sleep(0.01)
    except Cancelled:
        print("Stopped")
        raise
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

    said = "Nothing yet"

    @property
    def unsaved(self):
        return self.said.startswith("a.csv")

    @property
    def step(self):
        return self.state.tab

    def say(self, words):
        self.said = words

    def sidebar(self):
        return [
            controls(self, "size", "endless", "models", "_words"),
            folded_controls(self, "More", "share"),
            button(self, "Say", lambda: self.say(f"Said {self.state._words}")),
            button(self, "Reset", lambda: self.confirm("Reset?", "Settings go.", "Reset them", self.reset)),
        ]

    def slow(self):
        return self.compute("slow", negated, self.state.size, self.state.endless, label="Slow work")

    def fast(self):
        return self.compute("fast", doubled, self.state.size)

    def points(self):
        return Chart.of(
            POINTS,
            self.fast().series(
                lambda y: series.points([1, 5], [1, y], TRUTH, on_click=lambda n: self.say(f"Point {n}"))
            ),
            self.slow().series(lambda y: series.line([0, 10], [0, -y], MODEL_STYLES["ignore"])),
        )

    def main(self):
        builders = {
            "plain": self._plain,
            "glyphs": self._glyphs,
            "static": self._static,
            "guest": self._guest,
        }
        return [
            html(lambda: text(self.said)),
            html(lambda: self.fast().show(lambda value: text(f"Doubled: {value}"))),
            html(lambda: self.slow().show(lambda value: text(f"Negated: {value}"))),
            chart(self, self.points),
            tabs(self, "tab", builders),
        ]

    def _plain(self):
        def received(name, content):
            self.say(f"{name} {hashlib.sha1(content).hexdigest()}")

        tile = html(tag("button", "Tile", data_value="<7>"), self.say)
        return [tile, file_dropper(self, "File", received, megabytes=6)]

    def _glyphs(self):
        return chart(self, lambda: Chart.of(GLYPHS, self.compute("glyphs", every_glyph).value))

    def _static(self):
        drawn = Chart.of(GLYPHS, every_glyph()[1:])
        return chart(self, lambda: drawn, static=True)

    def _guest(self):
        guest = Thresholds(self.visit, "guest", trait=-2)
        return [controls(guest, "trait"), only(self.visit, guest.main(), lambda: "expected-score")]


if __name__ == "__main__":
    from irt_explorer.server import run

    PAGES["sandbox"] = ENTRY
    run(None, None, "127.0.0.1", 0, False, print)
