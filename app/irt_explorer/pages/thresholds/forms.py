"""The adjacent and the cumulative form of the same thresholds, side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid
from irt_explorer.pages.base import Page
from irt_explorer.pages.thresholds.people import Found, drawn
from irt_explorer.ui.markup import headline, text

_HEIGHT = 32


def forms_view(page: Page, adjacent: Found, cumulative: Found, drag: Callable[[int, float], None]) -> Any:
    def figures(kind: str, draw: Any, titles: tuple[str, str]) -> list[Any]:
        forms = zip(("adjacent", "cumulative"), (adjacent, cumulative), titles, strict=True)
        return [
            chart(page, drawn(found, f"{form}-{kind}", draw, title=title, height=_HEIGHT))
            for form, found, title in forms
        ]

    return [
        headline(
            "An adjacent threshold is where two neighbouring answers are equally likely. A cumulative one is "
            "where all answers above it together have a chance of one half, so these cannot cross."
        ),
        grid(
            figures(
                "thresholds",
                partial(plots.threshold_curves.chart, drag=drag),
                ("Adjacent thresholds (partial credit)", "Cumulative thresholds (graded response)"),
            ),
            figures(
                "categories", plots.answer_curves.chart, ("Categories, adjacent", "Categories, cumulative")
            ),
            widths="repeat(2, minmax(0, 1fr))",
        ),
        text(
            "Person A is in colour, and the item without shifts in grey. "
            "Both forms are given the same thresholds and shifts.",
            muted=True,
        ),
    ]
