"""When a check fails, and the words for that and for a check that is not given.

A check fails only if the misfit is both large enough to matter and beyond chance. In a large sample every
test rejects, and in a small one every index is large.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from irtcore.arrays import Floats
from irtcore.fitting.checks.scored_items import FEWEST_ANSWERS
from irtcore.messages import Message
from irtcore.wording import counted, listing

LEVEL = 0.01
"""Of each kind of failure, over all items or pairs."""
MOST_RMSEA = 0.06
MOST_SRMSR = 0.08
"""Hu & Bentler (1999)."""
INFIT_RANGE = 0.85, 1.15
"""Pohl & Carstensen (2012). In a short test, an item that measures nothing can stay below 1.2."""
MOST_RMSD = 0.12
"""As in PISA since 2015."""
MOST_Q3 = 0.2
"""Above the mean of all pairs: Christensen, Makransky & Horton (2017)."""
DIF_LEVEL = 0.05
"""After Holm's correction."""

_LIMITATIONS = {
    "fractional-scores": "C2, RMSEA and SRMSR are not defined, because the model gives no probability to a "
    "fraction of credit. The other checks use the real answers only.",
    "too-few-persons": "C2, RMSEA and SRMSR are not given, because no pair of items was answered by "
    f"{FEWEST_ANSWERS} persons of one group.",
    "items-chosen-by-ability": "C2, RMSEA and SRMSR are not defined, because the items that a person has "
    "depend strongly on their ability, and the model does not say how.",
    "too-costly": "C2 and RMSEA are not given, because so many pairs of items would take too long. SRMSR "
    "answers the same question.",
    "too-many-items": "C2, RMSEA and SRMSR are not given, because so many items would take too much memory.",
    "too-few-items": "C2 and RMSEA are not defined, because so few items leave no degrees of freedom.",
    "complex-sample": "C2 has no p-value, because the sample has weights or clusters. RMSEA allows for "
    "unequal weights, and clusters can raise it.",
    "blanks-go-with-ability": "C2 has no p-value, because the cells that the model leaves out go with "
    "ability. That can also raise RMSEA and SRMSR.",
}


def limitation(kind: str) -> Message:
    return Message(kind, _LIMITATIONS[kind])


def _critical(n_tests: int) -> float:
    """Return the z beyond which the largest of so many is not chance, by Bonferroni's rule."""
    return float(-ndtri(LEVEL / 2 / max(n_tests, 1)))


def of_whole_test(model: pd.Series, srmsr_by_chance: float) -> Message | None:
    reasons = []
    if model["rmsea"] > MOST_RMSEA and chdtrc(model["df"], model["c2"]) < LEVEL:
        reasons.append(f"RMSEA is {model['rmsea']:.3f}, where up to {MOST_RMSEA} is usual")
    if model["srmsr"] > np.hypot(MOST_SRMSR, 1.5 * srmsr_by_chance):
        reasons.append(f"SRMSR is {model['srmsr']:.3f}, where up to {MOST_SRMSR} is usual")
    if not reasons:
        return None
    text = f"The model does not reproduce how the items go together: {', and '.join(reasons)}."
    return Message("model-misfit", text, rmsea=model["rmsea"], srmsr=model["srmsr"])


def of_infit(items: pd.DataFrame, errors: Floats) -> Message | None:
    infit, (low, high) = items["infit"], INFIT_RANGE
    clear = ((infit - 1).abs() > _critical(len(items)) * errors) & (items["n"] >= FEWEST_ANSWERS)
    failed = infit[clear & ~infit.between(low, high)].sort_values(key=lambda x: -np.abs(np.log(x)))
    if failed.empty:
        return None
    text = (
        f"{counted(len(failed), 'item tells', 'items tell')} persons apart better or worse than the model "
        f"assumes, with an infit below {low} or above {high}: "
        f"{listing((f'{item} ({value:.2f})' for item, value in failed.items()), 4)}."
    )
    return Message("item-misfit", text, items=list(failed.index), infit=failed.tolist())


