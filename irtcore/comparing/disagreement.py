"""Without a truth: how far the estimates depend on the model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.finding import WORTH_TELLING, Finding, bic_ranking

if TYPE_CHECKING:
    from irtcore.comparing.comparison import Comparison


def disagreements(comparison: "Comparison", labels: list[str]) -> Iterator[Finding]:
    fits = {label: comparison[label] for label in labels}
    mean = _mean(comparison, labels)
    if len(labels) < 2:
        yield mean or Finding("only-one", model=labels[0])
        return
    if comparison.of_ratings:
        yield bic_ranking(fits) or Finding("not-comparable")
    groups = _groups(comparison, labels)
    yield from filter(None, [mean, groups])
    if not (mean or groups or comparison.of_ratings):
        difficulty = comparison.items[labels].dropna().mean()
        if difficulty.notna().all():
            size = float(difficulty.max() - difficulty.min())
            kind = "difficulties-differ" if size >= WORTH_TELLING else "difficulties-agree"
            yield Finding(kind, model=difficulty.idxmax(), other=difficulty.idxmin(), size=size)


def _abilities(comparison: "Comparison", labels: list[str]) -> list[str]:
    shared = set.intersection(*(set(comparison[label].abilities) for label in labels))
    return [name for name in comparison[labels[0]].abilities if name in shared]


def _mean(comparison: "Comparison", labels: list[str]) -> Finding | None:
    """Where fixed items give the fits one scale, tell how far the mean of all persons moves."""
    abilities, found = _abilities(comparison, labels), []
    for ability in abilities:
        if not share_scale([comparison[label] for label in labels], ability):
            continue
        means = {}
        for label in labels:
            fit = comparison[label]
            shares = np.bincount(fit.members, fit.specification.observations.weights, len(fit.groups))
            means[label] = float(np.average(fit.groups_on(ability)["mean"], weights=shares))
        high, low = max(means, key=means.__getitem__), min(means, key=means.__getitem__)
        found.append(
            Finding(
                "mean-moves" if len(labels) > 1 else "mean",
                model=high,
                other=low,
                mean=means[high],
                size=means[high] - means[low],
                scale=ability if len(abilities) > 1 else None,
            )
        )
    return max(found, key=lambda finding: finding.facts["size"], default=None)


def _groups(comparison: "Comparison", labels: list[str]) -> Finding | None:
    """Tell the widest reversal of two groups on any scale, or else the largest change of a difference."""
    abilities, names = _abilities(comparison, labels), comparison[labels[0]].groups.index
    for label in labels:
        names = names[names.isin(comparison[label].groups.index)]
    small = names.isin(comparison.data.small_groups)
    names = names[~small]
    if len(names) < 2 or not abilities:
        return None
    means = np.array(
        [[comparison[label].groups_on(name)["mean"][names] for name in abilities] for label in labels]
    )
    first, second = np.triu_indices(len(names), 1)
    differences = np.nan_to_num(means[..., first] - means[..., second])
    """(model, ability, pair)"""
    reversals = np.minimum(differences.max(axis=0), -differences.min(axis=0))
    if reversals.max() < 0.005:
        change = float(np.ptp(differences, axis=0).max())
        return Finding("order-kept", change=change, n_scales=len(abilities), has_small=bool(small.any()))
    scale, pair = np.unravel_index(reversals.argmax(), reversals.shape)
    own = differences[:, scale, pair]
    return Finding(
        "order-changes",
        groups=(names[first[pair]], names[second[pair]]),
        scale=abilities[scale] if len(abilities) > 1 else None,
        model=labels[own.argmax()],
        ahead=float(own.max()),
        other=labels[own.argmin()],
        behind=float(-own.min()),
    )
