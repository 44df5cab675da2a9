"""The Thresholds page: one rating item, and one person who shifts its thresholds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from irt_explorer.components.charts import chart
from irt_explorer.components.controls import Download, button, controls, tabs
from irt_explorer.components.layout import fold, grid, html, named, row, stack, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.thresholds import curves, weights
from irt_explorer.pages.thresholds.gallery import N_RESPONDENTS, gallery_view, respondents
from irt_explorer.pages.thresholds.state import SHIFTS, STYLES, THRESHOLDS, ThresholdsState
from irt_explorer.plots.description import Chart
from irt_explorer.plots.plot import Plot
from irt_explorer.ui.markup import Content, headline, tag

_SCRIPT = """\
import numpy as np

from irtcore.results.rating_curves import {imports}
from irtcore.results.shift_forms import shift_form

np.set_printoptions(precision=2, floatmode="fixed", suppress=True)

thresholds = {state.thresholds}
shifts = {state.shifts}
slope, trait = {state.slope}, {state.trait}

person = rating_curves(trait, thresholds, shifts, slope)
unshifted = rating_curves(trait, thresholds, None, slope)
print(f"Expected score: {{person.expected[0]:.2f}}, and without the shifts {{unshifted.expected[0]:.2f}}")
print(f"Trait inferred by a model blind to the style: {{person.inferred[0]:.2f}}")
print("The person's thresholds:", person.locations)
print("Scoring weights:", shift_form(shifts, "{state.form}").weights)
"""
_GALLERY_SCRIPT = """
model, style_sd, seed = "{state.model}", {state.style_sd}, {state.seed}
drawn = gallery(model, {state.n_categories}, {n}, seed, thresholds, style_sd=style_sd)
print("The respondents' shifts:", drawn.shifts, "Covariance:", drawn.covariance.round(2), sep="\\n")
"""


def _curve_table(*settings: Any) -> pd.DataFrame:
    item = curves.item_for(*settings)
    table: dict[str, Any] = {}
    for prefix, one in (("", item.shifted), ("unshifted_", item.plain)):
        table |= {f"{prefix}threshold_{k}": curve for k, curve in enumerate(one.threshold, 1)}
        table |= {f"{prefix}category_{k}": curve for k, curve in enumerate(one.category)}
        table |= {f"{prefix}expected": one.expected, f"{prefix}information": one.information}
    whole = pd.DataFrame({**table, "inferred_trait": item.shifted.inferred})
    return whole[:-1].set_axis(pd.Index(curves.TRAIT.round(9), name="trait"))


def _respondent_table(*settings: Any) -> pd.DataFrame:
    return respondents(*settings).drawn.persons


class Thresholds(Page):
    """One rating item, and one person who shifts its thresholds: `Thresholds(ers=1.5, n_categories=7)`."""

    State = ThresholdsState
    state: ThresholdsState

    @property
    def _item_settings(self) -> tuple[Any, ...]:
        return self.state.thresholds, self.state.shifts, self.state.slope, self.state.trait

    @property
    def _gallery_settings(self) -> tuple[Any, ...]:
        return self.state.model, self.state.thresholds, self.state.style_sd, self.state.seed

    @property
    def idle(self) -> set[str]:
        return set(STYLES) - set(self.state.style_names)

    def item(self) -> Result[curves.Item]:
        return self.compute("item", curves.item_for, *self._item_settings, label="Curves", pace="exact")

    def sidebar(self) -> Any:
        def each(names: Callable[[], tuple[str, ...]]) -> Any:
            return switch(names, lambda shown: controls(self, *shown))

        return [
            tag("h2", "The person", class_="group"),
            controls(self, "trait", *STYLES),
            fold(self, "Shift of each threshold", lambda: each(lambda: self.state.shift_names), holds=SHIFTS),
            tag("h2", "The item", class_="group"),
            controls(self, "n_categories", "location"),
            fold(
                self,
                "Slope and thresholds",
                lambda: each(lambda: ("slope", *self.state.threshold_names)),
                holds=("slope", *THRESHOLDS),
            ),
            controls(self, "dragged"),
            row(
                button(self, "No style", self._remove_style, "Sets every shift to 0."),
                button(self, "Reset", self.reset, "Returns to the opening view."),
            ),
        ]

    def main(self) -> Any:
        def drawn(plot: Callable[[], Plot], draw: Callable[[curves.Item], Any]) -> Any:
            return chart(self, lambda: Chart.of(plot(), self.item().series(draw), legend=False))

        sentence = html(lambda: self.item().show(lambda item: headline(curves.sentence(item))))
        return [
            named(self, "headline", sentence),
            grid(
                drawn(
                    lambda: curves.THRESHOLD_PLOT, lambda item: curves.threshold_series(item, self.state.drag)
                ),
                drawn(lambda: curves.expected_plot(self.state.n_categories), curves.expected_series),
                drawn(lambda: curves.CATEGORY_PLOT, curves.category_series),
                drawn(lambda: curves.INFERRED_PLOT, curves.inferred_series),
                widths="minmax(0, 3fr) minmax(0, 2fr)",
            ),
            curves.LEGEND,
            tabs(self, "tab", {"weights": self._weights, "gallery": self._gallery}),
        ]

    def _weights(self) -> Any:
        def found() -> Result[weights.Weights]:
            given = self.state.shifts, self.state.form, self.state.style_names
            return self.compute("weights", weights.weights_for, *given, pace="exact")

        def shifts(item: curves.Item) -> Content:
            return weights.shift_table(item.plain.locations, item.shifts, item.shifted.locations)

        return grid(
            stack(
                named(self, "shift-table", html(lambda: self.item().show(shifts))),
                controls(self, "form", bare=True),
                html(lambda: found().show(weights.remainder_note)),
            ),
            named(self, "weights-table", html(lambda: found().show(weights.matrix_table))),
        )

    def _gallery(self) -> Any:
        again = button(
            self, "New respondents", self.new_sample, "Draws other respondents under the same model."
        )
        return [
            stack(controls(self, "model", "style_sd", "seed"), row(again), classes="toolbar"),
            gallery_view(
                self, lambda: self.compute("gallery", respondents, *self._gallery_settings, label="Gallery")
            ),
        ]

    def _remove_style(self) -> None:
        self.state.param.update(dict.fromkeys(SHIFTS, 0.0))

    def linked(self) -> dict[str, Any]:
        # The styles follow from the shifts.
        unused = self.state.n_categories - 1
        left_out = {*STYLES, *THRESHOLDS[unused:], *SHIFTS[unused:]}
        return {name: value for name, value in super().linked().items() if name not in left_out}

    def script(self) -> str:
        with_gallery = self.state.tab == "gallery"
        imports = "gallery, rating_curves" if with_gallery else "rating_curves"
        return (_SCRIPT + _GALLERY_SCRIPT * with_gallery).format(
            state=self.state, imports=imports, n=N_RESPONDENTS
        )

    def downloads(self) -> Sequence[Download]:
        return [
            Download("All the curves", "curves.csv", partial(_curve_table, *self._item_settings)),
            Download(
                "The gallery's respondents",
                "respondents.csv",
                partial(_respondent_table, *self._gallery_settings),
            ),
        ]