def of_curves(by_group: pd.DataFrame, sizes: Floats) -> Message | None:
    """A proportion among n persons has a standard error of at most 0.5 / √n. A curve's is a little more."""
    by_chance = 0.6 * _critical(len(by_group)) / np.sqrt(np.maximum(sizes, 1))
    clear = (by_group["rmsd"] > np.maximum(MOST_RMSD, by_chance)) & (by_group["n"] >= FEWEST_ANSWERS)
    failed = by_group.loc[clear, "rmsd"].sort_values(ascending=False)
    if failed.empty:
        return None
    several, items = len(by_group.index.unique("group")) > 1, list(failed.index.unique("item"))
    worst = failed[~failed.index.get_level_values("item").duplicated()]
    named = (
        f"{item}{f' in {group}' * several} ({value:.2f})"
        for (group, item), value in zip(worst.index, worst, strict=True)
    )
    text = (
        f"{counted(len(items), 'item is', 'items are')} answered otherwise than the model predicts"
        f"{' in at least one group' * several}, with an RMSD above {MOST_RMSD}: {listing(named, 4)}."
    )
    return Message("curve-misfit", text, items=items, places=list(failed.index), rmsd=failed.tolist())


def of_pairs(pairs: pd.DataFrame, efficiency: float) -> Message | None:
    """`efficiency` is the effective share of the persons that their weights leave."""
    # The residuals of easy and of hard items are skewed, so their correlations have long tails.
    by_chance = 1.5 * _critical(len(pairs)) / np.sqrt(efficiency * pairs["n"])
    failed = pairs.loc[pairs["adjusted"] > np.maximum(MOST_Q3, by_chance), "adjusted"]
    if failed.empty:
        return None
    named = (
        f"{one} with {other} ({value:.2f})" for (one, other), value in zip(failed.index, failed, strict=True)
    )
    text = (
        f"In {counted(len(failed), 'pair')} of items the two answers depend on each other, with an adjusted "
        f"Q3 above {MOST_Q3}: {listing(named, 4)}. The scores are then less precise than they seem."
    )
    return Message("dependent-items", text, pairs=list(failed.index), adjusted=failed.tolist())


def of_dif(table: pd.DataFrame) -> Message | None:
    failed = table[table["p_holm"] < DIF_LEVEL].sort_values("gap_change", ascending=False)
    if failed.empty:
        return None
    text = (
        f"{counted(len(failed), 'item works', 'items work')} differently between the groups (DIF): "
        f"{listing(failed.index, 4)}. Freeing {failed.index[0]} changes a difference between groups by "
        f"{failed['gap_change'].iloc[0]:.3f} total SDs{', the most of these' * (len(failed) > 1)}."
    )
    return Message("dif", text, items=list(failed.index), gap_change=failed["gap_change"].tolist())


def dif_beside_models(table: pd.DataFrame, models: pd.Series, of_ratings: bool) -> Message:
    """`models` holds each other model's largest change of a difference between groups."""
    if table["statistic"].isna().all():
        text = f"DIF is not tested, because no item was answered by {FEWEST_ANSWERS} persons in two groups."
        return Message("dif-not-tested", text)
    if failure := of_dif(table):
        text, of_item = failure.text, failure.facts["gap_change"][0]
    else:
        of_item = table["gap_change"].max()
        text = (
            "DIF has no p-values, because the sampling design gives some groups no standard errors."
            if table["p"].isna().all()
            else "No item shows DIF beyond chance."
        )
        text += f" Freeing one item changes a difference between groups by at most {of_item:.3f} total SDs."
    if len(models):
        size = "more" if round(models.max(), 3) > round(of_item, 3) else "no more"
        text += (
            f" The choice of {'model' if of_ratings else 'treatment'} matters {size} than that: "
            f"{models.idxmax()} changes a difference by {models.max():.3f}."
        )
    return Message("dif-beside-models", text, item_effect=of_item, model_effect=models.max())
