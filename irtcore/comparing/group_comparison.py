"""Group results that can be compared across models, with paired standard errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.comparing.comparison import Comparison
from irtcore.data.resampling import replicate_scheme
from irtcore.data.responses import Responses
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit
from irtcore.wording import listing

_BATCH_CELLS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """Standardised means are distances from the mean of all groups, in that model's own total SD."""

    table: pd.DataFrame
    """By model and group: mean, mean_se, sd, standardised, standardised_se and rank (1 is the highest)."""
    differences: pd.DataFrame
    """By model and group: the standardised mean less that under the reference, its paired se, and z."""
    gaps: pd.DataFrame
    """By model, group and other group: the standardised gap and its se; its change from the reference,
    with the paired change_se; and whether the two groups' order is reversed."""
    reference: str
    method: str
    """How the standard errors were found, in a sentence."""
    notes: tuple[str, ...] = ()

    @cached_property
    def summary(self) -> str:
        """The best established change that reverses two groups, or else the largest change of a gap."""
        gaps = self.gaps[self.gaps.index.get_level_values("model") != self.reference].dropna(subset="change")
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
            f"under {self.reference} to {sign * row['gap']:.3f} under {model}, "
            f"a change of {sign * row['change']:+.3f}"
        )
        if np.isfinite(row["change_se"]):
            change += f" (paired standard error {row['change_se']:.3f})"
            if abs(row["change"]) <= 1.96 * row["change_se"]:
                change += ", which is within sampling noise"
        if flipped.empty:
            return f"The groups keep their order under every model. At most, {change}."
        text = f"{group} and {other} change places: {change}."
        if abs(row["gap"]) < 1.96 * row["se"]:
            text += f" The new gap itself is within sampling noise (standard error {row['se']:.3f})."
        return text

    def __repr__(self) -> str:
        table = self.table.join(self.differences[["difference", "se"]]).round(3)
        return "\n\n".join([self.summary, table.to_string(na_rep=""), self.method, *self.notes])


def compare_groups(
    fits: Comparison | Mapping[str, Fit],
    reference: str | None = None,
    *,
    dimension: str | None = None,
    n_replicates: int | None = None,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
) -> GroupComparison:
    """Compare the groups under several fits of the same persons.

    Every fit is re-estimated under the same replicate weights, so the standard error of a difference
    between two fits is paired. The weights are the file's own, or else those of a bootstrap over
    clusters or persons. `reference` is by default the first fit, and `dimension` the first ability.
    `progress(replicates done)` may raise Cancelled to stop.
    """
    fits = fits.fits if isinstance(fits, Comparison) else fits
    if not fits:
        raise ModelError("There is no fit whose groups could be compared.")
    reference = next(iter(fits)) if reference is None else reference
    if reference not in fits:
        raise ModelError(f"The reference {reference!r} is not among the fits: {listing(fits)}.")
    data, groups = fits[reference].data, fits[reference].groups.index
    if any(
        fit.data.n_persons != data.n_persons or not fit.groups.index.equals(groups) for fit in fits.values()
    ):
        raise ModelError("Groups can be compared only across fits of the same persons and groups.")

    scheme = replicate_scheme(data, n_replicates, seed)
    full = np.ones(data.n_persons) if data.weights is None else data.weights
    estimates = {
        label: [
            (fit.groups if dimension is None else fit.groups_on(dimension))[["mean", "sd"]].to_numpy()[None]
        ]
        for label, fit in fits.items()
    }
    shares = [_shares(data, full[None])]
    n_batches = min(scheme.count, -(-scheme.count * data.n_persons // _BATCH_CELLS))
    for which in np.array_split(np.arange(scheme.count), n_batches):
        weights = scheme.weights(which)
        shares.append(_shares(data, weights))
        for label, fit in fits.items():
            if progress is not None:
                progress(int(which[0]))
            estimates[label].append(fit.replicate_groups(weights, dimension))

    # From here on, the first axis holds the estimate and then its replicates.
    def error(draws: Floats) -> Floats:
        return np.sqrt(scheme.factor * ((draws[1:] - draws[0]) ** 2).sum(axis=0))

    def gap_errors(draws: Floats) -> Floats:
        deviations = draws[1:] - draws[0]
        products = scheme.factor * deviations.T @ deviations
        return np.sqrt((products[i, i] + products[j, j] - 2 * products[i, j]).clip(0))

    raw = {label: np.concatenate(parts) for label, parts in estimates.items()}
    standard = {label: _standardised(draws, np.concatenate(shares)) for label, draws in raw.items()}
    i, j = np.triu_indices(len(groups), 1)
    pairs = pd.MultiIndex.from_arrays([groups[i], groups[j]], names=["group", "other"])
    tables, differences, gaps = {}, {}, {}
    for label, own in standard.items():
        means, change = raw[label][..., 0], own - standard[reference]
        columns = {"mean": means[0], "mean_se": error(means), "sd": raw[label][0, :, 1]}
        table = pd.DataFrame(columns | {"standardised": own[0], "standardised_se": error(own)}, groups)
        tables[label] = table.assign(rank=table["mean"].rank(ascending=False, method="min").astype("Int64"))
        moved = pd.DataFrame({"difference": change[0], "se": error(change)}, groups)
        differences[label] = moved.assign(z=moved["difference"] / moved["se"].where(moved["se"] > 1e-9))
        gap, gap_change = own[0, i] - own[0, j], change[0, i] - change[0, j]
        columns = {"gap": gap, "se": gap_errors(own), "change": gap_change, "change_se": gap_errors(change)}
        gaps[label] = pd.DataFrame(columns, pairs).assign(reversed=gap * (gap - gap_change) < 0)

    method = f"Standard errors are from {scheme.label}, the same for every model, so differences are paired."
    if data.replicates is None and data.clusters is None:
        method += " They ignore any clustering, such as of pupils in schools, and are then too small."
    unsure = [label for label, fit in fits.items() if not fit.converged or fit.at_boundary]
    notes = [f"Standard errors are rough for {listing(unsure)}, at a boundary or not converged."] * bool(
        unsure
    )
    joined = [pd.concat(parts, names=["model"]) for parts in (tables, differences, gaps)]
    return GroupComparison(joined[0], joined[1], joined[2], reference, method, tuple(notes))


def _shares(data: Responses, weights: Floats) -> Floats:
    """(replicate, person) -> (replicate, group)"""
    if data.groups is None:
        return np.ones((len(weights), 1))
    codes = data.groups.codes.astype(np.intp)
    totals = np.array([np.bincount(codes, row) for row in weights])
    totals = totals[:, : totals.shape[1] - len(data.unfitted_groups)]
    return totals / totals.sum(axis=1, keepdims=True)


def _standardised(estimates: Floats, shares: Floats) -> Floats:
    """Return (mean − M) / √Σ share · (sd² + (mean − M)²), with M the mean of all groups.

    (replicate, group, 2), (replicate, group) -> (replicate, group)
    """
    means, sds = estimates[..., 0], estimates[..., 1]
    centred = means - (shares * means).sum(axis=1, keepdims=True)
    variance = (shares * (sds**2 + centred**2)).sum(axis=1, keepdims=True)
    return centred / np.sqrt(np.where(variance > 0, variance, np.nan))
