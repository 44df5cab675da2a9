"""A study's results as plots and tables, for one measure and up to two factors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from irt_explorer.pages.studies.state import input_labels
from irt_explorer.pages.studies.work import Snapshot
from irt_explorer.plots.effects import Look, effect_series, looks_of, measure_axis, rivals
from irt_explorer.plots.palette import swatch
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, tag
from irt_explorer.ui.tables import number, table, table_row
from irtcore.study.columns import factor_column
from irtcore.study.design import GENERATORS, Study
from irtcore.study.effects import along, describe_measure, verdict
from irtcore.study.results import MAIN_MEASURES

POOLED = "-"
"""In place of a factor: average over it."""
_MOST_PANELS = 6
_MOST_ROWS = 60


@dataclass(frozen=True)
class View:
    measure: str
    along: str
    panels: str

    @property
    def factors(self) -> list[str]:
        return [name for name in (self.panels, self.along) if name != POOLED]


@dataclass(frozen=True, eq=False)
class Drawing:
    asked: View
    shown: View
    options: Mapping[str, Mapping[str, str]]
    """What each part of the view can be."""
    sentence: str
    charts: list[tuple[Plot, list[Series]]]
    caption: str
    by_level: Markup
    overview: Markup


def factor_labels(study: Study) -> dict[str, str]:
    """Return the label of each factor's column."""
    known = input_labels(study.design) if isinstance(study.design, str) else {}
    return {
        factor_column(name): known.get(name, name.replace("_", " ").capitalize()) for name in study.factors
    }


def draw(snapshot: Snapshot, asked: View) -> Drawing:
    study, summary = snapshot.study, snapshot.summary
    conditions = study.conditions
    levels = {name: conditions[name].drop_duplicates().tolist() for name in conditions}
    labels = {name: label for name, label in factor_labels(study).items() if len(levels[name]) > 1}
    present = set(summary["measure"])
    names = dict.fromkeys(
        [*(name for name in MAIN_MEASURES if name in present), *summary["measure"].unique()]
    )

    options = {"measure": {name: describe_measure(name).label for name in names}}
    options["along"] = {**labels, POOLED: "Models"}
    across = _pick(asked.along, options["along"])
    few = {
        name: label for name, label in labels.items() if name != across and len(levels[name]) <= _MOST_PANELS
    }
    options["panels"] = {**few, POOLED: "One panel"}
    view = View(_pick(asked.measure, options["measure"]), across, _pick(asked.panels, options["panels"]))

    factors = view.factors
    looks = looks_of(study)
    cells = along(summary, view.measure, factors)
    pooled = " Averaged over the other factors." if labels.keys() - set(factors) else ""
    return Drawing(
        asked,
        view,
        options,
        verdict(summary, view.measure, rivals(looks)),
        _charts(study, cells, view, levels, labels, looks),
        f"{describe_measure(view.measure).help} Bands and bars are 95% Monte Carlo intervals.{pooled}",
        _by_level(cells, factors, labels, looks),
        _overview(summary, [name for name in MAIN_MEASURES if name in present] or list(names)[:5], looks),
    )


def _pick(wanted: str, options: Mapping[str, str]) -> str:
    return wanted if wanted in options else next(iter(options))


def _charts(
    study: Study,
    cells: pd.DataFrame,
    view: View,
    levels: Mapping[str, list[Any]],
    labels: Mapping[str, str],
    looks: Mapping[str, Look],
) -> list[tuple[Plot, list[Series]]]:
    measure = describe_measure(view.measure)
    y = measure_axis(cells, measure)
    order = pd.Index(list(looks)).get_indexer(cells["model"])
    joined = view.along != POOLED and all(type(level) in (int, float) for level in levels[view.along])
    if view.along == POOLED:
        x, at = Axis.of("Model", (look.style.label for look in looks.values()), slanted=len(looks) > 5), order
    elif joined:
        low, high = min(levels[view.along]), max(levels[view.along])
        x, at = Axis(labels[view.along], low - (high - low) / 20, high + (high - low) / 20), cells[view.along]
    else:
        x = Axis.of(labels[view.along], levels[view.along])
        at = pd.Index(levels[view.along]).get_indexer(cells[view.along]) + 0.6 * (
            (order + 0.5) / len(looks) - 0.5
        )
    cells = cells.assign(at=at)

    panels = {measure.label: cells}
    if view.panels != POOLED:
        position = pd.Index(levels[view.panels]).get_indexer(cells[view.panels])
        panels = {
            f"{_symbol(study, view.panels) or labels[view.panels]} = {_level(level)}": cells[
                position == place
            ]
            for place, level in enumerate(levels[view.panels])
        }
    return [
        (
            Plot(f"study-{place}", title, x, y, height=38),
            effect_series(own, own["at"], looks, measure.ideal, joined),
        )
        for place, (title, own) in enumerate(panels.items(), start=1)
    ]


def _symbol(study: Study, factor: str) -> str:
    inputs = GENERATORS[study.design].design.inputs() if isinstance(study.design, str) else {}
    return inputs[factor].symbol if factor in inputs else ""


def _level(level: Any) -> str:
    return f"{level:,g}".replace("-", "−") if type(level) in (int, float) else str(level)


def _with_error(estimate: float, error: float) -> Markup:
    spread = None if math.isnan(error) else tag("span", f" ± {number(error, 3)}", class_="muted")
    return tag("span", number(estimate, 3), spread, class_="estimate")


def _name(look: Look) -> Content:
    return tag("span", swatch(look.style), look.style.label, class_="keyed")


def _by_level(
    cells: pd.DataFrame, factors: list[str], labels: Mapping[str, str], looks: Mapping[str, Look]
) -> Markup:
    rows: dict[str, dict[str, Markup]] = {}
    for *place, model, estimate, error in cells[[*factors, "model", "estimate", "mc_error"]].itertuples(
        index=False
    ):
        rows.setdefault(" · ".join(map(_level, place)) or "All", {})[model] = _with_error(estimate, error)
    body = [table_row(place, map(own.get, looks)) for place, own in list(rows.items())[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        body.append(table_row(f"and {len(rows) - _MOST_ROWS:,} more, in the summary's CSV file", ()))
    heading = " · ".join(labels[name] for name in factors) or "Conditions"
    return table(
        "The measure by level and model", [heading, *map(_name, looks.values())], body, name="by-level"
    )


def _overview(summary: pd.DataFrame, measures: list[str], looks: Mapping[str, Look]) -> Markup:
    by_measure = {
        name: along(summary, name).set_index("model") for name in dict.fromkeys([*measures, "converged"])
    }
    counts = by_measure["converged"][["n_fits", "n_unconverged", "n_failed"]]
    rows = []
    for label in (label for label in looks if label in counts.index):
        values = [
            _with_error(own.at[label, "estimate"], own.at[label, "mc_error"]) if label in own.index else None
            for own in map(by_measure.__getitem__, measures)
        ]
        rows.append(table_row(_name(looks[label]), [*values, *counts.loc[label].tolist()]))
    described = [describe_measure(name) for name in measures]
    headings = ["Model", *(one.label for one in described), "Fits", "Unconverged", "Failed"]
    helps = [None, *(one.help for one in described), None, None, None]
    return table("The main measures by model, over all conditions", headings, rows, helps, name="overview")
