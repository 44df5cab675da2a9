"""How the file was read: its columns, and its codes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from irt_explorer.report.account import ROLE_LABELS, Account, ColumnRow, meaning_label
from irt_explorer.report.section import Section, bullets
from irt_explorer.tables import Entry, Shown, TableView, number
from irtcore.wording import listing


def _pooled(columns: Sequence[ColumnRow]) -> list[ColumnRow]:
    """Return one row for the columns that are alike.

    A report gets passed on, so it quotes no column that may hold names or addresses.
    """
    alike: dict[ColumnRow, list[str]] = {}
    for column in columns:
        values = column.values if column.role in ("item", "group", "booklet") else ""
        alike.setdefault(replace(column, name="", values=values), []).append(column.name)
    return [replace(column, name=", ".join(names)) for column, names in alike.items()]


def _column_table(account: Account) -> TableView:
    cells: dict[str, Callable[[ColumnRow], Shown]] = {
        "Column": lambda column: column.name,
        "Values": lambda column: Entry(column.values, column.reason),
        "Role": lambda column: ROLE_LABELS[column.role],
    }
    if account.scales:
        cells["Scale"] = lambda column: ", ".join(column.scales)
    if account.reverse:
        cells["Reversed"] = lambda column: "yes" if column.reverse else ""
    if account.rules.keys:
        cells["Key"] = lambda column: listing(column.key, last="or")
    rows = [[cell(column) for cell in cells.values()] for column in _pooled(account.columns)]
    return TableView("Columns", list(cells), rows, n_words=len(cells), name="columns")


def coding_section(account: Account) -> Section:
    reading = account.reading
    rows = [
        [code.shown, meaning_label(code.meaning, reading.kind), number(code.count, 0), f"{len(code.items):,}"]
        for code in account.codes
    ]
    codes = TableView("Codes", ["Code", "Meaning", "Cells", "Items"], rows, n_words=2, name="codes")
    layout = list(reading.layout)
    if "trailing" in reading.coding.options().get("not_reached", ()):
        layout.append("Omissions after a person's last answer are read as not reached.")
    return Section.of(account.sentence, _column_table(account), [codes, bullets("The file", layout)])
