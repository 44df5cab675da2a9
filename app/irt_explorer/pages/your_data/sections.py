"""A section of the report as Panel components."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

from irt_explorer.components.charts import chart
from irt_explorer.components.layout import fold, grid, html, stack, switch
from irt_explorer.components.tables import TableColumn, data_table
from irt_explorer.pages.your_data.parts import CSS, Actions
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.plots.description import Chart
from irt_explorer.report.markup import block_html
from irt_explorer.report.section import Block, Bullets, Section
from irt_explorer.tables import TableView
from irt_explorer.ui.markup import Content, headline, tag, text
from irtcore.messages import Remedy

_LONG = 100
"""Past so many rows a table is a Tabulator, which holds them all."""


def section_parts(page: Workspace, now: Callable[[], Section | None]) -> Any:
    """Return a layout that follows the section. Its first row stays as it is when the others are added."""

    def heading(section: Section | None) -> Any:
        return section and _with_remedies(page, headline(section.sentence), section.remedies)

    def rows(which: slice) -> Any:
        return switch(lambda: section.rows[which] if (section := now()) else (), partial(_rows, page))

    return stack(switch(now, heading), rows(slice(1)), rows(slice(1, None)))


def _rows(page: Workspace, rows: tuple[tuple[Block, ...], ...]) -> Any:
    built = [[_block(page, block) for block in row] for row in rows]
    return [row[0] if len(row) == 1 else grid(*row, least=19) for row in built]


def _with_remedies(page: Workspace, words: Content, remedies: tuple[Remedy, ...]) -> Any:
    if not remedies:
        return html(words, css=CSS)
    return Actions(page, lambda actions: [words, tag("div", actions.remedies(remedies), class_="row")]).pane


def _block(page: Workspace, block: Block) -> Any:
    if isinstance(block, Chart):
        return chart(page, lambda: block, static=True)
    if isinstance(block, TableView):
        return _table(page, block)
    return _with_remedies(page, block_html(block), block.remedies if isinstance(block, Bullets) else ())


def _table(page: Workspace, table: TableView) -> Any:
    def body() -> Any:
        note = table.note and text(table.note, muted=True)
        if len(table.rows) <= _LONG:
            return html([replace(table, most=_LONG).html(), note], css=CSS)
        cells = [[str(cell) for cell in row] for row in table.rows]
        columns: list[TableColumn[list[str]]] = [
            TableColumn(str(heading), itemgetter(at), least=100, number=at >= table.n_words)
            for at, heading in enumerate(table.headings)
        ]
        return [data_table(page, table.title, lambda: cells, columns), note or None]

    return fold(page, table.title, body) if table.folded else stack(tag("h3", table.title), body())
