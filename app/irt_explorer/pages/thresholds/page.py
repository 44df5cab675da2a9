"""The Thresholds page: one rating item, and one person who shifts its thresholds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.thresholds import curves, weights
from irt_explorer.pages.thresholds.gallery import N_RESPONDENTS, gallery_view, respondents
from irt_explorer.pages.thresholds.state import SHIFTS, STYLES, THRESHOLDS, ThresholdsState
from irt_explorer.plots.chart import chart
from irt_explorer.ui.controls import button, controls, tabs
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content, columns, fold, headline, row, stack, tag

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


class ThresholdsPage(Page):
    State = ThresholdsState
    state: ThresholdsState

    @property
    def _item_settings(self) -> tuple[Any, ...]:
        return self.state.thresholds, self.state.shifts, self.state.slope, self.state.trait

    @property
    def _gallery_settings(self) -> tuple[Any, ...]:
        return self.state.model, self.state.thresholds, self.state.style_sd, self.state.seed

    def sidebar(self) -> Content:
        state = self.state
        return [
            tag("h2", "The person"),
            controls(state, "trait", *STYLES, disabled=set(STYLES) - set(state.style_names)),
            fold("Shift of each threshold", controls(state, *state.shift_names)),
            tag("h2", "The item"),
            controls(state, "n_categories", "location"),
            fold("Slope and thresholds", controls(state, "slope", *state.threshold_names)),
            controls(state, "dragged"),
            row(
                button("No style", self._remove_style, "Sets every shift to 0."),
                button("Reset", self.reset, "Returns to the opening view."),
            ),
        ]

    def main(self) -> Content:
        state = self.state
        item = self.compute("item", curves.item_for, *self._item_settings, label="Curves", pace="exact")
        thresholds = item.series(partial(curves.threshold_series, drag=state.drag))
        return [
            item.show(lambda value: headline(curves.sentence(value))),
            columns(
                chart(curves.THRESHOLD_PLOT, thresholds, legend=False),
                chart(
                    curves.expected_plot(state.n_categories),
                    item.series(curves.expected_series),
                    legend=False,
                ),
                chart(curves.CATEGORY_PLOT, item.series(curves.category_series), legend=False),
                chart(curves.INFERRED_PLOT, item.series(curves.inferred_series), legend=False),
                widths="minmax(0, 3fr) minmax(0, 2fr)",
            ),
            curves.LEGEND,
            tabs(state, "tab", {"weights": partial(self._weights, item), "gallery": self._gallery}),
        ]

    def _weights(self, item: Result[curves.Item]) -> Content:
        state = self.state
        found = self.compute(
            "weights", weights.weights_for, state.shifts, state.form, state.style_names, pace="exact"
        )
        shifts = item.show(
            lambda one: weights.shift_table(one.plain.locations, one.shifts, one.shifted.locations)
        )
        return columns(
            stack(shifts, controls(state, "form", bare=True), found.show(weights.remainder_note)),
            found.show(weights.matrix_table),
        )

    def _gallery(self) -> Content:
        drawn = self.compute("gallery", respondents, *self._gallery_settings, label="Gallery")
        again = row(
            button("New respondents", self.new_sample, "Draws other respondents under the same model.")
        )
        chosen = controls(self.state, "model", "style_sd", "seed")
        return [tag("div", chosen, again, class_="toolbar"), gallery_view(drawn, self.state.model)]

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
