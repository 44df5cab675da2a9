"""The models' information criteria, as distances from the best."""

from irtcore.comparing.comparison import Comparison
from irtcore.errors import ModelError


def criterion_excess(comparison: Comparison) -> dict[str, tuple[float, float]]:
    """Return how far each model's AIC and BIC lie above the lowest."""
    first, *others = comparison.fits.values()
    if not all(first.comparable_with(other) for other in others):
        raise ModelError("These models are not of the same answers, so their AIC and BIC do not compare.")
    values = comparison.summary[["aic", "bic"]]
    return {label: (aic, bic) for label, aic, bic in (values - values.min()).itertuples()}
