"""Which models come closest to the truth. None is named within sampling noise."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from irtcore.arrays import Floats
from irtcore.comparing.finding import Finding, Z

if TYPE_CHECKING:
    from irtcore.comparing.comparison import Comparison

_BETTER = 0.02
"""The share by which a winner's squared error must be the lower."""
_SAME_POINTS = 0.01


def closest(comparison: "Comparison", labels: list[str]) -> Iterator[Finding]:
    """Compare the squared errors of a test's points, or of traits, person by person."""
    errors = {label: _squared_errors(comparison, label) for label in labels}
    # A model that scores only a few, chosen persons is not in the race.
    errors = {label: own for label, own in errors.items() if np.isfinite(own).mean() > 0.9}
    if len(errors) < 2:
        return
    scored = np.isfinite([*errors.values()]).all(axis=0)
    errors = {label: own[scored] for label, own in errors.items()}
    lowest = min(errors.values(), key=np.mean)
    best = [label for label, own in errors.items() if not _is_worse(own, lowest)]
    if len(best) == len(errors):
        yield Finding("no-winner")
        return
    forms: dict[str, int] = {}
    for label in best:
        first = next((other for other in forms if _one_model(comparison, label, other)), label)
        forms[first] = forms.get(first, 0) + 1
    yield Finding("closest", models=best, forms=forms)

    # Another variant of the winning model may gain nothing over a simpler model.
    winners, losers = [comparison[label].model for label in best], [one for one in errors if one not in best]
    for label, other in permutations(losers, 2):
        is_variant = comparison[label].model in winners and comparison[other].model not in winners
        tied = not (_is_worse(errors[label], errors[other]) or _is_worse(errors[other], errors[label]))
        if is_variant and tied and comparison[other].n_parameters < comparison[label].n_parameters:
            yield Finding("no-gain", model=label, other=other)
            return


def _squared_errors(comparison: "Comparison", label: str) -> Floats:
    if comparison.data.kind == "rating":
        persons = comparison.estimates(label)
        return ((persons.estimate - persons.truth) ** 2).mean(axis=0)
    verdicts = comparison.verdicts(label)
    assert verdicts.true_points is not None
    return (verdicts.points - verdicts.true_points) ** 2


def _is_worse(errors: Floats, others: Floats) -> bool:
    excess = errors - others
    return bool(excess.mean() > max(Z * excess.std() / np.sqrt(len(excess)), _BETTER * others.mean()))


def _one_model(comparison: "Comparison", label: str, other: str) -> bool:
    """Say whether two treatments differ only in their coordinates."""
    if comparison.data.kind == "rating" or comparison[label].n_parameters != comparison[other].n_parameters:
        return False
    first, second = (comparison.verdicts(name).points for name in (label, other))
    return bool(np.allclose(first, second, rtol=0, atol=_SAME_POINTS, equal_nan=True))
