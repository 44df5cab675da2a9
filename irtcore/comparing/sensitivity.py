"""How results change as omitting depends more and more on the answer itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from irtcore.caching import cached_property
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.comparison import Comparison, options_for
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.data.responses import NOT_REACHED, OMITTED, Responses
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit, responses_of
from irtcore.fitting.paths import Station, fit_along
from irtcore.models.catalogue import CATALOGUE
from irtcore.simulation.sample import Sample
from irtcore.wording import signed

if TYPE_CHECKING:
    from irtcore.comparing.sensitivity_scale import ScaledCurve

DEPENDENCES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0)


def sensitivity(
    source: Sample | Responses | pd.DataFrame,
    dependences: Sequence[float] | None = None,
    *,
    progress: Callable[[str, int], None] | None = None,
    known: Comparison | None = None,
    **options: Any,
) -> "Sensitivity":
    """Show how the results change as omitting is assumed to depend more and more on the unseen answer.

    The Mislevy–Wu model is fitted at each fixed dependence λ, and one more fit scores omissions wrong. At λ =
    0 it is the two-dimensional model, and as λ grows only wrong answers are omitted.

    - `dependences`: the values of λ; by default nine from 0 to 10.
    - `progress`: as in `compare`.
    - `known`: a comparison of the same data. Its fits of "between" and "incorrect" are not made again, if
      they have these options.
    - `options`: the options of `fit`, such as `slopes` and `fixed_items`. Items not reached count as in
      `compare`: the curve ignores them and "incorrect" scores them wrong, unless `score_not_reached` says
      otherwise.

    >>> curve = irtcore.sensitivity(data, dependences=[0, 2])
    >>> curve.sentence, curve.means, curve.crossings
    """
    data = responses_of(source)
    values = np.unique(np.asarray(DEPENDENCES if dependences is None else dependences, float))
    if len(values) < 2 or not np.isfinite(values).all():
        raise ModelError("A sensitivity curve needs at least two different, finite values of the dependence.")
    if "dependence" in options:
        raise ModelError("A sensitivity curve varies the dependence. Pass its values as dependences=[...].")
    if not (data.values == OMITTED).any() and options.get("score_not_reached") != "like-omitted":
        raise ModelError("Nothing was omitted, so no result depends on why persons omit.")

    def report(label: str) -> Callable[[int], None] | None:
        return progress and partial(progress, label)

    # The estimates level off as the share of omitted answers that are right does.
    shared = options_for("mislevy-wu", options)
    stations = [
        Station(np.tanh(value / 3), {**shared, "dependence": value}, report(f"λ = {value:g}"))
        for value in values.tolist()
    ]
    first = _known_fit(known, data, "between", options) if values[0] == 0 else None
    fits = dict(zip(values.tolist(), fit_along(data, "mislevy-wu", stations, first), strict=True))
    incorrect = _known_fit(known, data, "incorrect", options) or fit(
        data, "incorrect", progress=report("incorrect"), **options_for("incorrect", options)
    )
    return Sensitivity(fits, incorrect)


def _known_fit(
    known: Comparison | None, data: Responses, model: str, options: Mapping[str, Any]
) -> Fit | None:
    wanted = options_for(model, options)

    def has_the_options(own: Mapping[str, Any]) -> bool:
        """A table or a fit counts only if it is the same object."""
        return own.keys() == wanted.keys() and all(
            own[name] is value
            or (isinstance(own[name], str) and isinstance(value, str) and own[name] == value)
            for name, value in wanted.items()
        )

    fits = (each for each in (known.fits.values() if known else ()) if each.data is data)
    return next(
        (each for each in fits if each.model is CATALOGUE[model] and has_the_options(each.options)), None
    )


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Displayed):
    """What `sensitivity` returns. Each table has a row for each dependence λ."""

    fits: Mapping[float, Fit]
    """The fit at each λ."""
    incorrect: Fit
    """Blanks scored wrong, as in a comparison. The curves lead there if no item was left unreached."""

    def _table(self, row: Callable[[Fit], Any]) -> pd.DataFrame:
        return pd.DataFrame([row(fit) for fit in self.fits.values()]).set_axis(self._index)

    @property
    def _index(self) -> pd.Index:
        return pd.Index([*self.fits], name="dependence")

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each group's mean ability."""
        return self._table(lambda fit: fit.groups["mean"])

    @property
    def shared_scale(self) -> bool:
        """Whether fixed items put all fits on one scale, so that the mean of all persons can move."""
        return share_scale(self.fits.values())

    @property
    def overall_means(self) -> pd.Series:
        """The mean of all persons. Its origin is the first group's mean, unless the fits share a scale."""
        return (self.means @ self.incorrect.sampling.shares.values).rename("mean")

    @property
    def sds(self) -> pd.DataFrame:
        """Each group's SD of ability."""
        return self._table(lambda fit: fit.groups["sd"])

    @property
    def ranks(self) -> pd.DataFrame:
        """Each group's rank, where 1 is the highest mean."""
        return self.means.rank(axis=1, ascending=False, method="min").astype(int)

    @property
    def difficulties(self) -> pd.DataFrame:
        """Each item's difficulty."""
        return self._table(lambda fit: fit.items["difficulty"])

    @property
    def mean_difficulty(self) -> pd.Series:
        """The mean difficulty of the items that have one in every fit."""
        return self.difficulties.dropna(axis=1).mean(axis=1).rename("mean difficulty")

    @property
    def loglik(self) -> pd.Series:
        """The log-likelihoods. They are of the same data, so they can be compared."""
        return pd.Series([fit.loglik for fit in self.fits.values()], self._index, name="loglik")

    @property
    def converged(self) -> pd.Series:
        """Whether each fit converged."""
        return pd.Series([fit.converged for fit in self.fits.values()], self._index, name="converged")

    @cached_property
    def crossings(self) -> pd.DataFrame:
        """Each λ at which one group passes another, interpolated between the fits.

        It is ∞ for groups that change places only once omissions are scored wrong.
        """
        rows = []
        at, far = self._index.to_numpy(), self.incorrect.groups["mean"]
        for first, second in combinations(self.means.columns, 2):
            gap = (self.means[first] - self.means[second]).to_numpy()
            ahead = np.append(gap, far[first] - far[second]) > 0
            for step in np.flatnonzero(ahead[1:] != ahead[:-1]):
                where = np.inf
                if step + 1 < len(at):
                    from scipy.interpolate import PchipInterpolator  # Slow to import.

                    roots = PchipInterpolator(at, gap).roots(extrapolate=False)
                    where = roots[np.nanargmin(abs(roots - at[step : step + 2].mean()))]
                rows.append((where, *((first, second) if ahead[step + 1] else (second, first))))
        table = pd.DataFrame(rows, columns=["dependence", "rises", "falls"])
        return table.sort_values("dependence", ignore_index=True)

    @property
    def differ_on_not_reached(self) -> bool:
        """Whether `incorrect` scores items not reached wrong, while the curve ignores them."""
        by_default = "score_not_reached" not in self.incorrect.options
        return by_default and bool((self.incorrect.data.values == NOT_REACHED).any())

    def on_scale(
        self, mean: float = 500, sd: float = 100, cuts: Sequence[float] = (), *, baseline: Fit | None = None
    ) -> "ScaledCurve":
        """Return the curve on a reporting scale, with intervals for the values of λ at which groups change
        places.

        `mean`, `sd` and `cuts` are as in `irtcore.on_scale`. Changes are counted from the fit `baseline`, by
        default that with blanks scored wrong. If the fits share fixed items, it also sets the scale.

        >>> irtcore.sensitivity(data, [0, 2]).on_scale(mean=500, sd=100).tipping_points
        """
        from irtcore.comparing.sensitivity_scale import ScaledCurve  # It imports this module.

        return ScaledCurve(self, ReportingScale(mean, sd, tuple(np.ravel(cuts))), baseline or self.incorrect)

    def _course(self, persons: pd.Series, digits: int, unit: str) -> str:
        """With fixed items the persons move, and otherwise the items do."""
        name, means = "persons' mean", persons
        if not self.shared_scale:
            name, means, digits, unit = "mean difficulty", self.mean_difficulty, 2, ""
        low, high = map(_worded, self._index[[0, -1]])
        start, end = (signed(mean, digits) for mean in means.iloc[[0, -1]])
        return f"From λ = {low} to {high}, the {name} goes from {start} to {end}{unit}."

    @property
    def sentence(self) -> str:
        """The first place at which two groups that are not small change places, or else what moves."""
        return self.worded("", self.overall_means)

    def worded(self, interval: str, means: pd.Series, digits: int = 2, unit: str = "") -> str:
        """Return `sentence` with any `interval` of the crossing, and with all persons' `means` given to so
        many `digits` in a `unit`.
        """
        course, interval = self._course(means, digits, unit), interval and f" (95% interval: {interval})"
        low, high = map(_worded, self._index[[0, -1]])
        small = list(self.incorrect.data.small_groups)
        crossings = self.crossings[~self.crossings[["rises", "falls"]].isin(small).any(axis=1)]
        several = (~self.means.columns.isin(small)).sum() > 1
        if not several:
            text = course
        elif crossings.empty:
            which = "The larger groups" if self.means.columns.isin(small).any() else "The groups"
            text = f"{which} keep their order from λ = {low} to scoring blanks wrong."
        else:
            where, rises, falls = crossings.iloc[0]
            text = (
                f"{rises} passes {falls} at λ = {signed(where, 1)}{interval}, where the odds of giving a "
                f"right answer are {np.exp(where):.1f} times those of giving a wrong one."
                if np.isfinite(where)
                else f"{rises} passes {falls} only beyond λ = {high}{interval}, when blanks are scored wrong."
            )
        if self.differ_on_not_reached:
            text += " Scoring blanks wrong also counts the items not reached as wrong, which no λ does."
        if several and self.shared_scale:
            text = f"{course} {text}"
        if len(self.incorrect.abilities) > 1:
            text = f"{self.incorrect.abilities[0]}: {text}"
        if not (self.converged.all() and self.incorrect.converged):
            text += " Some of the fits did not converge."
        return text

    def _overview(self) -> pd.DataFrame:
        means = self.means.add_prefix("mean ") if len(self.means.columns) > 1 or self.shared_scale else None
        return pd.concat([means, self.mean_difficulty, self.loglik, self.converged], axis=1)

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.sentence, ("By dependence", self._overview())]


def _worded(dependence: float) -> str:
    return f"{dependence:g}".replace("-", "−")
