"""The parts of the Studies page that only arrange what they are given."""

from dataclasses import dataclass

import pandas as pd

from irt_explorer.pages.studies.drawing import Drawing, View
from irt_explorer.pages.studies.state import BUNDLED
from irt_explorer.pages.studies.work import PlannedStudy, Snapshot
from irt_explorer.plots.effects import looks_of
from irt_explorer.plots.of_studies import factor_labels
from irt_explorer.scripts import Source, call, paragraph, script
from irt_explorer.ui.markup import Content, card, empty, fold, note, progress_bar, tag, text
from irt_explorer.ui.tables import table, table_row
from irtcore.study.analysis import Analysis
from irtcore.study.design import Study, describe
from irtcore.study.results import describe_fits
from irtcore.wording import counted, listing

_MOST_FAILURES = 25


def duration(seconds: float) -> str:
    """Return a time no more precisely than it can be foreseen."""
    if seconds < 90:
        return counted(max(1, round(seconds)) if seconds < 20 else 5 * round(seconds / 5), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


@dataclass(frozen=True)
class Standing:
    """How far a planned study has come."""

    plan: PlannedStudy
    done: int
    running: bool
    finished: bool
    seconds: float | None
    problem: str | None

    @staticmethod
    def of(plan: PlannedStudy, snapshot: Snapshot | None, running: bool) -> "Standing":
        total = plan.study.n_samples
        finished = bool(snapshot and snapshot.done == total == snapshot.study.n_samples)
        seconds = snapshot.seconds_left if snapshot and running else None
        done = min(snapshot.done, total) if snapshot else 0
        return Standing(plan, done, running, finished, seconds, plan.refusal)

    @property
    def action(self) -> str:
        if self.running:
            return "Pause"
        if self.finished or not self.done:
            return "Run"
        return "Resume" if self.done < self.plan.study.n_samples else "Summarise"

    def html(self) -> Content:
        study = self.plan.study
        size = (
            f"{counted(study.n_conditions, 'condition')} × {counted(study.replications, 'replication')}, "
            f"{counted(self.plan.fits_each * study.replications, 'fit')}."
        )
        so_far = f"{self.done:,} of {study.n_samples:,} samples"
        if self.finished:
            status = "Finished. Change the design or raise the replications to go on."
        elif self.running:
            status = f"{so_far}, about {duration(self.seconds)} left." if self.seconds else f"{so_far}…"
        else:
            expected = f"Expected time: about {duration(self.seconds)}." if self.seconds else ""
            status = f"{so_far} done. {expected}" if self.done else expected
        bar = progress_bar(self.done / study.n_samples, "Study")
        return tag("div", tag("p", tag("strong", size), " ", status), bar, class_="standing")


def design_listing(plan: PlannedStudy | None, start: str) -> Content:
    """Return a design that the page does not edit."""
    if plan is None:
        return None
    study = plan.study
    labels = factor_labels(study).values()
    entries: list[tuple[str, Content]] = [
        (label, listing(describe({"": level}).removeprefix(" = ") for level in list(levels)[:50]))
        for label, levels in zip(labels, study.factors.values(), strict=True)
    ]
    entries.append(("Models", [tag("div", look.style.label) for look in looks_of(study).values()]))
    terms = tag("dl", [(tag("dt", term), tag("dd", value)) for term, value in entries], class_="design")
    return [text(BUNDLED[start].summary, muted=True) if start in BUNDLED else None, terms]


def welcome() -> Content:
    return empty(
        "One sample mixes bias with noise. A study separates them.",
        text(
            "Every combination of the factors' levels is a condition. Each is simulated many times, every "
            "model is fitted to the same samples, and the estimates are set against the truth."
        ),
        text("Press Run. Plots and tables fill in as the fits arrive, and the other pages stay live."),
    )


def tables(drawing: Drawing) -> Content:
    return [
        card("All conditions together, ± one Monte Carlo error", drawing.overview.html()),
        card(
            f"{drawing.label}, ± one Monte Carlo error",
            [drawing.by_level.html(), drawing.by_level.footnote],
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


def study_script(study: Study, shown: View | None) -> str | None:
    """Return code that runs a study and prints the table of a measure along some factors."""
    if study.functions:
        return None
    names = ("design", "preset", "settings", "options", "factors", "replications", "seed", "intervals")
    given = {name: value for name in names if (value := getattr(study, name)) or name == "seed"}
    printed = call("table = results.along", shown.measure, *shown.factors, signed=False) if shown else None
    return script(
        "import irtcore",
        call("study = irtcore.Study", **given, models=[_analysis(one) for one in study.analyses]),
        paragraph(
            "results = irtcore.run_study(study)",
            printed,
            "print(table.round(3).to_string())" if printed else "print(results)",
        ),
    )


def _analysis(analysis: Analysis) -> object:
    usual = Analysis(analysis.model)
    changed = {name: value for name, value in vars(analysis).items() if value != getattr(usual, name)}
    return Source(call("irtcore.Analysis", analysis.model, **changed)) if changed else analysis.model
