"""Seeded data of the kinds that are hard to integrate, drawn without the library's generators."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from irtcore import CATALOGUE
from irtcore.data.responses import NOT_REACHED, OMITTED, Responses

KINDS = (
    "straight-liners",
    "near-total omitters",
    "floor",
    "skewed",
    "bimodal",
    "long",
    "steep",
    "distant group",
    "tiny group",
)
IN_TWO_DIMENSIONS = [
    name
    for name, model in CATALOGUE.items()
    if not model.of_ratings or model.shifts not in ("threshold", "preference")
]


def messy_case(model, seed, n_scales=1, n_persons=200):
    """Return three kinds of mess, responses that have them, and options for a catalogue entry."""
    rng = np.random.default_rng([seed, *model.name.encode()])
    kinds = set(rng.choice(KINDS, 3, replace=False).tolist())
    options = {"n_starts": 1} if model.has_classes else {}
    if not model.of_ratings or model.allows_free_slopes:
        options["slopes"] = "free" if rng.random() < 0.5 else None
    n_categories = 2
    if model.of_ratings:
        n_categories = 3 if model.shifts in ("tree", "threshold", "preference") else 5
    share_omitted = 0.01 if model.drops_persons else 0.05 if model.of_ratings else 0.2
    return kinds, messy_responses(kinds, n_categories, share_omitted, n_scales, n_persons, rng), options


def messy_responses(kinds, n_categories, share_omitted, n_scales, n, rng):
    n_items = (36 if "long" in kinds else 9) * (2 if n_categories == 2 else 1)
    n_items = max(n_items, 6 * n_scales)
    common = rng.normal(size=n)
    if "skewed" in kinds:
        common = rng.gamma(1.5, size=n) / 1.2 - 1.2
    if "bimodal" in kinds:
        common = 0.5 * common + rng.choice([-1.3, 1.3], n)
    group = np.zeros(n, int)
    if "distant group" in kinds:
        group[-n // 3 :] = 1
    if "tiny group" in kinds:
        group[-12:] = 2
    spread = 1.8 if "floor" in kinds else 0.5 if "straight-liners" in kinds else 1.0
    traits = spread * (common + 0.6 * (n_scales > 1) * rng.normal(size=(n_scales, n))) + 2.5 * (group == 1)
    scale, reverse = (
        np.arange(n_items) % n_scales,
        (np.arange(n_items) // n_scales % 3 == 2) & (n_categories > 2),
    )
    slopes = rng.uniform(*((1.8, 3.2) if "steep" in kinds else (0.7, 1.3)), n_items) / max(1, spread)
    locations = rng.normal(2.5 * ("floor" in kinds) + 0.8 * group.clip(0, 1).any(), 0.6, n_items)

    k = np.arange(n_categories)
    extremeness = abs(k - k.mean())
    logits = (slopes * (traits[scale].T - locations))[..., None] * k - 0.3 * extremeness**2
    logits += rng.normal(0, 0.6, (n, 1, 1)) * extremeness
    complete = (softmax(logits, axis=2).cumsum(axis=2)[..., :-1] < rng.random((n, n_items, 1))).sum(axis=2)
    complete = np.where(reverse, k[-1] - complete, complete).astype(np.int8)
    if "straight-liners" in kinds:
        complete[0], complete[1] = 0, k.mean()
        complete[2] = np.where(reverse, k[-1], 0)

    propensity = 0.4 * common + rng.normal(size=n) * (2.5 if "floor" in kinds and n_categories == 2 else 0.7)
    omits = rng.random((n, n_items)) < expit(np.log(share_omitted) - propensity[:, None])
    if "near-total omitters" in kinds:
        omits[3:5, 2:] = True
    values = np.where(omits, OMITTED, complete).astype(np.int8)
    values[5:25:2, -2:] = NOT_REACHED
    items = np.array([f"q{i}" for i in range(n_items)])
    return Responses(
        values,
        tuple(items.tolist()),
        (tuple(range(n_categories)),) * n_items,
        kind="test" if n_categories == 2 else "rating",
        scales={f"s{s}": tuple(items[scale == s].tolist()) for s in range(n_scales) if n_scales > 1},
        reverse=frozenset(items[reverse].tolist()),
        groups=pd.Categorical(np.array(list("abc"))[group]) if group.any() else None,
        complete=complete,
    )
