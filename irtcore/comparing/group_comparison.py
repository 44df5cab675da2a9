"""Group results that can be compared across models, with paired standard errors."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.cancelling import cancellable
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.pairing import paired_fits, paired_groups, paired_method, paired_notes
from irtcore.comparing.scale_estimates import pooled_moments
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.fitting.estimates import Estimates, derive
from irtcore.fitting.fit import Fit
from irtcore.intervals import Z_95
from irtcore.wording import signed


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison(Displayed):
    """Standardised means are distances from the mean of all groups, in total SDs.

    Mean and SD are each model's own; or the reference's, if fixed items put the fits on one scale.
    """

    table: pd.DataFrame
    """By model and group: mean, mean_se, sd, standardised, standardised_se, rank (1 is the highest) and n."""
    differences: pd.DataFrame
    """By model and group: the standardised mean less that under the reference, its paired se, and z."""
    gaps: pd.DataFrame
    """By model, group and other group: the standardised gap and its se; its change from the reference,
    with the paired change_se; and whether the two groups' order is reversed."""
    reference: str
    """The label of the model from which changes are counted."""
    method: str
    """How the standard errors were found, in a sentence."""
    notes: tuple[str, ...] = ()
    """What to know when reading the tables."""
    overall: pd.DataFrame | None = None
    """If the fits share a scale, by model: the difference of all persons' mean, and its paired se."""
    scale: str | None = None
    """The dimension that is compared, if the fits have several abilities or it is none of them."""
    small_groups: tuple[str, ...] = ()
    """The groups of fewer than 10 persons. They are in the tables, but never in the summary."""

    @property
    def standardisation(self) -> str:
        """What the standardised means are measured from, in a sentence."""
        if self.overall is None:
            return (
                "Each model's means are measured from the mean of all groups, in that model's own total SD."
            )
        return (
            "Fixed items put the models on one scale, so all means are measured from the mean of all groups "
            f"under {self.reference}, in its total SD."
        )

    @cached_property
    def summary(self) -> str:
        """Any move of all persons' mean, and then what happens to the gaps between groups."""
        text = self._gap_summary if self.overall is None else self._overall_summary
        return text if self.scale is None else f"{self.scale}: {text}"

    @property
    def _overall_summary(self) -> str:
        assert self.overall is not None
        model = self.overall["difference"].drop(self.reference).abs().idxmax()
        difference, error = self.overall.loc[model]
        text = (
            f"With the items fixed, the mean of all persons is {abs(difference):.3f} total SDs "
            f"{'higher' if difference > 0 else 'lower'} under {model} than under {self.reference} "
            f"(paired standard error {error:.3f})."
        )
        return text if self.gaps.empty else f"{text} {self._gap_summary}"

    @property
    def _gap_summary(self) -> str:
        """The best established change that reverses two groups, or else the largest change of a gap."""
        gaps = self.gaps[self.gaps.index.get_level_values("model") != self.reference].dropna(subset="change")
        small = gaps.index.isin(self.small_groups, "group") | gaps.index.isin(self.small_groups, "other")
        if len(gaps) and small.all():
            return "Fewer than two of the groups are large enough to be compared."
        gaps = gaps[~small]
        if gaps.empty:
            return "It takes two groups and two models for a comparison of groups to change."
        flipped = gaps[gaps["reversed"]]
        pool = gaps if flipped.empty else flipped
        size = pool["change"] if flipped.empty else (pool["change"] / pool["change_se"]).fillna(0)
        position = int(size.abs().argmax())
        (model, group, other), row = pool.index[position], pool.iloc[position]
        before = row["gap"] - row["change"]
        if before < 0:
            group, other = other, group
        sign = -1 if before < 0 else 1
        change = (
            f"the lead of {group} over {other} goes from {sign * before:.3f} total SDs "
            f"under {self.reference} to {signed(sign * row['gap'], 3)} under {model}, "
            f"a change of {'+' * bool(sign * row['change'] >= 0.0005)}{signed(sign * row['change'], 3)}"
        )
        if np.isfinite(row["change_se"]):
            change += f" (paired standard error {row['change_se']:.3f})"
            if abs(row["change"]) <= Z_95 * row["change_se"]:
                change += ", which is within sampling noise"
        if flipped.empty:
            which = "The larger groups" if self.small_groups else "The groups"
            return f"{which} keep their order under every model. At most, {change}."
        text = f"{group} and {other} change places: {change}."
        if abs(row["gap"]) < Z_95 * row["se"]:
            text += f" The new difference itself is within sampling noise (standard error {row['se']:.3f})."
        return text

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        table = self.table.join(self.differences[["difference", "se"]])
        return [self.summary, ("Groups", table), self.standardisation, self.method, *self.notes]


