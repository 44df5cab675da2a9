"""Who passes a test by their points, and who should by their true points."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from irtcore.arrays import Bools, Floats
from irtcore.data.responses import Responses
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.simulation.sample import Sample

BEST = 0.25
"""The share of persons who pass by rank, unless another is given."""
_TIE = 1e-7
"""Points that differ by less are equal. Persons with the same sum score differ only by rounding."""


def most_points(data: Responses) -> int:
    """Return the points of a person who has the top score on every item."""
    return sum(len(codes) - 1 for codes in data.categories)


@lists_fields
@dataclass(frozen=True, eq=False)
class Verdicts:
    """Who passes under one model, as `Comparison.verdicts` returns it. Arrays are by person."""

    points: Floats
    """The estimated points, with NaN for a person whom the model does not score."""
    mark: float
    """The pass mark in points."""
    true_points: Floats | None
    """The true points, which are known only for simulated data."""
    true_mark: float
    """The pass mark for the true points."""
    weights: Floats
    """The sampling weights. They sum to 1 over the persons who have points."""

    @property
    def passes(self) -> Bools:
        """Whether a person's estimated points reach the mark."""
        return self.points >= self.mark - _TIE

    @property
    def should_pass(self) -> Bools:
        """Whether their true points do."""
        if self.true_points is None:
            raise DataError("Who should pass is known only for simulated data.")
        return self.true_points >= self.true_mark - _TIE

    @property
    def wrong(self) -> Bools:
        """Whether a person has points, and gets the wrong verdict by them."""
        return (self.passes != self.should_pass) & np.isfinite(self.points)

    @property
    def rates(self) -> dict[str, float]:
        """The means and shares that `Comparison.decisions` describes."""
        scored, passes = np.isfinite(self.points), self.passes
        values = {"points": np.where(scored, self.points, 0), "pass_rate": passes}
        if self.true_points is not None:
            should = self.should_pass
            values |= {
                "points_true": self.true_points,
                "pass_rate_true": should,
                "false_pass": passes & ~should,
                "false_fail": should & ~passes,
                "wrong_verdict": passes != should,
            }
        means = {name: float(self.weights @ value) for name, value in values.items()}
        return {"pass_mark": self.mark, **means, "n_unscored": int((~scored).sum())}


def check_mark(points: object, best: object) -> None:
    if points is not None and best is not None:
        raise DataError("Give the pass mark either in points or as the best share of persons, not as both.")
    if points is not None and not (isinstance(points, Real) and 0 < float(points) < np.inf):
        raise DataError(f"The pass mark must be a number of points above 0, not {points!r}.")
    if best is not None and not (isinstance(best, Real) and 0 < float(best) < 1):
        raise DataError(f"The share who pass must lie between 0 and 1, such as 0.25, not {best!r}.")


def judge(
    data: Responses,
    estimate: Floats,
    truth: Floats | None = None,
    *,
    points: float | None = None,
    best: float | None = None,
) -> Verdicts:
    """Hold persons' estimated and true points against a pass mark: see `Comparison.decisions`."""
    check_mark(points, best)
    weights = np.isfinite(estimate) * (1.0 if data.weights is None else data.weights)
    weights /= weights.sum() or np.nan
    if best is not None:
        true_mark = np.nan if truth is None else _mark_of_best(truth, weights, best)
        return Verdicts(estimate, _mark_of_best(estimate, weights, best), truth, true_mark, weights)
    mark = most_points(data) / 2 if points is None else float(points)
    if mark > most_points(data):
        raise DataError(f"The pass mark is {mark:g} points, but the test has only {most_points(data)}.")
    return Verdicts(estimate, mark, truth, mark, weights)


def _mark_of_best(points: Floats, weights: Floats, share: float) -> float:
    """Return the lowest points that pass. Ties are never split, so the share that passes is the nearest."""
    order = np.flatnonzero(weights > 0)
    if not len(order):
        return np.nan
    order = order[np.argsort(-points[order])]
    ends = np.flatnonzero(np.diff(points[order], append=-np.inf) < -_TIE)
    return float(points[order[ends[abs(weights[order].cumsum()[ends] - share).argmin()]]])


def point_measures(
    sample: Sample, estimate: Floats, points: float | None, best: float | None
) -> dict[str, float]:
    """Return the recovery measures of points and verdicts."""
    data, truth = sample.responses, sample.points
    by_points = judge(data, estimate, truth, points=points)
    by_rank = judge(data, estimate, truth, best=BEST if best is None else best)
    measures = {
        name: value for name, value in by_points.rates.items() if name not in ("pass_mark", "n_unscored")
    }
    return measures | {
        "points_bias": measures["points"] - measures["points_true"],
        "points_rmse": float(np.sqrt(by_points.weights @ np.nan_to_num(estimate - truth) ** 2)),
        "wrong_selection": float(by_rank.weights @ by_rank.wrong),
    }
