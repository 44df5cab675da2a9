"""Scoring weights: the true ones, and each model's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import overlaid
from irt_explorer.pages.simulation.work import Outcome
from irt_explorer.pages.styles.axes import categories
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import Series, line, points
from irt_explorer.ui.markup import Content
from irtcore.arrays import Floats
from irtcore.results.style_effects import centred_weights, true_shifts
from irtcore.simulation.style import StyleDesign

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

_WEIGHT = Axis("Weight at 1 SD (logits)", -1.7, 1.7)
NO_WEIGHTS = "A response tree generates these answers, and a tree has no threshold shifts or scoring weights."


def _true_weights(design: StyleDesign, seed: int) -> Floats:
    shifts = true_shifts(design, seed)
    return np.zeros((0, design.n_categories)) if shifts is None else centred_weights(shifts)


def true_weights(page: "ResponseStyles") -> Result[Floats]:
    """Return (style, category), with no rows under a tree."""
    state = page.state
    return page.compute(
        "true weights", _true_weights, state.design, state.seed, label="Weights", pace="exact"
    )


def _profile(weights: Floats | None, at: int, style: Style) -> list[Series]:
    if weights is None or at >= len(weights):
        return []
    places = np.arange(weights.shape[1])
    width, size = (7, 1) if style is TRUTH else (1.8, 7)
    return [
        line(places, weights[at], style, line_width=width),
        points(places, weights[at], style, size, legend=False),
    ]


def weights_chart(
    page: "ResponseStyles", name: str, title: str, at: int, height: float, heading: Content = None
) -> Content:
    """Return the weights of one style."""
    outcomes: Mapping[str, Result[Outcome]] = page.outcomes
    drawn: Drawn = [
        true_weights(page).series(lambda true: _profile(true, at, TRUTH)),
        overlaid(outcomes, lambda outcome, style: _profile(outcome.view.weights, at, style)),
    ]
    design = page.state.design
    plot = Plot(name, title, categories(design.n_categories), _WEIGHT, height)
    message = NO_WEIGHTS if design.entry.shifts == "tree" else None
    return chart(plot, drawn, legend=False, title=heading, message=message)
