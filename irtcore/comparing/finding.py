"""A finding before it is worded, and the bounds that all findings share."""

from collections.abc import Mapping
from typing import Any

from irtcore.fitting.fit import Fit
from irtcore.messages import Remedy

Z = 3.0
"""Standard errors beyond which a difference is told. It is high because the largest of several is picked."""
WORTH_TELLING = 0.05
"""Logits, or units of correlation or slope."""
CLEAR_BIC_LEAD = 10
"""Very strong evidence, by Raftery (1995)."""


class Finding:
    """A kind and its facts. Models are given by their labels in the comparison."""

    def __init__(self, kind: str, *remedies: Remedy, **facts: Any) -> None:
        self.kind, self.remedies, self.facts = kind, remedies, facts


def bic_ranking(fits: Mapping[str, Fit]) -> Finding | None:
    """Return the best `model`, the `other` that is next, and the `lead`.

    Only fits of the same data are ranked: the largest such set, if it has two or more.

    If the lead is not clear, the kind is "bic-tie", and `model` is the one of the two with fewer parameters.
    """
    sets = ([label for label in fits if fit.comparable_with(fits[label])] for fit in fits.values())
    if len(ranked := max(sets, key=len, default=[])) < 2:
        return None
    first, second = sorted(ranked, key=lambda label: fits[label].bic)[:2]
    lead = fits[second].bic - fits[first].bic
    if lead >= CLEAR_BIC_LEAD:
        return Finding("bic-lead", model=first, other=second, lead=lead)
    first, second = sorted((first, second), key=lambda label: fits[label].n_parameters)
    return Finding("bic-tie", model=first, other=second, lead=lead)