def compare_groups(
    fits: Comparison | Mapping[str, Fit],
    reference: str | None = None,
    *,
    dimension: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> GroupComparison:
    """Compare the groups under several fits of the same persons.

    All fits vary over the same replicates, clusters or persons, so the standard error of a difference between
    two fits is paired. `reference` is by default the first fit, and `dimension` the first ability.
    `progress(fits done)` may raise Cancelled to stop.

    >>> irtcore.compare_groups(comparison, reference="incorrect").differences.loc["ignore"]
    """
    fits, reference = paired_fits(fits, reference)
    first = fits[reference]
    data, groups = first.data, first.groups.index

    own_groups = {label: fit.groups_on(dimension) for label, fit in fits.items()}
    shared = len(fits) > 1 and share_scale(fits.values(), dimension)
    paired, alone = {}, {}
    with paired_groups([*fits.values()], dimension, shared) as estimated:
        for done, (label, fit) in enumerate(fits.items()):
            with nullcontext() if progress is None else cancellable(partial(progress, done)):
                given, paired[label] = next(estimated)
                reused = given is fit and not fit.sampling.from_information
                alone[label] = paired[label] if reused else fit.group_estimates(dimension)
    shares = first.sampling.shares
    standard = {
        label: derive(_standardised, each, paired[reference] if shared else each, shares)
        for label, each in paired.items()
    }

    i, j = np.triu_indices(len(groups), 1)
    pairs = pd.MultiIndex.from_arrays([groups[i], groups[j]], names=["group", "other"])
    known = np.where(first.sampling.unvaried_groups, np.nan, 1.0)

    def gap_errors(estimates: Estimates) -> Floats:
        products = estimates.covariance * known
        return np.sqrt((products[i, i] + products[j, j] - 2 * products[i, j]).clip(0))

    tables, differences, gaps, overall = {}, {}, {}, {}
    for label, own in standard.items():
        factors = np.maximum(first.sampling.small_group_factors, fits[label].sampling.small_group_factors)
        change, raw = (own - standard[reference]).widened(factors), own_groups[label]
        overall[label] = derive(np.vecdot, change, shares)
        if fits[label].sampling.from_information and not shared:
            own = derive(partial(_standardised, shares=shares.values), alone[label], alone[label])
        columns = {"mean": raw["mean"], "mean_se": known * alone[label].errors[:, 0], "sd": raw["sd"]}
        table = pd.DataFrame(columns | {"standardised": own.values, "standardised_se": known * own.errors})
        ranks = table["mean"].rank(ascending=False, method="min").astype("Int64")
        tables[label] = table.assign(rank=ranks, n=fits[label].group_sizes)
        moved = pd.DataFrame({"difference": change.values, "se": known * change.errors}, groups)
        differences[label] = moved.assign(z=moved["difference"] / moved["se"].where(moved["se"] > 1e-9))
        gap, gap_change = own.values[i] - own.values[j], change.values[i] - change.values[j]
        columns = {"gap": gap, "se": gap_errors(own), "change": gap_change, "change_se": gap_errors(change)}
        gaps[label] = pd.DataFrame(columns, pairs).assign(reversed=gap * (gap - gap_change) < 0)

    of_all = pd.DataFrame(
        [(float(each.values), float(each.errors)) for each in overall.values()],
        pd.Index(list(fits), name="model"),
        ["difference", "se"],
    )
    table, difference, gap_table = (
        pd.concat(parts, names=["model"]) for parts in (tables, differences, gaps)
    )
    named = len(first.abilities) > 1 or dimension not in (None, *first.abilities)
    return GroupComparison(
        table,
        difference,
        gap_table,
        reference,
        paired_method(first, shared),
        paired_notes(fits, reference),
        overall=of_all if shared else None,
        scale=(dimension or first.abilities[0]) if named else None,
        small_groups=tuple(group for group in data.small_groups if group in groups),
    )


def _standardised(groups: Floats, scale: Floats, shares: Floats) -> Floats:
    """Return (mean − M) / √Σ share · (sd² + (mean − M)²), with M and the root those of all groups in `scale`.

    (…, group, [mean, sd]), (…, group, [mean, sd]), (…, group) -> (…, group)
    """
    centre, spread = pooled_moments(scale, shares)
    return (groups[..., 0] - centre) / np.where(spread > 0, spread, np.nan)
