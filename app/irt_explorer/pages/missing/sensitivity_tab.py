"""The Sensitivity tab: the estimates as the assumed dependence on the answer runs from none to total."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from irt_explorer import plots
from irt_explorer.live.cache import shared
from irt_explorer.pages.simulation.views import reason
from irt_explorer.pages.simulation.work import Request
from irt_explorer.plots.chart import chart
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.ui.markup import Content, columns, text
from irtcore.comparing.sensitivity import DEPENDENCES, sensitivity

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

_FAR = 12.2
"""Where scoring omissions wrong is drawn."""
_TICKS = (*((float(at), f"{at}".replace("-", "−")) for at in range(-2, 11, 2)), (_FAR, "wrong"))
_ASSUMED = Axis("Dependence assumed λ", -2.4, _FAR + 5, _TICKS)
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


def dependences(true: float) -> tuple[float, ...]:
    return (-2.0, -1.0, *DEPENDENCES) if true < 0 else DEPENDENCES


def _curve(request: Request, progress: Callable[..., None]) -> Curve:
    sample, begun = request.draw.sample, set[str]()
    at = dependences(sample.design.dependence)

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(at) + 1)

    found = sensitivity(sample, at, progress=step, **request.options)
    shown = {_DIFFICULTY.name: "difficulties", _GROUPS.name: "groups", _LIKELIHOOD.name: "likelihood"}
    drawn: dict[str, Drawn] = {
        name: plots.sensitivity.chart(found, show, sample).series  # type: ignore[arg-type]
        for name, show in shown.items()
    }
    return Curve(found.sentence, drawn)


_shared_curve = shared(_curve)


def sensitivity_request(page: "MissingResponses") -> Request:
    return Request.of(page.draw, "between", page.state.options)


def sensitivity_tab(page: "MissingResponses") -> Content:
    state = page.state
    work = _curve if state.private else _shared_curve
    curve = page.compute("sensitivity", work, sensitivity_request(page), label="Sensitivity", pace="slow")

    def drawn(plot: Plot) -> Content:
        series = curve.series(lambda value: flattened(value.series[plot.name]))
        return chart(plot, series, message=reason(curve))

    shown = [_DIFFICULTY, *([_GROUPS] if state.design.group_count > 1 else []), _LIKELIHOOD]
    return [
        curve.show(lambda value: text(value.sentence), "Fitting at each λ…"),
        columns(map(drawn, shown)),
        text(_EXPLANATION, muted=True),
    ]
