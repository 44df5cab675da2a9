"""What changes for the groups from the reference model, in the form in which it is shown."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from irtcore.comparing.group_comparison import GroupComparison


def change_intervals(groups: GroupComparison) -> pd.DataFrame:
    """Return `differences` with the ends, low and high, of each paired 95% interval."""
    changes = groups.differences
    margin = ndtri(0.975) * changes["se"]
    return changes.assign(low=changes["difference"] - margin, high=changes["difference"] + margin)


def reversals(groups: GroupComparison) -> pd.DataFrame:
    """Return the pairs of groups that change places, the best established first.

    The columns are model, leader, other, before, before_se, gap, se, change and change_se. The leader is the
    group ahead under the reference, and each gap is the leader's standardised mean less the other's.
    """
    gaps = groups.gaps.reset_index()
    before = gaps.loc[gaps["model"] == groups.reference, ["group", "other", "gap", "se"]]
    turned = gaps[gaps["reversed"]].merge(before.rename(columns={"gap": "before", "se": "before_se"}))
    ahead = turned["before"] > 0
    names = turned[["group", "other"]].astype(str)
    turned = turned.assign(
        leader=names["group"].where(ahead, names["other"]),
        other=names["other"].where(ahead, names["group"]),
        **{name: turned[name].where(ahead, -turned[name]) for name in ("before", "gap", "change")},
    )
    clearness = turned["change"].abs() / turned["change_se"].clip(lower=1e-9)
    columns = ["model", "leader", "other", "before", "before_se", "gap", "se", "change", "change_se"]
    return turned.iloc[np.argsort(-clearness.to_numpy(float), kind="stable")][columns]
