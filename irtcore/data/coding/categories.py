"""Which scores an item can take, which values cannot be scores, and whether items are a test or ratings."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from irtcore.data.coding.guesses import chosen_by_the_extreme
from irtcore.data.coding.meanings import Item, Rules
from irtcore.data.coding.usual import two_digit_scores
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import listing

Categories = tuple[int, ...]
_ENOUGH = 30
"""With this many answers, that nobody chose something is a fact about the item."""


def answer_range(scores: Collection[int], signed: bool = False) -> set[int]:
    """Return the scores that form one run. Those beyond a gap are likely to be codes for missing answers.

    Negative scores count only on a scale that is symmetric about 0; -1, 0, 1 only if known to be `signed`.
    """
    ordered = sorted(scores)
    runs = [ordered[:1]]
    for low, high in pairwise(ordered):
        if high == low + 1 or (low, high) == (-1, 1):
            runs[-1].append(high)
        else:
            runs.append([high])
    run = max(runs, key=lambda run: (not {0, 1}.isdisjoint(run), len(run)))
    if run and run[0] < 0:
        if run[0] == -run[-1] and (run != [-1, 0, 1] or signed):
            return set(run)
        run = [score for score in run if score >= 0]
    small = [score for score in ordered if 0 <= score <= 5]
    if len(small) >= 4 and small[-1] - small[0] == len(small):  # One category went unused.
        return {*small, *run}
    return set(run)


def doubt_strays(scales: Sequence[Sequence[Item]], rules: Rules, signed: bool, is_test: bool) -> None:
    """Doubt the values that lie outside the declared categories, or apart from the other answers."""
    for scale in scales:
        free = []
        for item in scale:
            if declared := declared_categories(item, rules):
                item.doubt(item.scores.keys() - set(declared))
            else:
                free.append(item)
        two_digits = two_digit_scores({score for item in free if not item.recoded for score in item.scores})
        for item in free:
            item.doubt({score for score in item.scores if two_digits and score > 9} | _marks(item))
        n_items = Counter(score for item in free for score in item.scores)
        chosen = {score for item in free if item.recoded for score in item.scores}
        answers = answer_range(n_items, signed or -1 in chosen)
        strays = (n_items.keys() - answers) | _lone_ends(free, sorted(answers), n_items)
        strays |= set() if is_test else _rare_ends(free, sorted(answers))
        long_scale = max(answers, default=0) > 6
        for item in free if strays or long_scale else ():
            item.doubt(strays | _lone_codes(item) if long_scale else strays)


def _marks(item: Item) -> set[int]:
    """Return the 2 of an item that is marked 0 or 2 and never 1."""
    both_used = len(item.scores) == 2 and 0 in item.scores and min(item.scores.values()) >= 5
    return {score for score in item.scores if score > 1} if both_used and not item.recoded else set()


def _rare_ends(items: Sequence[Item], run: Sequence[int]) -> set[int]:
    """Return the end of a rating scale if its use falls off a cliff, where a skewed scale thins out by steps.

    Less is asked of 0, since many programs write it for no answer.
    """
    if len(run) < 4 or any(item.recoded for item in items):
        return set()
    pooled, rare = _pooled(items), set()
    for end, inner, further in (run[:3], run[:-4:-1]):
        drop, drop_before = pooled[inner] / pooled[end], max(1, pooled[further] / pooled[inner])
        if end == 0 == run[0]:
            doubtful = drop > min(20, max(6, 4 * drop_before))
        else:
            doubtful = len(run) > 5 and drop > max(15, 8 * drop_before)
        rare |= {end} if doubtful and not chosen_by_the_extreme(items, end, inner) else set()
    return rare


def _lone_ends(items: Sequence[Item], run: Sequence[int], n_items: Mapping[int, int]) -> set[int]:
    """Return the end of a scale if one item has it while all are well used up to it: a slip.

    Among right-or-wrong items, a third score is a slip only if a single person has it.
    """
    if len(run) == 3 and len(items) >= 4:
        low, middle, top = map(_pooled(items).__getitem__, run)
        return {run[-1]} if top == 1 and middle > max(2 * _ENOUGH, low / 4) else set()
    if len(run) < 5 or len(items) < 4:
        return set()
    return {
        end
        for end, inner in ((run[0], run[1]), (run[-1], run[-2]))
        if n_items[end] == 1 and all(item.scores.get(inner, 0) >= 10 for item in items)
    }


def _lone_codes(item: Item) -> set[int]:
    """Return a 7, 8 or 9 that stands far above this item's answers, though other items do reach it."""
    below = max((score for score in item.scores if score < 7), default=None)
    above = {score for score in item.scores if score >= 7}
    if below is None or not above or item.scores[below] < _ENOUGH:
        return set()
    return above if min(above) - below > 3 and max(above) <= 9 else set()


