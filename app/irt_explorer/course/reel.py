"""One lesson's pictures as data: a Bokeh figure for each pair of axes, and its columns at each position."""

import json
from dataclasses import replace
from typing import Any

from bokeh.core.serialization import Serializer
from bokeh.core.types import ID
from bokeh.embed import json_item

from irt_explorer.components.live_figure import USUAL_TYPE, LiveFigure, models
from irt_explorer.course.staging import Captioned, Still


class Reel:
    def __init__(self) -> None:
        self._pool: dict[str, int] = {}
        self._figures: dict[Any, tuple[LiveFigure, dict[Any, int]]] = {}

    def kept(self, value: Any) -> int:
        """Return a value's place in the pool, in which whatever recurs is stored once."""
        return self._pool.setdefault(
            json.dumps(value, separators=(",", ":"), ensure_ascii=False), len(self._pool)
        )

    def picture(self, place: str, still: Still) -> list[dict[str, Any]]:
        """Return a still's blocks, for the browser. Those of one `place` share their figures."""
        return [
            self._plot((place, at), block) if isinstance(block, Captioned) else {"html": self.kept(block)}
            for at, block in enumerate(still.blocks)
        ]

    def _plot(self, place: tuple[str, int], block: Captioned) -> dict[str, Any]:
        chart, plot = block.chart, block.chart.plot
        key = (*place, plot.name, plot.x, plot.y)
        if key not in self._figures:
            self._figures[key] = LiveFigure(), {}
        figure, depths = self._figures[key]
        figure.draw(plot, {k: replace(one, stale=False) for k, one in chart.layers.items()}, USUAL_TYPE)
        layers = {}
        for depth, renderer in enumerate(figure.model.renderers):
            depths.setdefault(renderer, depth)
            columns = renderer.data_source.data.items()
            layers[renderer.id] = {k: self.kept(Serializer(deferred=False).encode(v)) for k, v in columns}
        return {
            "figure": list(self._figures).index(key),
            "name": plot.name,
            "label": plot.title,
            "heading": self.kept(block.heading),
            "key": self.kept(block.key),
            "message": chart.message or "",
            "layers": self.kept(layers),
        }

    def written(self, **more: Any) -> str:
        """Return the JSON of the pool and the figures. With no "<" in it, no text can end its element."""
        items = [_item(*one) for one in self._figures.values()]
        rest = json.dumps({"figures": items, **more}, separators=(",", ":"), ensure_ascii=False)
        return f'{{"pool":[{",".join(self._pool)}],{rest[1:]}'.replace("<", "\\u003c")


def _item(figure: LiveFigure, depths: dict[Any, int]) -> dict[str, Any]:
    """Return a figure with all the layers that it has at any position, and with hover text but no zoom."""
    plot = figure.model
    plot.renderers = sorted(depths, key=depths.__getitem__)
    plot.toolbar.tools = [_hover(one) for one in plot.renderers if one.tags[0]["told"]]
    return dict(json_item(plot, ID("figure")))


def _hover(renderer: Any) -> Any:
    about, data = renderer.tags[0], renderer.data_source.data
    rows = (
        [("Series", about["label"].replace("@", "@\u2060").replace("$", "$\u2060"))] if about["label"] else []
    )
    for heading, column, percent in about["told"]:
        words = len(data[column]) and isinstance(data[column][0], str)
        rows.append((heading, f"@{{{column}}}" + ("" if words else "{0.0%}" if percent else "{0,0.[00]}")))
    return models.HoverTool(renderers=[renderer], tooltips=rows, limit=1)
