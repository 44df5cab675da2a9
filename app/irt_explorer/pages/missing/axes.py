"""The axes that the page's plots share, and the abilities at which curves are drawn."""

import numpy as np

from irt_explorer.plots.plot import Axis

ABILITIES = np.linspace(-4, 4, 49)
ABILITY = Axis("True ability ξ (logits)", -4, 4)
SCORE = Axis("Expected share of the score", 0, 1, percent=True)
SHORT_ABILITY = Axis("True ξ (logits)", -4, 4)
