"""How close a fit comes to the truth of a simulated sample. `MEASURES` explains each figure."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.data.responses import Responses
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.intervals import Z_95
from irtcore.results.measures import MEASURES as MEASURES
from irtcore.results.verdicts import point_measures
from irtcore.simulation.sample import Sample
from irtcore.wording import numbered

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

__all__ = ["MEASURES", "error_along", "finite_scores", "person_estimates", "recovery"]

_INWARD = 0.3
"""Perfect and zero scores are moved this far inward for ML, as in Rose (2013)."""


def finite_scores(
    fit: "Fit", method: str, data: Responses | None = None, score_not_reached: str | None = None
) -> pd.DataFrame:
    """Return the scores that are compared with the truth. For ML, extreme scores are moved 0.3 points inward.

    `method`, `data` and `score_not_reached` are as in `Fit.scores`.

    >>> finite_scores(fit, "ml").head()
    """
    return fit.scores(
        method, data=data, score_not_reached=score_not_reached, inward=_INWARD if method == "ml" else 0.0
    )


def unit(items: pd.DataFrame, true_sd: float, fit: "Fit", ability: str, item_form: str = "adjacent") -> float:
    """Return how many of the fit's units make one of the generator's, for one ability or trait.

    Equal slopes set the slopes to 1, and free ones the SD. Where the generator made the other choice, the
    difference is one of units and no error. It is 1 under the designs' `fit_options`, and under fixed items
    with slopes of their own. `item_form` is the generator's: if the fit differs in that, their slopes
    mean different things, and only the SDs can be matched.
    """
    place = fit.abilities.index(ability) if ability in fit.abilities else 0
    if item_form != fit.model.item_form:
        return max(float(fit.covariance.to_numpy()[place, place]) ** 0.5, 1e-6) / true_sd
    if (set_by := fit.units[fit.abilities[place]]) != "slopes":
        return 1 / true_sd if set_by == "sd" else 1.0
    name = f"discrimination_{ability}"
    slopes = _column(items, name if name in items else "discrimination")
    if "trait" in items and name not in items and len(fit.abilities) > 1:
        slopes = slopes[(items["trait"] == ability).to_numpy()]
    return float(slopes[slopes != 0].mean())


@lists_fields
@dataclass(frozen=True, eq=False)
class PersonEstimates:
    """Estimates beside the truth, in the truth's units. Arrays are (ability, person)."""

    truth: Floats
    """The true values."""
    estimate: Floats
    """The estimates, with NaN where a person has no finite one."""
    error: Floats
    """The standard errors that the model claims."""
    units: Floats
    """For each ability, how many of the fit's units make one of the generator's."""


def person_estimates(
    sample: Sample, fit: "Fit", method: str = "eap", scores: pd.DataFrame | None = None
) -> PersonEstimates:
    """Return the scores of a `fit` by `method` beside the sample's true values, in the truth's units.

    Pass the `scores` if you have them already.

    >>> person_estimates(sample, fit, "wml").estimate
    """
    if fit.data.values.shape != sample.responses.values.shape or len(fit.abilities) != len(sample.abilities):
        raise DataError("This fit is not of this sample, so it cannot be held against the sample's truth.")
    scores = finite_scores(fit, method) if scores is None else scores
    sds = np.sqrt(np.diag(sample.covariance.to_numpy()))
    units = np.array(
        [
            unit(sample.items, sd, fit, name, sample.item_form)
            for sd, name in zip(sds, sample.abilities, strict=False)
        ]
    )
    estimate = np.array([_column(scores, name) for name in fit.abilities]) / units[:, None]
    error = np.array([_column(scores, f"{name}_se") for name in fit.abilities]) / units[:, None]
    estimate[~np.isfinite(estimate + error)] = np.nan
    truth = np.array([_column(sample.persons, name) for name in sample.abilities])
    return PersonEstimates(truth, estimate, error, units)


