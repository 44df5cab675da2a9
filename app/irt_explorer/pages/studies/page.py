"""The Studies page: design a Monte Carlo study, run it, and watch its results fill in."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any

from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import (
    Download,
    button,
    controls,
    download_button,
    field,
    file_dropper,
    folded_controls,
)
from irt_explorer.components.layout import bound, grid, html, stack, switch, when
from irt_explorer.live.result import Result
from irt_explorer.live.visit import Visit
from irt_explorer.pages.base import Page
from irt_explorer.pages.studies import views, work
from irt_explorer.pages.studies.drawing import POOLED, Drawing, View, draw
from irt_explorer.pages.studies.state import (
    MAX_REPLICATIONS,
    NO_FACTOR,
    SLOTS,
    STARTS,
    UPLOADED,
    StudiesState,
)
from irt_explorer.pages.studies.work import PlannedStudy, Snapshot, StudyUpload
from irt_explorer.ui.markup import Content, headline, loading, note, text
from irt_explorer.ui.settings import choice, set_options
from irtcore.errors import DataError
from irtcore.study import archive
from irtcore.study.design_file import design_text
from irtcore.study.storage import StudyFolder

_OUTDATED = "The results below belong to an earlier design. Running this one replaces them."
_CHOOSERS = {
    "measure": ("Measure", "What is compared with the truth."),
    "along": ("Along", "The factor on the horizontal axis."),
    "panels": ("Panels by", "A factor that gets a plot for each level."),
}
_CSS = "page-studies.css"


class Studies(Page):
    """Design a Monte Carlo study, run it and read its results.

    Its keywords are settings of its state, such as `replications`, `models`, `factor_1` and `levels_1`.

        irt_explorer.Studies(factor_1="missing", levels_1="0.1, 0.5", factor_2="none")
    """

    State = StudiesState

    def __init__(self, visit: Visit | None = None, name: str | None = None, **settings: Any) -> None:
        super().__init__(visit, name, **settings)
        self._upload: StudyUpload | None = None
        self._snapshot: Snapshot | None = None
        """The newest results, which stay until another study is run or uploaded."""
        self._saved: Snapshot | None = None
        """The results that were last opened or downloaded, and so exist elsewhere too."""
        self._run_wanted = False
        self._being_drawn: Snapshot | None = None

    def sidebar(self) -> Any:
        return [
            controls(self, "start", "replications"),
            switch(lambda: self.state.own and self.state.start, self._design, keep=True),
            text("Open a study's zip, or a design file:", muted=True),
            file_dropper(self, "Open a study", self._receive, archive.MAX_BYTES // 10**6),
        ]

    def main(self) -> Any:
        return [
            self._run_bar(),
            html(self._notes),
            switch(
                lambda: bool(self._drawing()), lambda drawn: self._results() if drawn else self._waiting()
            ),
        ]

    @property
    def idle(self) -> Collection[str]:
        return set(self.state.param) if self._running else ()

    @property
    def unsaved(self) -> bool:
        return self._running or self._snapshot is not self._saved

    def linked(self) -> dict[str, Any]:
        if self.state.start == UPLOADED:
            return {}
        settings = super().linked()
        view = {name: settings.pop(name) for name in _CHOOSERS}
        design = settings if self.state.own else {name: settings[name] for name in ("start", "replications")}
        # An upload's results may still be on show, with its names among the choices.
        return {**design, **{name: value for name, value in view.items() if value and not self._upload}}

    def reset(self) -> None:
        super().reset()
        self.state.forget_designs()

    def script(self) -> str | None:
        plan, drawing = self._plan().value, self._drawing()
        if self._snapshot and drawing:
            return views.study_script(self._snapshot.study, drawing.shown)
        return views.study_script(plan.study, None) if plan else None

    def downloads(self) -> Sequence[Download]:
        plan, snapshot = self._plan().current, self._snapshot
        offers = [Download("The design", "design.toml", lambda: design_text(plan.study))] if plan else []
        if snapshot:
            offers += [self._zip(), Download("The summary", "summary.csv", lambda: snapshot.summary)]
        return offers

    # The work

    @property
    def _running(self) -> bool:
        return self.result("study").pending

    def _plan(self) -> Result[PlannedStudy]:
        return self.once("plan", self._update)

    def _update(self) -> Result[PlannedStudy]:
        """Take in what the workers have finished, and return the plan for the present design."""
        self._snapshot = self.result("study").value or self._snapshot
        if upload := self.result("upload").current:
            self._adopt(upload)
        state, plan = self.state, Result[PlannedStudy]()
        try:
            source = state.table() if state.own else self._upload if state.start == UPLOADED else state.start
            plan = self.compute("plan", work.make_plan, source, state.replications, label="The design")
        except DataError as error:
            plan = Result(error=str(error))
        if plan.current and self._snapshot is None and not self._running:
            stored = self.compute("stored", work.stored_results, plan.current, label="The stored results")
            self._snapshot = self._saved = stored.current
        # A click that ends the typing of a level arrives before the new design has been checked.
        if self._run_wanted and not plan.pending:
            self._run_wanted = False
            if plan.current and not plan.current.refusal:
                self._ask_to_run(plan.current)
        return plan

    def _ask_to_run(self, plan: PlannedStudy) -> None:
        if self.unsaved and self._snapshot and self._snapshot.key != plan.key:
            question = "The results on show belong to another design, and have not been downloaded."
            self.confirm("Replace the results?", question, "Replace them", partial(self._run, plan))
        else:
            self._run(plan)

    def _run(self, plan: PlannedStudy) -> None:
        if self._snapshot and self._snapshot.key != plan.key:
            self._snapshot = self._saved = None
            self.forget("drawing")
        folder = self._snapshot.folder if self._snapshot else StudyFolder()
        self.start("study", work.run, plan, folder, label="Study")

    def _receive(self, name: str, content: bytes) -> None:
        read = partial(self.start, "upload", work.read_upload, name, content, label="Reading the study")
        if self.unsaved:
            question = "The present study has not been downloaded. The uploaded one takes its place."
            self.confirm("Replace the study?", question, "Replace it", read)
        else:
            read()

    def _adopt(self, upload: StudyUpload) -> None:
        for name in ("upload", "study", "drawing"):
            self.forget(name)
        self._upload = upload
        if upload.snapshot:
            self._snapshot = self._saved = upload.snapshot
        set_options(self.state, "start", {**STARTS, UPLOADED: f"Uploaded: {upload.name[:40]}"})
        self.state.start = UPLOADED
        self.state.replications = min(upload.study.replications, MAX_REPLICATIONS)

    def _zip(self) -> Download:
        snapshot = self._snapshot

        def pack() -> bytes:
            assert snapshot is not None
            packed, self._saved = archive.to_zip(snapshot.folder), snapshot
            return packed

        return Download("The study as a zip", "study.zip", pack)

    def _standing(self) -> views.Standing | None:
        plan = self._plan().value
        if plan is None:
            return None
        snapshot = self._snapshot if self._snapshot and self._snapshot.key == plan.key else None
        standing = views.Standing.of(plan, snapshot, self._running)
        if standing.running or standing.finished or plan.refusal or self.result("stored").pending:
            return standing
        trial = self.compute("trial", work.time_one_sample, plan, label="Timing a sample", pace="background")
        seconds = trial.current and trial.current * (plan.study.n_samples - standing.done)
        return replace(standing, seconds=seconds, problem=trial.error)

    def _drawing(self) -> Drawing | None:
        self._plan()
        if not (self._snapshot and self._snapshot.done):
            return None
        # A drawing under way is left to end, or results that come fast would never be drawn.
        if self._being_drawn is None or not self.result("drawing").pending:
            self._being_drawn = self._snapshot
        view = View(self.state.measure, self.state.along, self.state.panels)
        return self.compute("drawing", draw, self._being_drawn, view, label="The plots").value

    # The components

    def _design(self, kind: str | bool) -> Any:
        if not kind:
            return html(lambda: views.design_listing(self._plan().current, self.state.start), css=_CSS)
        return [
            controls(self, "preset"),
            [self._factor(slot) for slot in SLOTS],
            controls(self, "models", shown=6),
            folded_controls(self, "Fits and seed", "slopes", "score", "intervals", "seed"),
        ]

    def _factor(self, slot: int) -> Any:
        levels = when(
            lambda: getattr(self.state, f"factor_{slot}") != NO_FACTOR,
            lambda: controls(self, f"levels_{slot}", bare=True),
        )
        return when(
            lambda: slot <= self.state.n_slots_shown,
            lambda: stack(controls(self, f"factor_{slot}"), levels, gap="0.25rem"),
        )

    def _run_bar(self) -> Any:
        def press() -> None:
            if self._running:
                self.cancel("study")
            else:
                self._run_wanted = True

        def words() -> Content:
            standing = self._standing()
            return standing.html() if standing else self._plan().show(lambda _: None, "Checking the design…")

        action = button(self, "Run", press, primary=True)
        bound(action, label=lambda: standing.action if (standing := self._standing()) else "Run")
        saving = when(lambda: self._snapshot, lambda: download_button(self, self._zip))
        return grid(action, html(words, css=_CSS), saving, widths="6.5rem 1fr max-content")

    def _notes(self) -> Content:
        plan, standing = self._plan().value, self._standing()
        run, upload = self.result("study"), self.result("upload")
        outdated = self._snapshot and not (plan and plan.key == self._snapshot.key)
        return [
            upload.error and note(upload.error, "error"),
            loading("Reading the study…") if upload.pending else None,
            note(standing.problem, "warning") if standing and standing.problem else None,
            note(_OUTDATED, "warning") if outdated else run.error and note(run.error, "error"),
        ]

    def _waiting(self) -> Any:
        def content() -> Content:
            if self._running:
                return loading("Fitting the first samples…")
            opening = any(self.result(name).pending for name in ("plan", "stored", "drawing"))
            return None if opening else views.welcome()

        return html(content, css=_CSS)

    def _results(self) -> Any:
        def drawing() -> Drawing:
            found = self.once("drawing", self._drawing)
            assert found is not None
            return found

        def chooser(name: str) -> Any:
            return when(
                lambda: len(drawing().options[name]) > 1,
                lambda: field(
                    self,
                    lambda: choice(getattr(drawing().shown, name), drawing().options[name], *_CHOOSERS[name]),
                    lambda: getattr(drawing().shown, name),
                    partial(setattr, self.state, name),
                ),
            )

        def panel(running: bool, place: int) -> Any:
            # HoloViews is too slow to draw each batch as it arrives, and would hold up other visitors.
            return chart(self, lambda: drawing().charts[place], static=not running)

        def below() -> Content:
            shown = drawing()
            key = legend_of([one.series for one in shown.charts]) if shown.shown.along != POOLED else None
            return [key, text(shown.caption, muted=True), self._trouble(), views.tables(shown)]

        return [
            html(lambda: headline(drawing().sentence)),
            grid(*map(chooser, _CHOOSERS), widths="1fr 1fr 1fr"),
            switch(
                lambda: [(self._running, place) for place in range(len(drawing().charts))],
                lambda panels: grid(*starmap(panel, panels), least=13),
            ),
            html(below, css=_CSS),
        ]

    def _trouble(self) -> Content:
        snapshot = self._snapshot
        if not (snapshot and any(snapshot.counts[1:])):
            return None
        if self._running:
            return views.trouble(snapshot, None)
        failures = self.compute("failures", work.failures_of, snapshot, label="The failures", pace="slow")
        return views.trouble(snapshot, failures.current)
