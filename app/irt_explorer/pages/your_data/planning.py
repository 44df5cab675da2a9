"""Planning a test, from the open file or from an item bank alone."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import Download, button, controls, field, folded_controls
from irt_explorer.components.layout import grid, html, switch, when
from irt_explorer.live.result import Result
from irt_explorer.live.workers import SWEEP_WORKERS
from irt_explorer.pages.your_data.parts import CSS
from irt_explorer.pages.your_data.plan_state import OF_BANK
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.plots.description import Chart
from irt_explorer.report.analysis import with_file_names
from irt_explorer.report.markup import block_html
from irt_explorer.report.plan_report import plan_report
from irt_explorer.report.planning import level_table
from irt_explorer.report.script import script_of
from irt_explorer.report.section import Bullets
from irt_explorer.resources import asset
from irt_explorer.scripts import Source, call, code, paragraph, script
from irt_explorer.tables import TableView
from irt_explorer.ui.markup import Content, empty, headline, note, progress_bar, tag, text
from irt_explorer.ui.settings import slider
from irtcore.comparing.like_bank import design_from_bank
from irtcore.comparing.like_mine import design_of_answers
from irtcore.data.files.source import Upload
from irtcore.simulation.missing import MissingDesign
from irtcore.study.design_file import design_text
from irtcore.study.planning import SCORING_OPTIONS, SHARES_OMITTED, Forecast, plan_test, source_note

TAB = "planning"
EXAMPLE_BANK = "simulated_item_bank.csv"
_SETTLE_SECONDS = 0.4


def open_bank(page: Workspace, name: str, content: bytes, **settings: Any) -> None:
    page.forget("plan")
    page.state.param.update(_plan_bank=Upload(name, content), **settings)


def open_example_bank(page: Workspace) -> None:
    open_bank(page, EXAMPLE_BANK, asset("examples", "item_bank.csv").read_bytes(), scaling_constant=1.7)


def is_planning(page: Workspace) -> bool:
    return bool(page.state._plan_bank) or (page.state.tab == TAB and page.kind == "test")


# What is computed


def _bank_options(page: Workspace) -> dict[str, Any]:
    settings = {keyword: getattr(page.state, name) for name, keyword in OF_BANK.items()}
    return {"scaling_constant": page.state.scaling_constant, **settings}


def _from_bank(bank: Upload, options: Mapping[str, Any]) -> MissingDesign:
    return design_from_bank(bank, **options)


def _design(page: Workspace) -> Result[MissingDesign]:
    if bank := page.state._plan_bank:
        return page.compute("plan design", _from_bank, bank, _bank_options(page), label="Reading the bank")
    if (data := page.data()) is None:
        return Result(pending=page.read().pending)
    options = page.state.options("test")
    return page.compute("plan design", design_of_answers, data, options, label="Making a design", pace="slow")


def _keywords(page: Workspace) -> dict[str, Any]:
    """Return those of `plan_test`. The planned level is not among them, so its slider starts no work."""
    state = page.state
    options = {name: value for name, value in state.options("test").items() if name in SCORING_OPTIONS}
    return {
        **({"omitted": SHARES_OMITTED} if state.plan_varied == "omitted" else {}),
        "pass_points": state.plan_points or None,
        "models": tuple(state.plan_treatments),
        "known_items": bool(state._plan_bank),
        "replications": state.plan_samples,
        **options,
    }


def _run(
    design: MissingDesign,
    keywords: Mapping[str, Any],
    progress: Callable[..., None],
    publish: Callable[[Forecast], None],
) -> Forecast:
    for _ in range(4):  # During a drag each position is given up here, before it has cost anything.
        time.sleep(_SETTLE_SECONDS / 4)
        progress()
    plan = plan_test(design, **keywords)

    def show(state: Any) -> None:
        if state.done >= 2 * plan.study.n_conditions:
            publish(Forecast(plan, state.summary()))

    return plan.forecast(SWEEP_WORKERS.run(plan.study, None, progress, show))


def _forecast(page: Workspace) -> Result[Forecast]:
    def found() -> Result[Forecast]:
        design = _design(page)
        if design.current is None:
            earlier = page.result("plan").value if design.pending else None
            return Result(earlier, True, design.pending, design.error, design.cancelled)
        return page.compute(
            "plan", _run, design.current, _keywords(page), label="Planning", pace="background"
        )

    return page.once("plan", found)


def _level(page: Workspace, found: Forecast) -> float:
    """Return the plan's level that is nearest to the slider. The shortest times may be beyond simulating."""
    wanted = getattr(page.state, f"plan_{found.plan.varied}")
    return min(found.plan.shares, key=lambda level: abs(level - wanted))


