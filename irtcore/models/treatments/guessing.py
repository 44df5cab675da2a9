"""Which items have a guessing parameter, whether it is given or estimated, and where it starts."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.selection import select
from irtcore.engine.guessing_prior import GuessingPrior
from irtcore.engine.parameters import Parameters
from irtcore.errors import ModelError
from irtcore.models.anchors import Anchors
from irtcore.models.options import Options
from irtcore.wording import listing

ESTIMATED = "estimated"
_LEAST_KNOWN = 0.04


class ItemGuessing(NamedTuple):
    chances: Floats
    """(item,): g, which is 0 without guessing. Where it is estimated, the prior's mean."""
    estimated: Bools
    prior: tuple[float, float]

    def rows(self, items: Ints) -> "ItemGuessing":
        return ItemGuessing(self.chances[items], self.estimated[items], self.prior)


def by_item(option: str, given: Any, items: tuple[str, ...], top: Ints) -> Iterator[tuple[Ints, Any]]:
    """Yield right/wrong items with their value, from one value, one for each item, or items with values.

    Partial-credit items are passed over, unless a value is meant for them alone.
    """
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        pairs = [(select(pattern, items), value) for pattern, value in given.items()]
    elif isinstance(given, list | tuple | np.ndarray):
        if len(given) != len(items):
            raise ModelError(f"{option} has {len(given)} values for {len(items)} items. Give one for each.")
        pairs = [((item,), value) for item, value in zip(items, given, strict=True)]
    else:
        pairs = [(items, given)]
    for names, value in pairs:
        chosen = np.flatnonzero(np.isin(items, names) & (top == 1))
        if not len(chosen) and not (isinstance(value, Real) and value == 0):
            raise ModelError(
                f"{option} is for items that are right or wrong, but {listing(names)} can earn partial "
                "credit. Name other items."
            )
        yield chosen, value


def item_guessing(
    options: Options, items: tuple[str, ...], top: Ints, anchors: Anchors | None
) -> ItemGuessing | None:
    """Return None if neither the option nor a bank speaks of guessing. A fixed item has the bank's."""
    if options.guessing is None and (anchors is None or "guessing" not in anchors.table):
        return None
    (alpha, beta), chances, estimated = (
        options.guessing_prior,
        np.zeros(len(items)),
        np.zeros(len(items), bool),
    )
    for chosen, value in by_item("guessing", 0 if options.guessing is None else options.guessing, items, top):
        estimated[chosen] = is_estimated = isinstance(value, str) and value == ESTIMATED
        if not (is_estimated or (isinstance(value, Real) and 0 <= float(value) < 1)):
            raise ModelError(f"guessing must be {ESTIMATED!r} or a chance from 0 to below 1, not {value!r}.")
        chances[chosen] = alpha / (alpha + beta) if is_estimated else value
    if anchors is not None:
        chances = np.where(anchors.fixed, np.nan_to_num(anchors.column("guessing")), chances)
        estimated &= ~anchors.fixed
    return ItemGuessing(chances, estimated, (float(alpha), float(beta)))


def add_guessing(parameters: Parameters, guessing: ItemGuessing, counts: Floats) -> Floats:
    """Give the leading items their guessing. Return `counts` (item, category) without the lucky answers."""
    items = np.flatnonzero(guessing.chances)
    free, totals = guessing.estimated[items], counts[items].sum(axis=1)
    solved = counts[items, 1] / totals
    chances = np.where(free, np.minimum(guessing.chances[items], 0.6 * solved), guessing.chances[items])
    logits, slots = np.log(chances / (1 - chances)), parameters.slots.intercepts[0, items, 0]
    parameters.add(slots[~free], logits[~free])
    parameters.add(slots[free], 1.0, parameters.free(logits[free], item=items[free]))
    known, counts = np.maximum((solved - chances) / (1 - chances), _LEAST_KNOWN * solved), counts.copy()
    counts[items, 0], counts[items, 1] = totals * (1 - known), totals * known
    return counts


def guessing_fields(guessing: ItemGuessing | None) -> dict[str, Any]:
    """Return what a `Structure` says of the leading items' guessing."""
    if guessing is None:
        return {}
    estimated = np.flatnonzero(guessing.estimated)
    return {
        "guessed": tuple(np.flatnonzero(guessing.chances).tolist()),
        "guessing_prior": GuessingPrior(estimated, *guessing.prior) if len(estimated) else None,
    }


def guessing_notes(guessing: ItemGuessing, items: tuple[str, ...], counts: Floats, free: Bools) -> list[str]:
    """Name the `free` items whose given guessing is more than their share of right answers allows."""
    rare = free & ~guessing.estimated & (counts[:, 1] <= guessing.chances * counts.sum(axis=1))
    if not (rare := rare & (guessing.chances > 0)).any():
        return []
    return [
        f"Fewer persons solve {listing(np.array(items)[rare])} than guessing alone would, so the difficulty "
        "there is not to be trusted. Lower the guessing, or have it estimated."
    ]
