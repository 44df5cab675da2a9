"""Evidence on why answers are missing: omissions by kind of item and by kind of person (Rose 2013, 5.2).

A share omitted is the ratio r = Σ w_p o_p / Σ w_p n_p, where person p omits o_p of the n_p items reached.
The person's influence on it is w_p (o_p − r n_p) / Σ w_p n_p, from which the sampling design gives its error.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit, fdtrc, logit, stdtrit

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.data.files.codes import to_text
from irtcore.data.missingness import person_chunks
from irtcore.data.replicates import ZoneReplicates
from irtcore.data.responses import OMITTED, Responses
from irtcore.data.sampling_units import SamplingUnits, sampling_units
from irtcore.data.selection import Patterns, select
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.wording import listing

LEVEL = 0.05
_FEWEST_OMITTING = 10
"""A kind of person is tested only if so many of them would omit something, at the overall rate."""
_MOST_VALUES = 6
"""A numeric covariate with more values is cut into quarters."""
_MOST_LEVELS = 100
_PERSONS_AT_ONCE = 20_000
_CAUTION = (
    "Each comparison stands alone: sets of items may also differ in difficulty and position, and persons in "
    "ability. No such table can show that answers are missing at random."
)


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class OmissionEvidence(Displayed):
    """What `omission_evidence` returns. Shares are of the items reached, and are weighted."""

    shares: pd.DataFrame
    """By (factor, level): the number `n` of items or persons; the share `omitted` with its `se` and its 95%
    interval from `low` to `high`; the share of the points earned on the answers given, as `score`; and
    whether the level is large enough to be `tested`."""
    tests: pd.DataFrame
    """By factor: whether it is `of` "items" or "persons"; its `highest` and `lowest` level, their
    `difference` and its `se`; the Wald test that all its levels are alike (`f`, `df`, `df_design`, `p`); and
    `p_holm`, which allows for the number of factors."""
    method: str
    """How the standard errors were found, in a sentence."""

    @property
    def differing(self) -> pd.DataFrame:
        """The rows of `tests` that are significant, with the largest difference first."""
        return self.tests[self.tests["p_holm"] < LEVEL].sort_values("difference", ascending=False)

    @property
    def sentence(self) -> str:
        """What the tests show."""
        told, said = self.differing, []
        for factor, row in told.head(3).iterrows():
            low, high = (self.shares.loc[(factor, row[end]), "omitted"] for end in ("lowest", "highest"))
            said.append(
                f"The share omitted differs by {factor}, from {low:.1%} ({row['lowest']}) to {high:.1%} "
                f"({row['highest']})."
            )
        if len(told) > 3:
            said.append(f"It also differs by {listing(told.index[3:])}.")
        untested = self.tests["p"].isna()
        if len(alike := self.tests.index[~untested].difference(told.index, sort=False)):
            said.append(f"The share omitted shows no clear difference by {listing(alike, last='or')}.")
        if untested.any():
            said.append(f"The data are too few to test {listing(self.tests.index[untested], last='or')}.")
        return " ".join(said)

    @property
    def advice(self) -> tuple[str, ...]:
        """What follows for the model, and what does not."""
        kinds, said = self.differing["of"], []
        if len(of_items := kinds.index[kinds == "items"]):
            said.append(
                f"Omitting depends on the kind of item ({listing(of_items)}). A single propensity allows for "
                "that. If different persons omit the different kinds, each needs a propensity of its own."
            )
        if len(of_persons := kinds.index[kinds == "persons"]):
            said.append(
                f"Omitting depends on who is asked ({listing(of_persons)}), so the answers are not missing "
                "completely at random. Keep these variables in the model, as groups or by conditioning."
            )
        return (*said, _CAUTION)

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.sentence, ("Shares", self.shares[["n", "omitted", "se", "score"]]), self.method]


def why_no_evidence(data: Responses) -> str | None:
    """Return the reason that `omission_evidence` has nothing to compare, if it has not."""
    if not (data.values == OMITTED).any():
        return "No item was omitted."
    if not _item_factors(data) and next(_person_factors(data), None) is None:
        return "There is nothing to compare omissions by. Name sets of items, scales, a group or covariates."
    return None


def omission_evidence(data: Responses, item_sets: Mapping[str, Patterns] | None = None) -> OmissionEvidence:
    """Compare the share omitted between kinds of items, and between kinds of persons.

    Items are compared by `item_sets`, which names formats or topics by patterns and is by default the
    coding's; by scale; and by their number of categories. Persons are compared by group and by each
    covariate, a numeric one in quarters. Standard errors follow the data's weights, clusters and replicates.

    >>> print(irtcore.omission_evidence(data, {"early": "I0[1-5]", "late": ["I0[6-9]", "I10"]}))
    """
    if item_sets is not None:
        data = replace(
            data, item_sets={str(name): select(own, data.items) for name, own in item_sets.items()}
        )
    if reason := why_no_evidence(data):
        raise DataError(reason)
    weights = np.ones(data.n_persons) if data.weights is None else data.weights
    units = sampling_units(data, weights > 0)
    df = units.count // 2 if isinstance(data.replicates, ZoneReplicates) else units.count - 1
    totals = _totals(data, np.ones((data.n_items, 1), bool))
    counted = (weights > 0) & (totals[1, 0] > 0)
    fewest = _FEWEST_OMITTING / max(np.mean(totals[0, 0, counted] > 0), 1e-9)

    shares, tests = {}, {}

    def add(factor: str, kind: str, table: pd.DataFrame, deviations: Floats) -> None:
        while factor in shares:  # A covariate may have the name of another factor.
            factor += " (covariate)"
        shares[factor] = _with_intervals(table, deviations, df)
        tests[factor] = {"of": kind, **_test(shares[factor], deviations, df)}

    for factor, sets in _item_factors(data).items():
        own = _totals(data, sets.to_numpy())
        table, deviations = _ratios(data, units, weights, own, None, sets.columns)
        enough = (own[1][:, counted] > 0).sum(axis=1) >= fewest
        add(factor, "items", table.assign(n=sets.sum().to_numpy(), tested=enough), deviations)
    for factor, levels in _person_factors(data):
        table, deviations = _ratios(data, units, weights, totals, levels.codes, levels.categories)
        n = np.bincount(levels.codes[counted], minlength=len(table))
        add(factor, "persons", table.assign(n=n, tested=n >= fewest), deviations)

    tested = pd.DataFrame.from_dict(tests, orient="index").rename_axis("factor")
    ordered = tested["p"].dropna().sort_values()
    tested["p_holm"] = (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
    method = (
        f"Shares are of the items reached{', and are weighted' * (data.weights is not None)}. Standard "
        f"errors are from {units.label}. Each factor has a Wald test, with Holm's correction."
    )
    return OmissionEvidence(
        pd.concat(shares, names=["factor", "level"]), tested, " ".join([method, *units.notes])
    )


def _item_factors(data: Responses) -> dict[str, pd.DataFrame]:
    """Return (item, level) by factor. A factor that divides the items as an earlier one does is left out."""
    items, counts = pd.Index(data.items), data.n_categories
    named = {
        "set of items": data.item_sets,
        "scale": data.scales,
        "number of categories": {f"{k} categories": items[counts == k] for k in np.unique(counts)},
    }
    factors: dict[str, pd.DataFrame] = {}
    seen = []
    for factor, sets in named.items():
        table = pd.DataFrame({name: items.isin(own) for name, own in sets.items()}, items)
        if (rest := ~table.any(axis=1)).any():
            table["the other items"] = rest
        division = {own.to_numpy().tobytes() for _, own in table.items()}
        if len(division) > 1 and division not in seen:
            factors[factor] = table
            seen.append(division)
    return factors


def _person_factors(data: Responses) -> Iterator[tuple[str, pd.Categorical]]:
    columns = [] if data.groups is None else [("group", pd.Series(data.groups))]
    for name, column in [*columns, *(() if data.covariates is None else data.covariates.items())]:
        levels = _levels(column)
        if len(levels.categories) > 1:
            yield str(name), levels


def _levels(column: pd.Series) -> pd.Categorical:
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _MOST_VALUES:
        cuts = np.unique(column.quantile([0.25, 0.5, 0.75], interpolation="lower"))
        if cuts[0] == column.max():
            cuts = np.array([column[column < cuts[0]].max()])
        names = [f"up to {cuts[0]:.10g}", *(f"over {a:.10g} to {b:.10g}" for a, b in pairwise(cuts))]
        known = pd.cut(column, [-np.inf, *cuts, np.inf], labels=[*names, f"over {cuts[-1]:.10g}"])
    else:
        known = column.astype("category")
    codes, names = known.cat.codes.to_numpy(np.intp), [to_text(one) for one in known.cat.categories]
    rare = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[_MOST_LEVELS:]
    labels = np.array([*names, "(blank)"], object)
    labels[rare] = "(rarer values)"
    order = list(dict.fromkeys(labels))
    return pd.Categorical(labels[codes], order).remove_unused_categories()


def _totals(data: Responses, sets: Bools) -> Floats:
    """Sum the items omitted, the items reached and the scores. (item, set) -> (3, set, person)"""
    top, turned = np.maximum(data.n_categories - 1, 1), np.isin(data.items, list(data.reverse))
    parts = []
    for values in person_chunks(data.values):
        earned = (values >= 0) * np.where(turned, 1 - values / top, values / top)
        parts.append([cells @ sets.astype(float) for cells in (values == OMITTED, values >= OMITTED, earned)])
    return np.concatenate(parts, axis=1).transpose(0, 2, 1)


def _ratios(
    data: Responses,
    units: SamplingUnits,
    weights: Floats,
    totals: Floats,
    codes: Ints | None,
    names: pd.Index,
) -> tuple[pd.DataFrame, Floats]:
    """Return the shares of sets of items, or of the persons by `codes`, and deviations (level, unit)."""
    weighted = totals * weights
    omitted, reached, earned = (
        weighted.sum(axis=2)
        if codes is None
        else [np.bincount(codes, own[0], len(names)) for own in weighted]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        share, score = omitted / reached, earned / (reached - omitted)
    at = np.arange(len(names))[:, None] if codes is None else codes[None]
    influences = np.nan_to_num(
        (weighted[0] - share[at] * weighted[1]) / np.where(reached, reached, np.nan)[at]
    )

    deviations = np.zeros((len(names), units.count))
    groups = np.zeros(data.n_persons) if data.groups is None else data.groups.codes
    for group in np.unique(groups):
        persons = np.flatnonzero(groups == group)
        for rows in np.array_split(np.arange(len(names)), 1 + len(names) * len(persons) // 10**7):
            own = (
                influences[np.ix_(rows, persons)]
                if codes is None
                else influences[:, persons] * (codes[persons] == rows[:, None])
            )
            own = units.centred(persons, own)
            for start in range(0, len(persons), _PERSONS_AT_ONCE):
                checkpoint()
                some = slice(start, start + _PERSONS_AT_ONCE)
                units.add(deviations, persons[some], rows, own[:, some])
    return pd.DataFrame({"omitted": share, "score": score}, pd.Index(names)), deviations


def _with_intervals(table: pd.DataFrame, deviations: Floats, df: int) -> pd.DataFrame:
    """Intervals are symmetric in the logit. A level that no unit varies has no standard error."""
    share, se = table["omitted"], np.linalg.norm(deviations, axis=1)
    se = np.where(se > 1e-12, se, np.nan)
    margin = stdtrit(df, 0.975) * se / (share * (1 - share))
    low, high = (expit(logit(share) + sign * margin) for sign in (-1, 1))
    tested = table["tested"] & (np.isfinite(se) | share.isin([0, 1]))
    table = table.assign(se=se, low=low, high=high, tested=tested)
    return table[["n", "omitted", "se", "low", "high", "score", "tested"]]


def _test(table: pd.DataFrame, deviations: Floats, df: int) -> dict[str, object]:
    """F = W (d − k + 1) / (d k) for k contrasts and d degrees of freedom (Korn & Graubard 1990)."""
    kept = table["tested"].to_numpy()
    shares, deviations = table["omitted"].to_numpy()[kept], deviations[kept]
    found: dict[str, object] = {"highest": "", "lowest": ""}
    found |= dict.fromkeys(("difference", "se", "f", "df", "df_design", "p"), np.nan)
    if len(shares) < 2:
        return found
    high, low, names = shares.argmax(), shares.argmin(), table.index[kept]
    found |= {"highest": names[high], "lowest": names[low], "difference": shares[high] - shares[low]}
    found["se"] = np.linalg.norm(deviations[high] - deviations[low])
    contrasts, spread = shares[1:] - shares[0], deviations[1:] - deviations[0]
    covariance = spread @ spread.T
    k = int(np.linalg.matrix_rank(covariance, rtol=1e-10, hermitian=True))
    if 0 < k <= df and (k == len(contrasts) or len(contrasts) <= df):
        wald = contrasts @ np.linalg.pinv(covariance, rtol=1e-10, hermitian=True) @ contrasts
        f = wald * (df - k + 1) / (df * k)
        found |= {"f": f, "df": k, "df_design": df - k + 1, "p": fdtrc(k, df - k + 1, f)}
    return found
