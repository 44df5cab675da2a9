"""All scales at once: their correlations, and the groups' differences on each."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import cancellable
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.on_scale import on_scale, with_ends
from irtcore.comparing.pairing import (
    EVERYONE,
    paired_fits,
    paired_method,
    paired_notes,
    row_factors,
    row_names,
)
from irtcore.comparing.reporting_scale import with_interval
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.fitting.estimates import derive
from irtcore.fitting.fit import Fit
from irtcore.fitting.solution import Solution
from irtcore.models.options import check_choice
from irtcore.wording import signed

WITHIN = "within groups"


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class CorrelationComparison(Displayed):
    """What `compare_correlations` returns. These are latent correlations, so unreliability does not attenuate
    them.
    """

    table: pd.DataFrame
    """By model, group, scale and other scale: correlation and change, each with its _se. The group "all" is
    everyone as one population, and "within groups" pools the groups' own covariances."""
    reference: str
    """The label of the model from which changes are counted."""
    method: str
    """How the standard errors were found, in a sentence."""
    notes: tuple[str, ...]
    """What to know when reading the table."""

    def intervals(self, column: str = "correlation") -> pd.DataFrame:
        """Return the `column` "correlation" or "change" as `value`, with its `se`, `low` and `high` (95%)."""
        check_choice("column", column, ("correlation", "change"))
        return with_ends(self.table[column], self.table[f"{column}_se"])

    def sentence_on(self, model: str | None = None) -> str:
        """Describe the largest change of a correlation among all persons, under one `model` or under any."""
        everyone = self.table.xs(EVERYONE, level="group").dropna(subset="change")
        others = everyone[~everyone.index.isin([self.reference], "model")]
        others = others if model is None else others[others.index.isin([model], "model")]
        if others.empty:
            return "It takes two models for a correlation to change."
        at = int(others["change"].abs().argmax())
        (model, scale, other), row = others.index[at], others.iloc[at]
        own = others.loc[model]
        before = own["correlation"] - own["change"]
        text = (
            f"The correlation of {scale} and {other} goes from {signed(before[scale, other])} under "
            f"{self.reference} to {signed(row['correlation'])} under {model}, a change of "
            f"{with_interval(row['change'], row['change_se'], 3)}."
        )
        return text + f" None of the {len(own)} correlations changes more." * (len(own) > 1)

    @property
    def summary(self) -> str:
        """The largest change under any model, in a sentence."""
        return self.sentence_on()

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.summary, ("Correlations between the scales", self.table), self.method, *self.notes]


def has_correlations(comparison: Comparison) -> bool:
    """Return whether all fits have the same scales, and at least two."""
    scales = {fit.abilities for fit in comparison.fits.values()}
    return len(scales) == 1 and len(scales.pop()) > 1


def compare_correlations(
    comparison: Comparison | Mapping[str, Fit],
    reference: str | None = None,
    *,
    progress: Callable[[int], None] | None = None,
) -> CorrelationComparison:
    """Compare the correlations between scales under several fits: of everyone, pooled and in each group.

    A change is from the `reference`, by default the first fit, and has a paired, design-based standard error.
    `progress(fits done)` may raise Cancelled to stop.

    >>> irtcore.compare_correlations(styles).table.xs("all", level="group")
    """
    fits, reference = paired_fits(comparison, reference)
    first = fits[reference]
    scales = first.abilities
    if len(scales) < 2:
        raise ModelError("A correlation takes two scales. Name the items of each when the file is read.")
    if any(fit.abilities != scales for fit in fits.values()):
        raise ModelError("Correlations can be compared only across fits of the same scales.")
    i, j = np.triu_indices(len(scales), 1)
    found = {}
    for done, (label, fit) in enumerate(fits.items()):
        with nullcontext() if progress is None else cancellable(partial(progress, done)):
            moments = fit.sampling.estimates(partial(_moments, n=len(scales)), "own group", paired=True)
            found[label] = derive(partial(_correlations, i=i, j=j), moments, first.sampling.shares)

    names = row_names(first, EVERYONE, WITHIN)
    index = pd.MultiIndex.from_tuples(
        [(group, scales[one], scales[other]) for group in names for one, other in zip(i, j, strict=True)],
        names=["group", "scale", "other"],
    )
    tables = {}
    for label, own in found.items():
        known, widened = (factors[:, None] for factors in row_factors(first, fits[label], 2))
        change = own - found[reference]
        columns = {"correlation": own.values, "correlation_se": known * own.errors}
        columns |= {"change": change.values, "change_se": widened * change.errors}
        tables[label] = pd.DataFrame({name: at[: len(names)].ravel() for name, at in columns.items()}, index)
    table = pd.concat(tables, names=["model"])
    return CorrelationComparison(table, reference, paired_method(first, False), paired_notes(fits, reference))


def _moments(solution: Solution, n: int) -> Floats:
    """Return each group's means above its covariances, of the first n dimensions: (group, 1 + n, n)."""
    means, covariances = solution.marginals
    return np.concatenate([means[:, None, :n], covariances[:, :n, :n]], axis=1)


def _correlations(moments: Floats, shares: Floats, i: Ints, j: Ints) -> Floats:
    """(…, group, 1 + scale, scale), (…, group) -> (…, [everyone, within, each group], pair)"""
    means, covariances, shares = moments[..., :1, :], moments[..., 1:, :], shares[..., None, None]
    apart = means - (shares * means).sum(axis=-3, keepdims=True)
    within = (shares * covariances).sum(axis=-3, keepdims=True)
    total = within + (shares * apart.mT * apart).sum(axis=-3, keepdims=True)
    rows = np.concatenate([total, within, covariances], axis=-3)
    return rows[..., i, j] / np.sqrt(rows[..., i, i] * rows[..., j, j])


def group_differences(
    comparison: Comparison | Mapping[str, Fit],
    reference: str | None = None,
    *,
    progress: Callable[[int], None] | None = None,
) -> pd.DataFrame:
    """Return each group's mean minus the first group's, on every scale under every model, in total SDs.

    The rows are by scale, model, group and the group that it is held `against`. The columns are `difference`
    and `change`, each with its `_se`, and the ends `low` and `high` of the difference's 95% interval.
    `attrs["case"]` says whether the models share a scale.

    The change is from the model labelled `reference`, by default the first. `progress` is called with the
    number of fits done, and may raise `Cancelled`.

    >>> irtcore.group_differences(styles, reference="pcm")
    """
    fits, reference = paired_fits(comparison, reference)
    if len(fits[reference].groups) < 2:
        raise ModelError("A difference takes two groups. Name the column of groups when the file is read.")
    tables = {}
    for scale in fits[reference].abilities:
        scaled = on_scale(fits, 0, 1, percentiles=(), reference=reference, dimension=scale, progress=progress)
        gaps = scaled.gaps[scaled.gaps.index.isin([scaled.gaps.index[0][1]], "group")].swaplevel()
        columns = {"difference": -gaps["gap"], "difference_se": gaps["gap_se"]}
        table = pd.DataFrame(columns | {"change": 0 - gaps["change"], "change_se": gaps["change_se"]})
        tables[scale] = table.join(with_ends(*columns.values())[["low", "high"]])
    table = pd.concat(tables).rename_axis(["scale", "model", "group", "against"])
    table.attrs["case"] = scaled.case
    return table