def recovery(
    sample: Sample,
    fit: "Fit",
    method: str = "eap",
    intervals: bool = False,
    scores: pd.DataFrame | None = None,
    *,
    pass_points: float | None = None,
    pass_best: float | None = None,
    points: Floats | None = None,
) -> dict[str, float]:
    """Return the measures of how close a `fit` comes to the truth of a sample. An undefined one is NaN.

    - `method`: the person estimate that is judged.
    - `intervals`: whether to add the measures that need standard errors of items and groups, which take
      longer.
    - `pass_points`: the pass mark in points at which a test's verdicts are judged; by default half of the
      maximum.
    - `pass_best`: the share of the persons who pass in the measure `wrong_selection`; by default a quarter.
    - `scores`, `points`: `finite_scores(fit, method)` and the fit's points, if you have them already.

    >>> recovery(sample, fit, pass_points=6)["wrong_verdict"]
    """
    scores = finite_scores(fit, method) if scores is None else scores
    persons = person_estimates(sample, fit, method, scores)
    by_ability = list(map(_person_measures, persons.truth, persons.estimate, persons.error))
    measures = _item_measures(sample, fit, persons.units, intervals)
    measures |= {name: sum(one[name] for one in by_ability) / len(by_ability) for name in by_ability[0]}
    measures["reliability_claimed"] = fit.reliability(method, scores).to_numpy().mean()
    if sample.responses.kind == "test":
        measures |= _propensity_measures(sample, fit, persons)
        points = _column(fit.points(), "points") if points is None else points
        measures |= point_measures(sample, points, pass_points, pass_best)
    else:
        measures |= _style_measures(sample, fit, persons)
    if len(sample.groups) > 1:
        measures |= gap_measures(sample, fit, persons.units[0], intervals)
    return {name: float(value) for name, value in measures.items()}


def _column(frame: pd.DataFrame, name: str) -> Floats:
    return frame[name].to_numpy(float)


def _mean(values: ArrayLike) -> float:
    values = np.asarray(values)
    return values.sum() / values.size if values.size else np.nan


def _agreement(prefix: str, truth: Floats, estimate: Floats) -> dict[str, float]:
    """Return bias, RMSE, correlation and regression slope over the pairs that have an estimate."""
    known = np.isfinite(estimate)
    truth, estimate = truth[known], estimate[known]
    error = estimate - truth
    x, y = truth - _mean(truth), estimate - _mean(estimate)
    xx, yy, xy = x @ x, y @ y, x @ y
    return {
        f"{prefix}_bias": _mean(error),
        f"{prefix}_rmse": np.sqrt(_mean(error**2)),
        f"{prefix}_correlation": xy / np.sqrt(xx * yy) if min(xx, yy) > 1e-12 else np.nan,
        f"{prefix}_slope": xy / xx if xx > 1e-12 else np.nan,
    }


def item_units(sample: Sample, units: Floats) -> Floats:
    """Return the unit of each of the sample's items, given that of each ability or trait."""
    if len(units) > 1 and "trait" in sample.items:
        return units[pd.Index(sample.abilities).get_indexer(sample.items["trait"])]
    return np.full(len(sample.items), units.mean())


def _item_measures(sample: Sample, fit: "Fit", units: Floats, intervals: bool) -> dict[str, float]:
    items, estimated = sample.items, fit.items
    position = {name: i for i, name in enumerate(sample.responses.items)}
    rows = [position[name] for name in estimated.index.tolist()]
    unit = item_units(sample, units)[rows]
    truth, estimate = _column(items, "difficulty")[rows], _column(estimated, "difficulty") / unit
    measures = _agreement("difficulty", truth, estimate)
    slopes = _agreement(
        "discrimination", _column(items, "discrimination")[rows], _column(estimated, "discrimination") * unit
    )
    measures |= {name: slopes[name] for name in ("discrimination_bias", "discrimination_rmse")}
    error, known = estimate - truth, np.isfinite(estimate)
    if "block" in items:
        blocks = items["block"].to_numpy()[rows]
        for block in ("easy", "common", "hard"):
            measures[f"difficulty_bias_{block}"] = _mean(error[known & (blocks == block)])
    if intervals:
        limit = Z_95 * _column(fit.item_errors, "difficulty") / unit
        measures["difficulty_coverage"] = _mean((abs(error) <= limit)[known & np.isfinite(limit)])
    return measures


