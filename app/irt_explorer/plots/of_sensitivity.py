"""Plots of a sensitivity curve: the results as omitting depends more and more on the answer itself."""

from typing import Literal

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.group_lines import MOST_NAMED, bundle, group_lines
from irt_explorer.plots.palette import GUIDE, MODEL_STYLES, MUTED, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import line, points, rule
from irtcore.arrays import Floats
from irtcore.comparing.sensitivity import Sensitivity
from irtcore.comparing.sensitivity_paths import Paths, paths_of
from irtcore.comparing.sensitivity_scale import ScaledCurve
from irtcore.models.options import check_choice
from irtcore.simulation.sample import Sample

_CURVE, _FAR_END = MODEL_STYLES["mislevy-wu"], MODEL_STYLES["incorrect"]
_MOST_CURVES = 200
_MOST_CROSSINGS = 20


def shows_means(curve: Sensitivity) -> bool:
    """Return whether any mean can move: there are several groups, or the items are fixed."""
    return len(curve.means.columns) > 1 or curve.shared_scale


@public_plot
def sensitivity(
    curve: Sensitivity | ScaledCurve,
    show: Literal["groups", "difficulties", "likelihood"] | None = None,
    truth: Sample | None = None,
) -> Chart:
    """Plot a result at each assumed dependence λ, and beyond them when omissions are scored wrong.

    `show` is by default the groups' means if they can move, and otherwise the items' difficulties.
    With the simulated sample as `truth`, the true values are drawn too, and all is in the truth's units.
    For the means on a reporting scale, pass `curve.on_scale(mean, sd)`, and no truth.

    >>> plots.sensitivity(curve, "difficulties", truth=sample)
    """
    scaled = curve if isinstance(curve, ScaledCurve) and truth is None else None
    curve = curve.curve if isinstance(curve, ScaledCurve) else curve
    show = show or ("groups" if shows_means(curve) else "difficulties")
    check_choice("show", show, ("groups", "difficulties", "likelihood"))
    paths = paths_of(curve, truth)
    if show == "groups":
        chart = _groups(curve, paths, truth, scaled)
    else:
        chart = _likelihood(paths) if show == "likelihood" else _difficulties(paths, truth)
    if truth is None:
        return chart
    true = rule(x=truth.design.dependence, style=TRUTH, line_width=2, legend=True)
    return Chart.of(chart.plot, true, chart.series)


def _along(table: pd.DataFrame, room: float) -> tuple[Floats, Axis]:
    """Return where the values of λ are drawn, with ∞ just beyond the others, and their axis."""
    at = table.index.to_numpy()[:-1]
    span = at[-1] - at[0]
    far = at[-1] + 0.2 * span
    step = next(
        step for step in 10.0 ** np.floor(np.log10(span / 6)) * np.array([1, 2, 5, 10]) if span <= 6 * step
    )
    marks = np.arange(np.ceil(at[0] / step), at[-1] / step + 1e-9) * step
    ticks = (*((float(mark), f"{mark:zg}".replace("-", "−")) for mark in marks), (far, "wrong"))
    return np.append(at, far), Axis("Assumed dependence λ", at[0] - 0.04 * span, far + room * span, ticks)


def _groups(curve: Sensitivity, paths: Paths, truth: Sample | None, scaled: ScaledCurve | None) -> Chart:
    names, sizes, means = list(map(str, paths.means.columns)), list(paths.sizes), paths.means.to_numpy()
    label = "Mean ability (logits)"
    if scaled:
        means = scaled.means.to_numpy()[:, -len(names) :]
        label = f"Mean ({scaled.scale.unit})"
    x, along = _along(paths.means, 0.5 if len(names) <= MOST_NAMED else 0.08)
    true = np.empty(0) if truth is None else truth.groups["mean"].to_numpy()
    y = spanning(label, means, true)
    crossings = curve.crossings["dependence"].to_numpy(float)
    crossings = crossings[np.isfinite(crossings)][:_MOST_CROSSINGS]
    who = {"Group": names, "Persons": sizes}
    each = {heading: np.tile(values, len(x) - 1) for heading, values in who.items()}
    return Chart.of(
        Plot("sensitivity-means", "The groups' means", along, y, 36),
        rule(y=true, style=TRUTH, line_width=2) if len(true) else None,
        rule(x=crossings, style=GUIDE.named("Groups change places"), legend=True) if len(crossings) else None,
        group_lines(x, means, names, y, sizes),
        points(np.repeat(x[:-1], len(names)), means[:-1].ravel(), _CURVE, 6, hover=each),
        points(np.full(len(names), x[-1]), means[-1], _FAR_END, 8, hover={**who, "x": np.inf}),
    )


def _difficulties(paths: Paths, truth: Sample | None) -> Chart:
    changes, mean = paths.difficulties, paths.mean_difficulty.to_numpy()
    x, along = _along(changes, 0.08)
    label = f"Change from λ = {x[0]:g}" if truth is None else "Estimate − truth"
    plot = Plot(
        "sensitivity-difficulties", "Item difficulties", along, spanning(f"{label} (logits)", changes, 0), 36
    )
    if changes.empty:
        return Chart(plot, message="No item has a difficulty in every fit.")
    shown = changes[changes.iloc[-1].abs().nlargest(_MOST_CURVES).index]
    cut = f"The {_MOST_CURVES} items that move most" if shown.size < changes.size else "Each item"
    values, names = shown.to_numpy(), list(shown.columns)
    drawn: Drawn = [
        rule(y=0) if truth is None else rule(y=0, style=TRUTH, aid=True),
        bundle(x, values, Style(cut, MUTED, width=0.8), "Item", names, changes.index, line_alpha=0.4),
        line(x, mean, Style("Their mean", _CURVE.color, width=3), hover={"x": changes.index}),
        points(np.full(len(names), x[-1]), values[-1], _FAR_END, 5, hover={"Item": names, "x": np.inf}),
    ]
    return Chart.of(plot, drawn)


def _likelihood(paths: Paths) -> Chart:
    below, (_, along) = paths.loglik, _along(paths.means, 0.08)
    y = spanning("Log-likelihood below the best", below)
    plot = Plot("sensitivity-likelihood", "What the data say about λ, if the model is true", along, y, 36)
    return Chart.of(plot, line(below.index, below, _CURVE, line_dash=[]), points(below.index, below, _CURVE))