# The views


def planning_controls(page: Workspace, of_bank: bool) -> Any:
    def most() -> int:
        design = _design(page).value
        return int(design.process.maximum.sum()) if design else 0

    def mark(points: int) -> Any:
        described = slider(points / 2, 0.5, points, 0.5, "Pass mark", f"Of {points} points on all the items.")
        change = partial(setattr, page.state, "plan_points")
        return field(page, described, lambda: min(page.state.plan_points, points) or points / 2, change)

    return [
        controls(page, "plan_varied"),
        switch(lambda: page.state.plan_varied, lambda varied: controls(page, f"plan_{varied}"), keep=True),
        switch(most, lambda points: mark(points) if points else None),
        controls(page, "plan_treatments", shown=3),
        controls(page, "scaling_constant") if of_bank else None,
        folded_controls(page, "The persons", *OF_BANK) if of_bank else None,
        folded_controls(page, "Scoring and samples", "score_not_reached", "plan_samples"),
    ]


def bank_controls(page: Workspace) -> Any:
    name = html(lambda: tag("strong", getattr(page.state._plan_bank, "name", ""), class_="file"), css=CSS)
    return [
        grid(name, button(page, "Close", page.close_file), widths="minmax(0, 1fr) auto"),
        planning_controls(page, True),
    ]


def planning_tab(page: Workspace) -> Any:
    def answer() -> Content:
        run = _forecast(page)
        if not (run.value or run.pending or run.error or run.cancelled):
            return empty("The coding is not settled yet", text("Answer the questions under Coding first."))
        return [
            run.show(lambda found: headline(found.sentence(_level(page, found))), "Simulating the test…"),
            progress_bar(run.fraction or 0, "Planning") if run.pending else None,
            note("Cancelled; these are the samples that were done.", "warning")
            if run.cancelled and run.value
            else None,
        ]

    def shown() -> Forecast | None:
        run = _forecast(page)
        return None if run.error else run.value

    def charts() -> list[Chart]:
        found = shown()
        assert found is not None
        return page.once("plan charts", lambda: plots.forecast.chart(found, _level(page, found)))

    def figure(at: int) -> Chart:
        drawn, stale = charts()[at], _forecast(page).stale
        return Chart.of(
            drawn.plot,
            [replace(one, stale=stale) for one in drawn.series],
            legend=False,
            message=drawn.message,
        )

    def details(found: Forecast) -> Content:
        source = source_note(_bank_options(page) if page.state._plan_bank else None)
        blocks: tuple[TableView, Bullets] = (
            level_table(found, _level(page, found)),
            Bullets("What the numbers assume", (source, *found.plan.assumptions)),
        )
        return [*(block_html(block) for block in blocks), text(found.status, muted=True)]

    def results() -> Any:
        return [
            grid(*(chart(page, partial(figure, at)) for at in range(2)), least=19),
            html(lambda: legend_of(charts()[0].series)),
            html(lambda: _forecast(page).show(details), css=CSS),
        ]

    return [html(answer), when(shown, results)]


def planning_downloads(page: Workspace) -> list[Download]:
    found, bank = page.result("plan").current, page.state._plan_bank
    files = (
        [Download("The simulated bank", bank.name, lambda: bank.content)]
        if bank and bank.name == EXAMPLE_BANK
        else []
    )
    if found and is_planning(page):
        name, of_bank = (bank.name, _bank_options(page)) if bank else (page.editor.name, None)
        simulated = name == EXAMPLE_BANK or bool(page.example and not bank)
        report = partial(plan_report, found, _level(page, found), name, of_bank, simulated)
        files.append(Download("The plan as a report", "plan.html", report))
        files.append(Download("The plan as CSV", "plan.csv", lambda: found.table))
        files.append(
            Download("The plan as a study design", "plan.toml", lambda: design_text(found.plan.study))
        )
    return files


def planning_script(page: Workspace) -> str | None:
    found = page.result("plan").current
    running = paragraph(
        call("plan = irtcore.plan_test", Source("design"), **_keywords(page)),
        "forecast = plan.run()\nprint(forecast)",
        code("print(forecast.sentence($level))", level=_level(page, found)) if found else "",
    )
    if bank := page.state._plan_bank:
        return script(
            "import irtcore",
            call("design = irtcore.design_from_bank", bank.name, **_bank_options(page)),
            running,
        )
    if not (analysis := page.analysis()):
        return None
    making = call("design = design_of_answers", Source("data"), with_file_names(analysis.options))
    importing = "from irtcore.comparing.like_mine import design_of_answers"
    return script_of(analysis, paragraph(importing, making), running, with_fits=False)
