"""Who is given which items, and where time runs out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from irtcore.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from irtcore.simulation.missing import MissingDesign

ADMINISTRATIONS = ("all", "booklets", "routed-by-answers", "routed-by-covariate", "routed-by-both")

_SPEED_EFFECT = 0.25
"""The share of a booklet that one SD of speed is worth."""


@dataclass(frozen=True, eq=False)
class Administration:
    """The booklets of a test. In a two-stage test they are the easy and the hard route.

    Items are taken in the test's order, except that a routing block comes first and is always finished.
    """

    booklets: Bools
    """(booklet, item), the routing block included."""
    routing: Bools
    """(item,): the block that everyone takes before being routed."""
    by_answers: bool
    by_covariate: bool
    needed_speed: Floats
    """(booklet, item): a slower person does not reach the item. −∞ where everyone does."""

    @property
    def routed(self) -> bool:
        return self.by_answers or self.by_covariate

    def share_not_reached(self, time: float, means: Floats, shares: Floats) -> float:
        """Return the expected share of items not reached in `time` times the present time.

        A person gets through the share (speed − offset) / 4 of a booklet. For a person of the mean speed
        that share is proportional to the time. `means` and `shares` are the groups' speeds and sizes.
        """
        rising = _rising(self.booklets, self.routing)
        timed = np.isfinite(rising)
        offset = (self.needed_speed[timed] - rising[timed])[0]
        lost = (1 - time) * (means @ shares - offset)
        return _not_reached(self.needed_speed + lost, self.booklets, means, shares)

    def blocks(self) -> list[str]:
        """Return each item's block in a two-stage test."""
        return np.where(self.routing, "common", np.where(self.booklets[1], "hard", "easy")).tolist()


def plan(design: "MissingDesign", difficulty: Floats, mean_speeds: Floats) -> Administration:
    n = design.n_items
    routing = np.zeros(n, bool)
    kind = design.administration
    if kind == "all":
        booklets = np.ones((1, n), bool)
    elif kind == "booklets":
        booklets = np.array(design.booklets, bool) if design.booklets else _rotated(n, design.n_booklets)
    else:
        by_difficulty = difficulty.argsort(kind="stable")
        routing[by_difficulty[1::3]] = True
        booklets = np.array([routing, routing])
        for booklet, block in zip(
            booklets, np.array_split(by_difficulty[~routing[by_difficulty]], 2), strict=True
        ):
            booklet[block] = True
    return Administration(
        booklets=booklets,
        routing=routing,
        by_answers=kind in ("routed-by-answers", "routed-by-both"),
        by_covariate=kind in ("routed-by-covariate", "routed-by-both"),
        needed_speed=_needed_speed(booklets, routing, design.not_reached, mean_speeds, design.shares),
    )


def _rotated(n_items: int, n_booklets: int) -> Bools:
    """Deal the items into blocks, and give each booklet two neighbouring blocks."""
    block: Ints = np.arange(n_items) % n_booklets
    return (block - np.arange(n_booklets)[:, None]) % n_booklets < 2


def _rising(booklets: Bools, routing: Bools) -> Floats:
    timed = booklets & ~routing
    lengths = booklets.sum(axis=1, keepdims=True)
    return np.where(timed, timed.cumsum(axis=1) / lengths / _SPEED_EFFECT, -np.inf)


def _not_reached(needed: Floats, booklets: Bools, means: Floats, shares: Floats) -> float:
    return float((ndtr(needed[..., None] - means) @ shares).sum() / booklets.sum())


def _needed_speed(booklets: Bools, routing: Bools, share: float, means: Floats, shares: Floats) -> Floats:
    """Return speeds that rise evenly along each booklet, so that `share` of its items is not reached."""
    if share == 0:
        return np.full(booklets.shape, -np.inf)
    rising = _rising(booklets, routing)

    def excess(offset: float) -> float:
        return _not_reached(rising + offset, booklets, means, shares) - share

    from scipy.optimize import brentq  # Slow to import, and few designs need it.

    limit = 15 + abs(means).max()
    # A very short two-stage test may have fewer timed items than the share asks for.
    return rising + (brentq(excess, -limit, limit, xtol=1e-8) if excess(limit) > 0 else limit)
