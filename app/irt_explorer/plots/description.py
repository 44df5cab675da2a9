"""A chart: what a plot shows, apart from how it is drawn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, update_wrapper
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from irt_explorer.plots.palette import on_dark
from irt_explorer.plots.plot import Drawn, Plot, flattened, with_edge_marks
from irt_explorer.plots.series import Series
from irt_explorer.plots.tidy import tidy_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Chart:
    """A plot with its series, later ones on top."""

    plot: Plot
    series: tuple[Series, ...] = ()
    legend: bool = True
    """Whether the key is shown."""
    message: str | None = None
    """Why the plot is empty, if it is."""

    @staticmethod
    def of(plot: Plot, *drawn: Drawn, legend: bool = True, message: str | None = None) -> "Chart":
        """Return the chart of a `plot` and the series `drawn`, which may be nested in lists or be None.

        `legend` says whether the key is shown, and `message` why the plot is empty, if it is.
        """
        return Chart(plot, tuple(flattened(drawn)), legend, message)

    @cached_property
    def layers(self) -> dict[str, Series]:
        """All that is drawn, with the marks for values beyond the axes, by keys that last between redraws."""
        layers: dict[str, Series] = {}
        for one in with_edge_marks(self.plot, self.series):
            key = one.key
            while key in layers:
                key += "'"
            layers[key] = one
        return layers

    @property
    def key(self) -> dict[str, str]:
        """The key's labels, each with its swatch as SVG."""
        entries: dict[str, str] = {}
        for one in self.series:
            for label, picture in one.legend:
                entries.setdefault(label, picture)
        return entries

    def placed(self, **changes: Any) -> "Chart":
        """Return the chart with `changes` to the fields of its `Plot`, such as a live page's fixed axes."""
        return replace(self, plot=replace(self.plot, **changes))

    def on_dark(self) -> "Chart":
        """Return the chart in the colours of the dark theme."""
        recoloured = (
            replace(one, properties=_on_dark(one.properties), columns=_on_dark(one.columns))
            for one in self.series
        )
        return replace(self, series=tuple(recoloured))

    def table(self) -> "pd.DataFrame":
        """Return the data, with a row for each point and the axes' labels as the names of columns."""
        return tidy_table(self.plot, self.series)

    def holoviews(self, responsive: bool = False, tools: bool = True) -> Any:
        """Return an `Overlay` of ordinary elements.

        If `responsive`, it takes the width that it is given. Without `tools` it has hover text but no zoom,
        and is rendered faster.
        """
        from irt_explorer.plots.elements import overlay_of  # HoloViews takes a second to import.

        return overlay_of(self, responsive, tools)


def _on_dark(properties: Mapping[str, Any]) -> dict[str, Any]:
    colors = {
        name: on_dark(value) if isinstance(value, str) else [on_dark(one) for one in value]
        for name, value in properties.items()
        if name.endswith("_color") and value is not None
    }
    return {**properties, **colors}


Arguments = ParamSpec("Arguments")
Described = TypeVar("Described", Chart, list[Chart])


class public_plot(Generic[Arguments, Described]):
    """Make a function that returns a `Chart` return a HoloViews object; `.chart` is the function as written.

    A list of charts becomes a `Layout`, unless it holds only one.
    """

    def __init__(self, chart: Callable[Arguments, Described]) -> None:
        self.chart: Callable[Arguments, Described] = chart
        update_wrapper(self, chart)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        from irt_explorer.plots.elements import layout_of

        described = self.chart(*args, **kwargs)
        return layout_of([described] if isinstance(described, Chart) else described)

    def __get__(self, instance: object, owner: type | None = None) -> "public_plot[Arguments, Described]":
        return self  # With this method, `help` documents it as a function.
