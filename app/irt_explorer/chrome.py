"""What surrounds every page: the progress of slow work, and the Link, Code and Download dialogs."""

from collections.abc import Mapping
from functools import partial

from markupsafe import Markup

from irt_explorer.live.runner import Runner, Task
from irt_explorer.pages.base import Page
from irt_explorer.ui.controls import button, download_button
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content, code, joined, progress_bar, row, tag, text

SLOW_SECONDS = 1.0


def _task_status(runner: Runner, name: str, task: Task) -> Content:
    if task.result.cancelled and not task.kept:
        again = button("Run again", partial(runner.restart, name), name=f"Run {task.label} again")
        return tag("div", tag("span", f"{task.label}: cancelled"), again, class_="task", data_key=name)
    if task.waited < SLOW_SECONDS:
        return None
    fraction, step = task.request.fraction, task.request.step
    state = f"{fraction:.0%}" if fraction is not None else f"step {step}" if step else f"{task.waited:.0f} s"
    cancel = button("Cancel", partial(runner.cancel, name), name=f"Cancel {task.label}")
    words = tag("span", f"{task.label}: {state if task.running else 'waiting'}")
    return tag("div", words, progress_bar(fraction, task.label), cancel, class_="task", data_key=name)


def status(runner: Runner, tasks: Mapping[str, Task]) -> Markup:
    shown = [line for name, task in tasks.items() if (line := _task_status(runner, name, task))]
    return joined(
        shown[:4], (len(shown) > 4 and tag("div", f"and {len(shown) - 4} more", class_="task")) or None
    )


def _copy(what: str) -> Markup:
    return tag("button", f"Copy the {what}", type="button", class_="primary", data_copy=True)


def _link(_: Page) -> Content:
    return [
        text("This address holds the page, its settings and the seed. It holds nothing from your own files."),
        tag("pre", tag("code", data_address=True), class_="wrapped", tabindex=0),
        row(_copy("link")),
    ]


def _code(page: Page) -> Content:
    script = page.script()
    if script is None:
        return text("This view has no results yet, so there is no script for it.")
    save = download_button(Download("Save the script", f"{page.name}.py", lambda: script))
    return [
        text("This Python script computes the numbers on the page."),
        code(script),
        row(_copy("script"), save),
    ]


def _download(page: Page) -> Content:
    files = [
        row(download_button(download), tag("span", download.filename, class_="muted"))
        for download in page.downloads()
    ]
    return [
        files or text("This view has no files to download yet."),
        text("Point at a plot to save it as PNG, SVG or CSV, by the buttons beside its title.", muted=True),
    ]


DIALOGS = {"Link": _link, "Code": _code, "Download": _download}


def dialog(title: str, page: Page) -> Markup:
    close = tag("button", "Close", type="button", data_press="dialog", value="")
    return joined(tag("header", tag("h2", title, id="dialog-title"), close), DIALOGS[title](page))
