"""Which column plays which part."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from irtcore.data.coding import names
from irtcore.data.coding.categories import answer_range, describe_scores, too_many_categories
from irtcore.data.coding.meanings import UNCLEAR, Item, Rules, interpret
from irtcore.data.coding.options import ONE_COLUMN, Coding
from irtcore.data.coding.usual import two_digit_scores
from irtcore.data.files.codes import Code
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.data.selection import select
from irtcore.errors import DataError

_SEVERAL = ("covariates", "replicate_weights", "jackknife")
ROLES = (*ONE_COLUMN, *_SEVERAL)
MANY_CODES = 100
"""No item has more codes than this, however it is recoded."""


@dataclass
class Sorting:
    """The columns without a role, sorted into items and the rest, the latter with the reason."""

    items: list[Item] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)
    unclear: dict[str, str] = field(default_factory=dict)


def role_columns(table: Table, coding: Coding) -> dict[str, list[Column]]:
    roles: dict[str, list[Column]] = {role: [] for role in ROLES}
    for role in ROLES:
        if patterns := getattr(coding, role):
            names = select(patterns, table.names, "column", as_given=True)
            if role not in _SEVERAL and len(names) > 1:
                raise DataError(f"The option {role} takes one column, and {patterns!r} fits {len(names)}.")
            roles[role] = [table.by_name[name] for name in names]
    return roles


def named_items(columns: Sequence[Column], rules: Rules) -> Sorting:
    for column in columns:
        if column.n_values > MANY_CODES and column.name not in rules.keys:
            raise too_many_categories(column.name, column.n_values)
    return Sorting([interpret(column, rules) for column in columns])


def sort_columns(columns: Sequence[Column], rules: Rules, included: Collection[str]) -> Sorting:
    """Judge each column by its name and its codes, against those of the columns that are named in series."""
    sorting = Sorting()
    settled = {*included, *rules.keys, *rules.own_recodes}
    few = {item.name: item for item in named_items([c for c in columns if c.name in settled], rules).items}
    for column in columns:
        if column.name in settled:
            continue
        if re.fullmatch(names.REPLICATE_WEIGHT, column.name, re.IGNORECASE):
            sorting.set_aside[column.name] = "replicate weights, by their names"
        elif column.n_values > MANY_CODES:
            sorting.set_aside[column.name] = "too many different values for an item"
        elif _holds_several_choices(item := interpret(column, rules)):
            sorting.set_aside[column.name] = "several choices in a cell"
        else:
            few[column.name] = item
    shapes = {name: names.shape(name) for name in few}
    answers = {name: _answers(item) for name, item in few.items()}
    modest = dict.fromkeys(n for n in few if 0 < len(answers[n]) <= 2 * MAX_CATEGORIES and n[0] != "(")
    series = Counter(shapes[name] for name in modest)
    yardstick = [name for name in modest if series[shapes[name]] > 1] or list(modest)
    n_columns = Counter(code for name in yardstick for code in answers[name])
    common = {code for code, count in n_columns.items() if 2 * count >= len(yardstick)}
    core = answer_range([code for code in common if isinstance(code, int)], signed=True)
    sentences = names.most_are_sentences(yardstick)

    for name in (column.name for column in columns if column.name in few):
        in_series = series[shapes[name]] > (name in modest)
        if name in settled or (in_series and name in modest and two_digit_scores(answers[name])):
            sorting.items.append(few[name])
        elif reason := _plainly_no_item(few[name], answers[name], common, in_series):
            sorting.set_aside[name] = reason
        elif not in_series and names.describes_the_person(name, sentences):
            sorting.unclear[name] = "its name suggests that it describes the person"
        elif reason := _unlike_the_rest(few[name], core, in_series):
            sorting.unclear[name] = reason
        else:
            sorting.items.append(few[name])
    _doubt_outsiders(sorting, core, settled)
    return sorting


def _doubt_outsiders(sorting: Sorting, core: set[int], settled: Collection[str]) -> None:
    """Doubt the items whose names stand outside the others' series."""
    items = {item.name: item for item in sorting.items}
    outside = names.outside_the_series(list(items))
    series = [name for name in items if name not in outside]
    for name in outside:
        alike = items[name].scores.keys() >= core and names.shares_a_stem(name, series)
        if name not in settled and not alike:
            sorting.unclear[name] = f"its name is unlike the items' ({series[0]} to {series[-1]})"
            sorting.items.remove(items[name])


def _holds_several_choices(item: Item) -> bool:
    """Whether many cells list options: numbers as in 1,3, or words that also stand alone."""
    if UNCLEAR not in item.meanings.values():
        return False
    counts = item.column.counts
    lists = {code: re.split(r"\s*[,;]\s*", code) for code in item.unclear if isinstance(code, str)}
    several = [code for code, parts in lists.items() if len(parts) > 1]
    if not several or not item.column.levels.several:
        several = [code for code in several if counts.keys() >= set(lists[code])]
    return 10 * sum(counts[code] for code in several) >= len(item.column.index)


def _answers(item: Item) -> dict[Code, int]:
    return {**item.scores, **{code: item.column.counts[code] for code in item.unclear}}  # type: ignore[dict-item]


def _plainly_no_item(item: Item, answers: dict[Code, int], common: set[Code], in_series: bool) -> str | None:
    if in_series and len(answers) <= MAX_CATEGORIES:
        return None
    total = sum(answers.values())
    if not total:
        return (
            "empty" if set(item.meanings.values()) == {"blank"} and not re.search(r"\d$", item.name) else None
        )
    apart = {code: count for code, count in answers.items() if code not in common}
    if 2 * sum(count for code, count in apart.items() if isinstance(code, str)) > total:
        return "text"
    if any(isinstance(code, float) and (code * 4 % 1 or code > 10) for code in apart) and len(apart) > 2:
        return "measurements, not scores"
    if in_series:
        return None
    # A word in a sentence, such as "time", counts only if the values are not the items' either.
    odd = 2 * sum(apart.values()) > total if names.is_sentence(item.name) else apart or len(answers) == 1
    if odd and (
        names.suggests_no_item(item.name) or (apart and re.search("^id|id$", names.words(item.name)))
    ):
        return "no item, by its name and values"
    if len(answers) > MAX_CATEGORIES and 5 * sum(apart.values()) > total:
        return "too many different values for an item"
    if len(apart) == len(answers) and all(not isinstance(c, str) and abs(c) > MAX_CATEGORIES for c in apart):
        return "values unlike any item's" if common else None
    return None


def _unlike_the_rest(item: Item, core: set[int], in_series: bool) -> str | None:
    if len(item.scores) < 2 or not core or item.scores.keys() == core:
        return None
    own = answer_range(item.scores)
    if len(own) < 2 or (in_series and UNCLEAR in item.meanings.values()):
        return None
    total = sum(item.scores.values())
    beyond = 10 * sum(item.scores[score] for score in own - core) > total
    if len(core) == 2:
        unlike = beyond and (min(own) != min(core) or (len(own) > 4 and not in_series))
        unlike = unlike and (len(own) == 2 or not in_series)
    else:
        unlike = not in_series and total >= 30 and len(core) > 3 and (beyond or len(own) == 2)
    return f"it is coded {describe_scores(own)} and the items {describe_scores(core)}" if unlike else None
