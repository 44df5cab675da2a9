"""The sidebar of the Coding tab: the main roles, Undo, the coding file, and the rarer reading options."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from irt_explorer.components.controls import button, download_button, file_dropper
from irt_explorer.components.layout import fold, html, row, switch, when
from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.coding_tables import edited, keyed_items, known
from irt_explorer.pages.your_data.downloads import coding_file
from irt_explorer.pages.your_data.options import named_sets, sets_as_text
from irt_explorer.pages.your_data.parts import Actions, coding_field, text_box
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.report.account import ROLE_LABELS
from irt_explorer.ui import settings
from irt_explorer.ui.markup import Content, text
from irt_explorer.ui.settings import choice
from irtcore.data.coding.meanings import TRAILING
from irtcore.data.coding.options import Coding, as_list
from irtcore.data.files.codes import to_code
from irtcore.data.selection import select

LOAD = "Load a coding file"
_ROLES = {
    "id": "The column that names each person in the results.",
    "group": "The column whose groups are compared, such as countries.",
    "weights": "The column of sampling weights.",
}
_REPLICATE_KINDS = {
    "": "Choose…",
    "jk1": "Delete-one jackknife (JK1)",
    "jk2": "Paired jackknife (JK2)",
    "brr": "Balanced repeated replication",
    "fay": "Fay's method, factor 0.5 (PISA)",
    "fay:0.3": "Fay's method, factor 0.3",
}
_REPEATS = {"": "Ask", "first": "The first counts", "last": "The last counts"}


def coding_controls(page: Workspace) -> Any:
    def earlier(actions: Actions) -> Content:
        if not page.earlier or page.editor.coding.options():
            return None
        return actions.button(f"Use the coding and settings of {page.earlier[0]}", page.use_earlier)

    def with_account(listed: bool) -> Any:
        return _of_account(page) if listed else _first_aid(page)

    def clear() -> None:
        page.editor.change(Coding(sheet=page.editor.coding.sheet, encoding=page.editor.coding.encoding))

    return [
        row(
            button(page, "Undo", lambda: page.editor.undo(), disabled=lambda: not page.editor.earlier),
            button(page, "Redo", lambda: page.editor.redo(), disabled=lambda: not page.editor.undone),
            button(page, "Start afresh", clear, disabled=lambda: not page.editor.coding.options()),
        ),
        Actions(page, earlier).pane,
        worksheet(page),
        switch(lambda: page.editor.account is not None, with_account),
        download_button(page, partial(coding_file, page)),
        fold(page, LOAD, lambda: file_dropper(page, LOAD, page.load_coding, 5)),
    ]


def _of_account(page: Workspace) -> Any:
    help = "A test has right and wrong answers, or options to score by a key. Ratings share a response scale."
    kinds = {"test": "A test", "rating": "Ratings"}
    replicates = "Kind of replicate weights", "How they were made, which the study's manual says."
    return [
        coding_field(
            page,
            lambda: choice(page.editor.coding.kind or page.kind, kinds, "The items are", help, "buttons"),
            lambda kind: page.editor.coding.replace(kind=kind),
        ),
        [_holder(page, role) for role in _ROLES],
        when(
            lambda: page.editor.coding.replicate_weights,
            lambda: _chosen(page, "replicate_kind", lambda: _REPLICATE_KINDS, *replicates),
        ),
        fold(page, "More about the file", partial(_more, page)),
    ]


def _columns(page: Workspace) -> list[str]:
    account = known(page)
    return list(dict.fromkeys([*account.reading.roles, *account.of_persons]))


def _holder(page: Workspace, role: str) -> Any:
    def parameter() -> Any:
        roles = known(page).reading.roles
        holder = next((name for name, column in roles.items() if column.role == role), "")
        names = sorted(_columns(page), key=known(page).reading.items.__contains__)
        return choice(
            holder, {"": "(none)"} | {name: name for name in names}, ROLE_LABELS[role], _ROLES[role]
        )

    return coding_field(
        page,
        lambda: page.once(f"{role} {id(known(page))}", parameter),
        partial(edited, page, edits.with_holder, role),
    )


def _with_text(page: Workspace, option: str, typed: str) -> Coding:
    return page.editor.coding.replace(**{option: typed if typed.strip() else None})


def _given(page: Workspace, option: str) -> str:
    return str(getattr(page.editor.coding, option) or "")


def _chosen(
    page: Workspace, option: str, offered: Callable[[], dict[str, str]], label: str, help: str
) -> Any:
    """Return a list for an option with a single value, which also holds any that a coding file gave."""

    def parameter() -> Any:
        given, labels = _given(page, option), offered()
        return choice(given, labels if given in labels else labels | {given: given}, label, help)

    return coding_field(page, parameter, partial(_with_text, page, option))


def _typed(page: Workspace, option: str, label: str, help: str) -> Any:
    return coding_field(
        page, lambda: text_box(_given(page, option), label, help), partial(_with_text, page, option)
    )


def _listed(
    page: Workspace, option: str, label: str, help: str, names: Callable[[], Sequence[str]] | None = None
) -> Any:
    """Return a box for an option that is a list: of these names, or without any, of codes."""

    def edit(typed: str) -> Coding:
        parts = typed.split(",") if "," in typed else typed.split()
        codes = [to_code(part) for part in parts if part.strip()]
        return page.editor.coding.replace(
            **{option: edits.names_in(typed, names(), "column") if names else codes}
        )

    def box() -> Any:
        return text_box(", ".join(map(str, as_list(getattr(page.editor.coding, option)))), label, help)

    return switch(
        lambda: isinstance(getattr(page.editor.coding, option), Mapping),
        lambda is_table: (
            text(f"{label}: set item by item.", muted=True) if is_table else coding_field(page, box, edit)
        ),
    )


def worksheet(page: Workspace) -> Any:
    def sheets() -> dict[str, str]:
        opened = page.opened().value
        return {"": "The one with the answers"} | {name: name for name in (opened.sheets if opened else ())}

    return when(
        lambda: len(sheets()) > 2 or page.editor.coding.sheet,
        lambda: _chosen(page, "sheet", sheets, "Worksheet", "The workbook's sheet that holds the answers."),
    )


def encoding(page: Workspace) -> Any:
    help = "A code page such as cp1250, if the file is not in UTF-8, UTF-16 or Windows-1252."
    return _typed(page, "encoding", "Encoding", help)


def pasted_key(page: Workspace) -> Any:
    help = "Names and options, as in Q1 2, Q2 4; or the options alone in the items' order, as in 2 4 or BD."
    return coding_field(
        page, lambda: text_box("", "Paste the key", help), partial(edited, page, edits.with_pasted_key)
    )


def _in_file(page: Workspace) -> Sequence[str]:
    opened = page.result("table").value
    return opened.table.names if opened and opened.table else ()


def _layout(page: Workspace) -> Any:
    """Return the options that bear on finding the answers in the table."""
    long = "For a file with a row for each answer: its person, item and response columns, in this order."
    repeats = "Repeated answers", "Which counts when a person has answered an item more than once."
    key_row = (
        "The label of a row that holds the correct options, such as KEY; or none if every row is a person."
    )
    return [
        _listed(page, "long", "Columns of a long file", long, partial(_in_file, page)),
        when(lambda: page.editor.coding.long, lambda: _chosen(page, "repeats", lambda: _REPEATS, *repeats)),
        _typed(page, "key_row", "Row that holds the key", key_row),
        encoding(page),
    ]


def _first_aid(page: Workspace) -> Any:
    """Return what may help with a table that the reader refuses before it lists the columns."""
    aside = "exclude", "Columns to set aside", "Names or patterns.", partial(_in_file, page)
    return when(page.refusal, lambda: [_listed(page, *aside), _layout(page)])


def item_sets(page: Workspace) -> Any:
    def parameter() -> Any:
        help = "Formats or topics, between which omissions are compared, as in: choice = *M; open = *C."
        return text_box(sets_as_text(page.editor.coding.item_sets or {}), "Sets of items", help)

    def edit(typed: str) -> Coding:
        sets = named_sets(typed, "set")
        if data := page.data():
            for patterns in sets.values():
                select(patterns, data.items)  # A slip must not unsettle the coding.
        return page.editor.coding.replace(item_sets=sets or None)

    return coding_field(page, parameter, edit)


def _more(page: Workspace) -> Any:
    def trailing() -> bool:
        return TRAILING in as_list(page.editor.coding.not_reached)

    names = partial(_columns, page)
    help = "Read the run of omissions after a person's last answer as items not reached."
    order = "The items in the order in which they were given, if that is not the columns' order."
    return [
        coding_field(
            page,
            lambda: settings.switch(trailing(), "Trailing omissions are not reached", help),
            lambda on: edits.with_trailing(page.editor.coding, on),
        ),
        when(
            lambda: trailing() or page.editor.coding.order,
            lambda: _listed(page, "order", "Order of the items", order, names),
        ),
        _listed(
            page, "categories", "Possible answers", "All the categories in order, such as 1, 2, 3, 4, 5."
        ),
        _listed(
            page, "jackknife", "Jackknife columns", "TIMSS and PIRLS: the zone, then the replicate.", names
        ),
        item_sets(page),
        when(lambda: not keyed_items(page), partial(pasted_key, page)),
        _layout(page),
        html(lambda: text(" ".join(known(page).reading.layout), muted=True)),
    ]
