"""What surrounds every page: its two panes, the tools, notices, dialogs, and the progress of slow work."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.core.validation import silence
from bokeh.core.validation.warnings import EMPTY_LAYOUT, MISSING_RENDERERS

from irt_explorer.components.controls import Download, button, download_button
from irt_explorer.components.custom import Monitor, look
from irt_explorer.components.layout import bound, html, region, row, stack, switch, update
from irt_explorer.live.runner import Task
from irt_explorer.live.scheduler import HURRIED
from irt_explorer.live.visit import Visit, live
from irt_explorer.resources import stylesheet
from irt_explorer.ui.markup import Content, code, note, progress_bar, tag, text

# A layout or plot may be empty until its result comes.
silence(EMPTY_LAYOUT)
silence(MISSING_RENDERERS)

SLOW_SECONDS = 1.0
_DIALOG = {
    "& .MuiPaper-root": {
        "background": "var(--paper)",
        "color": "var(--ink)",
        "width": "min(64rem, 92vw)",
        "m": 0,
    },
    "& .MuiDialogTitle-root": {"font": "600 1.2rem var(--sans)", "p": "1rem"},
    "& .MuiIconButton-root": {"color": "var(--muted)", "m": 1},
}


def toggle(label: str, classes: str = "") -> Any:
    return pn.widgets.Toggle(label=label, **look("widgets.css", classes=classes))


def panes(sidebar: Any, main: Any, guide: Any = None) -> Any:
    """Return the controls beside the results. On a narrow page they are in a drawer under them."""
    guided = guide and region(guide, role="region", label="Lesson", classes="guide")
    results = region(guided, stack(main, classes="stack results"), role="main", classes="main")
    if not sidebar:
        return stack(results, classes="panes")
    handle, settings = toggle("Controls", "handle"), stack(sidebar, classes="stack settings")
    bound(settings, css_classes=lambda: ["stack", "settings", *["open"] * handle.value])
    side = region(handle, settings, role="complementary", label="Settings", classes="side")
    return stack(results, side, classes="panes")


def copyable(source: str, what: str) -> Content:
    copy = tag("button", f"Copy the {what}", type="button", class_="primary", data_copy=True)
    return tag("div", code(source), tag("div", copy), class_=f"stack {what}")


def _code(page: Any) -> Any:
    script = page.script()
    if script is None:
        return text("This view has no results yet, so there is no script for it.")
    save = download_button(page, Download("Save the script", f"{page.name}.py", lambda: script))
    return [
        text("This Python script computes the numbers on the page."),
        html(copyable(script, "script")),
        row(save),
    ]


def _downloads(page: Any) -> Any:
    files = [row(download_button(page, one), text(one.filename, muted=True)) for one in page.downloads()]
    return [
        files or text("This view has no files to download yet."),
        text("Point at a plot to save it as PNG, SVG or CSV, by the buttons beside its title.", muted=True),
    ]


def tools(owner: Any, shown: Callable[[], Any], *more: Any, **dialogs: Callable[[Any], Any]) -> Any:
    """Return Pin, and a button for each dialog on the page that is `shown`."""
    visit, pin = owner.visit, toggle("Pin")
    pin.param.watch(lambda event: setattr(visit, "pins", dict(visit.seen) if event.new else None), "value")
    bound(pin, value=lambda: visit.pins is not None)

    def open_dialog(title: str, build: Callable[[Any], Any]) -> None:
        visit.dialog = title, partial(build, shown())

    dialogs |= {"Code": _code, "Download": _downloads}
    buttons = [button(owner, title, partial(open_dialog, title, build)) for title, build in dialogs.items()]
    helped = region(pin, help="Keep the present result as a ghost, to compare against.")
    return stack(helped, more, buttons, classes="row tools")


def _dialog(visit: Visit, wanted: Any) -> Any:
    content = stack(wanted[1](), width="100%", **{"font-size": "1rem"})
    given = {"show_close_button": True, "close_on_click": True, "width_option": False, "margin": 0}
    dialog = pmui.Dialog(content, title=wanted[0], open=True, sx=_DIALOG, **given)

    def close(_: object) -> None:
        visit.dialog = None
        visit.changed()

    dialog.param.watch(close, "open")
    return dialog


def _is_slow(task: Task) -> bool:
    """Quick work that waits for its turn in a class is only dimmed."""
    return task.waited >= SLOW_SECONDS and (task.job.lane if task.job else task.pace) not in HURRIED


def _status(visit: Visit) -> Any:
    """Return the progress of slow work. Its buttons stand apart, as one that is replaced loses its click."""
    slow: dict[str, str] = {}
    """The tasks' names, by their buttons' labels."""
    runner = visit.runner

    def line(task: Task) -> Content:
        if task.result.cancelled:
            return tag("div", f"{task.label}: cancelled", class_="progress")
        share, step = task.request.fraction, task.request.step
        done = f"{share:.0%}" if share is not None else f"step {step}" if step else f"{task.waited:.0f} s"
        return tag(
            "div",
            f"{task.label}: {done if task.running else 'waiting'}",
            progress_bar(share, task.label),
            class_="progress",
        )

    def lines() -> Content:
        slow.clear()
        for name, task in runner.in_use.items():
            if len(slow) < 4 and (_is_slow(task) or (task.result.cancelled and not task.kept)):
                slow[("Run {} again" if task.result.cancelled else "Cancel {}").format(task.label)] = name
        return [line(runner.tasks[name]) for name in slow.values()]

    def act(label: str) -> None:
        if (name := slow.get(label)) in runner.tasks:
            (runner.restart if runner.tasks[name].result.cancelled else runner.cancel)(name)

    buttons = html(
        lambda: [tag("div", _button(label), class_="progress") for label in slow], partial(visit.act, act)
    )
    box = region(html(lines), buttons, role="region", label="Work in progress", classes="status")
    return live(box, lambda: None, lambda _: update(box, {"visible": bool(slow)}))


def _button(label: str) -> Content:
    return tag("button", label, type="button", data_value=label)


def framed(owner: Any, *parts: Any) -> Any:
    """Return the root of a visit: these parts, and after them all that depends on what their views did."""
    visit, monitor = owner.visit, Monitor(margin=0, served=pn.state.curdoc is not None)

    def report(_: None) -> None:
        paces = {task.pace for task in visit.pending}
        scripts, background = visit.needs_scripts and not visit.has_scripts, "background" in paces
        work = {
            "pending": scripts or bool(paces - {"background"}),
            "background": background,
            "scripts": scripts,
        }
        unsaved = any(page.unsaved for page in visit.pages)
        marked = " ".join(sorted(visit.highlights))
        update(
            monitor, {"status": {"answered": visit.asked, "unsaved": unsaved, "highlights": marked, **work}}
        )

    def notices() -> Content:
        words = tag("span", " ".join(visit.notices), role="alert")
        return visit.notices and tag("div", note(words, "warning"), _button("Dismiss"), class_="row")

    monitor.on_msg(lambda event: visit.answer(**event.data))
    root = stack(
        parts,
        switch(lambda: visit.dialog, lambda wanted: wanted and _dialog(visit, wanted)),
        _status(visit),
        region(html(notices, partial(visit.act, bool)), role="region", label="Notices", classes="notices"),
        live(monitor, lambda: None, report),
        classes="frame",
    )
    root.stylesheets = [*root.stylesheets, stylesheet("theme.css")]
    return visit.show(root)
