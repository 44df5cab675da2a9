"""What the page holds and knows: the file, its reading, and the fits. The views are built on this."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from irt_explorer.live.result import Result
from irt_explorer.live.visit import Visit
from irt_explorer.pages.base import Page
from irt_explorer.pages.your_data import work
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.state import YourDataState
from irt_explorer.report.account import Account, account_of
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.scale import typed_scale
from irt_explorer.resources import asset
from irtcore.data.coding.options import Coding
from irtcore.data.coding.storage import coding_from_toml, load_coding, settings_from_toml
from irtcore.data.files.source import Upload
from irtcore.data.responses import Responses
from irtcore.errors import DataError, ModelError
from irtcore.messages import Remedy

_OF_CODING = {field.name for field in fields(Coding)}


class Workspace(Page):
    State = YourDataState

    def __init__(self, visit: Visit | None = None, name: str | None = None, **settings: Any) -> None:
        super().__init__(visit, name, **settings)
        self.editor = Editor(self.visit.options.file)
        self.example = ""
        self.n_opened = 0
        self.earlier: tuple[str, Coding, dict[str, Any]] | None = None
        """The last file's name, coding and changed settings, which may serve the next."""
        self.left_out: dict[str, Any] = {}
        """The settings of a loaded coding file that the page could not take up."""
        self.simulating = False
        self.state.param.watch(self._follow_example, "example")
        self._follow_example()

    # The file

    def open(self, source: Upload | Path | None, coding: Coding | None = None, example: str = "") -> None:
        """Open `source`, a path or an upload, with any `coding`, and start from the usual settings.

        `example` is its name if it is a bundled example. A path never comes from a visitor.
        """
        if not self.example and (self.editor.coding.options() or self.state.changed):
            self.earlier = self.editor.name, self.editor.coding, self.state.changed
        self._replace(None, None, "")
        self.reset()
        self._replace(source, coding, example)
        self.state.example = example

    def receive(self, name: str, content: bytes) -> None:
        self._asking(f"Open {name}", lambda: self.open(Upload(name, content)))

    def open_example(self, name: str) -> None:
        self._asking("Open the example", lambda: self.open(*_example(name)))

    def close_file(self) -> None:
        def close() -> None:
            self.open(None)
            self.earlier = None

        self._asking("Close the file", close)

    def reset(self) -> None:
        """An address resets the page before it applies its settings, which must not cost unsaved work."""
        if not self.unsaved:
            super().reset()

    @property
    def unsaved(self) -> bool:
        opened = self.result("table").value
        if isinstance(self.editor.source, Upload):
            return self.editor.edited or not (opened and opened.refusal)
        unlinked = [name for name in self.state.changed if name.startswith("_") or not self.example]
        return bool(self.editor.source and (self.editor.edited or unlinked))

    def linked(self) -> dict[str, Any]:
        """A link can reproduce only an example, with the coding that it comes with."""
        if not self.example or self.unsaved:
            return {}
        given = {"example": self.example} | super().linked()
        return {name: value for name, value in given.items() if value != self.State.param[name].default}

    def _replace(self, source: Upload | Path | None, coding: Coding | None, example: str) -> None:
        self.forget()
        self.editor, self.example, self.left_out = Editor(source, coding), example, {}
        self.n_opened, self.simulating = self.n_opened + 1, False

    def _follow_example(self, *_: object) -> None:
        """Open the example that an address or a program names, and leave the other settings as given."""
        wanted = self.state.example
        if wanted == self.example:
            return
        if self.unsaved:
            self.state.example = self.example
            if wanted:
                self.open_example(wanted)
        else:
            self._replace(*_example(wanted) if wanted else (None, None, ""))

    def _asking(self, label: str, action: Callable[[], object]) -> None:
        if self.unsaved and not self._refused:
            question = (
                f"This discards {self.editor.name}, with its coding, settings and results. "
                "To keep the coding and settings, save the coding file first."
            )
            self.confirm("Discard your work?", question, label, action)
        else:
            action()

    @property
    def _refused(self) -> bool:
        """Whether no table was ever found in the file."""
        opened = self.result("table").value
        return bool(opened and opened.refusal and not self.editor.account)

    # The coding and the settings

    def load_coding(self, _: str, content: bytes) -> None:
        coding, settings = coding_from_toml(content), settings_from_toml(content)
        self.editor.change(coding)
        self.left_out = self.state.restore(settings)

    def use_earlier(self) -> None:
        if self.earlier:
            self.editor.change(self.earlier[1])
            self.state.param.update(self.earlier[2])

    def can_accept(self, remedy: Remedy) -> bool:
        return remedy.complete and all(
            name in _OF_CODING or self.state.knows(name) for name in remedy.options
        )

    def accept(self, remedy: Remedy) -> None:
        """Apply a remedy's options to the coding or to the models, whichever each belongs to."""
        of_coding = {name: value for name, value in remedy.options.items() if name in _OF_CODING}
        self.editor.change(self.editor.coding.accept(Remedy(remedy.words, of_coding)))
        self.state.take_up({name: value for name, value in remedy.options.items() if name not in of_coding})

    # What is computed, each step from the one before. A view that calls one of these asks for its work.

    def opened(self) -> Result[work.Opened]:
        if not (source := self.editor.source):
            return Result()
        given = source, self.editor.coding.sheet, self.editor.coding.encoding
        return self.compute("table", work.opened, *given, label="Reading the file", pace="slow")

    def read(self) -> Result[work.Read]:
        opened = self.opened().current
        if not (opened and opened.table):
            return Result(self.result("read").value, stale=True, pending=True)
        given = opened.table, self.editor.coding
        return self.compute("read", work.read, *given, label="Reading the codes", pace="slow")

    def refusal(self) -> str:
        """Return why the file cannot be read with the present coding, if that is so."""
        found = self.read()
        return found.error or (found.current.refusal if found.current else "")

    def account(self) -> Account | None:
        """Return the account of the present coding, or while that is refused the last one. None meanwhile."""

        def listed() -> Account | None:
            editor, found, opened = self.editor, self.read().current, self.opened().current
            if found and found.reading and opened:
                given = found.reading, editor.find, opened.table
                if not (account := self.compute("account", account_of, *given, label="Listing").current):
                    return None
                editor.account = account
            elif not self.refusal():
                return None
            editor.entered = {}
            return editor.account

        return self.once("account", listed)

    def data(self) -> Responses | None:
        found = self.read().current
        return found.data if found else None

    @property
    def kind(self) -> str:
        """Of the items, as they were last read."""
        found = self.result("read").value
        reading = (found and found.reading) or (self.editor.account and self.editor.account.reading)
        return reading.kind if reading else "test"

    def fits(self) -> Result[work.Compared]:
        if (data := self.data()) is None:
            return Result(pending=self.read().pending)
        given = data, self.state.models(data.kind), self.state.options(data.kind)
        return self.compute("fits", work.compared, *given, label="Fitting", pace="slow")

    def analysis(self, fits: work.Compared | None = None) -> FileAnalysis | None:
        """Return what is asked for, with these fits. None while the coding is not settled."""
        if (data := self.data()) is None:
            return None
        editor, state = self.editor, self.state
        return FileAnalysis(
            editor.name,
            editor.coding,
            data,
            state.models(data.kind),
            state.options(data.kind),
            fits.comparison if fits else None,
            state.reference,
            state.other,
            editor.dimension if editor.dimension in list(data.scales)[1:] else None,
            None if self.scale_refusal() else typed_scale(state.scale, state.cuts, data.kind),
            state.score,
        )

    def scale_refusal(self) -> str:
        """Return why what is typed is no reporting scale, if that is so."""
        try:
            typed_scale(self.state.scale, self.state.cuts, self.kind)
        except (DataError, ModelError) as error:
            return str(error)
        return ""

    def analysis_so_far(self) -> FileAnalysis | None:
        """Return the analysis with the fits if they are all at hand, and ask for none."""
        known, analysis = self.result("fits").current, self.analysis()
        return self.analysis(known) if known and analysis and known.answers(analysis) else analysis


def _example(name: str) -> tuple[Path, Coding, str]:
    return asset("examples", f"{name}.csv"), load_coding(asset("examples", f"{name}.toml")), name
