"""A figure from one published sample, judged against our replications of its design."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from validation.markdown import document, number, table


@dataclass(frozen=True)
class Figure:
    label: str
    published: float
    replications: pd.Series
    cause: str | None = None
    """Shown only if the figure is not reproduced."""
    digits: int = 3

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.replications.quantile([0.005, 0.995])
        return low, high

    @property
    def reproduced(self) -> bool:
        low, high = self.limits
        rounding = 0.5 * 10**-self.digits
        return bool(low - rounding <= self.published <= high + rounding)

    def row(self) -> list[str]:
        values = (self.published, self.replications.median(), *self.limits)
        published, ours, low, high = (number(value, self.digits) for value in values)
        n_undefined = int(self.replications.isna().sum())
        interval = f"{low} to {high}" + (f" (undefined in {n_undefined})" if n_undefined else "")
        return [
            self.label,
            published,
            ours,
            interval,
            "yes" if self.reproduced else f"**No.** {self.cause or 'No cause has been found.'}",
        ]


@dataclass(frozen=True)
class Group:
    title: str
    description: str
    figures: Sequence[Figure]
    remarks: str = ""

    def markdown(self) -> str:
        rows = [figure.row() for figure in self.figures]
        headings = ("Figure", "Published", "Ours", "Central 99%", "Reproduced")
        return document(f"### {self.title}", self.description, table(headings, rows), self.remarks)


def tally(figures: Sequence[Figure]) -> str:
    return f"**{sum(figure.reproduced for figure in figures)} of {len(figures)} figures are reproduced.**"
