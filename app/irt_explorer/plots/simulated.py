"""What the plots of a simulated sample's fits have in common."""

from irt_explorer.plots.palette import Style, model_styles
from irtcore.comparing.comparison import Comparison
from irtcore.errors import DataError
from irtcore.simulation.sample import Sample

MOST_POINTS = 500
"""Of a scatter plot. Persons are drawn at random, so the first so many stand for all."""


def sample_of(comparison: Comparison) -> Sample:
    if comparison.sample is None:
        raise DataError("This plot needs the truth. Pass a comparison of a design's sample.")
    return comparison.sample


def styled(comparison: Comparison) -> dict[str, Style]:
    return model_styles(comparison.fits)


def style_of(label: str) -> Style:
    """Return the style of a model of the catalogue, or a spare one for a variant with a label of its own."""
    return model_styles([label])[label]
