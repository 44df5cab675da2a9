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

    - `data`: responses from `read_responses`, a simulated sample, or a DataFrame of answers.
    - `model`: a name from `TREATMENTS` or `RATING_MODELS`, or a `Treatment` or `RatingModel` of your own.
    - `start`: an earlier fit to start from. It saves time and does not change the result.
    - `progress`: a function that is called with the number of each step. It may raise `Cancelled`.

    A model's `all_options` lists the `options` that it takes. One that is None has its default. Every model
    takes these:

    - `slopes`: "equal" (the default) or "free". A model whose slopes are always free, or always equal,
      ignores it.
    - `fixed_items`: an item bank, which is a fit, a saved fit, a table like a fit's `items`, or a file with
      the column `item`. These items keep their parameters and set the scale, and the others are estimated.
    - `scaling_constant`: the D that multiplies the bank's slopes. It is 1 by default, and 1.7 for the normal
      metric.
    - `conditioned`: whether the latent means are regressed on the data's covariates. By default they are not.

    Treatments take these:

    - `score_not_reached`: "like-omitted", "ignore" or "incorrect". The default is "like-omitted", but
      "ignore" in a model with response indicators, because a run of items not reached breaks their local
      independence.
    - `guessing`: a chance, "estimated", a list with one of these for each item, or {item or pattern: either}.
      By default there is none. `omission-category` refuses it.
    - `guessing_prior`: the Beta prior of estimated guessing, by default (5, 17). (1, 1) is flat.

    Some treatments take these:

    - `credit`: what an omission earns under `partial`, by default 0.5. It is a number, a list with one for
      each item, or {item or pattern: number} with 0 for the rest. With more than two categories, the credit
      goes to the top one and the remainder to the lowest.
    - `n_options`: in place of `credit`, and given like it. An omitted multiple-choice item earns one over its
      number of options, and any other earns nothing.
    - `propensities`: {name: items or pattern}, for several propensities to answer. Every item that somebody
      omitted needs one.
    - `regress_on`: the predictor of `latent-regression`. It is "response-rate" (the default), "propensity"
      (the EAPs of a model for the indicators alone) or "covariates". The data's covariates always enter, in
      `joint` too.
    - `degree`: of the polynomial in that predictor, from 1 (the default) to 5.
    - `n_strata`: the number of strata into which `strata` cuts the pooled sample by response rate, by default
      3. Ties are never split, so there may be fewer.
    - `dependence`: the λ of `mislevy-wu`, within ±30. By default it is estimated. With more than two
      categories, it multiplies the score over its maximum.

    Rating models take `omissions`, which is "ignore" (the default), "midpoint" or "between". Some take these:

    - `styles`: a list of "ers", "mrs", "ars", "ars-graded", "dars", "tutz" and "morren", or {name: scoring
      weights}. The default is ["ers"], but ["morren"] in `latent-class-factor-fixed`.
    - `n_styles`: the number of styles with estimated weights, from 1 (the default) to the number of
      categories minus 2.
    - `n_classes`: the number of latent classes, from 2 (the default) to 6.
    - `n_starts`: the number of starts for latent classes. By default, starts are added while they find new
      maxima, up to 40 in small data and 4 in the largest. A note says how many reached the best likelihood.
      If only one did, try more.
    - `seed`: the seed of those starts, by default 0.

    >>> irtcore.fit(data, "ignore", slopes="free", guessing={"I0[1-3]": 0.25}).items
    >>> irtcore.fit(ratings, "mpcm", styles=["mrs"]).correlation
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
