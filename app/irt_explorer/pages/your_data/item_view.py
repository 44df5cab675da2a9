"""The rest of the Coding step: the answer key, scales, reversed items, and the rarer options."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.coding_view import text_box
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.sections import titled
from irt_explorer.report.account import Account, choice_items, options_of_item
from irt_explorer.tables import percent
from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, fold, row, tag, text
from irt_explorer.ui.settings import choice, switch
from irtcore.data.coding.meanings import TRAILING
from irtcore.data.coding.options import Coding, as_list
from irtcore.data.files.codes import to_code
from irtcore.data.files.table import Table
from irtcore.wording import listing

MOST_KEYED = 60
_MOST_BUTTONS = 7
_REPLICATE_KINDS = {
    "": "Choose…",
    "jk1": "Delete-one jackknife (JK1)",
    "jk2": "Paired jackknife (JK2)",
    "brr": "Balanced repeated replication",
    "fay": "Fay's method, factor 0.5 (PISA)",
    "fay:0.3": "Fay's method, factor 0.3",
}


def key_panel(editor: Editor, account: Account) -> Content:
    found = {column.name for column in account.columns}
    items = [item for item in choice_items(account) if item in found]
    if not items:
        return None
    rows = [
        tag("div", tag("span", item), _options(editor, account, item), class_="key")
        for item in items[:MOST_KEYED]
    ]
    more = (
        text(f"Find or paste the other {len(items) - MOST_KEYED:,}.", muted=True)
        if len(items) > MOST_KEYED
        else None
    )
    return titled(
        "Answer key",
        _pasted_key(editor, account),
        tag("div", rows, class_="keys"),
        more,
        help="Or click each item's correct option. Beside it is its share of the answers.",
    )


def _pasted_key(editor: Editor, account: Account) -> Content:
    help = "Names and options, as in Q1 2, Q2 4; or the options alone in the items' order, as in 2 4 or BD."
    box = text_box("", "Paste the key", help)
    return editor.field(box, lambda given: edits.with_pasted_key(editor.coding, account, given), bare=False)


def _options(editor: Editor, account: Account, item: str) -> Content:
    counts, key = options_of_item(account, item), account.rules.keys.get(item, frozenset())
    labels: dict[Any, str] = {"": listing(sorted(key, key=str), last="or") if len(key) > 1 else "none"}
    labels |= {
        code: f"{str(code).upper()} · {percent(count / sum(counts.values()), 0)}"
        for code, count in counts.items()
    }
    chosen = next(iter(key)) if len(key) == 1 else ""
    labels.setdefault(chosen, str(chosen))
    look: Any = "buttons" if len(labels) <= _MOST_BUTTONS else "select"
    parameter = choice(chosen, labels, f"Key of {item}", "The correct option.", look)
    return editor.field(
        parameter, lambda to: edits.with_key(editor.coding, account, item, None if to == "" else to)
    )


def scales_panel(editor: Editor, account: Account) -> Content:
    if account.reading.kind != "rating":
        return None
    items = list(account.reading.items)
    by_name = {} if account.scales else edits.scales_by_name(items)
    sizes = listing((f"{name} ({len(scale)})" for name, scale in (account.scales or by_name).items()), 10)
    if by_name:
        make = button(
            "Make these scales", lambda: editor.change(edits.with_scales_by_name(editor.coding, account))
        )
        scales = row(tag("span", f"The names suggest {sizes}."), make)
    else:
        scales = text(
            f"Scales: {sizes}." if sizes else "All the items measure one trait, until you name their scales."
        )
    help = "Names or patterns, with spaces or commas between them. Or tick them in the table."
    box = text_box(", ".join(account.reverse), "Reverse-keyed items", help)
    reverse = editor.field(
        box, lambda given: editor.coding.replace(reverse=edits.names_in(given, items)), bare=False
    )
    return titled("Scales and reversed items", scales, reverse)


def kind_control(editor: Editor, account: Account) -> Content:
    help = "A test has right and wrong answers, or options to score by a key. Ratings share a response scale."
    parameter = choice(
        account.reading.kind, {"test": "A test", "rating": "Ratings"}, "The items are", help, "buttons"
    )
    return editor.field(parameter, lambda kind: editor.coding.replace(kind=kind), bare=False)


def replicate_control(editor: Editor) -> Content:
    coding = editor.coding
    if not coding.replicate_weights:
        return None
    kind = coding.replicate_kind or ""
    help = "How the replicate weights were made, which the survey's manual says."
    parameter = choice(kind, {kind: kind} | _REPLICATE_KINDS, "Kind of replicate weights", help)
    return editor.field(parameter, lambda to: editor.coding.replace(replicate_kind=to or None), bare=False)


def _typed(editor: Editor, option: str, label: str, help: str, names: Sequence[str] | None = None) -> Content:
    """Return a box for an option that is a list: of these names, or without any, of codes."""
    given = getattr(editor.coding, option)
    if isinstance(given, Mapping):
        return text(f"{label}: as the coding file has it.", muted=True)

    def edit(typed: str) -> Coding:
        if names is not None:
            return editor.coding.replace(**{option: edits.names_in(typed, names, "column")})
        parts = typed.split(",") if "," in typed else typed.split()
        return editor.coding.replace(**{option: [to_code(part) for part in parts if part.strip()]})

    return editor.field(text_box(", ".join(map(str, as_list(given))), label, help), edit, bare=False)


def _set_text(editor: Editor, option: str, typed: str) -> Coding:
    return editor.coding.replace(**{option: typed.strip() or None})


def file_options(editor: Editor, table: Table | None) -> Content:
    """Return the options that bear on finding the table, which also serve when it could not be found."""
    coding, set_sheet = editor.coding, partial(_set_text, editor, "sheet")
    sheet = text_box(
        str(coding.sheet or ""), "Worksheet", "The name of the workbook's sheet that holds the answers."
    )
    if table and table.sheets:
        sheets = {"": "The one with the answers", **{name: name for name in table.sheets}}
        sheet = choice(sheet.default, {sheet.default: sheet.default} | sheets, sheet.label, sheet.doc)
    help = "A code page such as cp1250, if the file is not in UTF-8, UTF-16 or Windows-1252."
    encoding = text_box(coding.encoding or "", "Encoding", help)
    long_help = "For a file with a row for each answer: its person, item and response columns, in this order."
    return [
        editor.field(sheet, set_sheet, bare=False) if not table or len(table.sheets) > 1 else None,
        editor.field(encoding, partial(_set_text, editor, "encoding"), bare=False),
        _typed(editor, "long", "Columns of a long file", long_help, table.names) if table else None,
    ]


def first_aid(editor: Editor, table: Table) -> Content:
    """Return what may help with a table that the reader refuses before it lists the columns."""
    left_out = _typed(editor, "exclude", "Columns to set aside", "Names or patterns.", table.names)
    return [left_out, file_options(editor, table)]


def more_options(editor: Editor, table: Table, account: Account) -> Content:
    coding, names = editor.coding, list(dict.fromkeys([*account.reading.roles, *account.of_persons]))
    trailing = TRAILING in as_list(coding.not_reached)
    help = "Read the run of omissions after a person's last answer as items not reached."
    ending = switch(trailing, "Trailing omissions are not reached", help)
    order_help = "The items in the order in which they were given, if that is not the columns' order."
    return fold(
        "More about the file",
        editor.field(ending, lambda on: edits.with_trailing(editor.coding, on), bare=False),
        _typed(editor, "order", "Order of the items", order_help, names) if trailing else None,
        _typed(
            editor, "categories", "Possible answers", "All the categories in order, such as 1, 2, 3, 4, 5."
        ),
        _typed(
            editor, "jackknife", "Jackknife columns", "TIMSS and PIRLS: the zone, then the replicate.", names
        ),
        _pasted_key(editor, account) if not choice_items(account) else None,
        file_options(editor, table),
        text(" ".join(account.reading.layout), muted=True),
    )
