"""Fitting one model to one set of responses."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.data.responses import Responses
from irtcore.engine.estimation import Maximum, Progress, estimate
from irtcore.engine.threads import numerics
from irtcore.errors import DataError
from irtcore.fitting.class_starts import class_starts
from irtcore.fitting.fit import Fit
from irtcore.fitting.slope_starts import slope_changes, slopes_agree
from irtcore.models.catalogue import find_model
from irtcore.models.entries import Model, RatingModel, Treatment
from irtcore.models.options import Options, checked_options
from irtcore.models.ratings.specify import specify_rating_model
from irtcore.models.specification import Specification
from irtcore.models.treatments.specify import specify_treatment

if TYPE_CHECKING:
    from irtcore.simulation.sample import Sample

_AUTOMATIC_STARTS = 4, 40
"""The most starts for latent classes, in the largest data and in small data."""
_CELLS_IN_ALL_STARTS = 4_000_000
_COST_OF_MANY_DIMENSIONS = 30


def responses_of(data: "Responses | Sample | pd.DataFrame") -> Responses:
    if isinstance(data, pd.DataFrame):
        from irtcore.data.coding.reader import read_responses  # A simulation never needs the reader.

        return read_responses(data)
    responses = getattr(data, "responses", data)
    if not isinstance(responses, Responses):
        raise DataError(
            "Give responses, a sample or a DataFrame. Read a file with irtcore.read_responses first."
        )
    return responses


@numerics
def fit(
    data: "Responses | Sample | pd.DataFrame",
    model: str | Model,
    *,
    start: Fit | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Fit:
    """Fit a treatment of missing answers, or a rating model, by marginal maximum likelihood.

    `model` is a name from the catalogue, or a `Treatment` or `RatingModel` of your own. The options are in
    its `all_options`. Every model takes `slopes` ("equal" or "free"), `fixed_items` (a table, a fit, or the
    file of either) with its `scaling_constant`, and `conditioned`, which regresses the latent means on the
    data's covariates. Treatments take `score_not_reached`, and rating models `omissions` ("ignore",
    "midpoint" or "between"):

        irtcore.fit(ratings, "mpcm", styles=["ers", "mrs"], omissions="between")

    All treatments but `omission-category` take `guessing`: "estimated", a chance, one of these for each item,
    or items with them. An estimated one has the Beta prior `guessing_prior`, by default (5, 17):

        irtcore.fit(test, "between", slopes="free", guessing={"*M": "estimated"})

    `start` is an earlier fit to start from; it saves time and does not change the result. `progress` is
    called with the number of each evaluation, and stops the fit by raising `Cancelled`. An option that is
    None has its default.
    """
    entry, responses = find_model(model), responses_of(data)
    given, checked, specification = specify(entry, responses, options, progress)
    found = _search(specification, checked, start if start and start.model == entry else None, progress)
    return Fit(entry, given, responses, specification, found)


def specify(
    entry: Model, responses: Responses, options: Mapping[str, Any], progress: Progress | None
) -> tuple[dict[str, Any], Options, Specification]:
    """Return the options that were given, all options once checked, and what the engine is to fit."""
    given = {name: value for name, value in options.items() if value is not None}
    if "fixed_items" in given:
        from irtcore.fitting.fits_as_banks import as_bank  # A simulation never needs the reader.

        given["fixed_items"] = as_bank(given["fixed_items"], entry, given.get("scaling_constant", 1))
    checked = checked_options(entry, given)
    if isinstance(entry, RatingModel):
        return given, checked, specify_rating_model(entry, responses, checked)
    assert isinstance(entry, Treatment)
    return given, checked, specify_treatment(entry, responses, checked, progress)


def _search(
    specification: Specification, options: Options, earlier: Fit | None, progress: Progress | None
) -> Maximum:
    """Where there may be several maxima, the starts follow from the data alone."""
    structure, observations = specification.structure, specification.observations
    plain = structure.parameters.start
    changes = slope_changes(specification)
    starts: Iterable[Floats] = [plain]
    if structure.n_classes > 1:
        size = observations.answers.size * (1 if structure.n_dimensions <= 2 else _COST_OF_MANY_DIMENSIONS)
        n_starts = options.n_starts or int(np.clip(_CELLS_IN_ALL_STARTS // size, *_AUTOMATIC_STARTS))
        starts = islice(class_starts(structure, observations, plain, options.seed), n_starts)
    elif earlier is not None and not changes and _suits(earlier, specification):
        # What has changed in the margins, or in a fixed parameter, shows in the plain starts.
        moved = earlier.estimate.free + plain - earlier.specification.structure.parameters.start
        starts = [moved if structure.is_ordered(structure.parameters.values(moved)) else plain]
    return estimate(
        structure, observations, starts, progress, until_sure=not options.n_starts, changes=changes
    )


def _suits(earlier: Fit, specification: Specification) -> bool:
    """A start on a boundary could stay there, and one near a local optimum could lead to it."""
    old, new = earlier.specification.structure.parameters, specification.structure.parameters
    return (
        not specification.has_local_optima
        and earlier.converged
        and not earlier.at_boundary
        and old.shapes == new.shapes
        and np.array_equal(old.slot, new.slot)
        and np.array_equal(old.first, new.first)
        and np.allclose(old.coefficient, new.coefficient, atol=2)
        and abs(earlier.estimate.free - new.start).max() < 4
        and slopes_agree(specification, earlier.estimate.free)
    )
