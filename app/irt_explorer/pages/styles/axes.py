"""The axes that the page's plots share, and the points at which they are drawn."""

import numpy as np

from irt_explorer.plots.plot import Axis

TRAITS = np.linspace(-3.5, 3.5, 43)
TRAIT = Axis("True trait θ (logits)", -3.5, 3.5)
STYLE = Axis("True style η (logits)", -4, 4)


def categories(count: int) -> Axis:
    return Axis.of("Answer", range(1, count + 1))
