"""Your data: from a file, through its coding and a comparison of models, to a report."""

import asyncio
from collections.abc import Collection, Sequence
from contextvars import Context
from functools import partial
from typing import Any

from irt_explorer.components.controls import Download, button, file_dropper, tabs
from irt_explorer.components.frame import panes
from irt_explorer.components.layout import fold, html, stack, switch
from irt_explorer.live.visit import Visit
from irt_explorer.pages.your_data import planning
from irt_explorer.pages.your_data.coding_controls import coding_controls
from irt_explorer.pages.your_data.coding_tab import coding_tab
from irt_explorer.pages.your_data.downloads import all_files
from irt_explorer.pages.your_data.model_controls import model_controls
from irt_explorer.pages.your_data.opening import MEGABYTES, opening
from irt_explorer.pages.your_data.options import OPTIONS
from irt_explorer.pages.your_data.parts import CSS, Actions
from irt_explorer.pages.your_data.results_tab import results_tab
from irt_explorer.pages.your_data.work import Likeness, likeness
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.report.script import script_of
from irt_explorer.report.topics import Topic, topics_for
from irt_explorer.ui.markup import Content, loading, note, tag

ANOTHER = "Open another file"


class YourData(Workspace):
    """The page that takes a file of answers to a report. Its keywords are settings of its `state`.

    page = irt_explorer.YourData(example="booklet_test", tab="groups")
    page.open(Path("test.csv"), irtcore.Coding(omitted=9, group="country"))
    """

    def layout(self) -> Any:
        def build(key: tuple[int, str]) -> Any:
            if key[1] == "open":
                return panes(self.sidebar(), self.main())
            if key[1] == "bank":
                return panes(planning.bank_controls(self), planning.planning_tab(self))
            return panes(
                None, opening(self) if key[1] == "closed" else loading(f"Reading {self.editor.name}…")
            )

        return switch(lambda: (self.n_opened, self._stage()), build, into=stack(classes="body"))

    def _stage(self) -> str:
        if self.state._plan_bank:
            return "bank"
        opened = self.opened()
        if not (opened.value and opened.value.table):
            return "reading" if opened.pending and not opened.value else "closed"
        found = self.read()
        return "reading" if found.pending and not found.value else "open"

    def sidebar(self) -> Any:
        def wanted() -> str:
            found = self.read().value
            if planning.is_planning(self) and found and found.data is not None:
                return planning.TAB
            return self.kind if self._topic() and found and found.data is not None else "coding"

        def build(kind: str) -> Any:
            if kind == planning.TAB:
                return planning.planning_controls(self, of_bank=False)
            return coding_controls(self) if kind == "coding" else model_controls(self, kind)

        name = tag("strong", self.editor.name, " (simulated)" if self.example else None, class_="file")
        close = button(self, "Close", self.close_file, "Forgets this file.")
        return [
            stack(
                html(name, css=CSS), close, display="grid", **{"grid-template-columns": "minmax(0, 1fr) auto"}
            ),
            switch(wanted, build, keep=True),
            fold(self, ANOTHER, lambda: file_dropper(self, ANOTHER, self.receive, MEGABYTES)),
        ]

    def main(self) -> Any:
        def steps(kind: str) -> Any:
            results = {topic.name: partial(results_tab, self, topic) for topic in topics_for(kind)}
            if kind == "test":
                results[planning.TAB] = partial(planning.planning_tab, self)
            return tabs(self, "tab", {"coding": partial(coding_tab, self), **results})

        told = Actions(self, lambda actions: [self._left_out(actions), self._simulation(actions)])
        return [told.pane, switch(lambda: self.kind, steps)]

    @property
    def idle(self) -> Collection[str]:
        return [name for option in OPTIONS for name, idle in option.idle(self.state).items() if idle]

    def _topic(self) -> Topic | None:
        return next((topic for topic in topics_for(self.kind) if topic.name == self.state.tab), None)

    def _left_out(self, actions: Actions) -> Content:
        """Say what a loaded coding file asks for that the results do not have."""
        options, said = {option.name: option for option in OPTIONS}, []
        for name, value in self.left_out.items():
            if name not in options:
                said.append(f"This page cannot set {name} as the coding file does.")
                continue
            control, parameter = next(iter(options[name].controls.items()))
            if control.startswith("_") and isinstance(value, str):
                said.append(
                    f"The coding file names the {parameter.label.lower()} {value}, which is not in use until "
                    f"you drop that file under “{options[name].fold}”, beside the results."
                )
            else:
                said.append(
                    f"“{parameter.label}” cannot hold the coding file's value, and keeps its usual one."
                )
        dismiss = actions.button("Dismiss", self.left_out.clear, key="left out")
        return note(actions.banner(" ".join(said), dismiss), "warning") if said else None

    def _simulation(self, actions: Actions) -> Content:
        """Make a design from the fits when that is asked for, and hand it to a simulation page."""
        if not self.simulating:
            return None
        if (fits := self.fits()).pending:
            return loading("Waiting for the fits…")
        reason = "A test like yours is made from a fitted model, and there is none."
        if fits.value and fits.value.comparison.fits:
            made = self.compute(
                "likeness", likeness, fits.value.comparison, label="Making a design", pace="slow"
            )
            if made.current:
                self.simulating = False
                # After this refresh, and outside its context, which would keep the file's data alive.
                asyncio.get_running_loop().call_soon(_go_to, self.visit, made.current, context=Context())
            if made.pending or made.current:
                return loading("Making a design like your test…")
            reason = made.error or "Making the design was cancelled."
        dismiss = actions.button("Dismiss", partial(setattr, self, "simulating", False))
        return note(actions.banner(reason, dismiss), "error")

    def script(self) -> str | None:
        if planning.is_planning(self):
            return planning.planning_script(self)
        analysis, topic = self.analysis_so_far(), self._topic()
        if not analysis or (topic and topic.needs_fits and not analysis.models):
            return None
        if not topic or topic.lacking(analysis):
            return script_of(analysis, with_fits=False)
        return script_of(analysis, topic.source(analysis), with_fits=topic.needs_fits)

    def downloads(self) -> Sequence[Download]:
        return [*planning.planning_downloads(self), *all_files(self)]


def _go_to(visit: Visit, made: Likeness) -> None:
    if (open_page := visit.open) and not visit.closed:
        visit.act(lambda: open_page(made.page).adopt(made.design))
