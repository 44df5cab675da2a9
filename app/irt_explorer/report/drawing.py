"""Drawing a report's charts through HoloViews, in this process or in one that works beside it.

Drawing takes about as long as the analysis, and is all Python, so a thread would gain nothing. This module
imports little, since that process must import it too.
"""

import gc
import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from threading import Lock
from typing import Any

from loky import ProcessPoolExecutor

from irt_explorer.plots.description import Chart
from irtcore.parallel import n_cores

_ALLOCATIONS = 100_000
"""Between two collections of garbage. At Python's 700, they take a quarter of the time of drawing."""
_IN_USE = Lock()


def bokeh_item(chart: Chart, target: str) -> dict[str, Any]:
    """Return the JSON from which Bokeh builds the chart in the element with the ID `target`."""
    from bokeh.core.types import ID
    from bokeh.embed import json_item

    from irt_explorer.plots.elements import rendered

    figure = rendered(chart.holoviews(responsive=True, tools=False))
    figure.update(name=chart.plot.name, sizing_mode="stretch_width")
    return dict(json_item(figure, ID(target)))


def bokeh_script() -> str:
    from bokeh.resources import Resources

    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="error").js_raw)


@contextmanager
def drawing_process() -> Iterator[Executor | None]:
    """Start a process that imports HoloViews at once.

    There is none on a single core, or while another report has one: a class may all ask at the same time.
    """
    if n_cores() < 2 or not _IN_USE.acquire(blocking=False):
        yield None
        return
    with ExitStack() as ending:
        ending.callback(_IN_USE.release)
        process = ProcessPoolExecutor(max_workers=1)
        ending.callback(process.shutdown, kill_workers=True)
        process.submit(_prepare)
        yield process


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its parent ends this process.
    gc.set_threshold(_ALLOCATIONS)
    import_module("irt_explorer.plots.elements")
    from bokeh.settings import settings

    settings.perform_document_validation = False
