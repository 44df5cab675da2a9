"""The files that the page offers. Each is made in a worker, which first fits any model still lacking."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from irt_explorer import exports
from irt_explorer.components.controls import Download
from irt_explorer.pages.your_data.work import Compared, compared
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.topics import TOPICS, Made
from irtcore.comparing.comparison import Comparison
from irtcore.data.coding.storage import coding_to_toml
from irtcore.errors import DataError, ModelError
from irtcore.messages import worded

Progress = Callable[..., None]


@dataclass(frozen=True, eq=False)
class Order:
    """What the page showed when a file was asked for, with every model fitted."""

    analysis: FileAnalysis
    comparison: Comparison
    n_plausible: int
    simulated: bool
    made: Mapping[str, Made]
    """The sections at hand, by topic. They may be of earlier settings."""
    progress: Progress


def _report(order: Order) -> str:
    from irt_explorer.report.document import report_html
    from irt_explorer.report.drawing import drawing_process

    analysis, made = order.analysis, order.made
    ready = {
        topic.name: made[topic.name].section
        for topic in TOPICS
        if topic.name in made and made[topic.name].inputs == topic.inputs(analysis)
    }
    with drawing_process() as drawing:
        return report_html(
            order.comparison,
            analysis.file_name,
            analysis.coding,
            options=analysis.options,
            reference=analysis.reference,
            other=analysis.other,
            dimension=analysis.dimension,
            scale=analysis.scale,
            score=analysis.score,
            ready=ready,
            simulated=order.simulated,
            progress=order.progress,
            drawing=drawing,
        )


def _workbook(order: Order) -> bytes:
    reference, scale = order.analysis.reference, order.analysis.scale
    tables = exports.result_tables(order.comparison, order.analysis.score, reference, order.progress, scale)
    return exports.workbook_bytes(tables)


def _groups(order: Order) -> Any:
    return exports.group_tables(order.comparison, order.analysis.reference, order.progress)["groups"]


def _saved_fits(order: Order) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for label, fit in order.comparison.fits.items():
            archive.writestr(exports.fit_file_name(label), fit.to_json())
    return content.getvalue()


REPORT, WORKBOOK = "Download the report", "All results as Excel"
PLAUSIBLE, SAVED_FITS = "Plausible values as CSV", "Saved fits, to score new persons"
FILES: dict[str, tuple[str, Callable[[Order], Any]]] = {
    REPORT: ("report.html", _report),
    WORKBOOK: ("results-{score}.xlsx", _workbook),
    "Scores as CSV": (
        "scores-{score}.csv",
        lambda order: exports.score_table(order.analysis.data, order.comparison.fits, order.analysis.score),
    ),
    "Item parameters as CSV": ("items.csv", lambda order: exports.item_table(order.comparison.fits)),
    "Groups as CSV": ("groups.csv", _groups),
    PLAUSIBLE: (
        "plausible-values.csv",
        lambda order: exports.plausible_table(order.analysis.data, order.comparison.fits, order.n_plausible),
    ),
    SAVED_FITS: ("fits.zip", _saved_fits),
}
"""By label, the end of the file's name and the function that makes it."""


def _stem(page: Workspace) -> str:
    return PurePath(page.editor.name.removesuffix(".gz")).stem or "data"


def result_file(page: Workspace, label: str) -> Download:
    ending, make = FILES[label]
    analysis, score, simulated = page.analysis(), page.state.score, bool(page.example)
    n, refusal = page.state.n_plausible, page.scale_refusal() if label in (REPORT, WORKBOOK) else ""
    at_hand: Compared | None = page.result("fits").value
    made = {topic.name: known for topic in TOPICS if (known := page.result(f"topic/{topic.name}").value)}

    def content(progress: Progress) -> Any:
        if analysis is None:
            raise DataError("There are no results until the coding is settled.")
        if refusal:
            raise DataError(refusal)
        fits = at_hand
        if not (fits and fits.answers(analysis)):
            fits = compared(analysis.data, analysis.models, analysis.options, at_hand, progress)
        comparison = fits.comparison
        if not comparison.fits:
            reason = next(iter(comparison.refused.values()), "Tick at least one.")
            raise ModelError(f"No model could be fitted. {worded(reason)}")
        return make(Order(replace(analysis, comparison=comparison), comparison, n, simulated, made, progress))

    return Download(label, f"{_stem(page)}-{ending.format(score=score)}", content)


def coding_file(page: Workspace) -> Download:
    settings = page.state.settings(page.kind) if page.editor.account or page.data() else {}
    content = partial(coding_to_toml, page.editor.coding, settings)
    return Download("Save the coding file", f"{_stem(page)}.toml", content)


def all_files(page: Workspace) -> list[Download]:
    if not (source := page.editor.source):
        return []
    results = [result_file(page, label) for label in FILES] if page.data() else []
    example = (
        [Download("The simulated file", source.name, source.read_bytes)] if isinstance(source, Path) else []
    )
    return [*results, coding_file(page), *(example if page.example else [])]
