"""The targets, and how a row fares against each."""

from dataclasses import dataclass
from typing import Literal

from benchmarks.rows import Row

Verdict = Literal["met", "missed", "undecided"]


@dataclass(frozen=True)
class Target:
    work: str
    wording: str
    bound: float
    measure: Literal["ratio", "seconds", "megabytes", "figure"] = "ratio"
    at_most: bool = False
    peer: str | None = None
    """The one peer that the ratio is to; otherwise the fastest."""

    def value(self, row: Row) -> float | None:
        if self.measure != "ratio":
            return getattr(row, self.measure)
        timing = row.fastest(self.peer)
        return None if timing is None or row.seconds is None else timing.seconds / row.seconds

    def is_bound(self, row: Row) -> bool:
        """Whether the value is only a lower bound, because the peer was stopped."""
        timing = row.fastest(self.peer)
        return self.measure == "ratio" and timing is not None and timing.stopped

    def verdict(self, row: Row) -> Verdict:
        value = self.value(row)
        if value is None:
            return "undecided"
        if value <= self.bound if self.at_most else value >= self.bound:
            return "met"
        if not self.is_bound(row):
            return "missed"
        finished = [t for t in row.peers if t.seconds and not t.stopped and self.peer in (None, t.peer)]
        return "missed" if any(t.seconds < self.bound * row.seconds for t in finished) else "undecided"


def _at_most(work: str, wording: str, bound: float, measure: str = "figure") -> Target:
    return Target(work, f"at most {wording}", bound, measure, at_most=True)


TARGETS = {
    "between": Target("`between`, either slopes, on 2000 × 30", "100× the fastest peer", 100),
    "mpcm": Target("`mpcm`, three dimensions, on 500 × 50", "100× the fastest peer", 100),
    "six": Target("`random-threshold`, `category-preference`, six dimensions", "40× the fastest peer", 40),
    "links": Target("The three-parameter model and `grm`", "20× R mirt", 20, peer="R mirt"),
    "between-guessing": Target("`between` with guessing", "50× R mirt", 50, peer="R mirt"),
    "one-tam": Target("Every one-dimensional fit", "5× TAM", 5, peer="TAM"),
    "one": Target("Every one-dimensional fit", "2× the fastest peer", 2),
    "other": Target("Every other model", "2× the fastest peer", 2),
    "scores": Target("Scores and standard errors", "2× the fastest peer", 2),
    "checks": Target("Checks of fit", "5× TAM or R mirt", 5),
    "treatments": Target("Slider to five redrawn treatments, Example A", "25× TAM's five fits alone", 25),
    "drag": _at_most("End of a fast drag to the final result", "2× one step", 2),
    "curves": Target("Slider to redrawn curves", "5× the stock `DynamicMap` baseline", 5),
    "gestures": Target("A click on a tile, a drag of the pass mark", "as fast as the Thresholds page", 1),
    "styles": _at_most("Slider to redrawn rating models", "300 ms", 0.3, "seconds"),
    "start": _at_most("`irt-explorer` to a first page with results", "1.5× a Panel app with one plot", 1.5),
    "growth-time": _at_most("Ten times the persons", "11× the time", 11),
    "growth-memory": _at_most("Ten times the persons", "11× the memory", 11),
    "groups": _at_most("`compare` with 80 groups", "2× the time with 4", 2),
    "pisa-time": _at_most("500,000 × 200 in 80 groups, with paired errors", "5× the five fits", 5),
    "pisa-memory": _at_most("500,000 × 200 in 80 groups, with paired errors", "3,000 MB", 3000, "megabytes"),
    "items": _at_most("Ten times the items, with as many answers", "15× the time", 15),
    "item-errors": _at_most("Items' standard errors, up to 2,000 items", "10× the fit", 10),
    "sensitivity": Target("The sensitivity curve", "10× release 0.1", 10),
    "reports": Target("A report, as a whole process", "4× release 0.1", 4),
    "sensitivity-page": Target("The Sensitivity tab", "10× release 0.1", 10),
    "reports-page": Target("A report, from the page", "4× release 0.1", 4),
    "large-time": _at_most("The command on 100,000 × 200, five treatments", "60 s", 60, "seconds"),
    "large-memory": _at_most("The command on 100,000 × 200, five treatments", "2,000 MB", 2000, "megabytes"),
    "let-go": _at_most("Thirty visitors drag at once: the longest wait", "5 s", 5, "seconds"),
    "stroll": _at_most("Thirty visitors move every 10 s: 95th percentile", "1 s", 1, "seconds"),
    "visits": _at_most("Memory after 200 visits", "1.2× that after ten", 1.2),
    "workers": Target("A study on two workers", "1.7× as fast as on one", 1.7, "figure"),
    "flat": _at_most("Ten times a study's replications", "1.2× the memory", 1.2),
    "rose": _at_most("Rose's whole study on two workers", "20 minutes", 1200, "seconds"),
}
LEADING = (
    *("between", "mpcm", "six", "one", "other", "scores", "checks"),
    *("groups", "pisa-time", "items", "item-errors", "sensitivity", "reports", "treatments"),
)
"""The targets of the page's first table."""
