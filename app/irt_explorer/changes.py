"""What one browser has been sent, so that each message holds only what differs."""

from collections.abc import Mapping
from typing import Any

from irt_explorer.plots.chart import Chart
from irt_explorer.plots.figure import empty_figure


def _differing(new: Mapping[str, Any], old: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in new.items() if value != old.get(key)}


class Changes:
    def __init__(self) -> None:
        self._fresh = True
        self._sections: Mapping[str, str] = {}
        self._charts: dict[str, tuple[object, Mapping[str, Any]]] = {}

    def message(self, sections: Mapping[str, str], charts: Mapping[str, Chart]) -> dict[str, Any]:
        """Return the changed sections and series. The first message tells the browser to drop its charts."""
        message = {
            "fresh": self._fresh,
            "sections": _differing(sections, self._sections),
            "charts": {name: self._chart(name, chart) for name, chart in charts.items()},
        }
        self._fresh, self._sections = False, sections
        return message

    def _chart(self, name: str, chart: Chart) -> dict[str, Any]:
        plot, series = chart.plot, chart.encoded["series"]
        item, axes = empty_figure(), (plot.x, plot.y)
        old_figure, old_series = self._charts.get(name, (None, {}))
        self._charts[name] = (item, axes), series
        same = (item, axes) == old_figure
        known = old_series if same else {}
        return {
            "figure": None if same else item,
            "axes": None if same else [vars(axis) for axis in axes],
            "order": list(series),
            "series": {
                key: {**one, "columns": _differing(one["columns"], known.get(key, {}).get("columns", {}))}
                for key, one in _differing(series, known).items()
            },
            "stale": chart.encoded["stale"],
        }