def declared_categories(item: Item, rules: Rules) -> Categories:
    if item.name in rules.keys:
        return tuple(range(max([1, *item.scores]) + 1))
    if not (codes := rules.categories.get(item.name)):
        return ()
    if len(set(codes)) < len(codes) or len(codes) == 1 or any(isinstance(code, float) for code in codes):
        raise DataError(
            f"The categories of {item.name} must be two or more different whole numbers or words."
        )
    if any(isinstance(code, str) for code in codes):
        return tuple(range(1, len(codes) + 1))
    return tuple(codes)  # type: ignore[arg-type]


def find_kind(items: Sequence[Item], rules: Rules, reversed_items: bool) -> str:
    """Tell a test, whose items differ in their top score or stop at 2, from ratings on a common scale."""
    spans = [declared_categories(item, rules) or item.scores for item in items]
    ends = [(min(span), max(span)) for span in spans if span]
    if not ends or any(item.name in rules.keys or two_digit_scores(item.doubted) for item in items):
        return "test"
    low, high = min(end[0] for end in ends), max(end[1] for end in ends)
    if reversed_items or low < 0:
        return "rating" if high - low > 1 and len({s for span in spans for s in span}) > 2 else "test"
    if high - low <= 1 or 5 * ends.count((low, low + 1)) >= len(ends):
        return "test"
    well_known = min(sum(item.scores.values()) for item in items) >= 3 * _ENOUGH
    uneven = well_known and 2 * sum(end[1] == high for end in ends) < len(ends)
    return "test" if low == 0 and (high == 2 or uneven) else "rating"


def find_categories(scales: Sequence[Sequence[Item]], rules: Rules, kind: str) -> dict[str, Categories]:
    everything = _pooled([item for scale in scales for item in scale if item.name not in rules.keys])
    categories = {}
    for scale in scales:
        shared = _span(_rating_range(_pooled(scale), everything) if kind == "rating" else everything)
        for item in scale:
            own = shared[: max(2, bisect(shared, max(item.scores, default=0)))] if kind == "test" else shared
            categories[item.name] = own = declared_categories(item, rules) or own
            if len(own) > MAX_CATEGORIES:
                raise too_many_categories(item.name, len(own))
    return categories


def too_many_categories(name: str, count: int) -> DataError:
    text = f"Item {name} has {count:,} categories, and the limit is {MAX_CATEGORIES} categories."
    remedies = [Remedy("Merge some", {"recode": ...}), Remedy(f"Set {name} aside", {"exclude": [name]})]
    return DataError(Message("too many categories", text, remedies, column=name, count=count))


def _pooled(items: Sequence[Item]) -> dict[int, int]:
    pooled: dict[int, int] = {}
    for item in items:
        for score, count in item.scores.items():
            pooled[score] = pooled.get(score, 0) + count
    return pooled


def _rating_range(own: Mapping[int, int], everything: Mapping[int, int]) -> Collection[int]:
    """Return the range of all scales, unless this one stops short of it at a category in good use."""
    if not own or not everything:
        return everything
    well_used = max(_ENOUGH, sum(own.values()) / 20)
    stops = any(end(own) != end(everything) and own[end(own)] >= well_used for end in (min, max))
    return own if stops else everything


def _span(scores: Collection[int]) -> Categories:
    low, high = min(scores, default=0), max(scores, default=1)
    if low == high:
        low, high = (0, 1) if low in (0, 1) else (low - 1, low)
    without_zero = low == -high and 0 not in scores  # A scale such as -2, -1, 1, 2 has no midpoint.
    return tuple(score for score in range(low, high + 1) if score or not without_zero)


def unscored_items(items: Sequence[Item], categories: Mapping[str, Categories], rules: Rules) -> list[Item]:
    """Return the items of a test on which nobody has the lowest score, though they vary."""
    return [
        item
        for item in items
        if len(item.scores) > 1 and categories[item.name][0] not in item.scores
        if sum(item.scores.values()) >= _ENOUGH and not item.recoded and item.name not in rules.categories
    ]


def describe_scores(scores: Collection[int]) -> str:
    ordered = sorted(scores)
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"{ordered[0]} to {ordered[-1]}"
    return listing(ordered, last="or")
