"""A report's charts, drawn through HoloViews, as the JSON from which Bokeh builds them in a browser."""

import base64
from dataclasses import dataclass, field
from typing import Any

from bokeh.core.types import ID
from bokeh.embed import json_item
from markupsafe import Markup

from irt_explorer.exports import csv_bytes
from irt_explorer.plots.description import Chart
from irt_explorer.plots.elements import rendered
from irtcore.cancelling import checkpoint

_FIGURE = Markup(
    '<figure class="chart" data-name="{name}"><div class="canvas" id="{id}" role="img" aria-label="{title}">'
    '</div><span class="tools">{images}<a download="{name}.csv" href="data:text/csv;base64,{csv}" '
    'aria-label="Save {title} as CSV">CSV</a></span></figure>'
)
_BUTTON = Markup('<button type="button" data-save="{0}" aria-label="Save {1} as {2}">{2}</button>')


@dataclass
class Figures:
    items: list[dict[str, Any]] = field(default_factory=list)

    def draw(self, chart: Chart) -> Markup:
        """Keep a chart's figure, and return the element in which it is to appear."""
        plot, target = chart.plot, f"chart-{len(self.items) + 1}"
        checkpoint()
        figure = rendered(chart.holoviews(responsive=True, tools=False))
        figure.update(name=plot.name, sizing_mode="stretch_width")
        self.items.append(dict(json_item(figure, ID(target))))
        return _FIGURE.format(
            name=plot.name,
            id=target,
            title=plot.title,
            images=Markup().join(_BUTTON.format(kind, plot.title, kind.upper()) for kind in ("png", "svg")),
            csv=base64.b64encode(csv_bytes(chart.table())).decode(),
        )
