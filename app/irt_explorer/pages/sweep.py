"""The Sweep tab of both simulation pages: a measure as one slider runs over its range."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import Download, controls, download_button
from irt_explorer.components.layout import grid, html, row, switch
from irt_explorer.live.cache import shared
from irt_explorer.live.result import Result
from irt_explorer.live.workers import SWEEP_WORKERS
from irt_explorer.pages.base import Page
from irt_explorer.plots.description import Chart
from irt_explorer.plots.effects import looks_of, rivals
from irt_explorer.plots.of_studies import present_setting
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.scripts import Source, call, code, paragraph
from irt_explorer.ui.markup import Content, dimmed, note, progress_bar, text
from irt_explorer.ui.settings import options_of
from irtcore.errors import DataError
from irtcore.simulation.settings import hashable
from irtcore.study.design import Study
from irtcore.study.design_file import design_text
from irtcore.study.effects import describe_measure, verdict
from irtcore.study.results import describe_fits
from irtcore.study.sweep import has_effect, sweep_study

if TYPE_CHECKING:
    import pandas as pd

_SETTLE_SECONDS = 0.4
_NEEDS = {
    "gap_bias": "a second group. Add one under Groups, or sweep a difference between the groups",
    "trait_correlation_bias": "a second trait. Add one, or sweep the number of traits",
    "shift_correlation": "a generator and a fitted model that both shift thresholds",
}
_NO_EFFECT = "This slider has no effect while the other settings are as they are. Choose another."
_TEST_LENGTH = ("n_items", "three_category_share")


@dataclass(frozen=True)
class Swept:
    design: Any
    models: Sequence[str]
    options: Mapping[str, Any]
    mark: Mapping[str, float]
    private: bool
    """Whether the design comes from a visitor's file, so that visitors may not share the work."""

    def keywords(self, state: Any) -> dict[str, Any]:
        """Return those of `sweep_study`. A mark in points cannot hold while the test's length changes."""
        mark = {f"pass_{name}": value for name, value in self.mark.items()}
        if state.sweep_input in _TEST_LENGTH:
            mark.pop("pass_points", None)
        return {"replications": state.sweep_samples, "seed": state.seed, **mark}


@dataclass(frozen=True)
class _Request:
    """Two requests that differ only in where the swept slider stands are equal."""

    name: str
    others: tuple[Any, ...]
    models: tuple[str, ...]
    option_values: tuple[Any, ...]
    keywords: tuple[tuple[str, Any], ...]
    swept: Swept = field(compare=False)


@dataclass(frozen=True, eq=False)
class _Sweep:
    name: str
    study: Study
    summary: "pd.DataFrame"
    status: str
    troubled: bool


@dataclass(frozen=True, eq=False)
class _Drawing:
    name: str
    measure: str
    chart: Chart
    sentence: str


def sweep_tab(page: Page, swept: Callable[[], Swept]) -> Any:
    """Return the tab for a page whose state has the sweep's settings."""

    def refusal() -> str | None:
        if page.state.sweep_input in page.idle:
            return _NO_EFFECT
        return None if swept().models else "Choose at least one model to sweep."

    return [
        grid(controls(page, "sweep_input", "sweep_measure", "sweep_samples"), least=12),
        switch(refusal, lambda why: note(why) if why else _curves(page, swept), keep=True),
    ]


def sweep_script(state: Any, swept: Swept) -> str:
    """Return the lines that run the sweep of `design` with `options`, and print its curves."""
    given = Source("design"), state.sweep_input, list(swept.models), Source("options")
    return paragraph(
        "from irtcore.study.effects import along",
        "from irtcore.study.sweep import sweep_study",
        call("study = sweep_study", *given, **swept.keywords(state)),
        code(
            """
            results = irtcore.run_study(study, workers=1)
            curves = along(results.summary, $measure, [$name])
            print(curves[[$name, "model", "estimate", "low", "high"]].round(3).to_string(index=False))
            """,
            measure=state.sweep_measure,
            name=state.sweep_input,
        ),
    )


