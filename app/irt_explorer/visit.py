"""One visitor: their pages and computations, and the exchange of messages with their browser."""

import asyncio
import base64
import importlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from irt_explorer import chrome
from irt_explorer.changes import Changes
from irt_explorer.live.runner import Runner, Task, call, explain
from irt_explorer.live.scheduler import SCHEDULER
from irt_explorer.pages.base import Page
from irt_explorer.pages.listing import PAGES, first_page
from irt_explorer.ui.controls import button
from irt_explorer.ui.frame import Download, Frame, rendering
from irt_explorer.ui.markup import Content, joined, note, tag
from irt_explorer.ui.settings import apply_settings, written

GATHER_SECONDS = 0.08
"""How long a result may wait for others, so that they are drawn together."""
TICK_SECONDS = 0.3
"""How often progress is shown."""
CROWDED_SECONDS = 2.0
"""Stands for both under load, when each rendering that is saved goes to someone's fit."""


@dataclass(frozen=True)
class Options:
    """What the command line gave the server."""

    file: Path | None = None
    lessons: Path | None = None


def _file(download: Download, progress: Callable[..., None]) -> dict[str, str]:
    content = call(download.make, progress=progress)
    if not isinstance(content, bytes | str):
        from irt_explorer.exports import csv_bytes

        content = csv_bytes(content, index=any(content.index.names))
    raw = content.encode() if isinstance(content, str) else content
    return {"name": download.filename, "content": base64.b64encode(raw).decode()}


