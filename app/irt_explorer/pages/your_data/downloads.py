"""The files that the page offers. Each is made in a worker, from what the page has already computed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import pandas as pd

from irt_explorer.exports import csv_bytes, result_tables, workbook_bytes
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.work import compared
from irt_explorer.report.groups import has_groups
from irt_explorer.report.request import Request, chosen_pair
from irt_explorer.report.section import Section
from irt_explorer.ui.frame import Download
from irtcore.data.coding_file import coding_to_toml
from irtcore.data.responses import Responses
from irtcore.errors import ModelError
from irtcore.results.comparison import Comparison
from irtcore.results.group_comparison import compare_groups

Progress = Callable[..., None]


def stem(file_name: str) -> str:
    return PurePath(file_name.removesuffix(".gz")).stem or "data"


def coding_file(editor: Editor) -> Download:
    name = f"{stem(editor.source.name)}.toml"
    return Download("Save the coding file", name, partial(coding_to_toml, editor.coding))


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

        def sheet(key: str) -> Callable[[Progress], bytes]:
            return lambda progress: csv_bytes(self._tables(progress)[key])

        return [
            Download(
                "All results as Excel",
                f"{name}-results.xlsx",
                lambda progress: workbook_bytes(self._tables(progress)),
            ),
            Download("Scores as CSV", f"{name}-scores.csv", sheet("scores")),
            Download("Item parameters as CSV", f"{name}-items.csv", sheet("items")),
            Download("Groups as CSV", f"{name}-groups.csv", sheet("groups")),
        ]

    def comparison(self, progress: Progress) -> Comparison:
        comparison = compared(
            self.data, tuple(self.request.models), self.request.options, self.at_hand, progress
        )
        if not comparison.fits:
            raise ModelError(f"No model could be fitted. {next(iter(comparison.refused.values()), '')}")
        return comparison

    def _tables(self, progress: Progress) -> dict[str, pd.DataFrame]:
        comparison = self.comparison(progress)
        reference, _ = chosen_pair(list(comparison.fits), self.request.reference, None)
        groups = (
            compare_groups(comparison, reference, dimension=self.request.dimension)
            if has_groups(self.data)
            else None
        )
        return result_tables(self.data, comparison.fits, groups)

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