def _progress(page: Page, swept: Swept) -> tuple[Result[_Sweep], _Drawing | None, bool]:
    """Return the sweep so far, its drawing, and whether that is stale."""
    design, state = swept.design, page.state
    name, measure = state.sweep_input, state.sweep_measure
    others = (type(design), *(item for item in design.changes().items() if item[0] != name))
    keywords = tuple(swept.keywords(state).items())
    request = _Request(name, others, tuple(swept.models), hashable(swept.options), keywords, swept)
    work = _sweep if swept.private else _shared_sweep
    run = page.compute("sweep", work, request, label="Sweep", pace="background")
    drawing = run.value and page.compute("sweep drawing", _draw, run.value, measure, pace="exact").value
    if not drawing or drawing.name != name:
        return run, None, False
    # A drawing that lags the newest batch by a moment is not stale: dimming it would flicker.
    return run, drawing, run.stale or drawing.measure != measure


def _curves(page: Page, swept: Callable[[], Swept]) -> Any:
    def progress() -> tuple[Result[_Sweep], _Drawing | None, bool]:
        return page.once("sweep", lambda: _progress(page, swept()))

    def sentence() -> Content:
        run, drawing, stale = progress()
        waiting = None if run.error else "The curves fill in as samples are fitted."
        return dimmed(text(drawing.sentence if drawing else waiting), stale)

    def view() -> Chart:
        (run, drawing, stale), design, state = progress(), swept().design, page.state
        name = state.sweep_input
        low, high = design.inputs()[name].slider or (0, 1)
        margin = 0.02 * (high - low)
        x = Axis(options_of(state.param.sweep_input)[name], low - margin, high + margin)
        if drawing is None:
            y = Axis(describe_measure(state.sweep_measure).label, 0, 1)
            why = run.error or ("Cancelled." if run.cancelled else "Fitting the first samples…")
            return Chart(Plot("sweep", "Sweep", x, y, 50), message=why)
        present = getattr(design, name)
        return Chart.of(
            replace(drawing.chart.plot, x=x, height=50),
            [replace(one, stale=stale) for one in drawing.chart.series],
            present_setting(getattr(design.filled(), name) if present is None else present),
            message=drawing.chart.message,
        )

    return [
        html(sentence),
        chart(page, view),
        html(lambda: progress_bar(run.fraction or 0, "Sweep") if (run := progress()[0]).pending else None),
        switch(lambda: progress()[0].current, lambda sweep: sweep and _footer(page, sweep)),
    ]


def _footer(page: Page, sweep: _Sweep) -> Any:
    design = Download("Sweep as a study design", "sweep.toml", lambda: design_text(sweep.study))
    summary = Download("Every measure as CSV", "sweep_summary.csv", lambda: sweep.summary)
    status = note(sweep.status, "warning") if sweep.troubled else text(sweep.status, muted=True)
    return row(download_button(page, summary), download_button(page, design), status)


def _sweep(request: _Request, progress: Callable[..., None], publish: Callable[[_Sweep], None]) -> _Sweep:
    # During a drag each position is given up here, before it has cost anything.
    for _ in range(4):
        time.sleep(_SETTLE_SECONDS / 4)
        progress()
    swept = request.swept
    if not has_effect(swept.design, request.name):
        raise DataError(_NO_EFFECT)
    study = sweep_study(swept.design, request.name, swept.models, swept.options, **dict(request.keywords))

    def show(state: Any) -> None:
        if state.done >= study.n_conditions:
            publish(_Sweep(request.name, study, state.summary(), "", False))

    results = SWEEP_WORKERS.run(study, None, progress, show)
    status = describe_fits(*results.counts)
    if len(results.failures):
        first = results.failures.iloc[0]
        status += f" The first, at {first[request.name]:g} with seed {first['seed']}: {first['message']}"
    return _Sweep(request.name, study, results.summary, status, bool(len(results.failures)))


_shared_sweep = shared(_sweep)


def _draw(sweep: _Sweep, measure: str) -> _Drawing:
    label = describe_measure(measure).label
    if sweep.summary.query("measure == @measure")["estimate"].notna().any():
        sentence = verdict(sweep.summary, measure, rivals(looks_of(sweep.study)))
        return _Drawing(sweep.name, measure, plots.sweep.chart(sweep, measure), sentence)
    why = f"“{label}” needs {_NEEDS[measure]}." if measure in _NEEDS else f"No fit has given “{label}”."
    return _Drawing(
        sweep.name, measure, Chart(Plot("sweep", label, Axis(""), Axis(label, 0, 1)), message=why), ""
    )
