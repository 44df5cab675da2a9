"""The Studies page: design a Monte Carlo study, run it, and watch its results fill in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.studies import views, work
from irt_explorer.pages.studies.drawing import POOLED, Drawing, View, draw
from irt_explorer.pages.studies.state import MAX_REPLICATIONS, STARTS, UPLOADED, StudiesState
from irt_explorer.pages.studies.work import Plan, Snapshot, Upload
from irt_explorer.ui.controls import button, controls, download_button
from irt_explorer.ui.file_drop import FileDrop
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content, headline, loading, note, progress_bar, tag, text
from irt_explorer.ui.settings import set_options
from irtcore.errors import DataError
from irtcore.study import archive
from irtcore.study.design_file import design_text
from irtcore.study.storage import StudyFolder

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

_OUTDATED = "The results below belong to an earlier design. Running this one replaces them."


class Studies(Page):
    State = StudiesState

    def __init__(self, visit: "Visit", name: str) -> None:
        super().__init__(visit, name)
        self._drop = FileDrop(self._receive, archive.MAX_BYTES)
        self._upload: Upload | None = None
        self._snapshot: Snapshot | None = None
        """The newest results, which stay until another study is run or uploaded."""
        self._plan: Result[Plan] = Result()
        self._being_drawn: Snapshot | None = None
        self._drawing: Drawing | None = None

    def sidebar(self) -> Content:
        self._update()
        state, plan = self.state, self._plan.value
        locked = set(state.param) if self.result("study").pending else set()
        given = views.design_listing(plan.study, state.start) if plan and not self._plan.stale else None
        return [
            controls(state, "start", "replications", disabled=locked),
            views.design_controls(state, locked) if state.own else given,
            self._drop.render("Open a study", "A zip to resume, or a TOML file", ".zip,.toml"),
        ]

    def main(self) -> Content:
        plan, snapshot = self._plan.value, self._snapshot
        run, upload = self.result("study"), self.result("upload")
        outdated = bool(snapshot and not (plan and plan.key == snapshot.key))
        self._drawing = drawing = self._draw(snapshot) if snapshot and snapshot.done else None
        return [
            note(upload.error, "error") if upload.error else None,
            loading("Reading the study…") if upload.pending else None,
            self._run_bar(None if outdated else snapshot, run),
            note(_OUTDATED, "warning") if outdated else run.error and note(run.error, "error"),
            self._results(snapshot, drawing, run.pending)
            if snapshot and drawing
            else views.waiting(self.state, run.pending),
        ]

    def linked(self) -> dict[str, Any]:
        if self.state.start == UPLOADED:
            return {}
        settings = super().linked()
        view = {name: settings.pop(name) for name in ("measure", "along", "panels")}
        design = settings if self.state.own else {name: settings[name] for name in ("start", "replications")}
        # An upload's results may still be on show, with its names among the choices.
        return {**design, **{name: value for name, value in view.items() if value and not self._upload}}

    def script(self) -> str | None:
        snapshot, plan, drawing = self._snapshot, self._plan.value, self._drawing
        if snapshot and drawing:
            return views.script(snapshot.study, drawing.shown)
        return views.script(plan.study, None) if plan else None

    def downloads(self) -> Sequence[Download]:
        plan, snapshot = self._plan.current, self._snapshot
        offers = [Download("The design", "design.toml", lambda: design_text(plan.study))] if plan else []
        if snapshot:
            offers += [self._zip(snapshot), Download("The summary", "summary.csv", lambda: snapshot.summary)]
        return offers

    def _update(self) -> None:
        """Take in what the workers have finished, before anything is drawn."""
        self._snapshot = self.result("study").value or self._snapshot
        if upload := self.result("upload").current:
            self._adopt(upload)
        state = self.state
        try:
            source = state.table() if state.own else self._upload if state.start == UPLOADED else state.start
            self._plan = self.compute("plan", work.make_plan, source, state.replications, label="The design")
        except DataError as error:
            self._plan = Result(error=str(error))

    def _receive(self, name: str, content: bytes) -> None:
        self.start("upload", work.read_upload, name, content, label="Reading the study")

    def _adopt(self, upload: Upload) -> None:
        self.forget("upload")
        self.forget("study")
        self.forget("drawing")
        self._upload, self._snapshot = upload, upload.snapshot or self._snapshot
        set_options(self.state, "start", {**STARTS, UPLOADED: f"Uploaded: {upload.name[:40]}"})
        self.state.start = UPLOADED
        self.state.replications = min(upload.study.replications, MAX_REPLICATIONS)

    def _run(self) -> None:
        plan, snapshot = self._plan.current, self._snapshot
        if plan is None or plan.refusal:
            return
        if snapshot is None or snapshot.key != plan.key:
            self._snapshot = snapshot = None
            self.forget("drawing")
        self.start("study", work.run, plan, snapshot.folder if snapshot else StudyFolder(), label="Study")

    def _run_bar(self, snapshot: Snapshot | None, run: Result[Snapshot]) -> Content:
        plan = self._plan.value
        if plan is None:
            return self._plan.show(lambda _: None, "Checking the design…")
        total = plan.study.n_samples
        done = min(snapshot.done, total) if snapshot else 0
        finished = bool(snapshot and snapshot.done == total == snapshot.study.n_samples)
        seconds = snapshot.seconds_left if snapshot and run.pending else None
        problem = plan.refusal
        if not (run.pending or finished or problem):
            trial = self.compute(
                "trial", work.time_one_sample, plan, label="Timing a sample", pace="background"
            )
            seconds, problem = trial.current and trial.current * (total - done), trial.error
        if run.pending:
            action = button("Pause", lambda: self.cancel("study"), "Stops, and keeps the results so far.")
        else:
            label = "Run" if not done or finished else "Resume" if done < total else "Summarise"
            blocked = finished or bool(plan.refusal) or self._plan.current is None
            action = button(label, self._run, "Runs the samples that are still to do.", True, blocked)
        words = views.standing(plan, done, seconds, running=run.pending, finished=finished)
        bar = tag(
            "div",
            action,
            tag("div", words, progress_bar(done / total, "Study"), class_="standing"),
            download_button(self._zip(snapshot)) if snapshot else None,
            class_="run-bar",
        )
        return [bar, note(problem, "warning") if problem else None]

    def _draw(self, snapshot: Snapshot) -> Drawing | None:
        state = self.state
        view = View(state.measure, state.along, state.panels)
        # A drawing under way is left to end, or results that come fast would never be drawn.
        if self._being_drawn is None or not self.result("drawing").pending:
            self._being_drawn = snapshot
        return self.compute("drawing", draw, self._being_drawn, view, label="The plots").value

    def _results(self, snapshot: Snapshot, drawing: Drawing, running: bool) -> Content:
        state = self.state
        # A drawing that lags the newest batch by a moment is not stale: dimming it would flicker.
        stale = drawing.asked != View(state.measure, state.along, state.panels)
        _, n_unconverged, n_failed = snapshot.counts
        failures = None
        if (n_unconverged or n_failed) and not running:
            failures = self.compute(
                "failures", work.failures_of, snapshot, label="The failures", pace="slow"
            ).current
        return [
            headline(drawing.sentence),
            views.choosers(state, drawing),
            views.panels(
                [(own.plot, [replace(one, stale=stale) for one in own.series]) for own in drawing.charts],
                legend=drawing.shown.along != POOLED,
            ),
            text(drawing.caption, muted=True),
            views.trouble(snapshot, failures),
            views.tables(drawing, stale),
        ]

    @staticmethod
    def _zip(snapshot: Snapshot) -> Download:
        return Download("The study as a zip", "study.zip", lambda: archive.to_zip(snapshot.folder))
