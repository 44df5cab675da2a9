"""A study's measure along one factor: a curve for each model, with its Monte Carlo interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer.plots.palette import MODEL_STYLES, TRUTH, Style, nth_style, swatch
from irt_explorer.plots.series import Series, band, line, points, rule, segments
from irtcore.models.catalogue import TREATMENTS

if TYPE_CHECKING:
    import pandas as pd

    from irtcore.study.design import Study


@dataclass(frozen=True)
class Look:
    style: Style
    yardstick: bool
    """Whether it fits the complete data, and so does not compete with the others."""


def looks_of(study: "Study") -> dict[str, Look]:
    """Return each analysis's look by label. A model has its usual colour, and its variants differ in dash."""
    looks: dict[str, Look] = {}
    variants = count()
    seen: set[Any] = set()
    for analysis in study.analyses:
        usual = MODEL_STYLES.get(analysis.model) if isinstance(analysis.model, str) else None
        style = usual
        if style is None or analysis.model in seen:
            other = nth_style(next(variants) + 1, "")
            style = other if usual is None else replace(other, color=usual.color)
        if usual is None or analysis.label != analysis.model:
            style = style.named(analysis.label)
        seen.add(analysis.model)
        treatment = TREATMENTS.get(str(analysis.model))
        looks[analysis.label] = Look(style, treatment is not None and treatment.omitted == "restored")
    return looks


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
    """Draw a table from `along`, whose rows lie at `x`. Unless `joined`, the intervals are bars."""
    drawn = [] if ideal is None else [rule(y=ideal, style=TRUTH.named("Ideal"), legend=True, line_width=2.5)]
    table = table.assign(x=np.asarray(x, dtype=float)).sort_values("x")
    for label, look in looks.items():
        own = table[table["model"] == label]
        if own.empty:
            continue
        at, y = own["x"].to_numpy(), own["estimate"].to_numpy()
        low, high = (own[end].fillna(own["estimate"]).to_numpy() for end in ("low", "high"))
        hover = {"Monte Carlo error": own["mc_error"].to_numpy(), "Samples": own["n_values"].to_numpy()}
        if joined:
            drawn += [band(at, low, high, look.style), line(at, y, look.style, legend=False)]
        else:
            drawn.append(segments(at, low, at, high, look.style))
        marks = points(at, y, look.style, size=7 if joined else 10, hover=hover)
        drawn.append(replace(marks, legend=((look.style.label, swatch(look.style, line=joined)),)))
    return drawn
