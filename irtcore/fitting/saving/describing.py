"""A fit as plain data: its equations' numbers on the reported scale, and nothing about any one person."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.data.coding.carrying import coding_for_others
from irtcore.data.coding.options import plain_value
from irtcore.engine.structure import Structure
from irtcore.fitting.points import usual_answers
from irtcore.fitting.solution import Solution
from irtcore.models.entry_tables import entry_table
from irtcore.models.ratings.specify import RatingCoding
from irtcore.models.specification import Specification
from irtcore.models.treatments.background import Predictors
from irtcore.models.treatments.coding import TreatmentCoding
from irtcore.models.treatments.specify import PropensityModel

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

Record = dict[str, Any]


def describe(fit: "Fit", solution: Solution) -> Record:
    """A propensity is stored as itself, also where the model reports a difference or a residual."""
    specification, coding = fit.specification, fit.specification.coding
    assert isinstance(coding, TreatmentCoding | RatingCoding)
    solution = replace(solution, specification=replace(specification, rotation=None))
    structure, d = specification.structure, specification.structure.n_dimensions
    dimensions = [
        {
            "name": each.name,
            "role": "ability" if each.is_ability else "propensity" if each.is_propensity else "style",
            "exponentiated": place in structure.exponentiated,
        }
        for place, each in enumerate(specification.dimensions)
    ]
    intercepts = solution.class_intercepts
    if specification.levels is not None:
        levels = solution.points(solution.raw.means[0])[:, -1]
        intercepts = intercepts + levels[:, None, None] * solution.slopes[..., -1]
        dimensions[-1]["levels"] = levels.tolist()
    if isinstance(coding, TreatmentCoding):
        missing: Record = {"score_not_reached": coding.cell_coding.rule}
        predictors, cuts = coding.background.predictors, coding.background.cuts
        centres = coding.background.whitening.centres
    else:
        missing = {"omissions_at_midpoint": coding.midpoint}
        predictors, cuts, centres = (
            Predictors(covariates=coding.covariates),
            np.empty(0),
            coding.whitening.centres,
        )
    reading = coding_for_others(
        fit.data, [each.name for each in predictors.covariates], len(specification.groups) > 1
    )
    return {
        "model": entry_table(fit.model),
        "options": _plain({name: value for name, value in fit.options.items() if name != "fixed_items"}),
        "n_persons": fit.data.n_persons,
        "n_parameters": int(fit.n_parameters),
        "loglik": fit.loglik,
        "converged": bool(fit.converged),
        "coding": reading.options(),
        **missing,
        "dimensions": dimensions,
        "items": list(_items(fit, coding)),
        "nodes": list(_nodes(coding, structure, solution.slopes[..., :d], intercepts)),
        "background": _background(predictors, cuts),
        "groups": list(_groups(specification, solution, centres)),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict | pd.Series):
        return {str(name): _plain(entry) for name, entry in value.items()}
    return None if value is None else plain_value(value)


def _items(fit: "Fit", coding: TreatmentCoding | RatingCoding) -> Iterator[Record]:
    data, usual = fit.data, usual_answers(fit.data, fit.specification.items)
    credit = coding.cell_coding.credit if isinstance(coding, TreatmentCoding) else None
    rows = fit.items.to_dict("index")
    for place, (name, codes) in enumerate(zip(data.items, data.categories, strict=True)):
        item = {
            "name": name,
            "categories": list(map(int, codes)),
            "scales": [scale for scale, own in data.scales.items() if name in own],
            "reversed": name in data.reverse,
        }
        if credit is not None:
            item["credit"] = float(credit[place])
        if name in usual:
            item["usual_answer"] = usual[name]
        if name in rows:  # JSON has no infinite numbers.
            item["parameters"] = {
                column: None if np.isnan(value) else value if np.isfinite(value) else str(value)
                for column, value in rows[name].items()
            }
        yield item


def _roles(coding: TreatmentCoding | RatingCoding) -> Iterator[Record]:
    if isinstance(coding, RatingCoding):
        for item, outcomes in zip(coding.items, coding.outcomes[:, :-1].tolist(), strict=True):
            yield {"item": item, "role": "answer", "outcomes": [None if k < 0 else k for k in outcomes]}
        yield from ({"item": item, "role": "indicator"} for item in coding.indicated)
        return
    names = coding.cell_coding.items
    yield from ({"item": names[item], "role": "answer"} for item in coding.fitted)
    for item, given in zip(coding.indicated, coding.given.tolist(), strict=True):
        yield {"item": names[item], "role": "indicator", **({"given_answer": given} if given >= 0 else {})}


def _nodes(
    coding: TreatmentCoding | RatingCoding, structure: Structure, slopes: Floats, intercepts: Floats
) -> Iterator[Record]:
    for row, node in enumerate(_roles(coding)):
        own = intercepts[:, row].astype(object)
        node["link"] = "cumulative" if row in structure.graded else "adjacent"
        if row in structure.guessed:
            node["guessing"], own[:, 0] = float(1 / (1 + np.exp(-own[0, 0]))), 0.0
        own[:, ~structure.possible[row]] = None
        yield node | {"slopes": slopes[row].tolist(), "intercepts": own.tolist()}


def _background(predictors: Predictors, cuts: Floats) -> Record:
    background = {
        "predictors": list(predictors.names),
        "stand_in": predictors.stand_in,
        "stand_in_names": list(predictors.stand_in_names),
        "degree": int(predictors.degree),
        "covariates": [asdict(covariate) for covariate in predictors.covariates],
        "usual_response_rate": predictors.usual_rate,
        "strata_end_at": cuts.tolist(),
    }
    if isinstance(model := predictors.propensities, PropensityModel):
        values, units = model.structure.parameters.values(model.free), model.units
        intercepts = values.intercepts + values.slopes @ values.means[0, 0]
        background["propensity_model"] = {
            "nodes": list(_nodes(model.coding, model.structure, values.slopes * units, intercepts)),
            "covariance": (values.covariances[0, 0] / units / units[:, None]).tolist(),
        }
    return background


def _groups(specification: Specification, solution: Solution, centres: Floats) -> Iterator[Record]:
    raw, d = solution.raw, specification.structure.n_dimensions
    means, covariances = solution.points(raw.means)[..., :d], solution.spreads(raw.covariances)[..., :d, :d]
    regression = (solution.transform @ raw.regression)[:, :d]
    assert specification.to_predictors is not None
    for g, name in enumerate(specification.groups):
        strata = []
        for p, share in enumerate(solution.stratum_shares[g].tolist(), start=g * specification.n_strata):
            parts = zip(raw.class_shares[p].tolist(), means[p].tolist(), covariances[p].tolist(), strict=True)
            strata.append(
                {
                    "share": share,
                    "classes": [
                        dict(zip(("share", "mean", "covariance"), part, strict=True)) for part in parts
                    ],
                    "predictor_means": centres[p].tolist(),
                    "coefficients": (regression[p] @ specification.to_predictors[p]).tolist(),
                    "explained_covariance": (regression[p] @ regression[p].T).tolist(),
                }
            )
        yield {"name": plain_value(name), "strata": strata}
