"""The plot of a planned test's wrong verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from irt_explorer.plots.axes import spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.effects import effect_series, looks_of
from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import rule
from irtcore.models.options import check_choice
from irtcore.study.effects import describe_measure
from irtcore.study.planning import OUTCOMES, Forecast

LEVEL_LABELS = {"time": "Time, of the present time", "omitted": "Share omitted"}
_PLANNED = Style("Planned", INK, dash=(4, 3), width=1.5)


@public_plot
def forecast(
    found: Forecast, level: float | None = None, outcomes: Sequence[str] = OUTCOMES[:2]
) -> list[Chart]:
    """Plot wrong verdicts along the time limit or the share omitted, with 95% Monte Carlo bands.

    An upright line marks `level`. Each of the `outcomes` gets a plot, and they share their axes: any of
    "false_fail", "false_pass", "wrong_verdict" and "pass_rate".

    >>> plots.forecast(forecast, 0.8, ["false_fail"])
    """
    for name in outcomes:
        check_choice("outcomes", name, OUTCOMES)
    plan, tables = found.plan, {name: found.along(name) for name in outcomes}
    x = replace(spanning(LEVEL_LABELS[plan.varied], list(plan.shares)), percent=True)
    y: Axis = spanning(
        "Share of all persons", *(own[["estimate", "high"]] for own in tables.values()), percent=True
    )
    return [
        Chart.of(
            Plot(name.replace("_", "-"), describe_measure(name).label, x, y, 32),
            effect_series(own, own["level"], looks_of(plan.study), None),
            None if level is None else rule(x=level, style=_PLANNED, legend=True, aid=True),
            message="No fit has given a value." if own.empty else None,
        )
        for name, own in tables.items()
    ]
