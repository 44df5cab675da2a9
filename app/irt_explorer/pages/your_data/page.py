"""Your data: from a file, through its coding and a comparison of models, to a report."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.your_data import coding_view, item_view
from irt_explorer.pages.your_data.coding_step import CodingStep
from irt_explorer.pages.your_data.downloads import coding_file
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.opening import opening
from irt_explorer.pages.your_data.results_view import ResultsView
from irt_explorer.pages.your_data.state import STEPS, YourDataState
from irt_explorer.pages.your_data.work import Likeness, Read, likeness, read
from irt_explorer.report.script import script_of
from irt_explorer.resources import asset
from irt_explorer.ui.controls import button, download_button, tabs
from irt_explorer.ui.file_drop import FileDrop
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content, empty, loading, note, tag, text
from irtcore.data.coding.options import Coding
from irtcore.data.coding.storage import coding_from_toml, load_coding, settings_from_toml
from irtcore.data.files.source import Upload, load_table
from irtcore.data.files.table import Table
from irtcore.data.limits import MAX_BYTES
from irtcore.errors import DataError
from irtcore.messages import worded
from irtcore.wording import listing

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

DROP = "Drop a file here, or click to choose one"
FORMATS = (
    f"CSV, TSV, Excel, SPSS, Stata or Parquet, up to {MAX_BYTES // 10**6} MB. "
    "One row for each person, or one for each answer."
)
_CODING_BYTES = 5_000_000


class YourData(Page):
    State = YourDataState

    def __init__(self, visit: "Visit", name: str) -> None:
        super().__init__(visit, name)
        self.editor: Editor | None = None
        self._example = ""
        self._earlier: tuple[str, Coding] | None = None
        """The last file's name and coding, which may serve the next."""
        self._simulating = False
        self._file_drop = FileDrop(self._receive, MAX_BYTES)
        self._coding_drop = FileDrop(self._load_coding, _CODING_BYTES)
        if visit.options.file:
            self.open(visit.options.file)

    # The file

    def open(self, source: Upload | Path | None, coding: Coding | None = None, example: str = "") -> None:
        """Replace the open file. A path comes only from the command line or the examples."""
        if self.editor and self.editor.coding.options() and not self._example:
            self._earlier = self.editor.source.name, self.editor.coding
        self.forget()
        self.editor = Editor(source, coding or Coding(), simulated=bool(example)) if source else None
        self._simulating = False
        self._example = self.state.example = example

    def _receive(self, name: str, content: bytes) -> None:
        self.open(Upload(name, content))
        self.state.tab = "coding"

    def _close_file(self) -> None:
        self.open(None)
        self._earlier, self.state.tab = None, "coding"

    def _open_example(self, name: str) -> None:
        self.open(asset("examples", f"{name}.csv"), load_coding(asset("examples", f"{name}.toml")), name)

    def _load_coding(self, _: str, content: bytes) -> None:
        if self.editor:
            self.editor.change(coding_from_toml(content))
            if left_out := self.state.restore(settings_from_toml(content)):
                raise DataError(
                    f"The coding was loaded without {listing(left_out)}, which this page cannot set."
                )

    def linked(self) -> dict[str, Any]:
        """A link can reproduce only an example, and only with the coding that it comes with."""
        unchanged = self._example and self.editor and not self.editor.can_undo
        changed = {
            name: value for name, value in super().linked().items() if value != self.State.param[name].default
        }
        return changed | {"example": self._example} if unchanged else {}

    def _table(self) -> Result[Table]:
        if self.state.example and self.state.example != self._example:
            self._open_example(self.state.example)
        if not (editor := self.editor):
            return Result()
        given = editor.source, editor.coding.sheet, editor.coding.encoding
        return self.compute("table", load_table, *given, label="Reading the file", pace="slow")

    def _read(self) -> Result[Read]:
        if (table := self._table().current) is None or not self.editor:
            return Result(pending=True)
        return self.compute("read", read, table, self.editor.coding, label="Reading the codes", pace="slow")

    def _results(self) -> ResultsView | None:
        """Return the later steps, once the file can be read."""
        found = self._read().current
        return ResultsView(self, self.editor, found.data) if found and found.data and self.editor else None

    # Views

    def sidebar(self) -> Content:
        if (table := self._table().value) is None or not (editor := self.editor):
            return None
        name = tag("strong", editor.source.name, " (simulated)" if editor.simulated else None, class_="file")
        close = button("Close", self._close_file, "Forgets this file.", name="Close the file")
        head = tag("div", name, close, class_="file-head")
        if self.state.tab == "coding" or not (results := self._results()):
            loader = self._coding_drop.render("Load a coding file", accept=".toml")
            coding = CodingStep(self, editor, table, self._read()).sidebar(loader, self._earlier)
            return [head, self._file_drop.render("Open another file"), coding]
        if not (outputs := results.outputs):
            return [head, results.settings()]
        help = "Carries the fitted values to a simulation, where the truth is known and the bias can be seen."
        buttons = [
            download_button(outputs.report, primary=True),
            download_button(outputs.tables[0]),
            button("Simulate a test like mine", partial(setattr, self, "_simulating", True), help),
        ]
        return [head, results.settings(), tag("div", buttons, class_="outputs")]

    def main(self) -> Content:
        table = self._table()
        if not self.editor or table.error or table.cancelled:
            return opening(self._file_drop.render(DROP, FORMATS), self._refusal(table), self._open_example)
        if table.value is None:
            return loading(f"Reading {self.editor.source.name}…")
        results = self._results()
        found = self._read().value
        steps = STEPS[found.reading.kind if found else "test"]
        if found and self.state.tab not in ("coding", *steps):
            self.state.tab = steps[0]
        coding = partial(CodingStep, self, self.editor, table.value, self._read())
        proceed = partial(setattr, self.state, "tab", steps[0])
        views: dict[str, Callable[[], Content]] = {"coding": lambda: coding().main(proceed)}
        views |= {step: partial(results.step, step) if results else self._not_yet for step in steps}
        return [self._simulation(results), tabs(self.state, "tab", views)]

    def _refusal(self, table: Result[Table]) -> Content:
        if not self.editor or not table.error:
            return None
        said = note([tag("strong", self.editor.source.name), ": ", worded(table.error)], "error")
        coding = self.editor.coding
        if coding.sheet or coding.encoding or re.search("sheet|encoding", table.error):
            return [said, tag("div", item_view.file_options(self.editor, None), class_="toolbar")]
        return said

    def _not_yet(self) -> Content:
        if self._read().pending:
            return loading("Reading the codes…")
        back = button("Go to the coding", partial(setattr, self.state, "tab", "coding"), primary=True)
        return empty(
            "The coding is not settled yet", text("Nothing is guessed that could change a result."), back
        )

    def _simulation(self, results: ResultsView | None) -> Content:
        """Make a design from the fits when that is asked for, and hand it to a simulation page."""
        if not self._simulating or not results:
            return None
        fits = results.comparison
        if fits.pending:
            return loading("Waiting for the fits…")
        if not fits.current or not fits.current.fits:
            self._simulating = False
            return None
        made = self.compute("likeness", likeness, fits.current, label="Making a design", pace="slow")
        if made.current:
            self._simulating = False
            # After this rendering, and outside its context, which would keep the file's data alive.
            asyncio.get_running_loop().call_soon(_go_to, self.visit, made.current, context=Context())
        if made.error:
            return coding_view.banner(
                "error", made.error, button("Dismiss", partial(setattr, self, "_simulating", False))
            )
        return made.show(lambda _: None, "Making a design like your test…")

    def script(self) -> str | None:
        results = self._results()
        outputs = results and results.outputs
        return script_of(outputs.request, outputs.data, self.state.tab == "sensitivity") if outputs else None

    def downloads(self) -> Sequence[Download]:
        if self._table().value is None or not (editor := self.editor):
            return ()
        results = self._results()
        outputs = results and results.outputs
        files = [*([outputs.report, *outputs.tables] if outputs else []), coding_file(editor, self.state)]
        if editor.simulated and isinstance(editor.source, Path):
            files.append(Download("The simulated file", editor.source.name, editor.source.read_bytes))
        return files


def _go_to(visit: "Visit", made: Likeness) -> None:
    page: Any = visit.page(made.page)
    page.adopt(made.design)
    visit.open(made.page)
    visit.refresh()
