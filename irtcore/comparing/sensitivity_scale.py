"""A sensitivity curve on a reporting scale, with intervals for the points at which groups change places."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator

from irtcore.arrays import Floats
from irtcore.comparing.on_scale import on_scale
from irtcore.comparing.pairing import EVERYONE, row_names
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.comparing.sensitivity import Sensitivity
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.fitting.fit import Fit
from irtcore.intervals import Z_95
from irtcore.wording import signed


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class ScaledCurve(Displayed):
    """A sensitivity curve on a reporting scale, as `Sensitivity.on_scale` returns it."""

    table: pd.DataFrame
    """By dependence and group, with the columns of `on_scale`. The dependence ∞ is blanks scored wrong."""
    tipping_points: pd.DataFrame
    """The curve's `crossings`, with the ends `low` and `high` of each one's 95% interval: the stretch around
    it in which the two groups do not differ beyond chance. An end is −∞ or ∞ if it lies off the curve."""
    scale: ReportingScale
    """The `mean`, `sd` and `cuts` that were asked for."""
    shared_scale: bool
    """Whether fixed items put the fits on one scale, so that the mean of all persons can move."""
    case: str
    """A sentence that says whether they do."""
    method: str
    """How the standard errors were found, in a sentence."""
    curve: Sensitivity
    """The curve in logits."""

    def interval_of(self, low: float, high: float) -> str:
        """Return the words for an interval from `low` to `high`, which may be open at either end."""
        if np.isnan([low, high]).any():
            return "none"
        first, last = min(self.curve.fits), max(self.curve.fits)
        if (low, high) == (-np.inf, np.inf):
            return "the whole curve"
        if low == np.inf:
            return f"beyond {last:g}"
        start = signed(low, 1) if np.isfinite(low) else f"{first:g} or less"
        return f"{start} to {signed(high, 1) if np.isfinite(high) else f'beyond {last:g}'}"

    @property
    def sentence(self) -> str:
        """The curve's own sentence in the scale's units, with the interval of its first tipping point."""
        small = list(self.curve.incorrect.data.small_groups)
        points = self.tipping_points[~self.tipping_points[["rises", "falls"]].isin(small).any(axis=1)]
        interval = "" if points.empty else self.interval_of(*points.iloc[0][["low", "high"]])
        means = self.table["mean"].xs(EVERYONE, level="group").iloc[:-1]
        return self.curve.worded(interval, means, self.scale.digits, f" {self.scale.unit}")

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        points = [("Tipping points", self.tipping_points)] * bool(len(self.tipping_points))
        return [self.sentence, ("Means", self.table["mean"].unstack(sort=False)), *points, self.case]


def curve_on_scale(
    curve: Sensitivity,
    mean: float,
    sd: float,
    cuts: Sequence[float],
    baseline: Fit | None,
    progress: Callable[[int], None] | None,
) -> ScaledCurve:
    baseline = baseline or curve.incorrect
    along = {f"λ = {at:g}": fit for at, fit in curve.fits.items()} | {"blanks scored wrong": curve.incorrect}
    fits = along | {baseline.model.label: baseline}
    found = on_scale(fits, mean, sd, cuts, percentiles=(), reference=baseline.model.label, progress=progress)
    at = np.array([*curve.fits, np.inf])
    table = pd.concat([found.table.loc[label] for label in along], keys=at, names=["dependence"])
    names = dict(zip(curve.means.columns, row_names(baseline, EVERYONE)[1:], strict=False))
    gaps = dict(iter(found.gaps.groupby(level=["group", "other"])))
    ends = []
    for where, rises, falls in curve.crossings.itertuples(index=False):
        pair = names[rises], names[falls]
        own = gaps[pair if pair in gaps else pair[::-1]].droplevel(["group", "other"]).loc[list(along)[:-1]]
        ends.append(_stretch(at[:-1], own["gap"].to_numpy(), Z_95 * own["gap_se"].to_numpy(), where))
    points = curve.crossings.join(pd.DataFrame(ends, columns=["low", "high"], dtype=float))
    return ScaledCurve(table, points, found.scale, found.shared_scale, found.case, found.method, curve)


def _stretch(at: Floats, gaps: Floats, margins: Floats, where: float) -> tuple[float, float]:
    """Return the nearest λ on each side of `where` at which the gap's interval leaves 0 (Fieller 1954)."""
    if not np.isfinite(margins).all():
        return np.nan, np.nan
    if np.isinf(where) and abs(gaps[-1]) > margins[-1]:
        return np.inf, np.inf
    roots = np.concatenate(
        [PchipInterpolator(at, gaps + side * margins).roots(extrapolate=False) for side in (-1, 1)]
    )
    return roots[roots < where].max(initial=-np.inf), roots[roots > where].min(initial=np.inf)
