"""The groups of a design: their names, shares and members."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError
from irtcore.simulation.draws import scattered
from irtcore.simulation.settings import Design, number


@dataclass(frozen=True, kw_only=True, repr=False)
class GroupedDesign(Design):
    """A design whose persons may fall into groups. The first group fixes the scale."""

    n_groups: int = number(
        1, "Groups", "How many groups take part. A gap makes it at least two.", (1, 100), (1, 4), 1
    )
    group_names: tuple[str, ...] | None = None
    """In sorted order."""
    group_shares: tuple[float, ...] | None = None
    group_sds: tuple[float, ...] | None = None
    """The SD of the abilities or traits in each group, relative to the first."""
    scale_sds: tuple[float, ...] | None = None
    """The SD of each ability or trait in the first group; 1 unless given."""

    def _has_gap(self) -> bool:
        raise NotImplementedError

    @property
    def group_count(self) -> int:
        return max(self.n_groups, 1 + self._has_gap())

    @property
    def group_labels(self) -> tuple[str, ...]:
        count = self.group_count
        if self.group_names is not None:
            return self.group_names
        if count == 1:
            return ("all",)
        return tuple(ascii_uppercase[:count]) if count <= 26 else tuple(f"G{g + 1:03}" for g in range(count))

    @property
    def shares(self) -> Floats:
        shares = np.array(self.group_shares or [1.0] * self.group_count)
        return shares / shares.sum()

    def ability_sds(self, n_abilities: int) -> Floats:
        """Return the SDs of the abilities or traits: (ability, group)."""
        return np.outer(self.scale_sds or [1.0] * n_abilities, self.group_sds or [1.0] * self.group_count)

    def group_means(self, given: tuple[float, ...] | None, gap: float) -> Floats:
        """Return the groups' means, with the gap spread in equal steps from the first to the last."""
        return np.asarray(given or 0.0) + np.linspace(0, gap, self.group_count)

    def members(self, n_persons: int) -> Ints:
        """Return each person's group. No group is empty, and nobody moves when persons are added."""
        count = self.group_count
        if self.group_shares is None:
            return np.arange(n_persons) % count
        members = np.searchsorted(self.shares.cumsum()[:-1], scattered(n_persons))
        members[:count] = np.arange(count)
        return members

    def categorical(self, members: Ints) -> pd.Categorical | None:
        if self.group_count == 1:
            return None
        return pd.Categorical.from_codes(members, list(self.group_labels), validate=False)

    def group_table(self, means: Floats, sds: Floats) -> pd.DataFrame:
        index = pd.Index(self.group_labels, name="group")
        return pd.DataFrame(np.column_stack([means, sds]), index, ["mean", "sd"])

    def _check_groups(self, n_persons: int, n_abilities: int, *means: str) -> None:
        self._check_array("scale_sds", n_abilities, per="one for each ability or trait", positive=True)
        count = self.group_count
        if n_persons < 2 * count:
            raise DataError(f"{n_persons} persons are too few for {count} groups. Simulate more persons.")
        for name in ("group_shares", "group_sds", *means):
            self._check_array(name, count, per="one for each of the n_groups", positive=name not in means)
        for name, origin in {"group_sds": 1, **dict.fromkeys(means, 0)}.items():
            if getattr(self, name) and getattr(self, name)[0] != origin:
                raise DataError(f"The first group fixes the scale, so {name} must begin with {origin}.")
        names = self.group_names
        if names is not None and (
            not isinstance(names, tuple) or len(names) != count or list(names) != sorted(set(map(str, names)))
        ):
            raise DataError(f"group_names needs {count} different names, as text and in sorted order.")
