"""The Sensitivity tab: the estimates as the assumed dependence on the answer runs from none to total."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, html, switch
from irt_explorer.live.cache import shared
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import part, shown
from irt_explorer.pages.simulation.work import Request
from irt_explorer.plots.description import Chart
from irt_explorer.plots.plot import Axis
from irt_explorer.tables import number
from irt_explorer.ui.markup import text
from irtcore.comparing.sensitivity import DEPENDENCES, sensitivity

_SHOWN: dict[str, tuple[Any, Axis]] = {
    "sensitivity-difficulty": ("difficulties", Axis("Estimate − truth (logits)", -1.5, 2.5)),
    "sensitivity-groups": ("groups", Axis("Mean ability (logits)", -1.5, 1.5)),
    "sensitivity-likelihood": ("likelihood", Axis("Log-likelihood below the best", -200, 10)),
}
_EXPLANATION = (
    "A real test does not tell you why its items were skipped. So fix the dependence λ at one value after "
    "another, and see what follows: 0 is the two-dimensional model, and a large λ comes close to scoring "
    "blanks wrong. The grey lines mark the truth. The likelihood picks out λ here only because the "
    "simulation follows the fitted model exactly. In real data, any misfit may make a peak."
)


@dataclass(frozen=True, eq=False)
class Curve:
    sentence: str
    charts: dict[str, Chart]


def dependences(true: float) -> tuple[float, ...]:
    return (-2.0, -1.0, *DEPENDENCES) if true < 0 else DEPENDENCES


def _curve(request: Request, progress: Callable[..., None]) -> Curve:
    sample, begun = request.draw.sample, set[str]()
    at = dependences(sample.design.dependence)

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(at) + 1)

    found = sensitivity(sample, at, progress=step, **request.options)
    drawn = {
        name: plots.sensitivity.chart(found, show, sample).placed(y=y, height=46)
        for name, (show, y) in _SHOWN.items()
    }
    true = number(sample.items["difficulty"].mean())
    return Curve(f"{found.sentence} The true mean difficulty is {true}.", drawn)


_shared_curve = shared(_curve)


def sensitivity_request(page: Any) -> Request:
    return Request.of(page.draw, "between", page.state.options)


def sensitivity_tab(page: Any) -> Any:
    def curve() -> Result[Curve]:
        work = _curve if page.state.private else _shared_curve
        return page.compute("sensitivity", work, sensitivity_request(page), label="Sensitivity", pace="slow")

    def view(name: str) -> Chart:
        return shown(part({name: curve()}, lambda value: value.charts[name])[name], name)

    def charts(grouped: bool) -> Any:
        return grid(
            chart(page, partial(view, name))
            for name, (show, _) in _SHOWN.items()
            if grouped or show != "groups"
        )

    return [
        html(lambda: curve().show(lambda value: text(value.sentence), "Fitting at each λ…")),
        switch(lambda: page.state.design.group_count > 1, charts, keep=True),
        text(_EXPLANATION, muted=True),
    ]
