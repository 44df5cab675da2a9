"""What the page computes. None of it is shared between visitors."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer.pages.listing import PAGES
from irtcore.comparing.comparison import Comparison, options_for
from irtcore.comparing.like_mine import design_like
from irtcore.data.coding.options import Coding
from irtcore.data.coding.reader import inspect_responses, read_responses
from irtcore.data.coding.reading import Reading
from irtcore.data.files.table import Table
from irtcore.data.responses import Responses
from irtcore.errors import DataError, ModelError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit

MOST_SIMULATED = {"missing": 5000, "styles": 1000}
"""By page, the most persons with whom its sliders stay usable."""


@dataclass(frozen=True, eq=False)
class Read:
    reading: Reading
    data: Responses | None
    """None while the reading has open questions."""


def read(table: Table, coding: Coding) -> Read:
    try:
        data = read_responses(table, coding)
    except DataError:
        return Read(inspect_responses(table, coding), None)
    assert data.reading is not None
    return Read(data.reading, data)


def compared(
    data: Responses,
    models: tuple[str, ...],
    options: Mapping[str, Any],
    previous: Comparison | None,
    progress: Callable[..., None],
    publish: Callable[[Comparison], None] = lambda _: None,
) -> Comparison:
    """Fit the models in turn, keeping those of the previous comparison that nothing has changed for."""
    comparison = Comparison(data)
    kept = previous.fits if previous and previous.source is data else {}
    for done, model in enumerate(models):
        own = options_for(model, options)
        if model in kept and kept[model].options == own:
            comparison = comparison.with_fit(kept[model])
            continue
        publish(comparison)

        def step(count: int, done: int = done) -> None:
            # How many steps a fit takes is not known beforehand, so the bar only approaches its end.
            progress(done + count / (count + 25), len(models))

        try:
            comparison = comparison.with_fit(fit(data, model, progress=step, **own))
        except (DataError, ModelError) as error:
            comparison = comparison.with_refusal(model, str(error))
    return comparison


@dataclass(frozen=True)
class Likeness:
    page: str
    design: Any


def likeness(comparison: Comparison) -> Likeness:
    """Return a design from the fit that models the most of what the simulation can vary."""
    rating = comparison.of_ratings
    best: Fit = max(comparison.fits.values(), key=lambda one: (one.converged, len(one.dimensions)))
    if rating and len(best.dimensions) == len(best.abilities):
        best = fit(comparison.data, "mpcm")
    page = "styles" if rating else "missing"
    importlib.import_module(PAGES[page].module)  # Here, and not on the event loop when the page opens.
    n_persons = min(max(comparison.data.n_persons, 100), MOST_SIMULATED[page])
    return Likeness(page, design_like(best, n_persons))
