"""The Coding tab: how the reading stands, with its questions, and the tables beneath."""

from functools import partial
from typing import Any

from irt_explorer.components.controls import button
from irt_explorer.components.layout import grid, html, row, stack, when
from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.coding_controls import pasted_key
from irt_explorer.pages.your_data.coding_tables import (
    code_table,
    column_table,
    edited,
    key_table,
    keyed_items,
    known,
)
from irt_explorer.pages.your_data.parts import Actions, coding_field, described_field, text_box
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.report.account import ROLE_LABELS
from irt_explorer.report.topics import topics_for
from irt_explorer.ui.markup import Content, dimmed, loading, note, tag, text
from irt_explorer.ui.settings import choice
from irtcore.wording import listing


def coding_tab(page: Workspace) -> Any:
    def tables() -> Any:
        beside = stack(when(lambda: page.kind == "rating", partial(_scales, page)), _codes(page))
        key = when(lambda: keyed_items(page), partial(_key, page))
        return [key, grid(_columns(page), beside, widths="minmax(0, 7fr) minmax(0, 5fr)")]

    return [Actions(page, partial(_status, page)).pane, when(lambda: page.editor.account, tables)]


def _status(page: Workspace, actions: Actions) -> Content:
    editor, settled = page.editor, page.account() is not None
    if refusal := page.refusal():
        undo = actions.button("Undo that", editor.undo, primary=True) if editor.earlier else None
        return note(actions.banner(refusal, undo), "error")
    if not editor.account:
        return note("Cancelled.") if page.read().cancelled else loading("Reading the codes…")
    reading = editor.account.reading
    if reading.questions:
        asked = [actions.banner(question) for question in reading.questions]
        if reading.proposal != reading.coding:
            accept = actions.button("Accept the proposal", partial(editor.change, reading.proposal), True)
            words = "Nothing is fitted until this is settled. The proposal takes each first answer below."
            asked.insert(0, actions.banner(words, accept))
        return dimmed(note(asked, "warning"), not settled)
    first = topics_for(reading.kind)[0].name
    confirm = actions.button("Confirm and continue", partial(setattr, page.state, "tab", first), True)
    found = page.read().value
    data = found.data if found else None
    sentence = editor.account.sentence
    if data is not None and len(sizes := data.group_sizes) > 1:
        sentence += (
            f" The groups are {listing((f'{name} (n = {size:,})' for name, size in sizes.items()), 8)}."
        )
    notes = [actions.banner(one) for one in data.notes] if data is not None else []
    return dimmed([note(actions.banner(sentence, confirm), "good"), notes and note(notes)], not settled)


def _found_items(page: Workspace) -> list[str]:
    return [column.name for column in known(page).columns if column.role == "item"]


def _columns(page: Workspace) -> Any:
    help = "Part of a name, or a pattern such as Q1*. Changes can then be made to all that are found."
    finder = described_field(
        page,
        lambda: text_box(page.editor.find, "Find columns", help),
        lambda find: page.editor.look_for(find),
    )
    everything = partial(button, page, "Show all", lambda: page.editor.look_for(""))
    return stack(
        tag("h3", "Columns"),
        stack(finder, when(lambda: page.editor.find, lambda: row(everything())), classes="toolbar"),
        when(lambda: known(page).find and len(known(page).columns) > 1, partial(_for_all_found, page)),
        column_table(page),
        html(lambda: None if known(page).columns else text("No column has such a name.", muted=True)),
    )


def _for_all_found(page: Workspace) -> Any:
    roles = {"": "Choose…"} | {
        role: ROLE_LABELS[role] for role in ("item", "covariate", "replicate", "set aside")
    }

    def with_role(role: str) -> Any:
        names = [column.name for column in known(page).columns]
        return edited(page, edits.with_role, names, role) if role else page.editor.coding

    def scale() -> Any:
        scales = {column.scales for column in known(page).columns if column.role == "item"}
        shared = ", ".join(scales.pop()) if len(scales) == 1 else ""
        return text_box(shared, "Scale of all found", "The trait or ability that these items measure.")

    return stack(
        coding_field(
            page, lambda: choice("", roles, "Role of all found", "Changes every row below."), with_role
        ),
        coding_field(page, scale, lambda name: edited(page, edits.with_scale, _found_items(page), name)),
        classes="toolbar",
    )


def _codes(page: Workspace) -> Any:
    def title() -> Content:
        account, items = known(page), _found_items(page)
        if not account.codes:
            return [tag("h3", "Codes"), text("There is no item here, so there are no codes.", muted=True)]
        if account.find:
            return tag("h3", f"Codes of {listing(items, 3)}")
        return tag("h3", "Codes ", tag("span", "To recode one item only, click its name.", class_="muted"))

    return [html(title), code_table(page)]


def _key(page: Workspace) -> Any:
    help = "Click each item's correct option, which has its share of the answers beside it, or type it."
    title = tag("h3", "Answer key ", tag("span", help, class_="muted"))
    return [title, key_table(page), stack(pasted_key(page), classes="toolbar")]


def _scales(page: Workspace) -> Any:
    def sentence(actions: Actions) -> Content:
        account = known(page)
        by_name = {} if account.scales else edits.scales_by_name(list(account.reading.items))
        sizes = listing((f"{name} ({len(scale)})" for name, scale in (account.scales or by_name).items()), 10)
        if not by_name:
            return text(
                f"Scales: {sizes}." if sizes else "All the items measure one trait, until you name scales."
            )
        make = actions.button(
            "Make these scales", lambda: page.editor.change(edited(page, edits.with_scales_by_name))
        )
        return actions.banner(f"The names suggest {sizes}.", make)

    help = "Names or patterns, with spaces or commas between them. Or mark them in the table."
    reverse = coding_field(
        page,
        lambda: text_box(", ".join(known(page).reverse), "Reverse-keyed items", help),
        lambda given: page.editor.coding.replace(
            reverse=edits.names_in(given, list(known(page).reading.items))
        ),
    )
    return [tag("h3", "Scales and reversed items"), Actions(page, sentence).pane, reverse]
