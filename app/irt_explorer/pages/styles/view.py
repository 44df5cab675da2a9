"""What the page's tabs draw from. It is apart from the page, which imports them."""

from dataclasses import replace
from typing import Any

from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import by_style, part, ramp
from irt_explorer.pages.simulation.work import Outcome, Request, outcome_for
from irt_explorer.pages.styles.state import StylesState
from irt_explorer.pages.styles.work import gauge_for, seen_by
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_style_models import measure_rows, weight_lines
from irt_explorer.plots.palette import TRUTH
from irt_explorer.plots.rating_axes import room_for
from irt_explorer.plots.simulated import MOST_POINTS
from irt_explorer.ui.markup import tag
from irtcore.arrays import Floats
from irtcore.results.style_effects import true_weights

CSS = "page-styles.css"
SHADE_KEY = tag(
    "span",
    tag("span", f"Up to {MOST_POINTS} persons, by true style: low", ramp(), "high", class_="keyed"),
    class_="legend",
)


class StylesPage(SimulationPage):
    State = StylesState
    state: StylesState

    @property
    def room(self) -> float:
        """How wide the axes are. They suit the preset, and no slider moves them."""
        return self.once("room", lambda: room_for(self.state.opening))

    @property
    def gauge(self) -> Request:
        return self.once("gauge", lambda: gauge_for(self.state, self.draw))

    def first_view(self) -> tuple[Any, ...]:
        return seen_by, self.state.shown - 1, self.gauge.label

    @property
    def gauged(self) -> Result[Outcome]:
        """The outcome with the persons' estimated styles. It is fitted here if no ticked model is it."""
        if self.gauge.label in self.outcomes:
            return self.outcomes[self.gauge.label]
        view, *args = self.first_view()
        return self.compute("gauge", outcome_for, self.gauge, view, tuple(args), label="Styles", pace="slow")

    @property
    def true_weights(self) -> Result[Floats | None]:
        state = self.state
        return self.compute("weights", true_weights, state.design, state.seed, label="Weights", pace="exact")

    def weights_chart(self, name: str, at: int, **placed: Any) -> Chart:
        """Return the scoring weights of the style at this position, true and as each model has them."""
        truth, design = self.true_weights.value, self.state.design
        drawn = by_style(
            part(self.outcomes, lambda one: one.view.weights),
            lambda rows: weight_lines({TRUTH: truth, **rows}, design, at, self.room),
            self.styles,
        )
        return replace(drawn.placed(name=name, **placed), legend=False)

    def measure_chart(self, name: str, measure: str) -> Chart:
        drawn = by_style(
            part(self.outcomes, lambda one: one.fitted.measures.get(measure)),
            lambda rows: measure_rows(rows, measure, self.state.design, self.room),
            self.styles,
        )
        return drawn.placed(name=name)
