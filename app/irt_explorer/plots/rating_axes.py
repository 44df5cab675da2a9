"""The axes that the plots of a simulated questionnaire share. They suit a design, and not its sample."""

from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.plots.plot import Axis

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

TRAITS = np.linspace(-3.5, 3.5, 43)
TRAIT = Axis("True trait θ (logits)", -3.5, 3.5)
SHARE = Axis("Share of answers", 0, 1, percent=True)


def room_for(design: "StyleDesign") -> float:
    """Return how much wider than usual a design needs its axes."""
    return float(max(1, 0.75 * np.max(design.style_sd) + 0.25 * np.max(np.abs(design.style_gap))))


def around_zero(label: str, limit: float) -> Axis:
    return Axis(f"{label} (logits)", -limit, limit)


def style_axis(room: float, label: str = "True style η") -> Axis:
    return around_zero(label, 4.6 * room)


def error_axis(room: float, label: str) -> Axis:
    return around_zero(label, 1.9 * room)


def categories(count: int, *more: str) -> Axis:
    return Axis.of("Answer", [*range(1, count + 1), *more])