class Visit:
    """Use it on the event loop only. Nothing is sent before the browser's first message."""

    def __init__(self, send: Callable[[dict[str, Any]], None], query: str, options: Options) -> None:
        self.options = options
        self.runner = Runner(self._result_arrived)
        self.frame = Frame()
        self.sections: dict[str, str] = {}
        self.notices: list[str] = []
        self._send = send
        self._loop = asyncio.get_running_loop()
        self._pages: dict[str, Page] = {}
        self._used: Mapping[str, Task] = {}
        self._saving: list[str] = []
        self._dialog = ""
        self._changes: Changes | None = None
        self._drawn_page = ""
        self._received = 0
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False
        self.current = first_page()
        self._follow(query)
        self._render()

    def page(self, name: str) -> Page:
        """Return this visitor's page of that name."""
        if name not in self._pages:
            entry = PAGES[name]
            self._pages[name] = getattr(importlib.import_module(entry.module), entry.class_name)(self, name)
        return self._pages[name]

    def open(self, name: str, settings: Mapping[str, Any] | None = None) -> None:
        """Go to a page. With settings, it starts from its defaults, and those that it refuses are named."""
        self.current, self._dialog, self.notices = name, "", []
        if settings:
            page = self.page(name)
            page.reset()
            self.notices = apply_settings(page.state, settings)

    @property
    def address(self) -> str:
        return "?" + urlencode({"page": self.current, **self._linked(self.current)}, safe=",")

    @property
    def pending(self) -> list[Task]:
        return [task for task in self._used.values() if task.result.pending]

    def receive(self, message: Mapping[str, Any]) -> None:
        """Act on a message: the newest value of each control that the visitor has touched."""
        self._received, self.runner.dragging = message["number"], message["dragging"]
        for key, value in message["inputs"]:
            self._attempt(self._handle, key, value)
        self.refresh()

    def refresh(self) -> None:
        """Render, and send the outcome unless exact curves are about to change it."""
        self._render()
        if any(task.pace == "exact" and task.waited < TICK_SECONDS for task in self.pending):
            self._flush_within(GATHER_SECONDS)
        else:
            self._transmit()

    def close(self) -> None:
        self._closed = True
        if self._timer:
            self._timer.cancel()
        self.runner.forget()
        for page in self._pages.values():
            page.close()
        # Pages and handlers refer back to the visit. Uploaded data must not wait for the cycle collector.
        for page in self._pages.values():
            vars(page).clear()
        self._pages, self._used, self.frame, self.sections, self._changes = {}, {}, Frame(), {}, None

    def _linked(self, name: str) -> dict[str, str]:
        settings = self._pages[name].linked() if name in self._pages else {}
        return {setting: written(value) for setting, value in settings.items()}

    def _handle(self, key: str, value: Any) -> None:
        if key == "hello":
            self._changes = Changes()
        elif key == "address":
            self._follow(value)
        elif key == "dialog":
            self._dialog = value if value in chrome.DIALOGS else ""
        elif key in self.frame.handlers:
            self.notices = []
            if download := self.frame.handlers[key](value):
                name = f"saving/{download.filename}"
                self.runner.start(name, _file, (download,), download.filename, "slow")
                self._saving = [*(other for other in self._saving if other != name), name]

    def _follow(self, query: str) -> None:
        settings = dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
        name = settings.pop("page", first_page(self.options.file is not None))
        if name in self._pages and settings == self._linked(name):
            self.open(name)  # Back to a page as it was left, with what its address does not hold.
        elif name in PAGES:
            self._attempt(self.open, name, settings)
        else:
            self.open(first_page())
            self.notices = [f"There is no page “{name[:30]}”."]
        if self.notices:
            self.notices = [
                "Part of this link could not be used, and keeps its usual value.",
                *self.notices[:5],
            ]

    def _attempt(self, action: Callable[..., None], *args: Any) -> None:
        try:
            action(*args)
        except Exception as error:
            self.notices = [explain(error)]

    def _views(self) -> dict[str, Content]:
        module = PAGES[self.current].module
        if module not in sys.modules or self.runner.result(f"import/{module}").pending:
            # In a worker, as other visitors' sliders would stand still meanwhile.
            loaded = self.runner.compute(
                f"import/{module}", importlib.import_module, (module,), "Opening", "slow"
            )
            if loaded.current is None:
                return {"main": loaded.show(lambda _: None, "Opening…")}
        page = self.page(self.current)
        shown = page.guest() or page
        views = {
            "sidebar": joined(shown.sidebar()),
            "main": joined(shown.main()),
            "guide": joined(page.guide()),
        }
        return {**views, "dialog": self._dialog and chrome.dialog(self._dialog, shown)}

    def _render(self) -> None:
        with rendering(self.frame) as frame:
            try:
                views = self._views()
            except Exception as error:
                views = {
                    "sidebar": None,
                    "main": [note(explain(error), "error"), button("Reset", self._reset)],
                }
            self._used = self.runner.commit()
            views["status"] = chrome.status(self.runner, self._used)
            if self.notices:
                words = tag("span", " ".join(self.notices), role="alert")
                views["notices"] = note([words, button("Dismiss", lambda: None)], "warning")
        names = ("sidebar", "main", "guide", "dialog", "status", "notices")
        self.frame, self.sections = frame, {name: str(joined(views.get(name))) for name in names}

    def _reset(self) -> None:
        self.page(self.current).reset()

    def _saved_files(self) -> list[dict[str, str]]:
        files = []
        for name in [name for name in self._saving if not self.runner.result(name).pending]:
            result = self.runner.result(name)
            self._saving.remove(name)
            del self.runner.tasks[name]
            files += [result.value] if result.value else []
            if result.error:
                self.notices = [result.error]
                self._render()
        return files

    def _transmit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self.pending:
            self._flush_within(TICK_SECONDS)
        if self._changes is None:
            return
        if self._drawn_page != self.current:
            self._changes, self._drawn_page = Changes(), self.current
        files = self._saved_files()
        paces = {task.pace for task in self.pending}
        self._send(
            {
                **self._changes.message(self.sections, self.frame.charts),
                "received": self._received,
                "page": self.current,
                "address": self.address,
                "values": self.frame.values,
                "highlights": self.frame.highlights,
                "files": files,
                "pending": bool(paces - {"background"}),
                "background": "background" in paces,
            }
        )

    def _result_arrived(self, task: Task) -> None:
        if self._closed:
            return
        coming = {other.pace for other in self.pending if other.job and other is not task}
        if task.result.pending and not task.result.stale:
            self._flush_within(TICK_SECONDS)
        else:
            together = "exact" in coming or (task.pace != "exact" and "quick" in coming)
            self._flush_within(GATHER_SECONDS if together else 0)

    def _flush_within(self, seconds: float) -> None:
        if seconds and SCHEDULER.crowded(self.runner):
            seconds = CROWDED_SECONDS
        when = self._loop.time() + seconds
        if self._timer is None or when < self._timer.when():
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_at(when, self._flush)

    def _flush(self) -> None:
        self._render()
        self._transmit()
