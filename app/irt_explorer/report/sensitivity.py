"""The sensitivity curve: the results as omitting depends more and more on the answer itself."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from irt_explorer import plots
from irt_explorer.plots.of_sensitivity import shows_means
from irt_explorer.report.section import Remark, Section
from irt_explorer.tables import TableView, number
from irtcore.comparing.sensitivity import DEPENDENCES, Sensitivity, sensitivity
from irtcore.data.responses import Responses

_MOST_COLUMNS = 10
_EXPLANATION = (
    "At λ = 0, whether a person answers says nothing about the answer itself, given ability and the "
    "propensity to answer: the two-dimensional model. As λ grows, it is more and more the wrong answers that "
    "are left out, until omissions are as good as scored wrong. A finding that holds all along the curve "
    "does not depend on why persons omit. Items not reached are ignored, unless a rule is set for them."
)


def sensitivity_section(
    data: Responses, options: Mapping[str, Any], progress: Callable[..., None]
) -> Section:
    begun: set[str] = set()

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(DEPENDENCES) + 1)

    curve = sensitivity(data, progress=step, **options)
    several = shows_means(curve)
    return Section.of(
        curve.sentence,
        [plots.sensitivity.chart(curve) if several else None, plots.sensitivity.chart(curve, "difficulties")],
        [_crossings(curve), Remark(_EXPLANATION)],
        _overview(curve),
    )


def _crossings(curve: Sensitivity) -> TableView | None:
    rows = [
        [f"{rises} passes {falls}", number(at, 1) if np.isfinite(at) else "only when scored wrong"]
        for at, rises, falls in curve.crossings.itertuples(index=False)
    ]
    return TableView("Changes of place along the curve", ["Groups", "At λ"], rows) if rows else None


def _overview(curve: Sensitivity) -> TableView:
    names = (
        list(curve.means.columns) if shows_means(curve) and len(curve.means.columns) <= _MOST_COLUMNS else []
    )
    sizes, difficulty = curve.incorrect.group_sizes, curve.mean_difficulty
    rows = [
        [
            number(at, 1),
            *map(number, [*curve.means.loc[at, names], difficulty[at], fit.loglik]),
            "yes" if fit.converged else "no",
        ]
        for at, fit in curve.fits.items()
    ]
    means = (f"Mean of {name} (n = {sizes[name]:,})" for name in names)
    headings = ["λ", *means, "Mean difficulty", "Log-likelihood", "Converged"]
    return TableView("The fits along the curve", headings, rows)
