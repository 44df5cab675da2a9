"""The axes that the page's plots share, and the points at which they are drawn."""

import numpy as np

from irt_explorer.plots.plot import Axis
from irtcore.arrays import Ints

ABILITIES = np.linspace(-4, 4, 49)
ABILITY = Axis("True ability ξ (logits)", -4, 4)
SCALE = Axis("Ability ξ (logits)", -4, 4)
"""For fitted curves, each of which runs along its own fit's ability."""
SHORT_ABILITY = Axis("True ξ (logits)", -4, 4)
DIFFICULTY = Axis("True difficulty β (logits)", -3.5, 3.5)
SOLVING = Axis("Expected share correct", 0, 1, percent=True)


def counting(label: str, low: int, high: int, margin: float = 0.5) -> Axis:
    """Return an axis of whole numbers. It has its own ticks, which keeps it out of the shared figures."""
    ticks: Ints = np.unique(np.linspace(low, high, 4).round().astype(int))
    return Axis(label, low - margin, high + margin, tuple((int(at), str(at)) for at in ticks))
