"""Which column plays which part."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from irtcore.data.coding.categories import answer_range, describe_scores, too_many_categories
from irtcore.data.coding.meanings import UNCLEAR, Item, Rules, interpret
from irtcore.data.coding.options import Coding
from irtcore.data.files.codes import Code
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.data.selection import select
from irtcore.errors import DataError

ROLES = ("id", "group", "weights", "cluster", "booklet", "covariates", "replicate_weights", "jackknife")
_SEVERAL = ROLES[-3:]
MANY_CODES = 100
"""No item has more codes than this, however it is recoded."""

_NO_ITEM = re.compile(
    r"\b(id|pid|case|subject|person|participant|respondent|row|index|unnamed|column|age|year|date|time"
    r"|duration|progress|finished|status|weights?|wt|total|sum)\b|wgt"
)
_BACKGROUND = re.compile(
    r"\b(gender|female|male|country|cnt|group|grp|booklet|book|form|version|school|class|grade|cluster"
    r"|wave|condition|cohort|region|language|education|race|ethnicity|jkrep|jkzone)\b|sex\b"
)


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
        if len(column.used) > MANY_CODES and column.name not in rules.keys:
            raise too_many_categories(column.name, len(column.used))
    return Sorting([interpret(column, rules) for column in columns])


def sort_columns(columns: Sequence[Column], rules: Rules) -> Sorting:
    """Judge each column by its name and its codes, against those of the columns that are named in series."""
    shapes = {column.name: re.sub(r"\d+[a-z]{0,2}", "#", column.name.casefold()) for column in columns}
    few = {c.name: interpret(c, rules) for c in columns if len(c.used) <= MANY_CODES or c.name in rules.keys}
    answers = {name: _answers(item) for name, item in few.items()}
    modest = [name for name in few if 0 < len(answers[name]) <= 2 * MAX_CATEGORIES and name[0] != "("]
    series = Counter(shapes[name] for name in modest)
    yardstick = [name for name in modest if series[shapes[name]] > 1] or modest
    n_columns = Counter(code for name in yardstick for code in answers[name])
    common = {code for code, count in n_columns.items() if 2 * count >= len(yardstick)}
    core = answer_range([code for code in common if isinstance(code, int)], signed=True)

    sorting = Sorting()
    for column in columns:
        name = column.name
        in_series = series[shapes[name]] > (name in modest)
        if name in rules.keys or name in rules.own_recodes:
            sorting.items.append(few[name])
        elif name not in few:
            sorting.set_aside[name] = "too many different values for an item"
        elif reason := _plainly_no_item(few[name], answers[name], common, in_series):
            sorting.set_aside[name] = reason
        elif reason := _unlike_the_rest(few[name], core, in_series):
            sorting.unclear[name] = reason
        else:
            sorting.items.append(few[name])
    return sorting


def _answers(item: Item) -> dict[Code, int]:
    return {**item.scores, **{code: item.column.counts[code] for code in item.unclear}}  # type: ignore[dict-item]


def _words(name: str) -> str:
    return re.sub(r"[\W\d_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold().strip()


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
    words = _words(item.name)
    if (_NO_ITEM.search(words) and (apart or len(answers) == 1)) or (apart and re.search("^id|id$", words)):
        return "no item, by its name and values"
    if len(answers) > MAX_CATEGORIES and 5 * sum(apart.values()) > total:
        return "too many different values for an item"
    if len(apart) == len(answers) and all(not isinstance(c, str) and abs(c) > MAX_CATEGORIES for c in apart):
        return "values unlike any item's" if common else None
    return None


def _unlike_the_rest(item: Item, core: set[int], in_series: bool) -> str | None:
    if not in_series and (_BACKGROUND.search(words := _words(item.name)) or _NO_ITEM.search(words)):
        return "its name suggests that it describes the person"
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
