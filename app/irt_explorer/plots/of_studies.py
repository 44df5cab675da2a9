"""Plots of a study's results, or of a sweep's."""

from typing import Any, Protocol

import pandas as pd

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.effects import effect_series, looks_of, measure_axis
from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, rule
from irtcore.errors import DataError
from irtcore.study.columns import factor_column
from irtcore.study.design import GENERATORS, Study
from irtcore.study.effects import over_conditions

_PRESENT = Style("Present setting", INK, dash=(4, 3), width=1.5)


class Summarised(Protocol):
    """A study's results, finished or not."""

    @property
    def study(self) -> Study: ...

    @property
    def summary(self) -> pd.DataFrame: ...


def factor_labels(design: Study) -> dict[str, str]:
    """Return the label of each factor's column."""
    inputs = GENERATORS[design.design].design.inputs() if isinstance(design.design, str) else {}
    known = {name: f"{described.label} {described.symbol}".strip() for name, described in inputs.items()}
    return {
        factor_column(name): known.get(name, name.replace("_", " ").capitalize()) for name in design.factors
    }


def level_label(level: Any) -> str:
    return f"{level:,g}".replace("-", "−") if type(level) in (int, float) else str(level)


@public_plot
def study(
    results: Summarised, measure: str, factor: str | None = None, panels: str | None = None
) -> list[Chart]:
    """Plot a `measure` along a factor, for each model, with 95% Monte Carlo intervals.

    Without a `factor` the models stand side by side. `panels` is a second factor, each of whose levels gets a
    plot of its own in a `Layout`. The measure is averaged over any other factors. A bias is then taken
    without its sign in each condition, so that opposite biases do not cancel.

    >>> plots.study(results, "difficulty_bias", "correlation")
    """
    design, labels = results.study, factor_labels(results.study)
    factors = [name for name in (panels, factor) if name]
    for name, known in [
        (measure, list(results.summary["measure"].unique())),
        *((f, labels) for f in factors),
    ]:
        if name not in known:
            raise DataError(f"The results have no {name!r}. Choose from {', '.join(known)}.")
    if len(set(factors)) < len(factors):
        raise DataError(f"{factor!r} is both the factor and the panels. Choose two different factors.")
    levels = {name: design.conditions[name].drop_duplicates().tolist() for name in factors}
    described, cells = over_conditions(results.summary, measure, factors)
    looks = looks_of(design)
    order = pd.Index(list(looks)).get_indexer(cells["model"])
    joined = factor is not None and all(type(level) in (int, float) for level in levels[factor])
    if factor is None:
        x = Axis.of("Model", (look.style.label for look in looks.values()), slanted=len(looks) > 3)
        cells = cells.assign(at=order)
    elif joined:
        low, high = min(levels[factor]), max(levels[factor])
        room = (high - low) / 20 or 0.5
        x, cells = Axis(labels[factor], low - room, high + room), cells.assign(at=cells[factor])
    else:
        x = Axis.of(labels[factor], levels[factor])
        places = pd.Index(levels[factor]).get_indexer(cells[factor])
        cells = cells.assign(at=places, dodge=0.6 * ((order + 0.5) / len(looks) - 0.5))

    parts = {described.label: cells}
    if panels:
        places = pd.Index(levels[panels]).get_indexer(cells[panels])
        parts = {
            f"{labels[panels]} = {level_label(level)}": cells[places == place]
            for place, level in enumerate(levels[panels])
        }
    y = measure_axis(cells, described)
    return [
        Chart.of(
            Plot(f"study-{place}", title, x, y, 38),
            effect_series(own, own["at"], looks, described.ideal, joined),
            message="No fit has given a value." if own.empty else None,
        )
        for place, (title, own) in enumerate(parts.items(), start=1)
    ]


def present_setting(value: float) -> Series:
    return rule(x=value, style=_PRESENT, legend=True, aid=True)


@public_plot
def sweep(results: Summarised, measure: str, present: float | None = None) -> Chart:
    """Plot a `measure` of a study that has one factor. An upright line marks that factor's `present` value.

    >>> plots.sweep(results, "difficulty_bias", present=0.5)
    """
    factors = list(factor_labels(results.study))
    if len(factors) != 1:
        raise DataError(f"A sweep has one factor, and this study has {len(factors)}. Use plots.study.")
    [chart] = study.chart(results, measure, *factors)
    marked = None if present is None else present_setting(present)
    title = "Mean over the samples, with 95% Monte Carlo bands"
    return Chart.of(chart.plot, chart.series, marked).placed(name="sweep", title=title, height=36)
