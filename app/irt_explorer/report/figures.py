"""A report's charts, each with its place on the page, its save buttons and its data."""

import base64
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

from markupsafe import Markup

from irt_explorer.exports import csv_bytes
from irt_explorer.plots.description import Chart
from irt_explorer.report.drawing import bokeh_item, bokeh_script
from irt_explorer.report.section import Section
from irtcore.cancelling import checkpoint

_FIGURE = Markup(
    '<figure class="chart" data-name="{name}"><div class="canvas" id="{id}" role="img" aria-label="{title}">'
    '</div><span class="tools">{images}<a download="{name}.csv" href="data:text/csv;base64,{csv}" '
    'aria-label="Save {title} as CSV">CSV</a></span></figure>'
)
_BUTTON = Markup('<button type="button" data-save="{0}" aria-label="Save {1} as {2}">{2}</button>')


class Figures:
    """A `process` draws while the later sections are computed. Without one, all is drawn at the end."""

    def __init__(self, process: Executor | None = None) -> None:
        self._process = process
        self._items: dict[Chart, tuple[str, Callable[[], dict[str, Any]]]] = {}
        self.script = self._later(bokeh_script)

    def _later(self, work: Callable[..., Any], *given: Any) -> Callable[[], Any]:
        return self._process.submit(work, *given).result if self._process else partial(work, *given)

    def begin(self, section: Section) -> None:
        for block in section.blocks:
            if isinstance(block, Chart):
                target = f"chart-{len(self._items) + 1}"
                self._items[block] = target, self._later(bokeh_item, block, target)

    def items(self) -> list[dict[str, Any]]:
        found = []
        for _, item in self._items.values():
            checkpoint()
            found.append(item())
        return found

    def element(self, chart: Chart) -> Markup:
        """Return the element in which a chart that was begun is to appear."""
        plot, target = chart.plot, self._items[chart][0]
        return _FIGURE.format(
            name=plot.name,
            id=target,
            title=plot.title,
            images=Markup().join(_BUTTON.format(kind, plot.title, kind.upper()) for kind in ("png", "svg")),
            csv=base64.b64encode(csv_bytes(chart.table())).decode(),
        )
