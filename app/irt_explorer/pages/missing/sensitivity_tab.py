"""The Sensitivity tab: the estimates as the assumed dependence on the answer runs from none to total."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.live.cache import shared
from irt_explorer.pages.simulation.views import reason
from irt_explorer.pages.simulation.work import Request
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import MODEL_STYLES, MUTED, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.plots.series import line, points, rule
from irt_explorer.report.group_lines import group_lines
from irt_explorer.ui.markup import Content, columns, text
from irtcore.arrays import Floats
from irtcore.comparing.sensitivity import DEPENDENCES, Sensitivity, sensitivity
from irtcore.results.recovery import unit
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

_CURVE, _FAR_END = MODEL_STYLES["mislevy-wu"].named("Mislevy–Wu"), MODEL_STYLES["incorrect"]
_FAR = 12.0
"""Where scoring omissions wrong is drawn."""
_TICKS = (*((float(at), f"{at}".replace("-", "−")) for at in range(-2, 11, 2)), (_FAR, "wrong"))
_ASSUMED = Axis("Dependence assumed λ", -2.4, _FAR + 1.6, _TICKS)
_DIFFICULTY = Plot(
    "sensitivity-difficulty",
    "Error of the difficulties",
    _ASSUMED,
    Axis("Estimate − truth (logits)", -1.5, 2.5),
    42,
)
_GROUPS = Plot(
    "sensitivity-groups", "The groups' means", _ASSUMED, Axis("Mean ability (logits)", -1.5, 1.5), 42
)
_LIKELIHOOD = Plot(
    "sensitivity-likelihood",
    "What the data say about λ",
    _ASSUMED,
    Axis("Log-likelihood below the best", -200, 10),
    42,
)
_EXPLANATION = (
    "A real test does not tell you why its items were skipped. So fix the dependence λ at one value after "
    "another, and see what follows: 0 is the two-dimensional model, and a large λ comes close to scoring "
    "omissions wrong. The grey lines mark the truth."
)


@dataclass(frozen=True, eq=False)
class Curve:
    sentence: str
    series: dict[str, Drawn]


def _difficulties(sample: Sample, found: Sensitivity, at: Floats, units: float) -> Drawn:
    fits = [*found.fits.values(), found.incorrect]
    estimates = np.array([fit.items["difficulty"].reindex(sample.items.index) for fit in fits])
    errors = estimates / units - sample.items["difficulty"].to_numpy()
    kept = np.isfinite(errors).all(axis=0)
    if not kept.any():
        return None
    errors, names = errors[:, kept], sample.items.index[kept]
    mean = errors.mean(axis=1)
    broken = np.vstack([errors[:-1], np.full(len(names), np.nan)]).T.ravel()
    each = Style("Each item", MUTED, width=0.8)
    return [
        rule(y=0, style=TRUTH),
        line(
            np.tile([*at, np.nan], len(names)),
            broken,
            each,
            line_alpha=0.35,
            hover={"Item": np.repeat(names, len(at) + 1)},
        ),
        line(at, mean[:-1], Style("Their mean", _CURVE.color, width=3)),
        points(_FAR, mean[-1], _FAR_END, 10),
    ]


def _groups(sample: Sample, found: Sensitivity, at: Floats, units: float) -> Drawn:
    means, far = found.means.to_numpy() / units, found.incorrect.groups["mean"].to_numpy() / units
    names = [str(name) for name in found.means.columns]
    return [
        rule(y=sample.groups["mean"].to_numpy(), style=TRUTH, line_width=2),
        group_lines(np.append(at, _FAR), np.vstack([means, far]), names, _GROUPS.y),
        points(np.repeat(at, len(names)), means.ravel(), _CURVE, 7, hover={"Group": names * len(at)}),
        points(np.full(len(names), _FAR), far, _FAR_END, 10, hover={"Group": names}),
    ]


def dependences(true: float) -> tuple[float, ...]:
    return (-2.0, -1.0, *DEPENDENCES) if true < 0 else DEPENDENCES


def _curve(request: Request, progress: Callable[..., None]) -> Curve:
    sample, begun = request.draw.sample, set[str]()
    at = np.array(dependences(sample.design.dependence))

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(at) + 1)

    found = sensitivity(sample, at.tolist(), progress=step, **request.options)
    units = unit(sample.items, sample.groups["sd"].iloc[0], found.incorrect, sample.abilities[0])
    below = (found.loglik - found.loglik.max()).to_numpy()
    return Curve(
        found.sentence,
        {
            _DIFFICULTY.name: _difficulties(sample, found, at, units),
            _GROUPS.name: _groups(sample, found, at, units),
            _LIKELIHOOD.name: [
                line(at, below, _CURVE, line_dash=[], legend=False),
                points(at, below, _CURVE),
            ],
        },
    )


_shared_curve = shared(_curve)


def sensitivity_request(page: "MissingResponses") -> Request:
    return Request.of(page.draw, "between", page.state.options)


def sensitivity_tab(page: "MissingResponses") -> Content:
    state = page.state
    work = _curve if state.private else _shared_curve
    curve = page.compute("sensitivity", work, sensitivity_request(page), label="Sensitivity", pace="slow")
    truth = rule(x=state.design.dependence, style=TRUTH.named("True λ"), line_width=2)

    def drawn(plot: Plot) -> Content:
        series = curve.series(lambda value: flattened(value.series[plot.name]))
        return chart(plot, truth, series, message=reason(curve))

    plots = [_DIFFICULTY, *([_GROUPS] if state.design.group_count > 1 else []), _LIKELIHOOD]
    return [
        curve.show(lambda value: text(value.sentence), "Fitting at each λ…"),
        columns(map(drawn, plots)),
        text(_EXPLANATION, muted=True),
    ]
