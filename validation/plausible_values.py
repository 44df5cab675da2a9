"""Whether pooled plausible values recover a covariate's effect, and whether their intervals cover."""

import numpy as np

from tests.models.pooled_effects import EFFECT, N_DRAWS, N_PERSONS, pooled_effects
from validation.markdown import document, number, table

N_SAMPLES = 500
_CONDITIONS = (("ignore", 6, True), ("ignore", 20, True), ("between", 10, True), ("ignore", 20, False))


def section() -> str:
    rows = []
    for model, n_items, conditioned in _CONDITIONS:
        pooled = pooled_effects(range(N_SAMPLES), model, n_items, conditioned)
        ratio = np.sqrt((pooled["se"] ** 2).mean()) / pooled["estimate"].std()
        figures = number(pooled["estimate"].mean(), 3), number(ratio, 2), f"{pooled['covers'].mean():.1%}"
        rows.append([f"`{model}`", str(n_items), "Yes" if conditioned else "No", *figures])
    return document(
        "## Pooled plausible values",
        f"In each of {N_SAMPLES} samples of {N_PERSONS} persons, ability is {EFFECT} times a standard normal "
        "covariate plus a standard normal residual. The items are Rasch items, and about 15% of the answers "
        f"are omitted, more by persons with a low residual. Each of {N_DRAWS} plausible values is regressed "
        "on the covariate by least squares, and `pool` combines the slopes. The table gives their mean, the "
        "root mean square standard error over their SD, and how often the 95% interval holds the true "
        f"effect. The Monte Carlo error of a coverage is about {np.sqrt(0.95 * 0.05 / N_SAMPLES):.0%}.",
        table(["Model", "Items", "Conditioned", "Effect", "SE / SD", "Coverage"], rows),
    )
