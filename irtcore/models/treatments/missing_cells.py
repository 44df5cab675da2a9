"""What a treatment makes of each missing cell, before any model is fitted."""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.data.selection import select
from irtcore.engine.structure import FRACTION, SKIPPED
from irtcore.errors import ModelError
from irtcore.models.entries import Treatment
from irtcore.models.options import Options
from irtcore.models.treatments.guessing import by_item

_FRACTIONAL = ("credit", "item-mean", "person-mean")


class Cells(NamedTuple):
    answers: Ints
    """(person, item), as the engine takes them."""
    responded: Ints
    """(person, item): 1 if answered, 0 if it counts as omitted, and SKIPPED if it is neither."""


def default_rule(treatment: Treatment) -> str:
    """A run of cells that were not reached would break the indicators' local independence."""
    return "like-omitted" if treatment.indicators == "none" else "ignore"


def missing_as(treatment: Treatment, rule: str) -> tuple[str, str]:
    """Name what becomes of an omitted cell, and of one not reached."""
    omitted = "indicator" if treatment.has_indicators else treatment.omitted
    if treatment.needs_truth:
        return omitted, omitted
    return omitted, {"like-omitted": omitted, "ignore": "ignored", "incorrect": "wrong"}[rule]


def treated_cells(treatment: Treatment, values: Ints, rule: str, omission_category: int) -> Cells:
    """Apply the treatment to omitted cells, and `rule` to those not reached."""
    fill = {"wrong": 0, "category": omission_category, **dict.fromkeys(_FRACTIONAL, FRACTION)}
    omitted = fill.get(treatment.omitted, SKIPPED)
    as_answer = {"like-omitted": omitted, "ignore": SKIPPED, "incorrect": 0}[rule]
    as_response = 0 if rule == "like-omitted" else SKIPPED
    answers, responded = np.maximum(values, np.int8(0)), (values >= 0).astype(np.int8)
    # Sums of small integers are much faster than masked assignment.
    for code, answer, response in (
        (OMITTED, omitted, 0),
        (NOT_REACHED, as_answer, as_response),
        (NOT_ADMINISTERED, SKIPPED, SKIPPED),
    ):
        marked = (values == code).view(np.int8)
        answers += marked * np.int8(answer)
        responded += marked * np.int8(response)
    return Cells(answers, responded)


def values_for(treatment: Treatment, data: Responses) -> Ints:
    if treatment.omitted != "restored":
        return data.values
    if data.complete is None:
        raise ModelError(
            f"{treatment.name} fits the answers that went missing too, which only a simulation knows. "
            "Choose another treatment."
        )
    return data.complete


def item_credit(treatment: Treatment, data: Responses, weights: Floats, options: Options) -> Floats | None:
    """Return the share of each item's top score that an omission earns, unless it depends on the person."""
    if treatment.omitted == "item-mean":
        scores = np.einsum("n,ni->i", weights, np.maximum(data.values, 0))
        answered = np.einsum("n,ni->i", weights, data.values >= 0)
        return scores / np.maximum(answered * (data.n_categories - 1), 1e-300)
    if treatment.omitted != "credit":
        return None
    shares, credit = np.zeros(data.n_items), options.credit
    if options.n_options is not None:
        for chosen, n in by_item(
            "n_options", options.n_options, data.items, np.maximum(data.n_categories - 1, 1)
        ):
            if not (isinstance(n, Real) and float(n).is_integer() and (n == 0 or float(n) >= 2)):
                raise ModelError(
                    f"n_options must be a whole number from 2, or 0 for an open item, not {n!r}."
                )
            shares[chosen] = n and 1 / float(n)
        return shares
    try:
        if isinstance(credit, Mapping) or hasattr(credit, "to_dict"):
            for pattern, share in credit.items():
                shares[[data.items.index(item) for item in select(pattern, data.items)]] = float(share)
        else:
            shares[:] = credit
    except (TypeError, ValueError) as error:
        raise ModelError(
            f"credit must be a number, one for each item, or items with numbers. {error}"
        ) from None
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ModelError("credit is a share of the top score, so it must lie between 0 and 1.")
    return shares


def person_credit(values: Ints, top: Ints) -> Floats:
    """Return each person's share of the points on the items answered, or NaN with no answer: (person, 1)."""
    most = np.einsum("ni,i->n", values >= 0, top.astype(float))
    return (np.maximum(values, 0).sum(axis=1) / np.where(most > 0, most, np.nan))[:, None]


def response_rates(responded: Ints) -> Floats:
    """Return each person's share of answers among answered and omitted cells, or NaN where there are none."""
    asked = (responded >= 0).sum(axis=1)
    return (responded > 0).sum(axis=1) / np.where(asked > 0, asked, np.nan)
