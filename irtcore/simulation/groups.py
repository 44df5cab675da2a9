"""The groups of a design, with their shares and members, and the names of groups, scales and items."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError
from irtcore.models.styles import STYLES
from irtcore.simulation.draws import scattered
from irtcore.simulation.settings import Design, number

_RESERVED = frozenset(
    [
        "group",
        "booklet",
        "covariate",
        "speed",
        "class",
        "propensity",
        "style",
        "shift",
        "preference",
        "dispersion",
    ]
)


@dataclass(frozen=True, kw_only=True, repr=False)
class GroupedDesign(Design):
    """A design whose persons may fall into groups. The first group fixes the scale."""

    n_groups: int = number(
        1, "Groups", "How many groups take part. A difference needs two.", (1, 100), (1, 4), 1
    )
    group_names: tuple[str, ...] | None = None
    """The groups' names."""
    group_shares: tuple[float, ...] | None = None
    """Each group's share of the persons; by default equal."""
    group_sds: tuple[float, ...] | None = None
    """The SD of the abilities or traits in each group, relative to the first."""
    scale_sds: tuple[float, ...] | None = None
    """The SD of each ability or trait in the first group; 1 unless given."""
    scale_names: tuple[str, ...] | None = None
    """The names of the abilities or traits, if there are several."""
    item_names: tuple[str, ...] | None = None
    """The items' names."""

    def _has_gap(self) -> bool:
        raise NotImplementedError

    @property
    def group_count(self) -> int:
        """The number of groups, which is at least 2 if a difference between groups is set."""
        return max(self.n_groups, 1 + self._has_gap())

    @property
    def group_labels(self) -> tuple[str, ...]:
        """The groups' names, as given or by default."""
        count = self.group_count
        if self.group_names is not None:
            return self.group_names
        if count == 1:
            return ("all",)
        return tuple(ascii_uppercase[:count]) if count <= 26 else tuple(f"G{g + 1:03}" for g in range(count))

    @property
    def shares(self) -> Floats:
        """Each group's share of the persons. The shares sum to 1."""
        shares = np.array(self.group_shares or [1.0] * self.group_count)
        return shares / shares.sum()

    def ability_sds(self, n_abilities: int) -> Floats:
        """Return the SDs of `n_abilities` abilities or traits in each group: (ability, group)."""
        return np.outer(self.scale_sds or [1.0] * n_abilities, self.group_sds or [1.0] * self.group_count)

    def group_means(self, given: tuple[Any, ...] | None, gap: float, n_dimensions: int = 1) -> Floats:
        """Return the means (dimension, group), with the `gap` spread in equal steps from first to last.

        `given` has for each group one mean, or a mean for each of the `n_dimensions`.
        """
        means = np.transpose(given or 0.0) + np.linspace(0, gap, self.group_count)
        return np.broadcast_to(means, (n_dimensions, self.group_count))

    def members(self, n_persons: int) -> Ints:
        """Return the group of each of `n_persons`. No group is empty, and nobody moves when persons are
        added.
        """
        count = self.group_count
        if self.group_shares is None:
            return np.arange(n_persons) % count
        members = np.searchsorted(self.shares.cumsum()[:-1], scattered(n_persons))
        members[:count] = np.arange(count)
        return members

    def categorical(self, members: Ints) -> pd.Categorical | None:
        """Return the `members` with their groups' names, or None if there is one group."""
        if self.group_count == 1:
            return None
        return pd.Categorical.from_codes(members, list(self.group_labels), validate=False)

    def group_table(self, means: Floats, sds: Floats) -> pd.DataFrame:
        """Return the groups' `means` and `sds` as a table like a fit's `groups`."""
        index = pd.Index(self.group_labels, name="group")
        return pd.DataFrame(np.column_stack([means, sds]), index, ["mean", "sd"])

    def _check_groups(self, n_persons: int, n_abilities: int, **means: int) -> None:
        """`means` names the settings that hold the groups' means, each with its number of dimensions."""
        self._check_array("scale_sds", n_abilities, per="one for each ability or trait", positive=True)
        count = self.group_count
        if n_persons < 2 * count:
            raise DataError(f"{n_persons} persons are too few for {count} groups. Simulate more persons.")
        for name in ("group_shares", "group_sds"):
            self._check_array(name, count, per="one for each of the n_groups", positive=True)
        for name, n_dimensions in means.items():
            given = getattr(self, name)
            if given and isinstance(given, tuple) and isinstance(given[0], tuple):
                self._check_array(name, count, n_dimensions, per="a row of dimensions for each group")
            else:
                self._check_array(name, count, per="one for each of the n_groups")
        for name, origin in {"group_sds": 1, **dict.fromkeys(means, 0)}.items():
            if getattr(self, name) and np.any(np.not_equal(getattr(self, name)[0], origin)):
                raise DataError(f"The first group fixes the scale, so {name} must begin with {origin}.")
        self._check_names("group_names", count)
        self._check_names("scale_names", n_abilities)
        if taken := [name for name in self.scale_names or () if is_reserved(name)]:
            raise DataError(f"A scale cannot be called {taken[0]!r}: a sample has a column of that name.")

    def _check_names(self, setting: str, count: int) -> None:
        names = getattr(self, setting)
        if names is not None and not (
            isinstance(names, tuple)
            and all(isinstance(name, str) for name in names)
            and len(names) == len(set(names)) == count
        ):
            raise DataError(f"{setting} needs {count} different names, as text.")


def is_reserved(name: str) -> bool:
    """Say whether a sample may need this name for something other than an ability or trait."""
    return name.rstrip("_0123456789") in _RESERVED or name in STYLES
