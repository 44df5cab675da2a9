"""The axes that the page's plots share, and the points at which they are drawn."""

import numpy as np

from irt_explorer.pages.styles.state import StylesState
from irt_explorer.plots.plot import Axis

TRAITS = np.linspace(-3.5, 3.5, 43)
TRAIT = Axis("True trait θ (logits)", -3.5, 3.5)


def _room(state: StylesState) -> float:
    """Return how much wider than usual the preset needs its axes. No slider moves them."""
    design = state.opening
    return float(max(1, 0.75 * np.max(design.style_sd) + 0.25 * np.max(np.abs(design.style_gap))))


def style_axis(state: StylesState, label: str = "True style η") -> Axis:
    limit = 4.6 * _room(state)
    return Axis(f"{label} (logits)", -limit, limit)


def error_axis(state: StylesState, label: str) -> Axis:
    limit = 1.9 * _room(state)
    return Axis(f"{label} (logits)", -limit, limit)


def precision_axis(state: StylesState) -> Axis:
    return Axis("Error (logits)", 0, 1.1 * _room(state) ** 2)


def criterion_axis(state: StylesState) -> Axis:
    """Return an axis for AIC and BIC, whose differences grow with the number of answers in the preset."""
    reach = 0.06 * state.opening.n_persons * state.opening.n_items * _room(state) ** 3
    return Axis("Above the lowest (lower is better)", -0.02 * reach, reach)


def categories(count: int) -> Axis:
    return Axis.of("Answer", range(1, count + 1))
