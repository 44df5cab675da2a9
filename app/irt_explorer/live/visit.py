"""One visitor: their computations, and the refresh that brings the components in view up to date."""

import asyncio
import atexit
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

import panel as pn

from irt_explorer.live.runner import Runner, Task, explain
from irt_explorer.live.scheduler import SCHEDULER

C = TypeVar("C")

GATHER_SECONDS = 0.15
"""How long a result may wait for others, so that they are drawn together."""
TICK_SECONDS = 0.3
"""How often progress is shown."""
CROWDED_SECONDS = 2.0
"""Stands for both under load, when each refresh that is saved goes to someone's fit."""

_VISITS: WeakSet["Visit"] = WeakSet()
_DRAWING = ExitStack()


@dataclass(frozen=True)
class ServerOptions:
    """What the command line gave the server."""

    file: Path | None = None
    lessons: Path | None = None


def live(component: C, view: Callable[[], Any], draw: Callable[[Any], object], nests: bool = False) -> C:
    """Have each refresh call `view`, and pass its value to `draw`, for as long as the component is in view.

    With `nests`, the value is the list of components that this one is about to hold.
    """
    vars(component)["live"] = view, draw, nests
    return component


def restructuring() -> None:
    """Call this before a `draw` adds or removes models. Bokeh then lists them once for all changes."""
    if document := pn.state.curdoc:
        _DRAWING.enter_context(document.models.freeze())


def is_connected(document: Any) -> bool:
    """Whether a browser has a websocket open to this document of a server."""
    session = getattr(document.session_context, "session", None)
    return bool(session and session.connection_count)


class Visit:
    """Use it on the event loop only."""

    def __init__(self, options: ServerOptions | None = None) -> None:
        self.options = options or ServerOptions()
        self.runner = Runner(self._result_arrived)
        self.pages: list[Any] = []
        self.open: Callable[..., Any] | None = None
        """In the dashboard, `open(name)` goes to another page and returns it."""
        self.root: Any = None
        self.notices: list[str] = []
        self.dialog: tuple[str, Callable[[], Any]] | None = None
        """The title of the open dialog, and the function that builds its content."""
        self.highlights: set[str] = set()
        self.seen: dict[Any, Any] = {}
        self.pins: dict[Any, Any] | None = None
        self.type_size = 14
        self.asked = 0
        """The number of the browser's last request for a refresh."""
        self.has_scripts, self.needs_scripts = True, False
        """Of the tables and the file dropper. The dashboard's browser loads them when they are needed."""
        self.pending: list[Task] = []
        self.closed = False
        self._document: Any = None
        self._loaded = True
        self._timer: asyncio.TimerHandle | None = None
        _VISITS.add(self)

    def show(self, root: C) -> C:
        """Keep these components up to date from now on, and end with the session that serves them."""
        self.root, self._document = root, pn.state.curdoc
        if self._context:
            self._loaded = False
            pn.state.onload(self._has_loaded)
            pn.state.on_session_destroyed(lambda _: self.close())
        with suppress(RuntimeError):  # In a script, the event loop starts later.
            asyncio.get_running_loop()
            self.refresh(first=True)
        return root

    def walk(self, part: Any) -> Iterator[tuple[Callable[[Any], object], Any, Any]]:
        """Call the views in and under a component. Yield each `draw`, its value and its component."""
        children = getattr(part, "objects", ())
        if "live" not in vars(part):
            for child in children:
                yield from self.walk(child)
            return
        view, draw, nests = part.live
        try:
            value = view()
        except Exception as error:
            self.notices = self.notices or [explain(error)]
            return
        for child in value if nests else children:
            yield from self.walk(child)
        yield draw, value, part

    def refresh(self, first: bool = False) -> None:
        """Call the views, start the work that they ask for, and draw unless exact curves are coming."""
        if self._timer:
            self._timer.cancel()
        self._timer, self.seen = None, {}
        if self.closed:
            return
        drawings = list(self.walk(self.root))
        self.pending = [task for task in self.runner.commit().values() if task.result.pending]
        if not first and any(task.pace == "exact" and task.waited < TICK_SECONDS for task in self.pending):
            self.refresh_within(GATHER_SECONDS)
            return
        # What changes while a browser is still building the page would not reach it.
        unconnected = self._context and not is_connected(self._document)
        if first or unconnected or (self._loaded and self.asked):
            # A notebook's document is always held, and sends its changes when told to.
            with pn.io.hold() if self._context else pn.io.block_comm(), _DRAWING:
                for draw, value, _ in drawings:
                    self.attempt(draw, value)
            pn.io.push_notebook(self.root)
        if self.pending:
            self.refresh_within(TICK_SECONDS)

    def refresh_within(self, seconds: float) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return
        if seconds >= GATHER_SECONDS and SCHEDULER.crowded(self.runner):
            seconds = CROWDED_SECONDS
        if self.root is not None and (self._timer is None or loop.time() + seconds < self._timer.when()):
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, self._refresh_with_lock)

    def changed(self, *_: object) -> None:
        """Refresh soon. A browser that caused the change asks sooner."""
        self.refresh_within(0.02)

    def answer(self, asked: int, dragging: bool, type_size: int, has_scripts: bool = True) -> None:
        """Refresh, as the browser asks after each thing that the visitor does."""
        self.asked, self.runner.dragging, self.type_size = asked, dragging, min(max(type_size, 8), 60)
        self._document, self.has_scripts = pn.state.curdoc, has_scripts
        if self._document:
            # A notebook applies the widgets' values after this request, and drops what changes meanwhile.
            # A server is still acknowledging the request, and Panel would queue the answer for up to 10 ms.
            self.refresh_within(0)
        else:
            self.refresh()

    def attempt(self, action: Callable[..., object], *args: Any) -> None:
        """Call a function, and show its error as a notice."""
        try:
            action(*args)
        except Exception as error:
            self.notices = [explain(error)]

    def act(self, action: Callable[..., object], *args: Any) -> None:
        """Do what the visitor asked for."""
        self.notices = []
        self.attempt(action, *args)
        self.changed()

    def close(self) -> None:
        """Stop the work, and free the pages' data."""
        if not self.closed:
            self.closed, self.root, self.pending, self.seen, self.pins = True, None, [], {}, None
            self.runner.forget()
            while self.pages:
                self.pages.pop().end()

    @property
    def _context(self) -> Any:
        context = self._document and self._document.session_context
        return context if hasattr(context, "session") else None

    def _has_loaded(self) -> None:
        self._loaded = True
        self.refresh_within(0)

    def _refresh_with_lock(self) -> None:
        self._timer = None
        if self._context and not self.closed:
            self._document.add_next_tick_callback(lambda: self.refresh())
        else:
            self.refresh()

    def _result_arrived(self, task: Task) -> None:
        coming = {other.pace for other in self.pending if other.job and other is not task}
        if task.result.pending and not task.result.stale and task.request.n_published > 1:
            self.refresh_within(TICK_SECONDS)
        else:
            together = "exact" in coming or (task.pace != "exact" and "quick" in coming)
            self.refresh_within(GATHER_SECONDS if together else 0)


@atexit.register
def end_visits() -> None:
    """Stop the visitors' work and remove their folders."""
    for visit in list(_VISITS):
        visit.close()
