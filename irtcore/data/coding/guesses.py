"""What the answers themselves suggest: which option is correct, and in which order worded ratings run.

A key or an order is only proposed, and is not used until the user accepts it.
"""

from collections.abc import Sequence

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.coding.meanings import Item
from irtcore.data.files.codes import Code

_PERSONS = 2000
_ITEMS = 40
"""So many persons, and for a verdict on all the items so many items, are enough."""


def _choices(item: Item, options: Sequence[Code]) -> Ints:
    """Return the position among the options of some persons' answers, and -1 for any other code."""
    position = {code: i for i, code in enumerate(options)}
    index = item.column.index
    by_level = np.array([position.get(code, -1) for code in item.column.levels.codes])
    return by_level[index[:: -(-len(index) // _PERSONS)]]


def _scores(items: Sequence[Item]) -> Floats:
    """Return some persons' scores, with NaN for any other code: (item, person)."""
    rows = []
    for item in items[:_ITEMS]:
        scores = {code: meaning for code, meaning in item.meanings.items() if isinstance(meaning, int)}
        rows.append(np.array([*scores.values(), np.nan])[_choices(item, list(scores))])
    return np.array(rows)


def _centred(scores: Floats, answered: Floats | Bools) -> Floats:
    """(item, person) -> (item, person), with 0 where there is no answer."""
    means = (scores * answered).sum(axis=1) / answered.sum(axis=1).clip(1)
    return np.asarray((scores - means[:, None]) * answered)


def _find_key(chosen: Ints, others: Floats | float = 0.0) -> tuple[Ints, Floats]:
    """Return each item's option that goes most with success on the rest, starting from the commonest.

    Also return the summed rest scores of those who chose each option: (item, option).
    """
    width, answered = chosen.max() + 2, (chosen >= 0).astype(float)
    key = np.array([np.bincount(row + 1, minlength=width)[1:].argmax() for row in chosen])
    for _ in range(10):
        right = _centred((chosen == key[:, None]).astype(float), answered)
        rests = _centred(right.sum(axis=0) + others - right, answered)
        sums = np.array([np.bincount(r + 1, rest, width)[1:] for r, rest in zip(chosen, rests, strict=True)])
        before, key = key, np.where(sums.max(axis=1) > 0, sums.argmax(axis=1), key)
        if (key == before).all():
            break
    return key, sums.astype(float)


def likely_key(
    items: Sequence[Item], options: Sequence[Sequence[Code]], scored: Sequence[Item]
) -> list[Code]:
    """Return for each item the option that the persons chose who did best on the others and on `scored`."""
    scores = _scores(scored)
    others = _centred(np.nan_to_num(scores), np.isfinite(scores)).sum(axis=0) if scored else 0.0
    chosen = np.array([_choices(item, codes) for item, codes in zip(items, options, strict=True)])
    return [codes[i] for codes, i in zip(options, _find_key(chosen, others)[0], strict=True)]


def _first_eigenvalue(centred: Floats) -> float:
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    return float(np.linalg.eigvalsh(unit @ unit.T)[-1])


def look_like_options(items: Sequence[Item], codes: Sequence[int]) -> bool:
    """Tell the options of multiple-choice items from ratings with the same codes.

    Ratings go together as numbers. Options go together only once they are scored by a key, which differs
    from item to item, and every other option goes with a low score.
    """
    chosen = np.array([_choices(item, codes) for item in items[:_ITEMS]])
    answered = (chosen >= 0).astype(float)
    n_items, n_answers = len(chosen), answered.sum(axis=1).mean()
    if n_items < 4 or n_answers < 30:
        return False
    key, sums = _find_key(chosen)
    right = chosen == key[:, None]
    inner = (key > 0) & (key < len(codes) - 1)
    if len(set(key)) < 2 or not inner.any() or right.sum() < 1.3 * answered.sum() / len(codes):
        return False
    distractors = np.sort(sums, axis=1)[:, -2].clip(0).sum() / sums.max(axis=1).sum().clip(1e-9)
    as_keyed, as_rated = (_first_eigenvalue(_centred(x.astype(float), answered)) for x in (right, chosen))
    by_chance = (1 + np.sqrt(n_items / n_answers)) ** 2
    return bool(distractors < 0.15 and as_keyed > max(as_rated, 1.05 * by_chance))


def chosen_by_the_extreme(items: Sequence[Item], end: int, inner: int) -> bool:
    """Whether those who chose a scale's end lie further out on the other items than those next to them.

    They do if the end is a rating, and do not if it stands for no answer.
    """
    scores = _scores(items)
    centred = _centred(np.nan_to_num(scores), np.isfinite(scores) & (scores != end))
    rests = (centred.sum(axis=0) - centred) * (end - inner)
    at_end, next_to_it = rests[scores == end], rests[scores == inner]
    if not at_end.size or not next_to_it.size:
        return False
    return bool(at_end.mean() > max(0.8 * next_to_it.mean(), 2.5 * rests.std() / np.sqrt(at_end.size)))


def likely_order(items: Sequence[Item], labels: Sequence[Code]) -> list[Code]:
    """Return worded ratings in their order, or its reverse, which the answers cannot tell from it.

    This is the first axis of a correspondence analysis of the pairs of items that agree more than by chance.
    """
    n = len(labels)
    chosen = np.array([_choices(item, labels) for item in items[:_ITEMS]])
    marks = (chosen[:, None] == np.arange(n)[:, None]).astype(float).reshape(-1, chosen.shape[1])
    pairs = (marks @ marks.T).reshape(len(chosen), n, len(chosen), n).swapaxes(1, 2)
    expected = (pairs.sum(axis=2) * pairs.sum(axis=3)).sum(axis=2) / pairs.sum(axis=(2, 3)).clip(1)
    agree = (np.trace(pairs, axis1=2, axis2=3) > expected) & ~np.eye(len(chosen), dtype=bool)
    table = pairs[agree].sum(axis=0) + 1e-9
    root = np.sqrt(table.sum(axis=0))
    axis = np.linalg.eigh(table / np.outer(root, root))[1][:, -2] / root
    return [labels[i] for i in np.argsort(axis * np.sign(axis @ root**3 or 1))]
