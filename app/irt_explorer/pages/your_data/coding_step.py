"""The Coding step as a whole: how the reading stands, the tables, and the sidebar beside them."""

from collections.abc import Callable
from functools import partial

from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.your_data import coding_view, item_view
from irt_explorer.pages.your_data.downloads import coding_file
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.sections import bullets
from irt_explorer.pages.your_data.work import Read
from irt_explorer.report.account import Account, account_of
from irt_explorer.ui.controls import button, download_button
from irt_explorer.ui.markup import Content, columns, dimmed, row, stack, tag
from irtcore.data.coding.options import Coding
from irtcore.data.files.table import Table
from irtcore.messages import Message, worded


class CodingStep:
    """It lasts for one rendering."""

    def __init__(self, page: Page, editor: Editor, table: Table, found: Result[Read]) -> None:
        self.editor, self.table, self.found = editor, table, found
        self.state = page.state
        listed = Result[Account]()
        if found.current:
            given = found.current.reading, editor.find, table
            listed = page.compute("account", account_of, *given, label="Listing the codes")
        self.error, self.settled = found.error or listed.error, listed.current is not None
        editor.account = listed.current or editor.account
        if self.error or self.settled:
            editor.entered = {}

    def sidebar(self, loader: Content, earlier: tuple[str, Coding] | None) -> Content:
        editor, account = self.editor, self.editor.account
        untouched = not editor.coding.options()
        undo = button("Undo", editor.undo, "Takes back the last change.", disabled=not editor.can_undo)
        clear = partial(editor.change, Coding())
        reuse = None
        if earlier and untouched:
            reuse = button(f"Use the coding of {earlier[0]}", partial(editor.change, earlier[1]))
        return [
            tag("h2", "Coding"),
            item_view.kind_control(editor, account) if account else None,
            item_view.replicate_control(editor),
            row(undo, button("Start afresh", clear, "Takes back the whole coding.", disabled=untouched)),
            reuse,
            download_button(coding_file(editor, self.state)),
            loader,
            item_view.more_options(editor, self.table, account)
            if account
            else item_view.first_aid(editor, self.table),
        ]

    def main(self, proceed: Callable[[], object]) -> Content:
        editor, account = self.editor, self.editor.account
        if self.error:
            undo = button("Undo that", editor.undo, primary=True) if editor.can_undo else None
            status = coding_view.banner("error", worded(self.error), undo)
        elif not account:
            status = Result[None](cancelled=self.found.cancelled).show(lambda _: None, "Reading the codes…")
        elif account.reading.questions:
            status = coding_view.questions(editor, account)
        else:
            confirm = button("Confirm and continue", proceed, primary=True)
            status = coding_view.banner("good", account.sentence, confirm)
        if not account:
            return status
        data = self.found.value and self.found.value.data
        notes = data.notes if data else ()
        offers = [note.proposal for note in notes if isinstance(note, Message)]
        beside = stack(
            item_view.key_panel(editor, account),
            item_view.scales_panel(editor, account),
            coding_view.codes_panel(editor, account),
            bullets("Notes", notes),
            row(*(button(remedy.words, partial(editor.accept, remedy)) for remedy in offers if remedy)),
        )
        widths = "minmax(0, 7fr) minmax(0, 5fr)"
        tables = columns(coding_view.columns_panel(editor, account), beside, widths=widths)
        return tag("div", dimmed(status, not (self.error or self.settled)), tables, class_="coding stack")
