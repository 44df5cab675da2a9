"""How a missing-answer design's settings become item parameters and correlations."""

from typing import TYPE_CHECKING

import numpy as np

from irtcore.arrays import Floats
from irtcore.simulation.draws import evenly_spread, scrambled_ranks

if TYPE_CHECKING:
    from irtcore.simulation.missing import MissingDesign

# Example A of Rose (2013), Table 3.1.
EXAMPLE_DIFFICULTIES = np.array([*np.linspace(-2.3, 1.75, 28).round(2), 2.0, 2.15])
EXAMPLE_THRESHOLDS = np.array([
    -2.569, -2.440, -2.009, -1.768, -1.016, -1.597, -1.118, -1.450, -1.517, -1.363,
    -0.608, -1.081, -1.091, -0.615, -1.437, -0.838, 0.474, -0.066, 0.950, 0.950,
    0.861, 1.106, 2.054, 1.503, 1.589, 0.872, 1.905, 1.736, 2.078, 2.059,
])  # fmt: skip

_THREE_CATEGORY_STEPS = (-0.6, 0.6)


def _standardised(*candidates: Floats, apart_from: Floats | None = None) -> Floats:
    """Return the first candidate that varies, at mean 0 and SD 1 and uncorrelated with `apart_from`."""
    for values in candidates:
        rest = values - values.mean()
        if apart_from is not None:
            rest = rest - apart_from * (apart_from @ rest) / len(rest)
        if rest.std() > 1e-9:
            return rest / rest.std()
    return np.zeros(len(candidates[0]))


def _own_vectors(design: "MissingDesign") -> tuple[Floats, Floats]:
    return (
        np.array(design.difficulties or EXAMPLE_DIFFICULTIES, float),
        np.array(design.thresholds or EXAMPLE_THRESHOLDS, float),
    )


def _at_length(values: Floats, n: int) -> Floats:
    return np.interp(np.linspace(0, 1, n), np.linspace(0, 1, len(values)), values)


def moments(design: "MissingDesign") -> dict[str, float]:
    """Return the centre, spreads and correlation of the design's own β and γ."""
    difficulty, threshold = _own_vectors(design)
    n = len(difficulty) if len(difficulty) == len(threshold) else design.n_items
    correlation = _standardised(_at_length(difficulty, n)) @ _standardised(_at_length(threshold, n)) / n
    return {
        "difficulty_mean": float(difficulty.mean()),
        "difficulty_sd": float(difficulty.std()),
        "threshold_sd": float(threshold.std()),
        "parameter_correlation": float(np.clip(correlation, -1, 1)),
    }


def difficulties_and_thresholds(design: "MissingDesign") -> tuple[Floats, Floats]:
    """Return β, and γ before its common shift, with exactly the moments asked for.

    With b the standardised β and e the standardised residual of γ on it, γ = M + SD (r b + √(1 − r²) e).
    """
    n = design.n_items
    difficulty, threshold = _own_vectors(design)
    wanted = {
        name: own if getattr(design, name) is None else getattr(design, name)
        for name, own in moments(design).items()
    }
    along = _standardised(_at_length(difficulty, n), np.arange(n, dtype=float))
    across = _standardised(_at_length(threshold, n), evenly_spread(n), np.arange(n) ** 2.0, apart_from=along)
    correlation = wanted["parameter_correlation"]
    mixed = correlation * along + np.sqrt(1 - correlation**2) * across
    difficulty = wanted["difficulty_mean"] + wanted["difficulty_sd"] * along
    return difficulty, threshold.mean() + wanted["threshold_sd"] * mixed


def dimension_counts(design: "MissingDesign") -> tuple[int, int]:
    """Return the numbers of abilities and of propensities."""
    items, indicators = design.item_loadings, design.indicator_loadings
    return len(items[0]) if items else 1, len(indicators[0]) if indicators else 1


def slopes(design: "MissingDesign") -> Floats:
    """Return the items' slopes: (item, ability)."""
    factor = design.discrimination_mean + design.discrimination_spread * evenly_spread(design.n_items)
    return (factor * np.asarray(design.discriminations or 1.0))[:, None] * np.asarray(
        design.item_loadings or 1.0
    )


def steps(design: "MissingDesign") -> list[tuple[float, ...]]:
    """Return each item's category thresholds about its difficulty."""
    n = design.n_items
    chosen = scrambled_ranks(n, 2**0.5) < round(design.three_category_share * n)
    given = design.steps or [(0.0,)] * n
    return [
        _THREE_CATEGORY_STEPS if three and len(own) == 1 else own
        for own, three in zip(given, chosen, strict=True)
    ]


def correlations(design: "MissingDesign") -> Floats:
    """Return the correlations of the abilities, then the propensities. With no pattern all are the same."""
    n_abilities, n_propensities = dimension_counts(design)
    if design.correlation_pattern is None:
        matrix = np.full((n_abilities + n_propensities,) * 2, abs(design.correlation))
        np.fill_diagonal(matrix, 1)
    else:
        matrix = np.array(design.correlation_pattern, float)
    for block in matrix[:n_abilities, n_abilities:], matrix[n_abilities:, :n_abilities]:
        largest = block.flat[abs(block).argmax()]
        block[:] = design.correlation * (block / largest if largest else 1)
    return matrix
