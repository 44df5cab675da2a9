"""The Thresholds page: one rating item, and two people who shift its thresholds."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from irt_explorer import plots
from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import Download, button, controls, tabs
from irt_explorer.components.layout import fold, grid, html, named, row, stack, switch
from irt_explorer.live.result import Result
from irt_explorer.live.runner import explain
from irt_explorer.pages.base import Page
from irt_explorer.pages.thresholds import weights
from irt_explorer.pages.thresholds.forms import forms_view
from irt_explorer.pages.thresholds.gallery import gallery_view, respondents
from irt_explorer.pages.thresholds.people import drawn, sentence, two_people
from irt_explorer.pages.thresholds.script import curve_table, page_script
from irt_explorer.pages.thresholds.state import OTHERS, SHIFTS, STYLES, THRESHOLDS, ThresholdsState
from irt_explorer.plots.of_respondents import PERSON
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.series import line
from irt_explorer.ui.markup import Content, headline, tag
from irtcore.errors import DataError
from irtcore.results.respondent import Respondent, respondent

_WIDTHS = "repeat(2, minmax(0, 3fr)) minmax(0, 2fr)"
_LEGEND = legend_of(
    line([], [], PERSON.named("In colour: person A, with their shifts")),
    line([], [], Style("In grey: the item without shifts", TRUTH.color, width=2.6)),
)


@lru_cache(maxsize=128)
def _respondent(*settings: Any) -> Result[Respondent]:
    """The curves have a closed form, and take less time than handing them to a worker would."""
    try:
        return Result(respondent(*settings))
    except DataError as error:
        return Result(error=explain(error))


def _respondent_table(*settings: Any) -> pd.DataFrame:
    return respondents(*settings).drawn.persons


class Thresholds(Page):
    """One rating item, and two people who shift its thresholds: `Thresholds(ers=1.5, n_categories=7)`."""

    State = ThresholdsState
    state: ThresholdsState

    @property
    def _gallery_settings(self) -> tuple[Any, ...]:
        return self.state.model, self.state.thresholds, self.state.style_sd, self.state.seed

    @property
    def idle(self) -> set[str]:
        if self.state.tab == "gallery":  # Its respondents are drawn under a model.
            return {"trait", "slope", "dragged", *STYLES, *SHIFTS, *OTHERS}
        return set(STYLES) - set(self.state.style_names)

    def person(self, other: bool = False, cumulative: bool = False) -> Result[Respondent]:
        """Return person A, or the `other`."""
        state = self.state

        def found() -> Result[Respondent]:
            shifts = state.other_shifts if other else state.shifts
            return _respondent(state.trait, state.thresholds, shifts, state.slope, cumulative)

        return self.once(f"person {other} {cumulative}", found)

    def sidebar(self) -> Any:
        def each(names: Callable[[], tuple[str, ...]]) -> Any:
            return switch(names, lambda shown: controls(self, *shown))

        return [
            controls(self, "trait"),
            tag("h2", "Person A's style", class_="group"),
            controls(self, *STYLES),
            fold(self, "Shift of each threshold", lambda: each(lambda: self.state.shift_names), holds=SHIFTS),
            fold(self, "Person B's shifts", lambda: each(lambda: self.state.other_names), holds=OTHERS),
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
                button(
                    self, "No style", lambda: self.state.remove_styles(), "Sets both persons' shifts to 0."
                ),
                button(self, "Reset", self.reset, "Returns to the opening view."),
            ),
        ]

    def main(self) -> Any:
        forms = partial(forms_view, self, self.person, partial(self.person, cumulative=True), self._drag)
        views: dict[str, Callable[[], Any]] = {
            "people": self._people,
            "weights": self._weights,
            "cumulative": forms,
            "gallery": self._gallery,
        }
        return tabs(self, "tab", views)

    def _drag(self, position: int, to: float) -> None:
        self.state.drag(position, to)

    def _headline(self) -> Any:
        def view() -> Content:
            second = self.person(other=True).value
            return self.person().show(lambda first: headline(sentence(first, second)) if second else None)

        return named(self, "headline", html(view))

    def _curves(self, height: float) -> list[Any]:
        thresholds = partial(plots.threshold_curves.chart, drag=self._drag)
        return [
            chart(self, drawn(self.person, "threshold-curves", thresholds, height=height)),
            chart(self, drawn(self.person, "category-curves", plots.answer_curves.chart, height=height)),
        ]

    def _people(self) -> Any:
        return [
            self._headline(),
            two_people(self, self.person, partial(self.person, other=True)),
            grid(
                self._curves(25),
                chart(self, drawn(self.person, "expected-score", plots.expected_answer.chart, height=25)),
                widths=_WIDTHS,
            ),
            _LEGEND,
        ]

    def _weights(self) -> Any:
        def found() -> Result[weights.Weights]:
            given = self.state.shifts, self.state.form, self.state.style_names
            return self.compute("weights", weights.weights_for, *given, pace="exact")

        tables = grid(
            stack(
                named(self, "shift-table", html(lambda: self.person().show(weights.shift_table))),
                controls(self, "form", bare=True),
                html(lambda: found().show(weights.remainder_note)),
            ),
            named(self, "weights-table", html(lambda: found().show(weights.matrix_table))),
        )
        blind = chart(self, drawn(self.person, "inferred-trait", plots.blind_estimate.chart, height=36))
        return [self._headline(), grid(self._curves(36), blind, widths=_WIDTHS), _LEGEND, tables]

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

    def linked(self) -> dict[str, Any]:
        # The styles follow from the shifts.
        unused = self.state.n_categories - 1
        left_out = {*STYLES, *THRESHOLDS[unused:], *SHIFTS[unused:], *OTHERS[unused:]}
        return {name: value for name, value in super().linked().items() if name not in left_out}

    def script(self) -> str:
        return page_script(self.state)

    def downloads(self) -> Sequence[Download]:
        state = self.state
        curves = partial(curve_table, state.thresholds, state.shifts, state.other_shifts, state.slope)
        return [
            Download("All the curves", "curves.csv", curves),
            Download(
                "The gallery's respondents",
                "respondents.csv",
                partial(_respondent_table, *self._gallery_settings),
            ),
        ]