def _person_measures(truth: Floats, estimate: Floats, claimed: Floats) -> dict[str, float]:
    known = np.isfinite(estimate)
    low, high = np.partition(truth, [len(truth) // 3, -len(truth) // 3])[[len(truth) // 3, -len(truth) // 3]]
    truth, estimate, claimed = truth[known], estimate[known], claimed[known]
    measures = _agreement("ability", truth, estimate)
    error = estimate - truth
    return measures | {
        "ability_variance": _mean((estimate - _mean(estimate)) ** 2),
        "ability_coverage": _mean(abs(error) <= Z_95 * claimed),
        "bias_low": _mean(error[truth < low]),
        "bias_high": _mean(error[truth >= high]),
        "reliability_true": measures["ability_correlation"] ** 2,
        "n_unscored": (~known).sum(),
    }


def _propensity_measures(sample: Sample, fit: "Fit", persons: PersonEstimates) -> dict[str, float]:
    """Say what the first ability's estimate measures. Of several propensities, the weightiest is reported."""
    measures = dict.fromkeys(("weight_ability", "weight_propensity", "propensity_correlation"), np.nan)
    columns = np.array(
        [
            persons.estimate[0],
            persons.truth[0],
            *(_column(sample.persons, name) for name in sample.propensities),
        ]
    )
    columns = columns.compress(np.isfinite(columns[0]), axis=1)
    if columns.shape[1] > len(columns) and np.ptp(columns[0]) > 1e-9:
        correlations = np.corrcoef(columns)
        chosen = 2
        if np.linalg.det(correlations[1:, 1:]) > 1e-8:
            weights = np.linalg.solve(correlations[1:, 1:], correlations[0, 1:])
            chosen += int(abs(weights[1:]).argmax())
            measures |= {"weight_ability": weights[0], "weight_propensity": weights[chosen - 1]}
        measures["propensity_correlation"] = correlations[0, chosen]
    measures["correlation_estimate"] = np.nan
    if fit.specification.rotation is None and "propensity" in fit.dimensions:
        measures["correlation_estimate"] = fit.correlation.to_numpy()[0, fit.dimensions.index("propensity")]
    return measures


def _style_measures(sample: Sample, fit: "Fit", persons: PersonEstimates) -> dict[str, float]:
    measures: dict[str, float] = {}
    names = [name for name in numbered("shift", 10) if name in sample.persons]
    true_shifts = [_column(sample.persons, name) for name in names]
    styles = np.array(true_shifts or [_column(sample.persons, name) for name in sample.styles])
    measures["style_error"] = _mean(
        [_explained_by(styles, *rows) for rows in zip(persons.truth, persons.estimate, strict=True)]
    )
    n_traits = len(sample.abilities)
    if n_traits > 1:
        pairs = np.triu_indices(n_traits, 1)
        covariance = sample.covariance.to_numpy()
        truth = covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)).clip(1e-300))
        measures["trait_correlation"] = fit.correlation.to_numpy()[pairs].mean()
        measures["trait_correlation_bias"] = measures["trait_correlation"] - truth[pairs].mean()
    if names and fit.model.has_shifts:
        shifts = fit.shifts().to_numpy(float).T
        each: dict[str, float] = {}
        for name, true_shift, shift in zip(names, true_shifts, shifts, strict=False):
            each |= _agreement(name, true_shift, shift)
        moving = [name for name, shift in zip(names, true_shifts, strict=True) if np.ptp(shift) > 1e-9]
        measures["shift_correlation"] = _mean([each.get(f"{name}_correlation", np.nan) for name in moving])
        measures["shift_rmse"] = np.sqrt(_mean([each.get(f"{name}_rmse", np.nan) ** 2 for name in names]))
        measures |= {name: value for name, value in each.items() if name in MEASURES}
    return measures


