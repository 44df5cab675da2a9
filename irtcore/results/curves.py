"""Exact curves of a missing-answer design, by quadrature, and the fitted curves beside them.

With groups they hold for the pooled population. With several abilities they run along the first.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.errors import DataError, ModelError
from irtcore.models.catalogue import TREATMENTS
from irtcore.simulation.conditional import GivenAbility, normal_nodes
from irtcore.simulation.draws import lower_root
from irtcore.simulation.kernel import score_moments
from irtcore.simulation.missing import MissingDesign

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

__all__ = ["fitted_curve", "item_curves", "score_curves", "target_curve"]

_TINY = 1e-300
_CELLS_AT_ONCE = 2_000_000
_POPULATION = np.linspace(-4.5, 4.5, 19)


def _points(ability: ArrayLike) -> Floats:
    points = np.atleast_1d(np.asarray(ability, float))
    if points.ndim != 1 or not points.size or not np.isfinite(points).all():
        raise DataError("The abilities at which to draw a curve must be a list of finite numbers.")
    return points


def _position(design: MissingDesign, item: int | str) -> int:
    names = design.process.names
    if item in names:
        return names.index(item)
    if isinstance(item, str) or not 0 <= item < len(names):
        raise DataError(
            f"There is no item {item!r}. Give a name, {names[0]} to {names[-1]}, or a position from 0."
        )
    return item


def item_curves(
    design: MissingDesign,
    item: int | str,
    ability: ArrayLike,
    credit: float = 0.5,
    score_not_reached: str | None = None,
) -> pd.DataFrame:
    """Return one item's exact curves along `ability`, among the persons who are given the item.

    `item` is its name, or its position from 0. `credit` and `score_not_reached` are the treatments' options.
    With Y the score over its maximum and D = 1 an answer given, the columns are:

    - `true`: P(Y = 1 | ξ).
    - `answered`: P(D = 1 | ξ).
    - `ignore`: P(Y = 1 | D = 1, ξ).
    - `incorrect`: P(Y = 1, D = 1 | ξ).
    - `partial`, `item-mean`: the same, plus the credit or the item's mean for each omission.
    - `omitted`, `not_reached`, `wrong`, `correct`: what becomes of the item. They sum to 1. `not_reached` is
      0 where `score_not_reached` ignores such items or scores them wrong.

    >>> item_curves(design, "I08", [-1, 0, 1])
    """
    process, position, points = design.process, _position(design, item), _points(ability)
    if score_not_reached not in (None, "like-omitted", "ignore", "incorrect"):
        raise ModelError(
            f"score_not_reached is {score_not_reached!r}. Choose like-omitted, ignore or incorrect."
        )
    # The item's mean is an integral over each group's abilities, which ride along as further points.
    population = (process.means[0, :, None] + process.sds[0, :, None] * _POPULATION).ravel()
    density = np.outer(design.shares, np.exp(-(_POPULATION**2) / 2)).ravel()
    given = GivenAbility(process, np.concatenate([points, population]))

    complete, observed = (cells[:, 0] for cells in given.cells(np.array([position])))
    credits = np.arange(len(complete)) / process.maximum[position]
    administered, reached = _presented(given, position)
    counted = reached if score_not_reached == "ignore" else administered
    answered = reached * observed.sum(axis=0)
    if score_not_reached == "incorrect":
        answered += administered - reached
    total = given.mean(counted)
    cut_off = given.mean(administered - reached) * (score_not_reached in (None, "like-omitted"))
    answered, correct = given.mean(answered), given.mean(reached * np.tensordot(credits, observed, 1))
    n = len(points)
    item_mean = density @ correct[n:] / np.maximum(density @ answered[n:], _TINY)
    shares = np.array([answered, correct, cut_off])[:, :n] / np.where(total[:n] > 0, total[:n], np.nan)
    answered, correct, cut_off = shares
    columns = {
        "true": given.mean(np.tensordot(credits, complete, 1))[:n],
        "answered": answered,
        "ignore": correct / np.where(answered > 0, answered, np.nan),
        "incorrect": correct,
        "partial": correct + credit * (1 - answered),
        "item-mean": correct + item_mean * (1 - answered),
        "omitted": 1 - answered - cut_off,
        "not_reached": cut_off,
        "wrong": answered - correct,
        "correct": correct,
    }
    return pd.DataFrame(np.transpose([*columns.values()]), pd.Index(points, name="ability"), [*columns])


def _presented(given: GivenAbility, item: int) -> tuple[Floats, Floats]:
    """Return the probabilities that the item is administered, and that it is also reached."""
    plan = given.process.administration
    if plan.routing[item]:
        return np.ones_like(given.weights), np.ones_like(given.weights)
    booklets = given.after_routing(np.ones(1))[0][:, 0] * plan.booklets[:, item, None, None]
    reached = [given.reached(needed) for needed in plan.needed_speed[:, item]]
    return booklets.sum(axis=0), (booklets * reached).sum(axis=0)


def target_curve(curves: pd.DataFrame, treatment: str) -> pd.Series:
    """Return the column of `curves`, a result of `item_curves`, that a `treatment` tries to fit.

    The nominal model's curve is taken among those who answer, as its difficulty is. The curve of
    `person-mean` depends on the other items, and is NaN.

    >>> target_curve(item_curves(design, "I08", [-1, 0, 1]), "incorrect")
    """
    if treatment not in TREATMENTS:
        raise ModelError(f"There is no treatment {treatment!r}. Choose from {', '.join(TREATMENTS)}.")
    column = TREATMENTS[treatment].target_curve
    return pd.Series(np.nan, curves.index, name=treatment) if column is None else curves[column]


def fitted_curve(fit: "Fit", item: str, ability: ArrayLike) -> Floats:
    """Return a fit's expected score over the maximum on one `item` along `ability`, given an answer.

    It is NaN if the fit set the item aside.

    >>> fitted_curve(fit, "I08", [-1, 0, 1])
    """
    points = _points(ability)
    if item not in fit.items.index:
        return np.full(len(points), np.nan)
    row, n_categories = fit.items.index.get_loc(item), len(fit.data.categories[fit.data.items.index(item)])
    at, weights = _along_first_ability(fit, row, points)
    probabilities = fit.probabilities(at.ravel())[row, :n_categories]
    expected = score_moments(probabilities / probabilities.sum(axis=0).clip(_TINY))[0]
    return expected.reshape(at.shape) @ weights / (n_categories - 1)


def _along_first_ability(fit: "Fit", row: int, points: Floats) -> tuple[Floats, Floats]:
    """Return where to read an item's curve (point, node), and the weights that integrate other abilities out.

    A fit's curves move all abilities together, so they are functions of the item's weighted mean ability.
    """
    n = len(fit.abilities)
    loadings = fit.loadings.to_numpy()[row, :n] if n > 1 else np.ones(1)
    if n == 1 or not loadings.sum():
        return points[:, None], np.ones(1)
    root = loadings / loadings.sum() @ lower_root(fit.covariance.to_numpy()[:n, :n])
    nodes, weights = normal_nodes(1)
    standard = points[:, None] / max(fit.groups["sd"].iloc[0], 1e-6)
    return root[0] * standard + np.linalg.norm(root[1:]) * nodes, weights


def answered_information(design: MissingDesign, fit: "Fit", ability: ArrayLike, unit: float = 1.0) -> Floats:
    """Return a fit's test information, with each item weighted by the true chance that it is answered.

    `unit` is how many of the fit's units make one of the design's.
    """
    points = _points(ability)
    given = GivenAbility(design.process, points)
    items = np.array([_position(design, item) for item in fit.items.index])
    answered = given.cells(items)[1].sum(axis=0) * [_presented(given, item)[1] for item in items]
    return (fit.information(points * unit) * given.mean(answered)).sum(axis=0) * unit**2


def score_curves(design: MissingDesign, ability: ArrayLike) -> pd.DataFrame:
    """Return what a person of each `ability` can expect on the whole test, complete and as it is answered.

    The proportion correct is among those who answer anything. Information is the true model's, summed over
    all items or over those answered. Each standard error is one over its root.

    >>> score_curves(design, [-1, 0, 1])
    """
    points = _points(ability)
    size = GivenAbility(design.process, points[:1]).weights.size * design.n_items * len(points)
    if design.process.administration.routed:
        size *= 5
    runs = np.array_split(points, min(len(points), 1 + size // _CELLS_AT_ONCE))
    tables = [_score_curves(GivenAbility(design.process, run)) for run in runs]
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    for kind in ("complete", "answered"):
        columns[f"se_{kind}"] = np.maximum(columns[f"information_{kind}"], _TINY) ** -0.5
    return pd.DataFrame(columns, pd.Index(points, name="ability"))


def _score_curves(given: GivenAbility) -> dict[str, Floats]:
    """With S the score and M the most that the answered items could earn, E[S / M] = ∫₀¹ E[S t^(M−1)] dt.

    The expectation is built up item by item along each booklet, and added in wherever a person may stop.
    """
    process, plan = given.process, given.process.administration
    maximum = process.maximum
    complete, observed = given.cells(np.arange(len(maximum)))
    expected, variance = score_moments(complete)
    guessing = process.guessing[:, None, None]
    known = (expected - guessing) / (1 - guessing) / np.maximum(expected, _TINY)
    information = variance * (process.slopes[:, :1, None] * known) ** 2
    answered, earned = observed.sum(axis=0), np.tensordot(np.arange(len(observed)), observed, 1)

    nodes, weights = leggauss(3 + int(np.sqrt(2 * maximum.sum())))
    t = np.concatenate([(nodes + 1) / 2, [0, 1]])
    presented = np.zeros_like(answered) + plan.routing[:, None, None]
    score_terms, no_answer = np.zeros((len(t), *given.weights.shape)), np.zeros_like(given.weights)
    for booklet, needed_speed, plain, scored in zip(
        plan.booklets, plan.needed_speed, *given.after_routing(t), strict=True
    ):
        chance, going = plain[-1].copy(), np.ones_like(given.weights)
        for item in np.flatnonzero(booklet & ~plan.routing):
            if needed_speed[item] > -np.inf:
                reached = given.reached(needed_speed[item])
                score_terms += (going - reached) * scored
                no_answer += (going - reached) * plain[-2]
                going = reached
            presented[item] += chance * going
            power = t[:, None, None] ** maximum[item]
            factor = 1 + answered[item] * (power - 1)
            scored, plain = scored * factor + plain * (earned[item] * power), plain * factor
        score_terms += going * scored
        no_answer += going * plain[-2]

    proportion = np.tensordot(weights / 2 / t[:-2], score_terms[:-2], 1)
    some_answer = 1 - given.mean(no_answer)
    return {
        "sum_complete": given.mean(expected.sum(axis=0)),
        "sum_score": given.mean(score_terms[-1]),
        "proportion_complete": given.mean(expected.sum(axis=0)) / maximum.sum(),
        "proportion_correct": given.mean(proportion) / np.where(some_answer > 1e-9, some_answer, np.nan),
        "n_answered": given.mean((presented * answered).sum(axis=0)),
        "information_complete": given.mean(information.sum(axis=0)),
        "information_answered": given.mean((presented * answered * information).sum(axis=0)),
    }
