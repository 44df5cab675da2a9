"""How persons' scores and levels change from the reference model, by any classes of persons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from irtcore.data.responses import NOT_ADMINISTERED, Responses
from irtcore.models.persons import weights_of

_BANDS = {"none": 0.0, "up to 10%": 0.1, "10 to 25%": 0.25, "25 to 50%": 0.5, "over 50%": 1.0}


def omission_bands(data: Responses) -> pd.Series:
    """Return each person's band, by the share of the items given that were omitted or not reached."""
    given = (data.values != NOT_ADMINISTERED).sum(axis=1)
    shares = (given - (data.values >= 0).sum(axis=1)) / given.clip(1)
    bands = pd.Categorical.from_codes(np.searchsorted([*_BANDS.values()], shares), pd.Index([*_BANDS]))
    return pd.Series(bands, name="unanswered")


def levels_of(scores: pd.DataFrame, cuts: Sequence[float]) -> pd.DataFrame:
    levels = pd.DataFrame(np.searchsorted(cuts, scores, side="right"), scores.index, scores.columns)
    return levels.astype("Int64").where(scores.notna())


def changes_by(
    classes: pd.Series, scores: pd.DataFrame, reference: str, cuts: Sequence[float], data: Responses
) -> pd.DataFrame:
    """Return n, share, change and, with cuts, up and down: by model and class. The weights count."""
    scores = scores.reset_index(drop=True)
    levels, weights, tables = levels_of(scores, cuts).astype(float), pd.Series(weights_of(data)), {}
    for label in scores:
        change, moved = scores[label] - scores[reference], levels[label] - levels[reference]
        persons = pd.DataFrame({"share": 1.0, "change": change, "up": moved > 0, "down": moved < 0})
        kept = change.notna() & (weights > 0)
        grouped = persons.mul(weights, axis=0)[kept].groupby(classes[kept], observed=True)
        sums = grouped.sum()
        table = sums.div(sums["share"], axis=0).assign(share=sums["share"] / sums["share"].sum())
        table.insert(0, "n", grouped.size())
        tables[label] = (table if cuts else table.drop(columns=["up", "down"])).rename(index=str)
    table = pd.concat(tables, names=["model"])
    return table.drop(index=reference, level="model") if len(tables) > 1 else table
