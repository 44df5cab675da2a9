"""A study's results as plots and tables, for one measure and up to two factors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from irt_explorer import plots
from irt_explorer.plots.description import Chart
from irt_explorer.plots.effects import Look, looks_of, rivals
from irt_explorer.plots.of_studies import Summarised, factor_labels, level_label
from irt_explorer.tables import Entry, Shown, TableView, number
from irtcore.study.effects import describe_measure, over_conditions, verdict
from irtcore.study.results import MAIN_MEASURES

POOLED = "-"
"""In place of a factor: average over it."""
_OPENING = "wrong_verdict"
"""A mean bias would show nothing wrong with scores that are pure noise."""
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
    charts: list[Chart]
    caption: str
    label: str
    """Of the measure as it is shown."""
    by_level: TableView
    overview: TableView


def draw(snapshot: Summarised, asked: View) -> Drawing:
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
    measure = _pick(asked.measure or _OPENING, options["measure"])
    view = View(measure, across, _pick(asked.panels, options["panels"]))

    factors = view.factors
    looks = looks_of(study)
    described, cells = over_conditions(summary, view.measure, factors)
    pooled = " Averaged over the other factors." if labels.keys() - set(factors) else ""
    charts = plots.study.chart(
        snapshot, view.measure, *(None if one == POOLED else one for one in (across, view.panels))
    )
    return Drawing(
        asked,
        view,
        options,
        verdict(summary, view.measure, rivals(looks)),
        [replace(one, legend=False) for one in charts],  # The panels share one key.
        f"{described.help} Bands and bars are 95% Monte Carlo intervals.{pooled}",
        described.label,
        _by_level(cells, factors, labels, looks),
        _overview(summary, [name for name in MAIN_MEASURES if name in present] or list(names)[:5], looks),
    )


def _pick(wanted: str, options: Mapping[str, str]) -> str:
    return wanted if wanted in options else next(iter(options))


def _with_error(estimate: float, error: float) -> Entry:
    return Entry(number(estimate, 3), "" if math.isnan(error) else f"± {number(error, 3)}")


def _by_level(
    cells: pd.DataFrame, factors: list[str], labels: Mapping[str, str], looks: Mapping[str, Look]
) -> TableView:
    found: dict[str, dict[str, Entry]] = {}
    for *place, model, estimate, error in cells[[*factors, "model", "estimate", "mc_error"]].itertuples(
        index=False
    ):
        found.setdefault(" · ".join(map(level_label, place)) or "All", {})[model] = _with_error(
            estimate, error
        )
    rows: list[list[Shown]] = [[place, *(own.get(one, "") for one in looks)] for place, own in found.items()]
    heading = " · ".join(labels[name] for name in factors) or "Conditions"
    headings: list[Shown] = [heading, *(Entry.of(look.style) for look in looks.values())]
    return TableView("The measure by level and model", headings, rows, name="by-level", most=_MOST_ROWS)


def _overview(summary: pd.DataFrame, measures: list[str], looks: Mapping[str, Look]) -> TableView:
    pooled = {name: over_conditions(summary, name) for name in dict.fromkeys([*measures, "converged"])}
    by_measure = {name: table.set_index("model") for name, (_, table) in pooled.items()}
    counts = by_measure["converged"][["n_fits", "n_unconverged", "n_failed"]]
    rows = []
    for label in (label for label in looks if label in counts.index):
        values: list[Shown] = [
            _with_error(own.at[label, "estimate"], own.at[label, "mc_error"]) if label in own.index else ""
            for own in map(by_measure.__getitem__, measures)
        ]
        rows.append([Entry.of(looks[label].style), *values, *(number(n, 0) for n in counts.loc[label])])
    helps = {one.label: one.help for one, _ in map(pooled.__getitem__, measures)}
    headings = ["Model", *helps, "Fits", "Unconverged", "Failed"]
    title = "The main measures by model, over all conditions"
    return TableView(title, headings, rows, helps=helps, name="overview")
