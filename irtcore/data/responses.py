"""The one form in which answers reach a model, whether read from a file or simulated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.data.groups import FEWEST_TO_LEAD, sizes_of, small_last, unfitted
from irtcore.data.replicates import Replicates
from irtcore.docstrings import lists_fields
from irtcore.wording import counted, listing

if TYPE_CHECKING:
    from irtcore.data.coding.reading import Reading

OMITTED = -1
NOT_REACHED = -2
NOT_ADMINISTERED = -3
MISSING_KINDS = {OMITTED: "omitted", NOT_REACHED: "not reached", NOT_ADMINISTERED: "not administered"}


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Persons' answers to items, with what is known about both. `read_responses` makes them from a file."""

    values: Ints
    """(person, item), int8: the category counted from 0, as given and never reversed. A missing answer is −1
    if omitted, −2 if not reached, and −3 if not administered.
    """
    items: tuple[str, ...]
    """The items' names."""
    categories: tuple[tuple[int, ...], ...]
    """For each item, the user's code of each of its categories."""
    kind: Literal["test", "rating"] = "test"
    """"test" or "rating"."""
    scales: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The items of each ability or trait; empty if there is one. Abilities may share items."""
    reverse: frozenset[str] = frozenset()
    """The reverse-keyed items."""
    ids: pd.Index | None = None
    """Each person's ID."""
    groups: pd.Categorical | None = None
    """Each person's group. The groups are in sorted order, none is empty, and the first fixes the scale.
    Small groups are moved to the end, unless the data are simulated.
    """
    weights: Floats | None = None
    """Sampling weights as given; a fit rescales them."""
    covariates: pd.DataFrame | None = None
    """Numeric or categorical columns, with NaN for a blank."""
    complete: Ints | None = None
    """The answers before any were deleted; known only for simulated data."""
    notes: tuple[str, ...] = ()
    """What the reader set aside or noticed."""
    clusters: Ints | None = None
    """Each person's sampling cluster, such as the school, numbered from 0."""
    booklets: pd.Categorical | None = None
    """Each person's booklet."""
    replicates: Replicates | None = None
    """The replicate weights or jackknife zones."""
    reading: "Reading | None" = None
    """How the file was read; None for simulated data."""
    item_sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The items of each format or topic. No model uses them."""

    def __post_init__(self) -> None:
        if self.groups is not None and self.complete is None:
            object.__setattr__(self, "groups", small_last(self.groups, self.weights))

    @cached_property
    def _sizes(self) -> Ints:
        everyone = pd.Categorical(["all"]).repeat(self.n_persons) if self.groups is None else self.groups
        return sizes_of(everyone, self.weights)

    @property
    def group_sizes(self) -> pd.Series:
        """The number of persons in each group, without those of weight 0."""
        names = pd.Index(["all"]) if self.groups is None else self.groups.categories
        return pd.Series(self._sizes, names.rename("group"), name="n")

    @cached_property
    def small_groups(self) -> tuple[Any, ...]:
        """The groups of fewer than 10 persons. They never lead a finding."""
        if self.groups is None:
            return ()
        return tuple(self.groups.categories[self._sizes < FEWEST_TO_LEAD].tolist())

    @cached_property
    def unfitted_groups(self) -> tuple[Any, ...]:
        """The groups of fewer than 5 persons, such as mistyped labels. A fit is as if they were absent."""
        if self.groups is None or self.complete is not None:
            return ()
        return tuple(self.groups.categories[unfitted(self._sizes)].tolist())

    @property
    def n_persons(self) -> int:
        """The number of persons."""
        return int(self.values.shape[0])

    @property
    def n_items(self) -> int:
        """The number of items."""
        return int(self.values.shape[1])

    @property
    def n_categories(self) -> Ints:
        """Each item's number of categories."""
        return np.array([len(codes) for codes in self.categories])

    def __repr__(self) -> str:
        size = f"{counted(self.n_persons, 'person')} × {counted(self.n_items, f'{self.kind} item')}"
        shares = {kind: np.mean(self.values == code) for code, kind in MISSING_KINDS.items()}
        facts = {
            "Categories": listing((f"{c[0]} to {c[-1]}" for c in sorted(set(self.categories))), last="or"),
            "Missing": listing(f"{share:.1%} {kind}" for kind, share in shares.items() if share) or "nothing",
            "Scales": listing(f"{name} ({len(items)})" for name, items in self.scales.items()),
            "Reverse-keyed": listing(item for item in self.items if item in self.reverse),
            "Groups": ""
            if self.groups is None
            else listing(f"{name} ({n:,})" for name, n in self.group_sizes.items()),
            "Covariates": "" if self.covariates is None else listing(self.covariates.columns),
            "Replicates": "" if self.replicates is None else self.replicates.label,
        }
        lines = [f"{name}: {fact}" for name, fact in facts.items() if fact]
        weighted = "" if self.weights is None else ", weighted"
        return "\n  ".join([f"Responses of {size}{weighted}", *lines, *self.notes])
