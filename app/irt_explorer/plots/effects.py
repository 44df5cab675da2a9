"""A study's measure along one factor: a curve for each model, with its Monte Carlo interval."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.plots.palette import MARKERS, MODEL_STYLES, TRUTH, Style, nth_style, swatch
from irt_explorer.plots.plot import Axis
from irt_explorer.plots.series import Series, band, line, points, rule, segments
from irtcore.models.catalogue import TREATMENTS
from irtcore.results.measures import Measure
from irtcore.study.analysis import SCORES

if TYPE_CHECKING:
    import pandas as pd

    from irtcore.study.design import Study

_IDEAL = replace(TRUTH, label="Ideal", width=2.5)
_ACRONYMS = (*SCORES, "2pl")


@dataclass(frozen=True)
class Look:
    style: Style
    yardstick: bool
    """Whether it fits the complete data, and so does not compete with the others."""


def looks_of(study: "Study") -> dict[str, Look]:
    """Return each analysis's look by label. A model has its usual colour, and its variants differ in dash."""
    looks: dict[str, Look] = {}
    seen: Counter[str] = Counter()
    for position, analysis in enumerate(study.analyses):
        name = analysis.model if isinstance(analysis.model, str) else ""
        style = MODEL_STYLES.get(name) or nth_style(position, analysis.label)
        if variant := name and seen[name]:
            other = nth_style(list(MARKERS).index(style.marker) + variant, "")
            style = replace(style, dash=other.dash, marker=other.marker)
        seen[name] += 1
        if name and analysis.label != name:
            suffix = analysis.label.removeprefix(f"{name}-")
            style = style.named(f"{style.label}, {suffix.upper()}" if suffix in _ACRONYMS else analysis.label)
        looks[analysis.label] = Look(style, name in TREATMENTS and TREATMENTS[name].needs_truth)
    return looks


def _noisy(table: "pd.DataFrame") -> "pd.Series":
    """Mark points with far more error than the rest, as where a difficulty is nearly undefined."""
    errors = table["mc_error"].fillna(0)
    return errors > max(15 * errors.quantile(0.25), 0.1)


def measure_axis(table: "pd.DataFrame", measure: Measure) -> Axis:
    """Return an axis with round limits, which seldom change as more results arrive.

    A point that is mostly noise does not stretch it. If it lies beyond, it is marked at the edge.
    """
    steady = table[~_noisy(table)]
    values = [*steady["estimate"], *steady["low"], *steady["high"], *([0.0] if measure.ideal == 0 else [])]
    finite = [value for value in values if abs(value) < 1e150] or [0.0]
    low, high = min(finite), max(finite)
    span = max(high - low, 0.01, abs(high) / 1e6)
    step = 10.0 ** math.floor(math.log10(span / 1.5)) / 2
    return Axis(
        f"{measure.label} ({measure.unit})" if measure.unit else measure.label,
        step * math.floor((low - span / 25) / step),
        step * math.ceil((high + span / 25) / step),
    )


def rivals(looks: Mapping[str, Look]) -> dict[str, str]:
    """Return the names of the models that a sentence compares, by label."""
    chosen = {label: look for label, look in looks.items() if not look.yardstick} or looks
    return {label: look.style.label for label, look in chosen.items()}


def effect_series(
    table: "pd.DataFrame",
    x: Sequence[float],
    looks: Mapping[str, Look],
    ideal: float | None,
    joined: bool = True,
) -> list[Series]:
    """Draw a table from `along`, whose rows lie at `x`, moved aside by any column "dodge".

    Unless `joined`, the intervals are bars.
    """
    drawn = [] if ideal is None else [rule(y=ideal, style=_IDEAL, legend=True, aid=True)]
    table = table.assign(x=np.asarray(x, dtype=float), bar=_noisy(table) | (not joined)).sort_values("x")
    for label, look in looks.items():
        own = table[table["model"] == label]
        if own.empty:
            continue
        at, y = own["x"].to_numpy(), own["estimate"].to_numpy()
        low, high = (own[end].fillna(own["estimate"]).to_numpy() for end in ("low", "high"))
        hover = {
            "95% interval, from": own["low"],
            "95% interval, to": own["high"],
            "Monte Carlo error": own["mc_error"],
            "Samples": own["n_values"],
        }
        bar, dodge = own["bar"].to_numpy(), own["dodge"].iloc[0] if "dodge" in own else None
        if joined:
            drawn.append(band(at, np.where(bar, y, low), np.where(bar, y, high), look.style, aid=True))
            drawn.append(line(at, y, look.style, legend=False))
        ends = at[bar], low[bar], at[bar], high[bar]
        drawn.append(segments(*ends, look.style, line_alpha=0.5, dodge=dodge, aid=True))
        marks = points(at, y, look.style, size=7 if joined else 10, hover=hover, dodge=dodge)
        drawn.append(replace(marks, legend=((look.style.label, swatch(look.style, line=joined)),)))
    return drawn