def _explained_by(styles: Floats, truth: Floats, estimate: Floats) -> float:
    """Return the SD of the error that styles explain beyond the trait, alone and times the trait.

    A style such as extreme responding stretches the trait and does not move it, hence the products. What so
    many predictors would explain by chance is taken off.
    """
    known = np.isfinite(estimate)
    predictors = np.vstack([np.ones_like(truth), truth, styles, styles * truth]).compress(known, axis=1)
    error = (estimate - truth)[known]
    if len(error) <= len(predictors):
        return np.nan
    gram, products = predictors @ predictors.T, predictors @ error
    variances = []
    for count in (2, len(predictors)):
        weights, _, rank, _ = np.linalg.lstsq(gram[:count, :count], products[:count], rcond=1e-10)
        variances.append((error @ error - weights @ products[:count]) / (len(error) - rank))
    return np.sqrt(max(variances[0] - variances[1], 0))


def gap_measures(sample: Sample, fit: "Fit", unit: float, intervals: bool) -> dict[str, float]:
    """Return the measures of the gap alone, which spares the items' standard errors."""
    ends = sample.groups.index[[0, -1]].tolist()
    means = dict(zip(fit.groups.index.tolist(), _column(fit.groups, "mean") / unit, strict=True))
    true_means = _column(sample.groups, "mean")
    gap, truth = means.get(ends[1], np.nan) - means.get(ends[0], np.nan), true_means[-1] - true_means[0]
    measures = {"gap": gap, "gap_true": truth, "gap_bias": gap - truth}
    if intervals:
        covariance = np.asarray(fit.group_covariance(fit.abilities[0]))
        error = np.sqrt(abs(covariance[0, 0] + covariance[-1, -1] - 2 * covariance[0, -1])) / unit
        covered = abs(gap - truth) <= Z_95 * error if np.isfinite(gap + error) else np.nan
        measures |= {"gap_se": error, "gap_coverage": covered}
    return measures


def error_along(
    sample: Sample,
    fit: "Fit",
    method: str = "eap",
    by: str | None = None,
    points: ArrayLike | None = None,
    scores: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the bias, RMSE and claimed standard error of a `fit`'s first ability, along a true value.

    `by` is a column of `sample.persons`, by default that ability, and `points` are the values at which to
    estimate. `method` and `scores` are as in `recovery`. The bias is a local linear regression with a normal
    kernel, which follows a trend to the edges. Points with too few persons near them are NaN.

    >>> error_along(sample, fit, points=[-1, 0, 1])
    """
    persons = person_estimates(sample, fit, method, scores)
    known = np.isfinite(persons.estimate[0])
    along = persons.truth[0] if by is None else _column(sample.persons, by)
    at = np.linspace(-3, 3, 41) if points is None else np.asarray(points, float)
    bandwidth = max(1.3 * along.std() * len(along) ** -0.2, 1e-6)
    along, error = along[known], (persons.estimate[0] - persons.truth[0])[known]
    terms = np.array(
        [np.ones_like(along), along, along**2, error, along * error, error**2, persons.error[0, known] ** 2]
    )
    distance = (along[:, None] - at).astype(np.float32) / np.float32(bandwidth)
    sums = terms @ np.exp(-0.5 * np.minimum(distance**2, 100))
    x, xx, y, xy, yy, claimed = sums[1:] / np.where(sums[0] >= 3, sums[0], np.nan)
    slope = (xy - x * y) / np.maximum(xx - x**2, 0.01 * bandwidth**2)
    return pd.DataFrame(
        {"value": at, "bias": y + slope * (at - x), "rmse": np.sqrt(yy), "claimed_se": np.sqrt(claimed)}
    )
