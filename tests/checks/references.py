"""The checks that TAM, CDM and mirt made of the reference files, and how far ours are from them."""

from functools import cache

import numpy as np

import irtcore
from tests.models.references import REFERENCE, stored

STORED = stored("checks")
TOLERANCES = {
    **dict.fromkeys(("infit", "outfit", "rmsd", "q3", "adjusted"), 0.005),
    "c2": 0.01,
    "df": 0,
    "rmsea": 0.001,
    "srmsr": 0.001,
    "statistic": 0.3,
    "dif_df": 0,
}
"""That of C2 is relative."""


@cache
def fit_for(key):
    file, persons, model, slopes = key.split("/")
    coding = {"group": "group"} if persons == "groups" else {"exclude": ["group"]}
    coding |= {"scales": {"x": "x*", "y": "y*"}} if persons == "scales" else {}
    coding |= {"kind": "test", "blank": "not-administered"} if file == "booklets" else {}
    data = irtcore.read_responses(REFERENCE / f"checks_{file}.csv", **coding)
    if model == "guessing":
        return irtcore.fit(data, "ignore", slopes=slopes, guessing=0.1)
    return irtcore.fit(data, model, slopes=slopes)


def gaps(key):
    """Return the largest absolute difference in each stored quantity."""
    fit, theirs = fit_for(key), STORED[key]
    ours = {**fit.item_fit(), **fit.q3().sort_index(), **fit.model_fit()}
    ours["rmsd"] = fit.item_fit(by_group=True)["rmsd"]
    if "statistic" in theirs:
        ours |= {**irtcore.dif(fit).rename(columns={"df": "dif_df"})}
    return {
        name: np.max(abs(np.asarray(ours[name]) - values)) / (values if name == "c2" else 1)
        for name, values in theirs.items()
    }
