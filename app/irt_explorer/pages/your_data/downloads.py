"""The files that the page offers. Each is made in a worker, from what the page has already computed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import pandas as pd

from irt_explorer.exports import (
    csv_bytes,
    group_tables,
    item_table,
    result_tables,
    score_table,
    workbook_bytes,
)
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.state import YourDataState
from irt_explorer.pages.your_data.work import compared
from irt_explorer.report.request import Request, chosen_pair
from irt_explorer.report.section import Section
from irt_explorer.ui.frame import Download
from irtcore.comparing.comparison import Comparison
from irtcore.data.coding.storage import coding_to_toml
from irtcore.data.responses import Responses
from irtcore.errors import ModelError

Progress = Callable[..., None]


def stem(file_name: str) -> str:
    return PurePath(file_name.removesuffix(".gz")).stem or "data"


def coding_file(editor: Editor, state: YourDataState) -> Download:
    name = f"{stem(editor.source.name)}.toml"
    settings = state.settings(editor.account.reading.kind) if editor.account else {}
    return Download("Save the coding file", name, partial(coding_to_toml, editor.coding, settings))


@dataclass(frozen=True, eq=False)
class Outputs:
    request: Request
    data: Responses
    at_hand: Comparison | None
    """Any earlier comparison. Its fits are used only if of the same data, with the same options."""
    sensitivity: Section | None
    simulated: bool

    @property
    def report(self) -> Download:
        return Download("Download the report", f"{stem(self.request.file_name)}-report.html", self._report)

    @property
    def tables(self) -> Sequence[Download]:
        name = stem(self.request.file_name)

        def as_csv(make: Callable[[Progress], pd.DataFrame]) -> Callable[[Progress], bytes]:
            return lambda progress: csv_bytes(make(progress))

        scores = as_csv(lambda progress: score_table(self.data, self.comparison(progress).fits))
        items = as_csv(lambda progress: item_table(self.comparison(progress).fits))
        groups = as_csv(lambda progress: self._groups(self.comparison(progress), progress)["groups"])
        return [
            Download("All results as Excel", f"{name}-results.xlsx", self._workbook),
            Download("Scores as CSV", f"{name}-scores.csv", scores),
            Download("Item parameters as CSV", f"{name}-items.csv", items),
            Download("Groups as CSV", f"{name}-groups.csv", groups),
        ]

    def comparison(self, progress: Progress) -> Comparison:
        comparison = compared(
            self.data, tuple(self.request.models), self.request.options, self.at_hand, progress
        )
        if not comparison.fits:
            raise ModelError(f"No model could be fitted. {next(iter(comparison.refused.values()), '')}")
        return comparison

    def _reference(self, comparison: Comparison) -> str:
        return chosen_pair(list(comparison.fits), self.request.reference, None)[0]

    def _groups(self, comparison: Comparison, progress: Progress) -> dict[str, pd.DataFrame]:
        return group_tables(comparison, self._reference(comparison), progress)

    def _workbook(self, progress: Progress) -> bytes:
        comparison = self.comparison(progress)
        return workbook_bytes(
            result_tables(comparison, reference=self._reference(comparison), progress=progress)
        )

    def _report(self, progress: Progress) -> str:
        from irt_explorer.report.document import report_html

        request = self.request
        return report_html(
            self.comparison(progress),
            request.file_name,
            request.coding,
            options=request.options,
            reference=request.reference,
            other=request.other,
            dimension=request.dimension,
            sensitivity=self.sensitivity,
            simulated=self.simulated,
            progress=progress,
        )
