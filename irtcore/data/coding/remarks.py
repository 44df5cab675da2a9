"""What a user should know about the answers before trusting a fit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from irtcore.arrays import Ints
from irtcore.data.coding.blanks import spread_sample
from irtcore.data.coding.meanings import Item
from irtcore.data.groups import group_notes
from irtcore.data.responses import Responses
from irtcore.messages import Message, Remedy
from irtcore.wording import counted, listing


def remarks(data: Responses, items: Sequence[Item], by_item: Ints, rows_repeat: bool) -> Iterator[str]:
    """Yield notes on the data, whose values `by_item` holds as (item, person)."""
    for item in items:
        if item.recoded and len(item.scores) == 1:
            text = f"Once scored, {item.name} is constant: every answer gets {min(item.scores)}."
            yield Message("constant", text, item=item.name)
    if silent := int((by_item.max(axis=0) < 0).sum()):
        yield Message("silent", f"{counted(silent, 'person has', 'persons have')} no answers.", count=silent)
    if data.ids is not None and not rows_repeat and data.ids.has_duplicates:
        repeated = data.ids[data.ids.duplicated()].unique()
        text = f"Some IDs stand in several rows ({listing(repeated)}); each row is read as a person."
        yield Message("repeated IDs", text, count=len(repeated))
    if data.weights is not None and (unweighted := int((data.weights == 0).sum())):
        text = f"{counted(unweighted, 'person has', 'persons have')} the weight 0, and no part in a fit."
        yield Message("zero weights", text, count=unweighted)
    yield from group_notes(data)
    if data.kind == "rating":
        yield from _shorter_scales(data, items)
    if contrary := _contrary_items(data, by_item):
        cause = "reverse-keyed" if data.kind == "rating" else "reverse-keyed or wrongly keyed"
        verb, which = ("correlates", "it") if len(contrary) == 1 else ("correlate", "they")
        text = f"{listing(contrary, 25)} {verb} negatively with the rest, so {which} may be {cause}."
        can_turn = data.kind == "rating" and data.reverse.isdisjoint(contrary)
        remedy = Remedy(f"Reverse {'it' if len(contrary) == 1 else 'them'}", {"reverse": contrary})
        yield Message("contrary", text, [remedy] if can_turn else [], items=contrary)


def set_aside_notes(reasons: Mapping[str, str]) -> Iterator[Message]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in sorted(reasons.items()):
        if not name.startswith("(column"):  # Row numbers are part of the layout.
            by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield Message("set aside", f"Set aside ({reason}): {listing(names, 12)}.", columns=names)


def unscored_notes(unscored: Sequence[Item], categories: Mapping[str, Sequence[int]]) -> Iterator[Message]:
    for item in (item for item in unscored if len(item.scores) == 2):
        (wrong, right), lowest = sorted(item.scores), categories[item.name][0]
        remedy = Remedy(
            f"Score it as right or wrong, with {right} for right",
            {"recode": {item.name: {wrong: lowest, right: lowest + 1}}},
        )
        text = f"Nobody has the lowest score, {lowest}, on {item.name}."
        yield Message("unscored", text, [remedy], item=item.name)


def _shorter_scales(data: Responses, items: Sequence[Item]) -> Iterator[Message]:
    short = [
        item.name
        for item, codes in zip(items, data.categories, strict=True)
        if len(item.scores) > 1 and (top := max(item.scores)) < codes[-2] and item.scores[top] >= 30
    ]
    if short:
        yield Message(
            "shorter scale",
            f"Answers to {listing(short)} stop well short of the scale's end, and may have a shorter scale.",
            [
                Remedy("Name the scales", {"scales": ...}),
                Remedy("Give their categories", {"categories": ...}),
            ],
            items=short,
        )


def _contrary_items(data: Responses, by_item: Ints) -> list[str]:
    """Return the items to turn round so that none runs clearly against the rest of its scale."""
    values = spread_sample(by_item)
    answered = (values >= 0).astype(np.float32)
    counts = np.maximum(answered.sum(axis=1), 1)
    scores = values.astype(np.float32)
    scores -= (np.vecdot(scores, answered) / counts)[:, None]
    scores *= answered
    products = (scores @ scores.T).astype(float)
    position = {name: i for i, name in enumerate(data.items)}
    scales: Mapping[str, Sequence[str]] = data.scales or {"": data.items}
    contrary = set()
    for names in scales.values():
        rows = [position[name] for name in names]
        block = products[np.ix_(rows, rows)]
        given = np.array([-1.0 if name in data.reverse else 1.0 for name in names])
        signs = given.copy()
        for _ in names:
            with_total = signs * (block @ signs)
            with_rest = with_total - block.diagonal()
            rest = (with_total.sum() - 2 * with_total + block.diagonal()).clip(1e-9)
            z = with_rest / np.sqrt(rest * block.diagonal().clip(1e-9) / counts[rows])
            if z.min() > -2.5:
                break
            signs[z.argmin()] *= -1
        turned = signs != given
        contrary |= set(np.array(names)[turned if turned.mean() <= 0.5 else ~turned])
    return [name for name in data.items if name in contrary]
