"""The page before there is a table."""

from functools import partial
from typing import Any

from irt_explorer.components.controls import button, file_dropper
from irt_explorer.components.layout import grid, html, row, stack, when
from irt_explorer.pages.your_data.coding_controls import encoding, worksheet
from irt_explorer.pages.your_data.parts import CSS, Actions
from irt_explorer.pages.your_data.planning import open_bank, open_example_bank
from irt_explorer.pages.your_data.state import EXAMPLES
from irt_explorer.pages.your_data.workspace import Workspace
from irt_explorer.ui.markup import Content, columns, note, tag, text
from irtcore.data.limits import MAX_BYTES
from irtcore.messages import Message

DROP = "Your file of answers"
BANK = "Item bank to plan from"
_PLANNING = (
    "With a shorter time limit, how many would fail wrongly? With answers, see the Planning tab. Without "
    "any, drop an item bank here: a row for each item in the test's order, with item and difficulty, "
    "and any of discrimination, guessing, and d_1, d_2 or threshold_1, threshold_2 for partial credit."
)
MEGABYTES = MAX_BYTES // 10**6
_FORMATS = (
    f"CSV, TSV, Excel, SPSS, Stata, SAS or Parquet, up to {MEGABYTES} MB, with a row for each person or "
    "for each answer. The file stays in this server's memory, for you alone, and goes when you leave."
)
_ABOUT = {
    "booklet_test": "A test in rotated booklets, in four countries, with omitted and not-reached codes.",
    "questionnaire": "Ratings on two scales, with reverse-keyed items, from countries that differ in style.",
}
_STEPS = {
    "1. Confirm the coding": "See how each column and code was read, and change what is wrong.",
    "2. Compare": "Fit several models, and see which groups, persons and items move.",
    "3. Take it with you": "Download scores, item parameters, and a report with a script that reproduces it.",
}


def opening(page: Workspace) -> Any:
    examples = [
        stack(
            html([tag("h2", f"{label} (simulated)"), text(_ABOUT[name], muted=True)]),
            row(button(page, f"Open the {label.lower()}", partial(page.open_example, name))),
            classes="card",
        )
        for name, label in EXAMPLES.items()
    ]
    steps = [tag("div", tag("h2", title), text(words, muted=True)) for title, words in _STEPS.items()]
    whole = stack(
        html(
            tag("p", "Do missing answers or response styles change your results?", class_="question"), css=CSS
        ),
        when(lambda: _reason(page), partial(_refusal, page)),
        stack(file_dropper(page, DROP, page.receive, MEGABYTES), **{"--drop-height": "9rem"}),
        html(tag("p", _FORMATS, class_="muted centred"), css=CSS),
        columns(steps),
        grid(*examples, least=18),
        stack(
            html([tag("h2", "Plan a test from its item bank"), text(_PLANNING, muted=True)]),
            file_dropper(page, BANK, partial(open_bank, page), 20),
            row(button(page, "Plan from a simulated bank", partial(open_example_bank, page))),
            classes="card",
        ),
        gap="1.2rem",
    )
    return stack(whole, padding="3vh max(0px, 50% - 31rem) 0")


def _reason(page: Workspace) -> str:
    opened = page.opened()
    return opened.error or (opened.value.refusal if opened.value else "")


def _refusal(page: Workspace) -> Any:
    def said(actions: Actions) -> Content:
        undo = actions.button("Undo that", page.editor.undo) if page.editor.earlier else None
        return note(
            [tag("strong", page.editor.name, class_="file"), actions.banner(_reason(page), undo)], "error"
        )

    def about_encoding() -> bool:
        reason = _reason(page)
        remedies = reason.remedies if isinstance(reason, Message) else ()
        return bool(page.editor.coding.encoding) or any("encoding" in one.options for one in remedies)

    options = stack(worksheet(page), when(about_encoding, partial(encoding, page)), classes="toolbar")
    return [Actions(page, said).pane, options]
