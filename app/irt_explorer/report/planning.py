"""A planned test's results as tables, for a page and a terminal."""

from irt_explorer.plots.effects import looks_of
from irt_explorer.plots.of_plans import LEVEL_LABELS
from irt_explorer.tables import Entry, Shown, TableView, percent, with_error
from irtcore.study.planning import Forecast

_COLUMNS = {
    "false_fail": "Wrongly failed",
    "false_fail_change": "Change from now",
    "false_pass": "Wrongly passed",
    "pass_rate": "Pass",
}
_NOTE = (
    "In percent of all persons, with Monte Carlo errors in brackets. With complete data nothing is missing, "
    "so its wrong verdicts are those of measurement alone."
)


def level_table(found: Forecast, level: float) -> TableView:
    """Return the outcomes at one level, by treatment."""
    looks = looks_of(found.plan.study)
    columns = {
        name: label for name, label in _COLUMNS.items() if level != found.plan.present or "change" not in name
    }
    rows: list[list[Shown]] = [
        [
            Entry.of(looks[str(model)].style),
            *(
                with_error(100 * row[name], 100 * row[f"{name}_mc_error"], 1, "change" in name)
                for name in columns
            ),
        ]
        for model, row in found.table.loc[level].iterrows()
    ]
    what = "of the present time" if found.plan.varied == "time" else "omitted"
    return TableView(
        f"Verdicts with {percent(level, 0)} {what}", ["Treatment", *columns.values()], rows, _NOTE
    )


def course_table(found: Forecast, outcome: str) -> TableView:
    """Return "false_fail" or "false_pass" at every level."""
    plan, table = found.plan, 100 * found.table
    timed = plan.varied == "time"
    rows: list[list[Shown]] = [
        [
            percent(level, 0 if timed else 1) + " (now)" * (level == plan.present),
            *[percent(share)] * timed,
            *(
                with_error(rate, se, 1)
                for rate, se in table.loc[level, [outcome, f"{outcome}_mc_error"]].to_numpy()
            ),
        ]
        for level, share in plan.shares.items()
    ]
    labels = [look.style.label for look in looks_of(plan.study).values()]
    first = "Time" if timed else LEVEL_LABELS[plan.varied]
    return TableView(f"{_COLUMNS[outcome]}, in percent", [first, *["Not reached"] * timed, *labels], rows)
