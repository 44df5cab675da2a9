"""What a simulation page computes in its workers: a sample, and each model's fit to it."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from irt_explorer.live.cache import shared
from irt_explorer.live.spare_cores import BRIEF_SECONDS, on_a_free_core
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison, options_for
from irtcore.errors import DataError, ModelError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit
from irtcore.results.recovery import finite_scores, recovery
from irtcore.results.true_units import items_in_true_units, scores_in_true_units
from irtcore.results.verdicts import Verdicts, most_points
from irtcore.simulation.sample import Sample
from irtcore.simulation.settings import hashable

Plan = Mapping[str, tuple[str, Mapping[str, Any]]]
"""By label, a model and any options of its own, as `irtcore.compare` takes them."""


@dataclass(frozen=True)
class Draw:
    """A design and a seed. The sample is drawn when a worker first needs it."""

    design: Any
    seed: int
    private: bool
    """Whether the design comes from a visitor's file, and so must stay out of the shared cache."""
    _drawn: list[Sample] = field(default_factory=list, compare=False, repr=False)

    @property
    def sample(self) -> Sample:
        if not self._drawn:
            self._drawn.append(self.design.simulate(self.seed))
        return self._drawn[0]


@dataclass(frozen=True)
class Request:
    draw: Draw
    model: str
    label: str
    """The model's name, unless the fit is a variant of it."""
    option_values: tuple[Any, ...]
    options: Mapping[str, Any] = field(compare=False)

    @staticmethod
    def of(draw: Draw, model: str, options: Mapping[str, Any], label: str | None = None) -> "Request":
        """Keep only the model's own options, so that another's does not refit it."""
        taken = options_for(model, options)
        return Request(draw, model, label or model, hashable(taken), taken)


@dataclass(frozen=True, eq=False)
class Fitted:
    """One model's fit, held against the truth with EAP scores."""

    request: Request
    comparison: Comparison
    """Of this fit alone."""
    measures: Mapping[str, float]
    notes: tuple[str, ...]
    seconds: float
    """Of processor time."""

    @property
    def model(self) -> str:
        """Its label in `comparison`."""
        return self.request.label

    @property
    def sample(self) -> Sample:
        return self.request.draw.sample

    @property
    def fit(self) -> Fit:
        return self.comparison[self.model]

    @property
    def units(self) -> Floats:
        return self.comparison.estimates(self.model).units

    def verdicts(self, mark: Mapping[str, float]) -> Verdicts:
        """Return those at a pass mark. This fit may still be of a test with fewer points than the mark."""
        points = min(mark["points"], most_points(self.sample.responses)) if "points" in mark else None
        return self.comparison.verdicts(self.model, points, best=mark.get("best"))

    def measures_at(self, mark: Mapping[str, float]) -> Mapping[str, float]:
        return {**self.measures, **self.verdicts(mark).rates} if mark else self.measures


@dataclass(frozen=True, eq=False)
class Outcome:
    fitted: Fitted
    view: Any
    """What the page's first screen draws of it."""


def fitted_for(request: Request, progress: Callable[..., None], previous: Fitted | None = None) -> Fitted:
    if request.draw.private:
        return _fitted(request, progress)
    return _shared_fitted(request, progress=progress, previous=previous)


@shared
def _shared_fitted(request: Request, progress: Callable[..., None], previous: Fitted | None) -> Fitted:
    if previous and previous.seconds > BRIEF_SECONDS:
        return _fitted(request, progress)
    return replace(on_a_free_core(_fitted, request, progress=progress), request=request)


def _fitted(request: Request, progress: Callable[..., None] | None = None) -> Fitted:
    # No earlier fit serves as the start: a link must give the same last digit, whatever came before it.
    sample, began = request.draw.sample, time.thread_time()
    found = fit(sample, request.model, progress=progress, **request.options)
    comparison = Comparison(sample, {request.label: found})
    measures = comparison.measures(request.label)
    return Fitted(request, comparison, measures, found.notes, time.thread_time() - began)


def outcome_for(
    request: Request,
    view: Callable[..., Any],
    args: tuple[Any, ...],
    progress: Callable[..., None],
    previous: Outcome | None,
) -> Outcome:
    last = previous.fitted if previous else None
    fitted = last if last and last.request == request else fitted_for(request, progress, last)
    return Outcome(fitted, view(fitted, *args))


def sample_table(draw: Draw, truth: bool) -> pd.DataFrame:
    return draw.sample.to_frame(truth)


def table_of_fits(
    table: Callable[..., pd.DataFrame],
    requests: Sequence[Request],
    finished: Mapping[str, Fitted],
    progress: Callable[..., None],
) -> pd.DataFrame:
    """Return a table of every model that can be fitted, including those whose fits had not yet ended."""
    fits = {}
    for request in requests:
        with suppress(DataError, ModelError):
            fits[request.label] = finished.get(request.label) or fitted_for(request, progress)
    return table(fits)


def recovery_table(
    fits: Mapping[str, Fitted], method: str, rule: str | None, mark: Mapping[str, float]
) -> pd.DataFrame:
    rows = {}
    for model, one in fits.items():
        scores = finite_scores(one.fit, method, score_not_reached=rule)
        measures = recovery(one.sample, one.fit, method, scores=scores, pass_best=mark.get("best"))
        verdicts = one.comparison.verdicts(model, **mark).rates if mark else {}
        rows[model] = {"score": method, **measures} | {
            name: value for name, value in verdicts.items() if name != "n_unscored"
        }
    return pd.DataFrame([*rows.values()], pd.Index([*rows], name="model"))


def item_table(draw: Draw, fits: Mapping[str, Fitted]) -> pd.DataFrame:
    tables = {"true": draw.sample.items}
    tables |= {model: items_in_true_units(one.sample, one.fit, one.units) for model, one in fits.items()}
    return pd.concat([table.add_prefix(f"{name}_") for name, table in tables.items()], axis=1)


def score_table(draw: Draw, fits: Mapping[str, Fitted], method: str, rule: str | None) -> pd.DataFrame:
    sample = draw.sample
    of_test = sample.responses.kind == "test"
    tables = {"true": sample.persons.assign(points=sample.points) if of_test else sample.persons}
    for model, one in fits.items():
        scores = finite_scores(one.fit, method, score_not_reached=rule)
        tables[model] = scores_in_true_units(scores, one.fit, one.units)
        if of_test:
            tables[model]["points"] = one.comparison.verdicts(model).points
    named = [table.add_prefix(f"{name}_").reset_index(drop=True) for name, table in tables.items()]
    return pd.concat(named, axis=1).set_axis(pd.RangeIndex(1, len(named[0]) + 1, name="id"))
