"""The Coding step: the tables in which the user confirms or changes what each column and code means."""

from collections.abc import Callable
from functools import partial
from typing import Any

import param

from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.sections import code_table, column_table, more_rows, titled
from irt_explorer.report.account import BY_KEY, ROLE_LABELS, Account, CodeRow, ColumnRow, meaning_label
from irt_explorer.ui.controls import button, field
from irt_explorer.ui.markup import Content, note, row, tag, text
from irt_explorer.ui.settings import choice, switch
from irtcore.data.coding.meanings import UNCLEAR, Meaning
from irtcore.data.responses import MISSING_KINDS
from irtcore.messages import worded
from irtcore.wording import counted, listing

COLUMNS_AT_ONCE = 60
MOST_CODES = 60


def text_box(value: str, label: str, help: str) -> Any:
    return param.String(default=value, label=label, doc=help)


def banner(kind: Any, words: Content, *buttons: Content) -> Content:
    return note([tag("div", words), tag("div", buttons, class_="row")], kind)


def questions(editor: Editor, account: Account) -> Content:
    """Return what is still to be settled, each question with a button for each of its remedies."""
    reading = account.reading
    asked = [
        tag(
            "div",
            tag("p", question.text if question.proposal else worded(question)),
            row(
                *(button(one.words, partial(editor.accept, one)) for one in question.remedies if one.complete)
            ),
        )
        for question in reading.questions
    ]
    if reading.proposal == reading.coding:
        return banner("warning", asked)
    help = "Takes the first remedy of each question."
    accept = button("Accept the proposal", partial(editor.change, reading.proposal), help, primary=True)
    return banner("warning", asked, accept)


def columns_panel(editor: Editor, account: Account) -> Content:
    total = len(account.columns)
    first = editor.first_row if editor.first_row < total else 0
    shown = account.columns[first : first + COLUMNS_AT_ONCE]
    cells: dict[str, Callable[[ColumnRow], Content]] = {"Role": partial(_role, editor, account)}
    if account.scales or account.reading.kind == "rating":
        cells["Scale"] = partial(_scale, editor, account)
    if account.reverse or account.reading.kind == "rating":
        cells["Reversed"] = partial(_reversed, editor, account)

    def name(column: ColumnRow) -> Content:
        if column.role != "item":
            return column.name
        look = partial(editor.look_for, column.name)
        return button(
            column.name, look, "Show only this item and its codes.", name=f"Show only {column.name}"
        )

    help = "Part of a name, or a pattern such as Q1*. Changes can then be made to all that are found."
    finder = field(text_box(editor.find, "Find columns", help), editor.look_for)
    everything = button("Show all", partial(editor.look_for, "")) if editor.find else None
    return tag(
        "div",
        tag("div", tag("h3", "Columns"), finder, everything, class_="finder"),
        _for_all_found(editor, account) if account.find and total > 1 else None,
        column_table(shown, cells, name) if shown else text("No column has such a name.", muted=True),
        _pager(editor, first, total),
        class_="titled",
    )


def _pager(editor: Editor, first: int, total: int) -> Content:
    if total <= COLUMNS_AT_ONCE:
        return None
    last = min(first + COLUMNS_AT_ONCE, total)
    return row(
        button(
            "Earlier columns",
            partial(setattr, editor, "first_row", first - COLUMNS_AT_ONCE),
            disabled=not first,
        ),
        tag("span", f"{first + 1:,} to {last:,} of {total:,}", class_="muted"),
        button("Later columns", partial(setattr, editor, "first_row", last), disabled=last == total),
    )


def _open_or_not(control: Content, is_open: bool, *hints: Content) -> Content:
    return tag(
        "div", control, [tag("small", hint) for hint in hints if hint], class_="open" if is_open else None
    )


def _role(editor: Editor, account: Account, column: ColumnRow) -> Content:
    roles = {UNCLEAR: "Choose…", **ROLE_LABELS} if column.role == UNCLEAR else ROLE_LABELS
    parameter = choice(column.role, roles, f"Role of {column.name}", "The part that this column plays.")

    def edit(role: str) -> Any:
        return (
            editor.coding if role == UNCLEAR else edits.with_role(editor.coding, account, [column.name], role)
        )

    return _open_or_not(editor.field(parameter, edit), column.role == UNCLEAR)


def _scale(editor: Editor, account: Account, column: ColumnRow) -> Content:
    if column.role != "item":
        return None
    parameter = text_box(
        ", ".join(column.scales), f"Scale of {column.name}", "The trait that this item measures."
    )
    return editor.field(parameter, lambda name: edits.with_scale(editor.coding, account, [column.name], name))


def _reversed(editor: Editor, account: Account, column: ColumnRow) -> Content:
    if column.role != "item":
        return None
    parameter = switch(column.reverse, f"{column.name} is reversed", "Agreeing means less of the trait.")
    return editor.field(parameter, lambda on: edits.with_reversed(editor.coding, account, [column.name], on))


def _for_all_found(editor: Editor, account: Account) -> Content:
    names = [column.name for column in account.columns]
    items = [column for column in account.columns if column.role == "item"]
    moved = [item.name for item in items]
    several = {
        "": "Choose…",
        **{role: ROLE_LABELS[role] for role in ("item", "covariate", "replicate", "set aside")},
    }
    role = choice("", several, "Role of all found", f"Changes {counted(len(names), 'column')}.")
    scales = {item.scales for item in items}
    shared = ", ".join(scales.pop()) if len(scales) == 1 else ""
    scale = text_box(
        shared, "Scale of all found", f"The trait or ability that these {len(items)} items measure."
    )
    return tag(
        "div",
        editor.field(
            role,
            lambda to: edits.with_role(editor.coding, account, names, to) if to else editor.coding,
            False,
        ),
        editor.field(scale, lambda to: edits.with_scale(editor.coding, account, moved, to), False)
        if items
        else None,
        class_="toolbar",
    )


def codes_panel(editor: Editor, account: Account) -> Content:
    items = [column.name for column in account.columns if column.role == "item"]
    title = f"Codes of {listing(items, 3)}" if account.find and items else "Codes"
    if not account.codes:
        return titled(title, text("There is no item here, so there are no codes.", muted=True))
    shown = sorted(account.codes, key=lambda code: not code.doubted and len(account.codes) > MOST_CODES)[
        :MOST_CODES
    ]
    return titled(
        title,
        code_table(shown, partial(_meaning, editor, account)),
        more_rows(len(account.codes), MOST_CODES),
        help=None if account.find else "To recode one item only, click its name.",
    )


def _meaning(editor: Editor, account: Account, code: CodeRow) -> Content:
    kind = account.reading.kind
    meanings: list[Meaning] = [code.meaning] if code.meaning == UNCLEAR else []
    meanings += [BY_KEY] if code.keyed and code.code != "" else []
    meanings += [
        *MISSING_KINDS.values(),
        *range(11),
        *(range(-1, -6, -1) if kind == "rating" else ()),
        code.meaning,
    ]
    labels = {one: "Choose…" if one == UNCLEAR else meaning_label(one, kind) for one in meanings}
    label = f"Meaning of {code.shown}" + ("" if code.everywhere else f" on {listing(code.items, 2)}")
    parameter = choice(code.meaning, labels, label, "An answer's score, or why there is no answer.")
    control = editor.field(
        parameter, lambda meaning: edits.with_meaning(editor.coding, account, code, meaning)
    )
    apart = code.doubted and code.meaning != UNCLEAR
    return _open_or_not(control, code.doubted, "apart from the other answers" if apart else None)
