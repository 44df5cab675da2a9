"""The tables in which the user confirms or changes what each column, code and option means."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from irt_explorer.components.tables import TableColumn, data_table
from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.report.account import (
    BY_KEY,
    ROLE_LABELS,
    Account,
    CodeRow,
    ColumnRow,
    choice_items,
    meaning_label,
    options_of_item,
)
from irt_explorer.tables import percent
from irtcore.data.coding.meanings import UNCLEAR, Meaning
from irtcore.data.coding.options import Coding
from irtcore.data.files.codes import Code, code_order
from irtcore.data.responses import MISSING_KINDS
from irtcore.errors import DataError
from irtcore.wording import listing

OPEN = "⚠ Choose…"
MOST_OPTIONS = 8
"""How many options of an item can be clicked. Any can be typed."""


def known(page: Workspace) -> Account:
    """Return the last account. The controls that need one are shown only when there is one."""
    assert page.editor.account is not None
    return page.editor.account


def edited(page: Workspace, edit: Callable[..., Coding], *given: Any) -> Coding:
    """Return the coding after one of `edits`."""
    return edit(page.editor.coding, known(page), *given)


def _apply(page: Workspace, edit: Callable[..., Coding], *given: Any) -> None:
    page.editor.change(edited(page, edit, *given))


def _rows(page: Workspace, rows: Callable[[Account], Sequence[Any]]) -> Callable[[], Sequence[Any] | None]:
    return lambda: rows(account) if (account := page.account()) else None


def column_table(page: Workspace) -> Any:
    roles = {label: role for role, label in ROLE_LABELS.items()}
    places: dict[str, int] = {}

    def in_first_order(account: Account) -> list[ColumnRow]:
        """A row stays where it was when its role changes."""
        return sorted(account.columns, key=lambda column: places.setdefault(column.name, len(places)))

    def set_role(column: ColumnRow, label: str) -> None:
        if label in roles:
            _apply(page, edits.with_role, [column.name], roles[label])

    def of_item(edit: Callable[..., Coding], column: ColumnRow, value: Any) -> None:
        if column.role != "item":
            raise DataError(f"{column.name} is not an item. Give it that role first.")
        _apply(page, edit, [column.name], value)

    def hidden() -> list[str]:
        account = known(page)
        rating = account.reading.kind == "rating"
        return ["Scale"] * (not rating and not account.scales) + ["Reversed"] * (
            not rating and not account.reverse
        )

    columns: list[TableColumn[ColumnRow]] = [
        TableColumn(
            "Column", lambda row: row.name, on_click=lambda row: page.editor.look_for(row.name), least=90
        ),
        TableColumn("Values", lambda row: " · ".join(filter(None, (row.values, row.reason))), least=130),
        TableColumn("Role", lambda row: ROLE_LABELS.get(row.role, OPEN), set_role, list(roles), least=110),
        TableColumn("Scale", lambda row: ", ".join(row.scales), partial(of_item, edits.with_scale)),
        TableColumn(
            "Reversed",
            lambda row: "" if row.role != "item" else "Yes" if row.reverse else "No",
            lambda row, answer: of_item(edits.with_reversed, row, answer == "Yes"),
            ["No", "Yes"],
            least=80,
        ),
    ]
    return data_table(page, "Columns", _rows(page, in_first_order), columns, hidden)


def code_table(page: Workspace) -> Any:
    kind = page.kind
    offered: list[Meaning] = [*MISSING_KINDS.values(), *[BY_KEY] * (kind == "test"), *range(11)]
    offered += range(-1, -6, -1) if kind == "rating" else ()
    meanings = {meaning_label(meaning, kind): meaning for meaning in offered}

    def code(row: CodeRow) -> str:
        return row.shown + ("" if row.everywhere else f" on {listing(row.items, 2)}")

    def meaning(row: CodeRow) -> str:
        if row.meaning == UNCLEAR:
            return OPEN
        label = meaning_label(row.meaning, kind)
        return f"⚠ {label}, apart from the other answers" if row.doubted else label

    def set_meaning(row: CodeRow, label: str) -> None:
        if label in meanings:
            _apply(page, edits.with_meaning, row, meanings[label])

    columns: list[TableColumn[CodeRow]] = [
        TableColumn("Code", code, least=75),
        TableColumn("Cells", lambda row: f"{row.count:,}", least=65, number=True),
        TableColumn("Items", lambda row: f"{len(row.items):,}", least=55, number=True),
        TableColumn("Meaning", meaning, set_meaning, list(meanings), least=190),
    ]
    return data_table(page, "Codes", _rows(page, lambda account: account.codes), columns)


def keyed_items(page: Workspace) -> dict[str, dict[Code, int]]:
    """Return how many chose each option, for the multiple-choice items that are found."""

    def listed() -> dict[str, dict[Code, int]]:
        account = known(page)
        found = {column.name for column in account.columns}
        return {item: options_of_item(account, item) for item in choice_items(account) if item in found}

    return page.once(f"keyed {id(page.editor.account)}", listed)


def key_table(page: Workspace) -> Any:
    def key(item: str) -> list[Code]:
        return sorted(known(page).rules.keys.get(item, ()), key=code_order)

    def option(at: int, item: str) -> str:
        counts = keyed_items(page)[item]
        for code in list(counts)[at : at + 1]:
            share = percent(counts[code] / sum(counts.values()), 0)
            return f"{'✓ ' * (code in key(item))}{str(code).upper()} · {share}"
        return ""

    def choose(at: int, item: str) -> None:
        for code in list(options_of_item(known(page), item))[at : at + 1]:
            _apply(page, edits.with_key, item, code)

    def hidden() -> list[str]:
        most = max(map(len, keyed_items(page).values()), default=0)
        return [f"Option {at + 1}" for at in range(most, MOST_OPTIONS)]

    columns: list[TableColumn[str]] = [
        TableColumn("Item", str, least=90),
        TableColumn(
            "Key",
            lambda item: " ".join(map(str, key(item))).upper(),
            partial(_apply, page, edits.with_typed_key),
            least=45,
        ),
        *(
            TableColumn(f"Option {at + 1}", partial(option, at), on_click=partial(choose, at), least=50)
            for at in range(MOST_OPTIONS)
        ),
    ]
    return data_table(
        page, "Answer key", _rows(page, lambda _: list(keyed_items(page))), columns, hidden, "20rem"
    )
