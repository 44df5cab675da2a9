"""The tables of columns and of codes. The page fills their cells with controls, and the report with words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from markupsafe import Markup

from irt_explorer.report.account import ROLE_LABELS, Account, CodeRow, ColumnRow, meaning_label
from irt_explorer.report.section import (
    MOST_ROWS,
    Section,
    bullets,
    figure_row,
    figures,
    more_rows,
    titled,
)
from irt_explorer.ui.markup import Content, joined, tag
from irt_explorer.ui.tables import table
from irtcore.wording import listing


def column_table(
    columns: Sequence[ColumnRow],
    cells: Mapping[str, Callable[[ColumnRow], Content]],
    name: Callable[[ColumnRow], Content] = lambda column: column.name,
) -> Markup:
    rows = [
        figure_row(
            name(column),
            [
                joined(
                    tag("span", column.values, class_="values"), column.reason and tag("small", column.reason)
                ),
                *(joined(cell(column)) for cell in cells.values()),
            ],
        )
        for column in columns
    ]
    return table("Columns", ["Column", "Values", *cells], rows, name="columns")


def code_table(codes: Sequence[CodeRow], meaning: Callable[[CodeRow], Content]) -> Markup:
    rows = [
        figure_row(
            code.shown,
            [
                code.count,
                figures(tag("span", f"{len(code.items):,}", title=listing(code.items, 20))),
                joined(meaning(code)),
            ],
        )
        for code in codes
    ]
    return table("Codes", ["Code", "Cells", "Items", "Meaning"], rows, name="codes")


def _pooled(columns: Sequence[ColumnRow]) -> list[ColumnRow]:
    """Return one row for the columns that are alike.

    A report gets passed on, so it quotes no column that may hold names or addresses.
    """
    alike: dict[ColumnRow, list[str]] = {}
    for column in columns:
        values = column.values if column.role in ("item", "group", "booklet") else ""
        alike.setdefault(replace(column, name="", values=values), []).append(column.name)
    return [replace(column, name=", ".join(names)) for column, names in alike.items()]


def coding_section(account: Account) -> Section:
    reading = account.reading
    cells: dict[str, Callable[[ColumnRow], Content]] = {"Role": lambda column: ROLE_LABELS[column.role]}
    if account.scales:
        cells["Scale"] = lambda column: ", ".join(column.scales)
    if account.reverse:
        cells["Reversed"] = lambda column: "yes" if column.reverse else ""
    if account.rules.keys:
        cells["Key"] = lambda column: listing(column.key, last="or")
    pooled = _pooled(account.columns)
    columns = column_table(pooled[:MOST_ROWS], cells), more_rows(len(pooled), MOST_ROWS)
    codes = code_table(account.codes[:MOST_ROWS], lambda code: meaning_label(code.meaning, reading.kind))
    layout = list(reading.layout)
    if "trailing" in reading.coding.options().get("not_reached", ()):
        layout.append("Omissions after a person's last answer are read as not reached.")
    beside = joined(codes, more_rows(len(account.codes), MOST_ROWS), bullets("The file", layout))
    return Section(account.sentence, [[titled("Columns", columns), titled("Codes", beside)]])
