"""The parts of the Studies page that only arrange what they are given."""

from collections.abc import Sequence
from functools import partial
from pprint import pformat

import pandas as pd

from irt_explorer.pages.studies.drawing import Drawing, View
from irt_explorer.pages.studies.state import BUNDLED, NO_FACTOR, StudiesState
from irt_explorer.pages.studies.work import Plan, Snapshot
from irt_explorer.plots.chart import chart, legend_of
from irt_explorer.plots.effects import looks_of
from irt_explorer.plots.of_studies import factor_labels
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series
from irt_explorer.ui.controls import button, controls, field
from irt_explorer.ui.markup import Content, card, columns, dimmed, empty, fold, loading, note, row, tag, text
from irt_explorer.ui.settings import choice
from irt_explorer.ui.tables import table, table_row
from irtcore.study.design import Study, describe
from irtcore.study.results import describe_fits
from irtcore.wording import counted, listing

_CHOOSERS = {
    "measure": ("Measure", "What is compared with the truth."),
    "along": ("Along", "The factor on the horizontal axis."),
    "panels": ("Panels by", "A factor that gets a plot for each level."),
}
_MOST_FAILURES = 25


def duration(seconds: float) -> str:
    """Return a time no more precisely than it can be foreseen."""
    if seconds < 90:
        return counted(max(1, round(seconds)) if seconds < 20 else 5 * round(seconds / 5), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


def standing(plan: Plan, done: int, seconds: float | None, *, running: bool, finished: bool) -> Content:
    study = plan.study
    size = (
        f"{counted(study.n_conditions, 'condition')} × {counted(study.replications, 'replication')}, "
        f"{counted(plan.fits_each * study.replications, 'fit')}."
    )
    so_far = f"{done:,} of {study.n_samples:,} samples"
    if finished:
        status = "Finished. Raise the replications to go on."
    elif running:
        status = f"{so_far}, about {duration(seconds)} left." if seconds else f"{so_far}…"
    else:
        expected = f"Expected time: about {duration(seconds)}." if seconds else ""
        status = f"{so_far} done. {expected}" if done else expected
    return tag("p", tag("strong", size), " ", status, data_name="standing")


def design_controls(state: StudiesState, locked: set[str]) -> Content:
    factors = []
    for slot in range(1, state.n_slots_shown + 1):
        used = getattr(state, f"factor_{slot}") != NO_FACTOR
        levels = controls(state, f"levels_{slot}", disabled=locked, bare=True) if used else None
        factors.append(
            tag("div", controls(state, f"factor_{slot}", disabled=locked), levels, class_="factor")
        )
    return [
        controls(state, "preset", disabled=locked),
        factors,
        controls(state, "models", disabled=locked, shown=6),
        fold("Fits and seed", controls(state, "slopes", "score", "intervals", "seed", disabled=locked)),
    ]


def design_listing(study: Study, start: str) -> Content:
    """Return a design that the page does not edit."""
    labels = factor_labels(study).values()
    entries: list[tuple[str, Content]] = [
        (label, listing(describe({"": level}).removeprefix(" = ") for level in list(levels)[:50]))
        for label, levels in zip(labels, study.factors.values(), strict=True)
    ]
    entries.append(("Models", [tag("div", look.style.label) for look in looks_of(study).values()]))
    terms = tag("dl", [(tag("dt", term), tag("dd", value)) for term, value in entries], class_="design")
    return [text(BUNDLED[start].summary, muted=True) if start in BUNDLED else None, terms]


def waiting(state: StudiesState, running: bool) -> Content:
    if running:
        return loading("Fitting the first samples…")
    sources = [
        card(
            bundled.title,
            text(bundled.summary, muted=True),
            row(
                button(
                    "Load",
                    partial(setattr, state, "start", name),
                    name=f"Load {bundled.title}",
                    disabled=name == state.start,
                )
            ),
        )
        for name, bundled in BUNDLED.items()
    ]
    welcome = empty(
        "One sample mixes bias with noise. A study separates them.",
        text(
            "Every combination of the factors' levels is a condition. Each is simulated many times, every "
            "model is fitted to the same samples, and the estimates are set against the truth."
        ),
        text("Press Run. Plots and tables fill in as the fits arrive, and the other pages stay live."),
    )
    return tag("div", welcome, columns(sources, widths="1fr 1fr 1fr"), class_="welcome")


def choosers(state: StudiesState, drawing: Drawing) -> Content:
    fields = [
        field(
            choice(getattr(drawing.shown, name), drawing.options[name], *words), partial(setattr, state, name)
        )
        for name, words in _CHOOSERS.items()
        if len(drawing.options[name]) > 1
    ]
    return columns(fields, widths="1fr 1fr 1fr")


def panels(charts: Sequence[tuple[Plot, list[Series]]], legend: bool) -> Content:
    drawn = [chart(plot, series, legend=False) for plot, series in charts]
    return [columns(drawn, least=13), legend_of([series for _, series in charts]) if legend else None]


def tables(drawing: Drawing, stale: bool) -> Content:
    measure = drawing.options["measure"][drawing.shown.measure]
    return [
        card("All conditions together, ± one Monte Carlo error", drawing.overview.html()),
        card(
            f"{measure}, ± one Monte Carlo error",
            dimmed([drawing.by_level.html(), drawing.by_level.footnote], stale),
        ),
    ]


def trouble(snapshot: Snapshot, failures: pd.DataFrame | None) -> Content:
    if not any(snapshot.counts[1:]):
        return None
    words = f"{describe_fits(*snapshot.counts)} Unconverged fits are in the estimates. None was drawn again."
    if failures is None:
        return note(words, "warning")
    rows = [
        table_row(
            describe(snapshot.study.condition(fit.condition)) or "All",
            [fit.condition, fit.replication, str(fit.seed), fit.model, fit.message],
        )
        for fit in failures.head(_MOST_FAILURES).itertuples()
    ]
    headings = ("Levels", "Condition", "Replication", "Seed", "Model", "Reason")
    replay = "The zip lists them all. In Python, results.replay(condition, replication, model) repeats one."
    listed = fold(
        "Fits that went wrong", table("Fits that went wrong", headings, rows), text(replay, muted=True)
    )
    return [note(words, "warning"), listed]


def script(study: Study, shown: View | None) -> str | None:
    """Return code that runs a study and prints the table of a measure along some factors."""
    if study.functions:
        return None
    arguments = {
        name: value
        for name in (
            "design",
            "preset",
            "settings",
            "options",
            "factors",
            "replications",
            "seed",
            "intervals",
        )
        if (value := getattr(study, name)) or name == "seed"
    }
    lines = [
        f"    {name}={pformat(value, sort_dicts=False, compact=True)}," for name, value in arguments.items()
    ]
    models = []
    for one in study.analyses:
        usual = type(one)(one.model)
        changed = [f"{key}={value!r}" for key, value in vars(one).items() if value != getattr(usual, key)]
        models.append(
            f"irtcore.Analysis({one.model!r}, {', '.join(changed)})" if changed else repr(one.model)
        )
    lines += ["    models=[", *(f"        {model}," for model in models), "    ],"]
    printed = (
        f"results.along({', '.join(map(repr, [shown.measure, *shown.factors]))}).round(3).to_string()"
        if shown
        else "results"
    )
    return "\n".join(
        [
            "import irtcore",
            "",
            "study = irtcore.Study(",
            *lines,
            ")",
            "results = irtcore.run_study(study)",
            f"print({printed})",
            "",
        ]
    )
