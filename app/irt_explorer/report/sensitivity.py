"""The sensitivity curve: the results as omitting depends more and more on the answer itself."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from irt_explorer import plots
from irt_explorer.plots.of_sensitivity import shows_means
from irt_explorer.report.analysis import ScaleSetting
from irt_explorer.report.scale import group_name
from irt_explorer.report.section import Remark, Section
from irt_explorer.tables import Shown, TableView, number, with_error
from irtcore.cancelling import cancellable
from irtcore.comparing.comparison import Comparison, compare, keeping_items_of
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.comparing.sensitivity import DEPENDENCES, Sensitivity, sensitivity
from irtcore.comparing.sensitivity_scale import ScaledCurve
from irtcore.data.responses import Responses
from irtcore.fitting.fit import Fit

_MOST_COLUMNS = 10
_EXPLANATION = (
    "At λ = 0, whether a person answers says nothing about the answer itself, given ability and the "
    "propensity to answer: the two-dimensional model. As λ grows, it is more and more the wrong answers that "
    "are left out, until omissions are as good as scored wrong. A finding that holds all along the curve "
    "does not depend on why persons omit. Items not reached are ignored, unless a rule is set for them."
)
_TO_COME = "The standard errors are still being found. They will show which differences are beyond chance."


class FittedCurve(NamedTuple):
    curve: Sensitivity
    baseline: Fit | None
    """The fit that sets the scale, if the models share one."""


def fitted_curve(
    data: Responses,
    options: Mapping[str, Any],
    setting: ScaleSetting | None,
    progress: Callable[..., None],
    known: Comparison | None = None,
) -> FittedCurve:
    begun: set[str] = set()

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(DEPENDENCES) + 2)

    baseline = None
    if setting:
        fits = compare(data, setting.models, progress=lambda *_: progress(0, 1), **setting.options)
        baseline = fits[setting.reference]
        if setting.anchor:
            options = keeping_items_of(fits[setting.anchor], options)
    return FittedCurve(sensitivity(data, progress=step, known=known, **options), baseline)


def sensitivity_section(
    fitted: FittedCurve,
    scale: ReportingScale,
    progress: Callable[..., None],
    publish: Callable[[Section], None],
) -> Section:
    """The charts are published before the standard errors are found, which takes longer than the fits."""
    curve, baseline = fitted
    if not shows_means(curve):
        difficulties = plots.sensitivity.chart(curve, "difficulties")
        return Section.of(curve.sentence, difficulties, Remark(_EXPLANATION), _overview(curve))
    scaled = curve.on_scale(scale.mean, scale.sd, baseline=baseline)
    items_move = len(curve.incorrect.fixed_items) < len(curve.incorrect.items)
    charts = [
        plots.sensitivity.chart(scaled),
        plots.sensitivity.chart(curve, "difficulties") if items_move else None,
    ]
    publish(Section.of(scaled.worded(), charts, [Remark(_TO_COME, boxed=True), Remark(_EXPLANATION)]))
    with cancellable(progress):
        tables = [_crossings(scaled), Remark(_EXPLANATION)], _means(scaled)
    return Section.of(scaled.sentence, charts, *tables, replace(_overview(curve), folded=True))


def _crossings(scaled: ScaledCurve) -> TableView | None:
    rows = [
        [
            f"{rises} passes {falls}",
            number(at, 1) if np.isfinite(at) else "only when scored wrong",
            scaled.interval_of(low, high),
        ]
        for at, rises, falls, low, high in scaled.tipping_points.itertuples(index=False)
    ]
    headings, note = (
        ["Groups", "At λ", "95% interval"],
        "Within it, the two groups do not differ beyond chance.",
    )
    return TableView("Changes of place along the curve", headings, rows, note) if rows else None


def _means(scaled: ScaledCurve) -> TableView:
    table, digits = scaled.table, scaled.scale.digits
    rows: list[list[Shown]] = [
        [
            group_name(group),
            *(with_error(mean, se, digits) for mean, se in own[["mean", "mean_se"]].to_numpy()),
        ]
        for group, own in table.groupby(level="group", sort=False)
    ]
    headings = ["Group", *(f"λ = {at:g}" for at in scaled.curve.fits), "Scored wrong"]
    title = f"Means along the curve, in {scaled.scale.unit} (standard error)"
    return TableView(title, headings, rows, scaled.case)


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
    return TableView("The fits along the curve", headings, rows, "Means and difficulties are in logits.")
