"""Charts on a page, each with its title, key and save buttons."""

from collections.abc import Callable
from itertools import count
from typing import Any

import panel as pn
from markupsafe import Markup

from irt_explorer.components.custom import Figure, look
from irt_explorer.components.layout import components, named, update
from irt_explorer.components.live_figure import LiveFigure, ghosts, models
from irt_explorer.live.visit import live, restructuring
from irt_explorer.plots.description import Chart
from irt_explorer.plots.plot import Drawn, flattened
from irt_explorer.ui.markup import Content, joined, tag

_FILL = {"position": "absolute", "inset": "0"}
_ENTRY = '<span class="keyed">{}{}</span>'


def legend_of(*drawn: Drawn) -> Markup:
    """Return the key of some series, to show once for several charts."""
    entries = {label: picture for one in flattened(drawn) for label, picture in one.legend}
    keyed = (_ENTRY.format(picture, Markup.escape(label)) for label, picture in entries.items())
    return tag("div", Markup("".join(keyed)), class_="legend")


def _through_holoviews(chart: Chart) -> Any:
    """Return the bare plot. The figure around it gives it its height, title and key."""
    from irt_explorer.plots.elements import DRAWING, rendered

    with DRAWING:
        overlay = chart.holoviews(responsive=True)
        figure = rendered(overlay.opts(title="", show_legend=False, frame_height=None, responsive=True))
    figure.sizing_mode = "stretch_both"
    return figure


def chart(
    page: Any,
    view: Callable[[], Chart],
    title: Callable[[], Content] | None = None,
    beside: Any = None,
    static: bool = False,
) -> Figure:
    """Return a figure that follows `view`. `title` replaces the plot's own, and `beside` follows it.

    A `static` one is drawn through HoloViews in a worker, and anew whenever `view` returns another object.
    """
    drawing = None if static else LiveFigure()
    # A Pane is no layout. Without it, Bokeh lays out every plot whenever any component changes size.
    holder = models.Pane(elements=[drawing.model] if drawing else [], styles=_FILL)
    plot = pn.pane.Bokeh(models.Column(holder, sizing_mode="stretch_both"), margin=0)
    figure = Figure(plot=plot, objects=list(components(beside)), **look("figure.css"))
    saves, task = count(), f"figure {figure.name}/"
    rendered: Chart | None = None

    def described() -> tuple[Chart, Chart | None, Content]:
        now = view()
        pinned = page.pinned(f"chart {now.plot.name}", now)
        if static or (
            pinned and (pinned.plot.x.label, pinned.plot.y.label) != (now.plot.x.label, now.plot.y.label)
        ):
            pinned = None
        if static and now is not rendered:
            page.compute(task, _through_holoviews, now, label="Drawing")
        figure.filename = now.plot.name
        return now, pinned, title() if title else now.plot.title

    def draw(found: tuple[Chart, Chart | None, Content]) -> None:
        nonlocal rendered
        now, pinned, heading = found
        faint, message = ghosts(pinned) if pinned else {}, now.message
        if drawing:
            drawing.draw(now.plot, faint | now.layers, page.visit.type_size)
        else:
            result = page.result(task)
            message = "Drawing…" if result.pending else "Cancelled." if result.cancelled else result.error
            if result.current:
                restructuring()
                holder.elements, rendered = [result.current], now
                page.forget(task)
        figure.chart = now
        words = {"label": now.plot.title, "heading": str(joined(heading)), "key": str(legend_of(now.series))}
        state = {"keyed": now.legend, "size": now.plot.height, "pinned": bool(faint), "resets": page.resets}
        update(figure, words | state | {"message": message or ""})

    def receive(message: dict[str, Any]) -> None:
        assert figure.chart is not None
        one = figure.chart.layers.get(message.get("series", ""))
        if message["kind"] == "table":
            from irt_explorer.exports import csv_bytes

            figure.table = [next(saves), csv_bytes(figure.chart.table()).decode()]
        elif one and one.on_drag:
            which = [int(message["index"])] if one.glyph == "VSpan" else []
            one.on_drag(*which, float(figure.chart.plot.x.clip(float(message["at"]))))
        elif one and one.on_click:
            one.on_click(int(message["at"]))

    figure.on_msg(lambda event: page.visit.act(receive, event.data))
    return named(page, lambda: figure.filename, live(figure, described, draw))
