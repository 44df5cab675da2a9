"""Tables that are long or edited. They are Panel's Tabulator, which draws only the rows in view."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Generic, TypeVar

import pandas as pd
import panel as pn
from panel.io import JSCode

from irt_explorer.components.custom import look
from irt_explorer.components.layout import after_scripts, update
from irt_explorer.live.visit import live

Row = TypeVar("Row")

# Tabulator's scrolling box takes the focus but has no role, which hides the rows from a screen reader's grid.
_TITLE = JSCode("""(title) => {
  const grid = title.getTable().element
  grid.removeAttribute("aria-owns")
  grid.querySelector(".tabulator-tableholder").role = "rowgroup"
  grid.querySelector(".tabulator-table").role = "none"
  return title.getValue()
}""")


@dataclass(frozen=True)
class TableColumn(Generic[Row]):
    title: str
    text: Callable[[Row], str]
    on_edit: Callable[[Row, str], object] | None = None
    options: Sequence[str] = ()
    """What an edit chooses from; without any, it is typed. They become HTML, so never a visitor's text."""
    on_click: Callable[[Row], object] | None = None
    least: int = 70
    """Its least width in pixels, and its share of any more."""
    number: bool = False


def data_table(
    page: Any,
    label: str,
    rows: Callable[[], Sequence[Row] | None],
    columns: Sequence[TableColumn[Row]],
    hidden: Callable[[], Collection[str]] = tuple,
    height: str = "max(20rem, 64vh)",
) -> Any:
    """Return a table that follows `rows`. While that returns None, the table stays as the visitor left it.

    `hidden` returns the titles of columns to leave out. Past `height`, the table scrolls.
    """
    fields = {f"c{at}": column for at, column in enumerate(columns)}
    shown: list[Row] = []
    drawn: list[list[str]] | None = None

    def frame(cells: list[list[str]]) -> pd.DataFrame:
        return pd.DataFrame(cells, columns=list(fields), dtype=object)

    table = pn.widgets.Tabulator(
        frame([]),
        titles={name: escape(column.title) for name, column in fields.items()},
        title_formatters={"c0": _TITLE},
        formatters={name: {"type": "plaintext"} for name in fields},
        editors={name: _editor(column) for name, column in fields.items()},
        text_align={name: "right" for name, column in fields.items() if column.number},
        header_align={name: "right" for name, column in fields.items() if column.number},
        configuration={
            "maxHeight": height,
            "columns": _settings(fields),
            "columnDefaults": {"resizable": False},
        },
        layout="fit_columns",
        pagination=None,
        show_index=False,
        selectable=False,
        sortable=False,
        sizing_mode="stretch_width",
        **look("table.css"),
    )

    def view() -> tuple[Sequence[Row] | None, list[str]]:
        left_out = hidden()
        return rows(), [name for name, column in fields.items() if column.title in left_out]

    def draw(found: tuple[Sequence[Row] | None, list[str]]) -> None:
        nonlocal drawn
        if found[0] is not None:
            shown[:] = found[0]
            update(table, {"hidden_columns": found[1]})
            if (cells := [[column.text(one) for column in columns] for one in shown]) != drawn:
                table.value, drawn = frame(cells), cells

    def edited(event: Any) -> None:
        nonlocal drawn
        drawn = None  # If the edit is refused, the cell must go back.
        page.visit.act(fields[event.column].on_edit, shown[event.row], str(event.value or ""))

    def clicked(event: Any) -> None:
        if action := fields[event.column].on_click:
            page.visit.act(action, shown[event.row])

    table.on_edit(edited)
    table.on_click(clicked)
    return after_scripts(page.visit, live(table, view, draw), label)


def _editor(column: TableColumn[Any]) -> dict[str, Any] | None:
    if not column.on_edit:
        return None
    return {"type": "list", "values": list(column.options)} if column.options else {"type": "input"}


def _settings(fields: Mapping[str, TableColumn[Any]]) -> list[dict[str, Any]]:
    def kind(column: TableColumn[Any]) -> str:
        return (
            "chosen"
            if column.options
            else "typed"
            if column.on_edit
            else "link"
            if column.on_click
            else "plain"
        )

    return [
        {"field": name, "cssClass": kind(column), "minWidth": column.least, "widthGrow": column.least / 70}
        for name, column in fields.items()
    ]
