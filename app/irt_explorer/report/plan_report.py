"""A planned test's report: the answer at one level on the first page, and then all levels."""

from collections.abc import Iterator, Mapping
from typing import Any

from irt_explorer import plots
from irt_explorer.plots.palette import label_of
from irt_explorer.report.answer import DOUBTS, FINDINGS
from irt_explorer.report.binding import Reproducing, bound_report
from irt_explorer.report.figures import Figures
from irt_explorer.report.planning import course_table, level_table
from irt_explorer.report.section import Section, bullets
from irtcore.comparing.distortions import YARDSTICK
from irtcore.comparing.reporting_scale import with_interval
from irtcore.study.design_file import design_text
from irtcore.study.planning import Forecast, source_note

_HOW = "Save the design below as study.toml, and run this command."
_COMMAND = "irt-explorer study study.toml --out results"


def plan_report(
    found: Forecast, level: float, name: str, of_bank: Mapping[str, Any] | None, simulated: bool = False
) -> str:
    """Return the report on the file `name`. `of_bank` is as in `source_note`."""
    plan = found.plan
    setting = f"{level:.0%} of the {'present time' if plan.varied == 'time' else 'items omitted'}"
    [failed] = plots.forecast.chart(found, level, ["false_fail"])
    answer = Section.of(
        f"With {setting}, how many persons fail wrongly?",
        bullets(FINDINGS, _findings(found, level)),
        failed.placed(name="answer"),
        level_table(found, level),
        bullets(DOUBTS, [source_note(of_bank), *plan.assumptions]),
    )
    course = Section.of(
        found.status,
        plots.forecast.chart(found, level),
        *(course_table(found, outcome) for outcome in ("false_fail", "false_pass")),
    )
    figures, sections = Figures(), {"Every level": course}
    for section in (answer, course):
        figures.begin(section)
    about = f"A plan, from {plan.study.replications} simulated samples at each level."
    reproducing = Reproducing(_HOW, _COMMAND, "The study's design", design_text(plan.study))
    return bound_report(name, about, answer, sections, figures, reproducing, simulated=simulated)


def _findings(found: Forecast, level: float) -> Iterator[str]:
    plan, n = found.plan, found.plan.design.n_persons
    yield found.sentence(level)
    rows = (n * found.table.loc[level].filter(like="false_fail")).dropna()
    for model, row in rows.iterrows():
        if model == YARDSTICK:
            yield f"Measurement error alone fails {row['false_fail']:,.0f} wrongly, with nothing missing."
        elif level != plan.present:
            change = with_interval(row["false_fail_change"], row["false_fail_change_mc_error"], 0, "persons")
            yield f"Under “{label_of(str(model))}”, the change from now is {change}."
    if level != plan.present:
        yield "The intervals hold only the error of simulating."
