"""How much is missing, of which kind, where, and for whom."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.caching import once_for_each
from irtcore.cancelling import checkpoint
from irtcore.data.groups import FEWEST_TO_LEAD
from irtcore.data.responses import MISSING_KINDS, NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.docstrings import lists_fields

_UNPLANNED = {OMITTED: "omitted", NOT_REACHED: "not reached"}
_CHUNK_CELLS = 2_000_000


@lists_fields
@dataclass(frozen=True, eq=False)
class Missingness:
    """What `describe_missingness` returns. Nothing is weighted.

    In the tables, "omitted" and "not reached" are shares of the cells that were administered.
    """

    overall: pd.Series
    """The share of all cells that are answered, and missing of each kind."""
    rate: float
    """The share of the administered cells that are omitted or not reached."""
    complete_share: float
    """The share of persons who answered all that they were given."""
    score_correlation: float
    """Between a person's share missing and their score on the items that they answered."""
    by_person: pd.DataFrame
    """Each person's share `missing`, their `score` on the items answered, and the mean score of all persons
    on the items that they were given, as `easiness`."""
    by_item: pd.DataFrame
    """The shares for each item."""
    by_position: pd.DataFrame
    """By the item's place, in column order, among those that the person was given."""
    by_group: pd.DataFrame
    """The shares for each group."""
    by_score: pd.DataFrame
    """By tenths of the persons, indexed by their mean score on the items that they answered."""

    @property
    def group_rates(self) -> pd.Series:
        """The share missing, of either kind, in each group that is large enough to lead a finding."""
        large = self.by_group[self.by_group["persons"] >= FEWEST_TO_LEAD]
        return large[list(_UNPLANNED.values())].sum(axis=1)

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%} {kind}" for kind, share in self.overall.items() if share)
        return f"Cells: {shares}. {self.complete_share:.0%} of the persons answered all that they were given."


def person_chunks(values: Ints) -> Iterator[Ints]:
    """Yield runs of rows that fit in memory. The work on them can be cancelled between two runs."""
    size = max(1, _CHUNK_CELLS // values.shape[1])
    for start in range(0, len(values), size):
        checkpoint()
        yield values[start : start + size]


@once_for_each
def cell_counts(data: Responses) -> tuple[Ints, Ints]:
    """Count the cells that are answered, given, and in an end category: (3, person) and (3, item)."""
    by_person, by_item, top = [], np.zeros((3, data.n_items), int), (data.n_categories - 1).astype(np.int8)
    for values in person_chunks(data.values):
        kinds = np.array([values >= 0, values != NOT_ADMINISTERED, (values == 0) | (values == top)])
        by_person.append(kinds.sum(axis=2))
        by_item += kinds.sum(axis=1)
    return np.hstack(by_person), by_item


def describe_missingness(data: Responses) -> Missingness:
    """Describe how many answers are omitted and not reached, by item, position, group and score.

    >>> irtcore.describe_missingness(data).by_item
    """
    n_items, top = data.n_items, data.n_categories - 1
    by_item, by_position = np.zeros((3, n_items)), np.zeros((3, n_items + 1))
    totals, persons = np.zeros(n_items), []
    for values in person_chunks(data.values):
        kinds = [values == OMITTED, values == NOT_REACHED, values != NOT_ADMINISTERED]
        position = kinds[2].cumsum(axis=1, dtype=np.int16)
        by_item += [kind.sum(axis=0) for kind in kinds]
        by_position += [np.bincount(position[kind], minlength=n_items + 1) for kind in kinds]
        persons.append([kind.sum(axis=1) for kind in kinds])
        totals += values.clip(0).sum(axis=0)
    by_person = np.concatenate(persons, axis=1)
    means = _ratio(totals, (by_item[2] - by_item[0] - by_item[1]) * top)
    score = _answered_score(data, means)
    share = _ratio(by_person[0] + by_person[1], by_person[2])
    easiness = [(values != NOT_ADMINISTERED) @ np.nan_to_num(means) for values in person_chunks(data.values)]
    omitted, not_reached, given = by_item.sum(axis=1)
    cells = [given - omitted - not_reached, omitted, not_reached, data.values.size - given]
    groups = data.groups if data.groups is not None else pd.Categorical(["all"]).repeat(data.n_persons)
    used = by_position[2] > 0
    return Missingness(
        overall=pd.Series(cells, ["answered", *MISSING_KINDS.values()]) / data.values.size,
        rate=float((omitted + not_reached) / max(given, 1)),
        complete_share=float(np.mean(by_person[0] + by_person[1] == 0)),
        score_correlation=correlation(score, share),
        by_person=pd.DataFrame(
            {"missing": share, "score": score, "easiness": _ratio(np.concatenate(easiness), by_person[2])},
            data.ids,
        ),
        by_item=_shares(by_item, pd.Index(data.items, name="item")).assign(
            **{"not administered": 1 - by_item[2] / data.n_persons, "mean score": means}
        ),
        by_position=_shares(by_position[:, used], pd.Index(np.flatnonzero(used), name="position")),
        by_group=_pooled(by_person, groups.codes, groups.categories.rename("group")),
        by_score=_by_score(by_person, score),
    )


def correlation(first: Floats, second: Floats) -> float:
    """Return Pearson's r over the pairs that have both, or NaN if either is constant."""
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < 3 or np.ptp(first[both]) < 1e-9 or np.ptp(second[both]) < 1e-9:
        return np.nan
    return float(np.corrcoef(first[both], second[both])[0, 1])


def _answered_score(data: Responses, means: Floats) -> Floats:
    """Return each person's share of the points on the items answered, less the easiness of these items.

    Without that correction, someone who skips the hard items would look abler for it.
    """
    signs = np.array([-1.0 if item in data.reverse else 1.0 for item in data.items])
    keyed = np.nan_to_num(np.where(signs > 0, means, 1 - means))
    scores = []
    for values in person_chunks(data.values):
        answered = values >= 0
        points = values.clip(0) @ (signs / (data.n_categories - 1)) - answered @ (
            signs * np.nan_to_num(means)
        )
        scores.append(_ratio(points, answered.sum(axis=1)))
    return np.round(np.concatenate(scores) + keyed.sum() / max(1, np.isfinite(means).sum()), 9)


def _by_score(by_person: Ints, score: Floats) -> pd.DataFrame:
    scored = np.isfinite(score)
    score = score[scored]
    cuts = np.quantile(score, np.arange(1, 10) / 10) if score.size else score
    _, tenth = np.unique(np.searchsorted(cuts, score), return_inverse=True)
    centres = pd.Index(np.bincount(tenth, score) / np.bincount(tenth), name="score")
    return _pooled(by_person[:, scored], tenth, centres)


def _pooled(by_person: Ints, labels: Ints, index: pd.Index) -> pd.DataFrame:
    counts = np.array([np.bincount(labels, row, len(index)) for row in by_person])
    return _shares(counts, index).assign(persons=np.bincount(labels, minlength=len(index)))


def _shares(counts: Floats | Ints, index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(_ratio(counts[:2], counts[2]).T, index, list(_UNPLANNED.values()))


def _ratio(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)
