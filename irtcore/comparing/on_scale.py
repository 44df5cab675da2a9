"""A comparison in the units in which results are published."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.cancelling import cancellable
from irtcore.comparing import person_changes
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.pairing import (
    EVERYONE,
    given_its_items,
    paired_fits,
    paired_method,
    paired_notes,
    row_factors,
    row_names,
)
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.comparing.scale_estimates import ScaledDistribution, pooled_moments, scale_map, scaled_moments
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.fitting.estimates import Estimates, derive
from irtcore.fitting.fit import Fit
from irtcore.fitting.posterior_shapes import posterior_shapes
from irtcore.intervals import Z_95
from irtcore.models.options import check_choice
from irtcore.parallel import side_by_side

PERCENTILES = (5, 25, 50, 75, 95)


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class ScaleResults(Displayed):
    """What `on_scale` returns. Every change is from the reference model, and its standard error is paired."""

    table: pd.DataFrame
    """By model and group, with "all" for everyone: mean, change, sd, p5 and so on, above_400 and so on, and
    n. The change of the others is in sd_change, p5_change and above_400_change. Each has its _se."""
    gaps: pd.DataFrame
    """By model, group and other group: gap, gap_se, change and change_se."""
    scale: ReportingScale
    """The `mean`, `sd` and `cuts` that were asked for."""
    reference: str
    """The label of the model from which changes are counted."""
    dimension: str
    """The ability or trait that is reported."""
    shared_scale: bool
    """Whether fixed items put the fits on one scale, so that the mean of all persons can move."""
    method: str
    """How the standard errors were found, in a sentence."""
    notes: tuple[str, ...]
    """What to know when reading the tables."""
    fits: Mapping[str, Fit]
    """The fits, by label."""
    percentiles: tuple[float, ...]
    """The percentiles that the table has."""
    _scaled: Mapping[str, person_changes.ScaledScores]

    @property
    def maps(self) -> dict[str, tuple[float, float]]:
        """By model, the a and b that put its scores on the scale, as a + b · score."""
        return {label: (*each.line.tolist(),) for label, each in self._scaled.items()}

    @property
    def case(self) -> str:
        """A sentence that says whether the models share a scale, and so what can change."""
        scale = f"mean {self.scale.mean:g} and SD {self.scale.sd:g}"
        if len(self.fits) == 1:
            return f"All persons together have {scale}."
        if self.shared_scale:
            return (
                f"The models share fixed items, so one scale serves all: it has {scale} under "
                f"{self.reference}, and the mean of all persons can move."
            )
        return (
            f"The models share no fixed items, so each is put at {scale} by itself: the mean of all persons "
            "cannot move, and only differences between groups and persons can."
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each person's EAP score on the scale, by model."""
        columns = {label: each.values for label, each in self._scaled.items()}
        return pd.DataFrame(columns, self.fits[self.reference].scores().index).rename_axis(columns="model")

    @property
    def levels(self) -> pd.DataFrame:
        """Each person's level by model: how many of the cuts their score reaches."""
        return person_changes.levels_of(self.scores, self.scale.cuts)

    @cached_property
    def by_omission(self) -> pd.DataFrame:
        """The columns of `by_group`, by model and by the share of items that persons left unanswered."""
        return self._by_model(self.omission_changes)

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """By model and group: n, share, the mean change of the scores, and the shares up and down a level.

        These are of the persons' EAP scores. The change has its paired standard error, change_se.
        """
        return self._by_model(self.group_changes)

    def omission_changes(self, model: str) -> pd.DataFrame:
        """Return one `model`'s rows of `by_omission`."""
        return self._changes(person_changes.omission_bands(self.fits[self.reference].data), model)

    def group_changes(self, model: str, *, only_everyone: bool = False) -> pd.DataFrame:
        """Return one `model`'s rows of `by_group`, or with `only_everyone` just the row for all persons."""
        first = self.fits[self.reference]
        names = row_names(first, EVERYONE)
        everyone = self._changes(pd.Series(EVERYONE, range(len(first.members)), name="group"), model)
        if only_everyone or len(names) == 1:
            return everyone
        groups = pd.Series(pd.Categorical.from_codes(first.members, names[1:]), name="group")
        return pd.concat([everyone, self._changes(groups, model)])

    def _by_model(self, rows_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        others = [label for label in self.fits if label != self.reference] or [self.reference]
        self._find_errors(others)
        return pd.concat({label: rows_of(label) for label in others}, names=["model"])

    def _find_errors(self, models: Sequence[str]) -> None:
        """Find side by side what the changes from the reference to these models need."""
        needed = [self._scaled[label] for label in {self.reference, *models}]
        jobs = [partial(getattr, each, "groups") for each in needed if "groups" not in vars(each)]
        with side_by_side(jobs, self.fits[self.reference].data.values.size) as found:
            list(found)

    def _changes(self, classes: pd.Series, model: str) -> pd.DataFrame:
        first = self.fits[self.reference]
        self._find_errors([model])
        table = person_changes.changes_by(
            classes, self._scaled[self.reference], self._scaled[model], self.scale
        )
        names, factors = row_names(first, EVERYONE), row_factors(first, self.fits[model], 1)[1]
        own = names.get_indexer(table.index) if classes.name == "group" else np.zeros(len(table), int)
        errors = table.filter(like="_se")
        return table.assign(**errors.mul(factors[own], axis=0))

    def intervals(self, column: str = "change") -> pd.DataFrame:
        """Return a `column` of `table` as `value`, with its `se` and its 95% interval, `low` to `high`."""
        check_choice("column", column, tuple(name for name in self.table if f"{name}_se" in self.table))
        return with_ends(self.table[column], self.table[f"{column}_se"])

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        shares = [f"{name}{part}" for name in self.scale.above for part in ("", "_change", "_change_se")]
        main = self.table[["mean", "mean_se", "change", "change_se", "sd", *shares, "n"]]
        omissions = [("By the share unanswered", self.by_omission)] * (len(self.fits) > 1)
        return [self.case, ("On the reporting scale", main), *omissions, self.method, *self.notes]


def with_ends(values: pd.Series, errors: pd.Series) -> pd.DataFrame:
    ends = {"low": values - Z_95 * errors, "high": values + Z_95 * errors}
    return pd.DataFrame({"value": values, "se": errors, **ends})


def on_scale(
    comparison: Comparison | Mapping[str, Fit],
    mean: float = 500,
    sd: float = 100,
    cuts: Sequence[float] = (),
    *,
    percentiles: Sequence[float] = PERCENTILES,
    reference: str | None = None,
    dimension: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> ScaleResults:
    """Return each group's results under each model in the units in which you publish, with their changes.

    - `mean`, `sd`: the mean and SD of all persons under the reference model.
    - `cuts`: the scores that divide levels. The table has the share of persons above each.
    - `percentiles`: the percentiles to report.
    - `reference`: the label of the model from which changes are counted; by default the first.
    - `dimension`: the ability or trait to report; by default the first.
    - `progress`: a function that is called with the number of fits done. It may raise `Cancelled`.

    If the fits share fixed items, the reference sets one scale for all. Otherwise each model is standardised
    by itself. Percentiles and shares come from the persons' posteriors.

    >>> irtcore.on_scale(comparison, mean=500, sd=100, cuts=[400, 550]).table.loc["between", "all"]
    """
    scale, percents = ReportingScale(mean, sd, tuple(np.ravel(cuts))), tuple(dict.fromkeys(percentiles))
    if not all(0 < percent < 100 for percent in percents):
        raise ModelError("Percentiles must lie between 0 and 100, as in percentiles=[5, 50, 95].")
    fits, reference = paired_fits(comparison, reference)
    first = fits[reference]
    dimension = first.abilities[0] if dimension is None else dimension
    for fit in fits.values():
        check_choice("dimension", dimension, fit.abilities)
    shared = len(fits) > 1 and share_scale(fits.values(), dimension)
    # A single group that sets its own scale has exactly that mean and SD, so their errors need not be found.
    is_set, shares = not shared and len(first.groups) == 1, first.sampling.shares
    as_set = Estimates(
        np.tile([scale.mean, scale.sd], (2, 1)), np.zeros((len(shares.deviations), 2, 2)), shares.units
    )

    scores = scaled_scores(fits, reference, dimension, scale, shared)
    found: dict[str, dict[str, Estimates]] = {}
    jobs = [partial(getattr, each, "groups") for each in scores.values() if not is_set]
    with side_by_side(jobs, first.data.values.size) as estimated:
        for done, (label, scaled) in enumerate(scores.items()):
            with nullcontext() if progress is None else cancellable(partial(progress, done)):
                moments = as_set if is_set else derive(scaled_moments, next(estimated), scaled.map, shares)
                found[label] = _columns(moments, ["mean", "sd"])
                if scale.cuts or percents:
                    posteriors = posterior_shapes(scaled.fit, dimension).mapped(*scaled.line)
                    found[label] |= _of_posteriors(
                        ScaledDistribution(scaled.fit, posteriors, moments, shares), scale, percents
                    )

    names, tables, gaps = row_names(first, EVERYONE), {}, {}
    for label, fit in fits.items():
        known, widened = row_factors(first, fit, 1)
        columns: dict[str, Floats] = {}
        for name, own in found[label].items():
            change, title = own - found[reference][name], "change" if name == "mean" else f"{name}_change"
            columns |= {name: own.values, f"{name}_se": known * own.errors}
            columns |= {title: change.values, f"{title}_se": widened * change.errors}
        means = found[label]["mean"]
        change = (means - found[reference]["mean"]).widened(widened)
        if fit.sampling.from_information and not (shared or is_set):
            # As in `compare_groups`: a mean has one error.
            alone = fit.group_estimates(dimension)
            to_scale = derive(partial(scale_map, shares=shares.values, scale=scale), alone)
            moments = derive(partial(scaled_moments, shares=shares.values), alone, to_scale)
            means, sds = _columns(moments, ["mean", "sd"]).values()
            columns |= {"mean_se": means.errors, "sd_se": sds.errors}
        sizes = np.append(fit.group_sizes.sum(), fit.group_sizes)
        table = pd.DataFrame(columns).round(6).add(0.0).assign(n=sizes)
        tables[label] = table.iloc[: len(names)].set_axis(names)
        gaps[label] = _gaps(names, gap=means.widened(known), change=change)
    return ScaleResults(
        pd.concat(tables, names=["model"]),
        pd.concat(gaps, names=["model"]),
        scale,
        reference,
        dimension,
        shared,
        paired_method(first, shared),
        paired_notes(fits, reference),
        fits,
        percents,
        {label: scores[label] for label in fits},
    )


def scaled_scores(
    fits: Mapping[str, Fit], reference: str, dimension: str, scale: ReportingScale, shared: bool
) -> dict[str, person_changes.ScaledScores]:
    """Put each fit on the scale, the reference first. No standard error is found yet."""
    shares = fits[reference].sampling.shares
    scores: dict[str, person_changes.ScaledScores] = {}
    for label in sorted(fits, key=lambda label: label != reference):
        fit = given_its_items(fits[label], dimension) if shared else fits[label]
        setter = scores.get(reference) if shared else None
        if not (setter or pooled_moments(fit.groups_on(dimension).to_numpy(), shares.values)[1] > 0):
            raise ModelError(f"Under {label} the persons do not differ, so no scale can be set by them.")
        scores[label] = person_changes.ScaledScores(fit, dimension, scale, shares, setter)
    return scores


def _of_posteriors(
    distribution: ScaledDistribution, scale: ReportingScale, percents: Sequence[float]
) -> dict[str, Estimates]:
    found: dict[str, Estimates] = {}
    if percents:
        found |= _columns(distribution.percentiles(percents), [f"p{percent:g}" for percent in percents])
    if scale.cuts:
        found |= _columns(distribution.above(scale.cuts), list(scale.above))
    return found


def _columns(estimates: Estimates, names: Sequence[str]) -> dict[str, Estimates]:
    return {
        name: Estimates(estimates.values[:, at], estimates.deviations[..., at], estimates.units)
        for at, name in enumerate(names)
    }


def _gaps(names: pd.Index, **estimates: Estimates) -> pd.DataFrame:
    i, j = np.add(np.triu_indices(len(names) - 1, 1), 1)
    columns = {}
    for name, own in estimates.items():
        products = own.covariance
        columns[name] = own.values[i] - own.values[j]
        columns[f"{name}_se"] = np.sqrt((products[i, i] + products[j, j] - 2 * products[i, j]).clip(0))
    return pd.DataFrame(columns, pd.MultiIndex.from_arrays([names[i], names[j]], names=["group", "other"]))
