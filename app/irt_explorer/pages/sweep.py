"""The Sweep tab of both simulation pages: a measure as one slider runs over its range."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import param

from irt_explorer.components.charts import chart
from irt_explorer.components.controls import Download, controls, download_button
from irt_explorer.components.layout import grid, html, row, switch
from irt_explorer.live.cache import shared
from irt_explorer.live.result import Result
from irt_explorer.live.workers import SWEEP_WORKERS
from irt_explorer.pages.base import Page
from irt_explorer.plots.description import Chart
from irt_explorer.plots.effects import effect_series, looks_of, measure_axis, rivals
from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, rule
from irt_explorer.ui.markup import Content, dimmed, note, progress_bar, text
from irt_explorer.ui.settings import choice, options_of
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.settings import hashable
from irtcore.simulation.style import StyleDesign
from irtcore.study.design import Study
from irtcore.study.design_file import design_text
from irtcore.study.effects import along, describe_measure, verdict
from irtcore.study.results import describe_fits
from irtcore.study.sweep import sweep_study

if TYPE_CHECKING:
    import pandas as pd

PRESENT = Style("Present setting", INK, dash=(4, 3), width=1.5)
_SETTLE_SECONDS = 0.4
_PERSON_MEASURES = ("ability_rmse", "ability_correlation", "bias_low", "bias_high", "ability_coverage")
_RELIABILITIES = ("reliability_claimed", "reliability_true")


def _input(design: Any, default: str) -> Any:
    labels = {
        name: f"{described.label} {described.symbol}".strip()
        for name, described in design.inputs().items()
        if described.slider and name != "moved_item"
    }
    return choice(default, labels, "Slider to sweep", "It runs over its whole range while the others stay.")


def _measure(*names: str) -> Any:
    labels = {
        name: describe_measure(name).label for name in (*names, *_RELIABILITIES, "gap_bias", "converged")
    }
    return choice(names[0], labels, "Measure", "What is compared with the truth.")


def _samples() -> Any:
    sizes = {size: str(size) for size in (5, 10, 20, 50)}
    return choice(10, sizes, "Samples per point", "More samples narrow the bands.", look="buttons")


class MissingSweepState(param.Parameterized):
    sweep_input = _input(MissingDesign, "correlation")
    sweep_measure = _measure(
        "difficulty_bias", "difficulty_rmse", "discrimination_bias", *_PERSON_MEASURES, "weight_propensity"
    )
    sweep_samples = _samples()


class StyleSweepState(param.Parameterized):
    sweep_input = _input(StyleDesign, "style_sd")
    sweep_measure = _measure(
        *_PERSON_MEASURES, "shift_correlation", "difficulty_rmse", "trait_correlation_bias"
    )
    sweep_samples = _samples()


@dataclass(frozen=True)
class _Request:
    """Two requests that differ only in where the swept slider stands are equal."""

    name: str
    others: tuple[Any, ...]
    models: tuple[str, ...]
    option_values: tuple[Any, ...]
    score: str
    replications: int
    seed: int
    design: Any = field(compare=False)
    options: Mapping[str, Any] = field(compare=False)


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
    y: Axis
    series: list[Series]
    sentence: str


Swept = tuple[MissingDesign | StyleDesign, Sequence[str], Mapping[str, Any], bool]
"""A design, the models, their options, and whether visitors may share the work: never for a file's design."""


def sweep_tab(page: Page, swept: Callable[[], Swept]) -> Any:
    """Return the tab for a page whose state has the sweep's settings."""

    def refusal() -> str | None:
        design, models, *_ = swept()
        if page.state.sweep_input in getattr(design, "unused", ()):
            return "The generating model does not use this slider. Choose another."
        return None if models else "Choose at least one model to sweep."

    return [
        grid(controls(page, "sweep_input", "sweep_measure", "sweep_samples"), least=12),
        switch(refusal, lambda why: note(why) if why else _curves(page, swept), keep=True),
    ]


def _progress(page: Page, swept: Swept) -> tuple[Result[_Sweep], _Drawing | None, bool]:
    """Return the sweep so far, its drawing, and whether that is stale."""
    (design, models, options, share), state = swept, page.state
    name, measure = state.sweep_input, state.sweep_measure
    others = (type(design), *(item for item in design.changes().items() if item[0] != name))
    request = _Request(
        name,
        others,
        tuple(models),
        hashable(options),
        "eap",
        state.sweep_samples,
        state.seed,
        design,
        options,
    )
    run = page.compute("sweep", _shared_sweep if share else _sweep, request, label="Sweep", pace="background")
    drawing = run.value and page.compute("sweep drawing", _draw, run.value, measure, pace="exact").value
    if not drawing or drawing.name != name:
        return run, None, False
    # A drawing that lags the newest batch by a moment is not stale: dimming it would flicker.
    return run, drawing, run.stale or drawing.measure != measure


def _curves(page: Page, swept: Callable[[], Swept]) -> Any:
    def progress() -> tuple[Result[_Sweep], _Drawing | None, bool]:
        return page.once("sweep", lambda: _progress(page, swept()))

    def sentence() -> Content:
        _, drawing, stale = progress()
        return dimmed(
            text(drawing.sentence if drawing else "The curves fill in as samples are fitted."), stale
        )

    def view() -> Chart:
        (run, drawing, stale), design, state = progress(), swept()[0], page.state
        name = state.sweep_input
        low, high = design.inputs()[name].slider or (0, 1)
        margin = 0.02 * (high - low)
        x = Axis(options_of(state.param.sweep_input)[name], low - margin, high + margin)
        y = drawing.y if drawing else Axis(describe_measure(state.sweep_measure).label, 0, 1)
        present = getattr(design, name)
        return Chart.of(
            Plot("sweep", "Mean over the samples, with 95% Monte Carlo bands", x, y, height=36),
            [replace(one, stale=stale) for one in drawing.series] if drawing else None,
            rule(x=getattr(design.filled(), name) if present is None else present, style=PRESENT, legend=True),
            message=run.error
            or (None if drawing else "Cancelled." if run.cancelled else "Fitting the first samples…"),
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
    study = sweep_study(
        request.design,
        request.name,
        request.models,
        request.options,
        score=request.score,
        replications=request.replications,
        seed=request.seed,
    )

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
    looks = looks_of(sweep.study)
    table = along(sweep.summary, measure, [sweep.name])
    series = effect_series(table, table[sweep.name], looks, describe_measure(measure).ideal)
    return _Drawing(
        sweep.name,
        measure,
        measure_axis(table, describe_measure(measure)),
        series,
        verdict(sweep.summary, measure, rivals(looks)),
    )
