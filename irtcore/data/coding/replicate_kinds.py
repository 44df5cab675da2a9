"""The kinds of replicate weights, and whether a file's weights are of the kind declared.

Under every kind, factor · Σ_r (replicate weight / weight − 1)² is about 1 for each person who was sampled.
That is what makes the variance right, and it can be checked with no answers at all.
"""

from dataclasses import replace

import numpy as np

from irtcore.arrays import Floats
from irtcore.data.files.codes import to_code
from irtcore.data.replicates import StoredReplicates
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy

_LEEWAY = 1.33
"""Adjustments for nonresponse, and strata of three units, move the sum by less than this factor."""
_MOST_CHECKED = 20_000


def stored_replicates(stored: Floats, weights: Floats | None, kind: str | None) -> StoredReplicates:
    """Return replicates of the declared kind. `stored` is (replicate, person)."""
    count = len(stored)
    if count < 2:
        raise DataError("Replicate weights need at least two columns; a pattern such as W_FSTR* names them.")
    if weights is None and any(len(np.unique(row)) > 3 for row in stored[:5]):
        text = "The replicate weights belong to a weighted estimate, but no column of weights is named."
        raise DataError(
            Message("replicates_without_weights", text, [Remedy("Name the final weights", {"weights": ...})])
        )
    replicates = StoredReplicates(
        "", count, 1.0, np.ones(stored.shape[1]) if weights is None else weights, stored
    )
    squares, likeliest = _examined(replicates)
    remedies = [Remedy("Say how they were made", {"replicate_kind": ...})]
    if likeliest:
        remedies.insert(
            0, Remedy(f"Read them as {likeliest}, which fits them", {"replicate_kind": likeliest})
        )

    name, factor = _method(kind, count, remedies)
    if name == "paired jackknife" and likeliest == "jk2" and _near(squares, 2):
        name, factor = "paired jackknife, with both halves of each zone", 0.5
    if not _near(factor * squares, 1):
        text = (
            f"The replicate weights do not fit the kind {kind}: standard errors would be about "
            f"{np.sqrt(factor * squares):.2g} times their right size."
        )
        if not likeliest:
            text += (
                " Each must be a full weight, on the scale of the column of weights, and not a multiplier."
            )
            remedies.append(Remedy("Name the weights that they vary around", {"weights": ...}))
        raise DataError(Message("replicate_kind", text, remedies))
    return replace(replicates, label=f"{count} replicate weights ({name})", factor=factor)


def _method(kind: str | None, count: int, remedies: list[Remedy]) -> tuple[str, float]:
    """Return the name of a kind, and its factor."""
    method, _, given = (part.strip() for part in (kind or "").lower().partition(":"))
    fay = to_code(given or 0.5)
    if method == "fay":
        if isinstance(fay, str) or not 0 <= fay < 1:
            raise DataError(f"Fay's factor lies between 0 and 1, as in fay:0.5, and {given!r} does not.")
        return f"Fay's method with factor {fay:g}", 1 / (count * (1 - fay) ** 2)
    methods = {
        "jk1": ("delete-one jackknife", (count - 1) / count),
        "jk2": ("paired jackknife", 1.0),
        "brr": ("balanced repeated replication", 1 / count),
        "bootstrap": ("bootstrap", 1 / count),
    }
    if method not in methods:
        text = "Replicate weights need their kind: jk1, jk2, brr, bootstrap, or fay as in PISA."
    elif given:
        text = f"The kind {method} takes no number, and {kind!r} has one. Only fay does, as in fay:0.5."
    else:
        return methods[method]
    raise DataError(Message("replicate_kind", text, remedies))


def _near(value: float, target: float) -> bool:
    return bool(target / _LEEWAY < value < target * _LEEWAY)


def _examined(replicates: StoredReplicates) -> tuple[float, str | None]:
    """Return a typical person's sum of squared changes, and the kind that the weights seem to be of."""
    persons, count = np.flatnonzero(replicates.full > 0), replicates.count
    changes = replicates.changes(persons[:: len(persons) // _MOST_CHECKED + 1])
    sums = (changes**2).sum(axis=0)
    if sums.max() < 1e-9:
        raise DataError("The replicate weights all equal the weights, so they give no standard error.")
    # Units that were certain to be sampled keep their weights, and say nothing about the kind.
    sampled = sums > 0.05 * np.quantile(sums[sums > 1e-9], 0.9)
    changes, sums = changes[:, sampled], sums[sampled]
    squares = float(np.minimum(sums, 4 * np.median(sums)).mean())
    dropped = (changes < -0.999).sum(axis=0)
    if dropped.mean() > 0.2 and np.median(dropped) <= 1 and 1 / _LEEWAY < squares < 2 * _LEEWAY:
        return squares, "jk2" if (changes.max(axis=0) > 0.6).mean() > 0.25 else "jk1"
    if dropped.mean() > 0.2 * count and _near(squares, count):
        return squares, "brr" if np.median(changes.max(axis=0)) < 1.5 else "bootstrap"
    both_ways = np.median(np.minimum(changes.max(axis=0), -changes.min(axis=0))) > 0.5 * np.sqrt(
        squares / count
    )
    if dropped.mean() < 0.2 and squares < count and both_ways:
        return squares, f"fay:{round(20 * (1 - np.sqrt(squares / count))) / 20:g}"
    return squares, None
