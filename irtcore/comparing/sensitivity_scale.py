"""A sensitivity curve on a reporting scale, with intervals for the points at which groups change places."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.on_scale import ScaleResults, on_scale, scaled_scores
from irtcore.comparing.pairing import EVERYONE, row_names
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.comparing.scale_estimates import scaled_moments
from irtcore.comparing.sensitivity import Sensitivity
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.fitting.fit import Fit
from irtcore.intervals import Z_95
from irtcore.wording import signed


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class ScaledCurve(Displayed):
    """A sensitivity curve on a reporting scale, as `Sensitivity.on_scale` returns it.

    Its `means` are known at once. Standard errors take longer, and are found when they are first needed.
    """

    curve: Sensitivity
    """The curve in logits."""
    scale: ReportingScale
    """The `mean`, `sd` and `cuts` that were asked for."""
    baseline: Fit
    """The fit from which changes are counted."""

    @property
    def _along(self) -> dict[float, Fit]:
        return {**self.curve.fits, np.inf: self.curve.incorrect}

    @property
    def _fits(self) -> dict[str, Fit]:
        """By label, with the baseline."""
        return {_label(at): fit for at, fit in self._along.items()} | {
            self.baseline.model.label: self.baseline
        }

    @property
    def shared_scale(self) -> bool:
        """Whether fixed items put the fits on one scale, so that the mean of all persons can move."""
        return share_scale(self._fits.values())

    @cached_property
    def means(self) -> pd.DataFrame:
        """The mean of all persons and of each group, by dependence. The row ∞ is blanks scored wrong."""
        reference, ability, rows = self.baseline.model.label, self.baseline.abilities[0], {}
        scores = scaled_scores(self._fits, reference, ability, self.scale, self.shared_scale)
        for at in self._along:
            own = scores[_label(at)]
            rows[at] = scaled_moments(own.fit.groups.to_numpy(), own.line, own.shares.values)[:, 0]
        names = row_names(self.baseline, EVERYONE)
        table = pd.DataFrame(rows).T.iloc[:, : len(names)]
        return table.set_axis(names, axis=1).rename_axis("dependence")

    @cached_property
    def _found(self) -> ScaleResults:
        reference, scale = self.baseline.model.label, self.scale
        return on_scale(self._fits, scale.mean, scale.sd, scale.cuts, percentiles=(), reference=reference)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `on_scale`, with their standard errors, by dependence and group."""
        return pd.concat({at: self._found.table.loc[_label(at)] for at in self._along}, names=["dependence"])

    @cached_property
    def tipping_points(self) -> pd.DataFrame:
        """The curve's `crossings`, with the ends `low` and `high` of each one's 95% interval.

        That is the stretch around it in which the two groups do not differ beyond chance. An end is −∞ or ∞
        if it lies off the curve.
        """
        curve, at = self.curve, np.array([*self.curve.fits])
        names = dict(zip(curve.means.columns, row_names(self.baseline, EVERYONE)[1:], strict=False))
        gaps = dict(iter(self._found.gaps.groupby(level=["group", "other"])))
        ends = []
        for where, rises, falls in curve.crossings.itertuples(index=False):
            pair = names[rises], names[falls]
            own = gaps[pair if pair in gaps else pair[::-1]].droplevel(["group", "other"])
            gap, error = own.loc[list(map(_label, at)), ["gap", "gap_se"]].to_numpy().T
            ends.append(_stretch(at, gap, Z_95 * error, where))
        return curve.crossings.join(pd.DataFrame(ends, columns=["low", "high"], dtype=float))

    @property
    def case(self) -> str:
        """A sentence that says whether the fits share a scale."""
        return self._found.case

    @property
    def method(self) -> str:
        """How the standard errors were found, in a sentence."""
        return self._found.method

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
        return self.worded(interval)

    def worded(self, interval: str = "") -> str:
        """Return `sentence` with these words for the `interval`. Without any, it needs no standard errors."""
        means = self.means[EVERYONE].iloc[:-1]
        return self.curve.worded(interval, means, self.scale.digits, f" {self.scale.unit}")

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        points = [("Tipping points", self.tipping_points)] * bool(len(self.tipping_points))
        return [self.sentence, ("Means", self.means), *points, self.case]


def _label(dependence: float) -> str:
    return f"λ = {dependence:g}" if np.isfinite(dependence) else "blanks scored wrong"


def _stretch(at: Floats, gaps: Floats, margins: Floats, where: float) -> tuple[float, float]:
    """Return the nearest λ on each side of `where` at which the gap's interval leaves 0 (Fieller 1954)."""
    from scipy.interpolate import PchipInterpolator  # Slow to import.

    if not np.isfinite(margins).all():
        return np.nan, np.nan
    if np.isinf(where) and abs(gaps[-1]) > margins[-1]:
        return np.inf, np.inf
    roots = np.concatenate(
        [PchipInterpolator(at, gaps + side * margins).roots(extrapolate=False) for side in (-1, 1)]
    )
    return roots[roots < where].max(initial=-np.inf), roots[roots > where].min(initial=np.inf)
