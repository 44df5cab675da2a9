"""How the categories of a rating scale are used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.data.missingness import person_chunks
from irtcore.data.responses import Responses
from irtcore.docstrings import lists_fields

_MOST_BINS = 26


@lists_fields
@dataclass(frozen=True, eq=False)
class CategoryUse:
    """What `category_use` returns. Shares are unweighted, and of the answers as given, by your own codes."""

    overall: pd.Series
    """The share of each category."""
    by_item: pd.DataFrame
    """The same for each item."""
    by_group: pd.DataFrame
    """The same for each group."""
    persons: pd.DataFrame
    """Each person's share of extreme, midpoint and agreeing answers."""
    group_sizes: pd.Series
    """The number of persons in each group."""
    reverse: frozenset[str]
    """The reverse-keyed items."""

    def range_of(self, style: str) -> tuple[float, float, float]:
        """Return the 10th percentile, the mean and the 90th percentile of the column `style` of `persons`."""
        shares = self.persons[style]
        return shares.quantile(0.1), shares.mean(), shares.quantile(0.9)

    def spread(self, style: str) -> pd.Series:
        """Return the share of the persons in each interval of the column `style` of `persons`."""
        shares, n_items = self.persons[style].dropna(), len(self.by_item)
        # Intervals that hold equally many of the possible counts, or the bars would form a comb.
        width = -(-(n_items + 1) // _MOST_BINS)
        edges = (np.arange(0, n_items + width + 1, width) - 0.5) / n_items
        return pd.Series(np.histogram(shares, edges)[0] / len(shares), pd.IntervalIndex.from_breaks(edges))

    def __repr__(self) -> str:
        return "Answers: " + ", ".join(f"{share:.1%} {code}" for code, share in self.overall.items()) + "."


def category_use(data: Responses) -> CategoryUse:
    """Describe how often each category of a rating scale is chosen, by item, group and person.

    >>> irtcore.category_use(ratings.responses).by_group
    """
    codes = pd.Index(sorted({code for codes in data.categories for code in codes}), name="code")
    groups = data.groups if data.groups is not None else pd.Categorical(["all"]).repeat(data.n_persons)
    offsets = groups.codes.astype(np.intp) * len(codes)
    counts = np.zeros((data.n_items, len(groups.categories), len(codes)))
    for row, values, own in zip(
        counts.reshape(data.n_items, -1), data.values.T, data.categories, strict=True
    ):
        answered = values >= 0
        row += np.bincount(offsets[answered] + codes.get_indexer(own)[values[answered]], minlength=len(row))

    top = (data.n_categories - 1).astype(np.int8)
    styles = [
        [kind.sum(axis=1) for kind in (v >= 0, (v == 0) | (v == top), 2 * v == top, 2 * v > top)]
        for v in person_chunks(data.values)
    ]
    persons = pd.DataFrame(
        np.concatenate(styles, axis=1).T, data.ids, ["all", "extreme", "midpoint", "agree"]
    )
    by_item = pd.DataFrame(counts.sum(axis=1), pd.Index(data.items, name="item"), codes)
    by_group = pd.DataFrame(counts.sum(axis=0), groups.categories.rename("group"), codes)
    return CategoryUse(
        overall=by_item.sum() / counts.sum(),
        by_item=by_item.div(by_item.sum(axis=1), axis=0),
        by_group=by_group.div(by_group.sum(axis=1), axis=0),
        persons=persons.drop(columns="all").div(persons["all"].to_numpy(), axis=0),
        group_sizes=pd.Series(np.bincount(groups.codes), by_group.index, name="n"),
        reverse=data.reverse,
    )
