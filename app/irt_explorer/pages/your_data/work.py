"""What the page computes. None of it is shared between visitors."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from irt_explorer.pages.listing import PAGES
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.topics import Made, Topic
from irtcore.comparing.comparison import Comparison, compare_in_turn, options_for
from irtcore.comparing.like_mine import design_like
from irtcore.data.coding.options import Coding
from irtcore.data.coding.reader import inspect_responses, read_responses
from irtcore.data.coding.reading import OpenQuestions, Reading
from irtcore.data.files.source import Upload, list_sheets, load_table
from irtcore.data.files.table import Table
from irtcore.data.responses import Responses
from irtcore.errors import DataError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit

MOST_SIMULATED = {"missing": 5000, "styles": 1000}
"""By page, the most persons with whom its sliders stay usable."""


@dataclass(frozen=True, eq=False)
class Opened:
    table: Table | None
    sheets: tuple[str, ...] = ()
    refusal: str = ""
    """Why there is no table. It keeps its remedies."""


def opened(source: Upload | Path, sheet: str | int | None, encoding: str | None) -> Opened:
    try:
        table = load_table(source, sheet, encoding)
    except DataError as error:
        with suppress(DataError):
            return Opened(None, list_sheets(source), str(error))
        return Opened(None, (), str(error))
    return Opened(table, table.sheets)


@dataclass(frozen=True, eq=False)
class Read:
    reading: Reading | None
    data: Responses | None = None
    """None while the reading has open questions, or is refused."""
    refusal: str = ""


def read(table: Table, coding: Coding) -> Read:
    try:
        data = read_responses(table, coding)
    except OpenQuestions as error:
        return Read(error.reading)
    except DataError as error:
        with suppress(DataError):
            return Read(inspect_responses(table, coding), None, str(error))
        return Read(None, None, str(error))
    return Read(data.reading, data)


@dataclass(frozen=True, eq=False)
class Compared:
    comparison: Comparison
    asked: Mapping[str, Mapping[str, Any]]
    """By model, the options that it was given."""
    options: Mapping[str, Any] = field(default_factory=dict)

    def answers(self, analysis: FileAnalysis) -> bool:
        """Return whether these are all the fits that the analysis asks for."""
        known = self.comparison
        done = {*known.fits, *known.refused}
        return (
            known.source is analysis.data
            and done == set(analysis.models)
            and self.options == analysis.options
        )


def compared(
    data: Responses,
    models: Sequence[str],
    options: Mapping[str, Any],
    previous: Compared | None,
    progress: Callable[..., None],
    publish: Callable[[Compared], None] = lambda _: None,
) -> Compared:
    """Fit the models in turn, any anchor first, and keep the previous fits that nothing has changed for."""
    known = previous if previous and previous.comparison.source is data else Compared(Comparison(data), {})
    asked: dict[str, Mapping[str, Any]] = {}
    so_far = Compared(Comparison(data), {}, options)

    def fitted(label: str, model: Any, own: dict[str, Any]) -> Fit:
        asked[label], done = own, len(asked)
        if label in known.comparison.fits and known.asked[label] == own:
            return known.comparison.fits[label]
        publish(so_far)
        # How many steps a fit takes is not known beforehand, so the bar only approaches its end.
        return fit(data, model, progress=lambda n: progress(done + n / (n + 25), len(models)), **own)

    for comparison in compare_in_turn(data, models, fitted, **options) if models else ():
        so_far = Compared(comparison, dict(asked), options)
    return so_far


def made(
    topic: Topic,
    inputs: tuple[Any, ...],
    progress: Callable[..., None],
    previous: Made | None,
    publish: Callable[[Made], None],
) -> Made:
    importlib.import_module("irt_explorer.plots.elements")  # HoloViews, which would hold up the event loop.
    return topic.made(inputs, progress, previous, publish=publish)


@dataclass(frozen=True)
class Likeness:
    page: str
    design: Any


def likeness(comparison: Comparison) -> Likeness:
    """Return a design from the fit that models the most of what the simulation can vary."""
    rating = comparison.of_ratings
    best: Fit = max(comparison.fits.values(), key=lambda one: (one.converged, len(one.dimensions)))
    if rating and len(best.dimensions) == len(best.abilities):
        best = fit(comparison.data, "mpcm", **options_for("mpcm", best.options))
    page = "styles" if rating else "missing"
    importlib.import_module(PAGES[page].module)  # Here, and not on the event loop when the page opens.
    n_persons = min(max(comparison.data.n_persons, 100), MOST_SIMULATED[page])
    return Likeness(page, design_like(best, n_persons))
