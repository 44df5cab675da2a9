"""What the names of columns say: whether one describes the person, and which belong to a series."""

import re
from collections import Counter
from collections.abc import Sequence

_NO_ITEM = re.compile(
    r"\b(id|pid|case|subject|person|participant|respondent|row|index|unnamed|column|age|year|date|time"
    r"|duration|progress|finished|status|weights?|wt|total|sum)\b|wgt"
)
_BACKGROUND = re.compile(
    r"\b(gender|female|male|country|cnt|group|grp|booklet|book|form|version|school|class|grade|cluster"
    r"|wave|condition|cohort|region|language|education|race|ethnicity|jkrep|jkzone)\b|sex\b"
)
_ASKS_FOR_BACKGROUND = re.compile(
    rf"^how old|^(what is|what s|please \w+) your|^which ({_BACKGROUND.pattern})"
)
REPLICATE_WEIGHT = r"(w_fstr|srwt|(rep(licate)?|brr|jk)[ _.]?(w|wt|weight)|\w*(wgt|rwt)|brr|jk)[ _.]?\d+"


def words(name: str) -> str:
    return re.sub(r"[\W\d_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold().strip()


def is_sentence(name: str) -> bool:
    """Whether a name is an item's wording, in which a word such as "time" says nothing of the column."""
    return name.count(" ") >= 2 and words(name).count(" ") >= 2


def suggests_no_item(name: str) -> bool:
    return _NO_ITEM.search(words(name)) is not None


def describes_the_person(name: str, among_sentences: bool = False) -> bool:
    if among_sentences and is_sentence(name):
        return _ASKS_FOR_BACKGROUND.search(words(name)) is not None
    return suggests_no_item(name) or _BACKGROUND.search(words(name)) is not None


def shape(name: str) -> str:
    """Return what the names of a numbered series have in common: "q#_#" for Q3_1 and Q3_2."""
    return re.sub(r"\d+[a-z]{0,2}", "#", name.casefold())


def _stem(name: str) -> str:
    return re.split(r"[\W\d_]", name.casefold(), maxsplit=1)[0]


def outside_the_series(names: Sequence[str]) -> list[str]:
    """Return the few names that are not like the rest, if the rest are numbered, prefixed or sentences."""
    shapes = Counter(map(shape, names))
    if 1 not in shapes.values():
        return []
    stems = Counter(map(_stem, names))
    kinds = (
        [name for name in names if shapes[shape(name)] > 1],
        [name for name in names if stems[_stem(name)] > 2 and " " not in name],
        [name for name in names if " " in name] if most_are_sentences(names) else [],
    )
    in_series = next((kind for kind in kinds if 2 * len(kind) > len(names)), [])
    if len(in_series) < 3:
        return []
    members = set(in_series)
    positions = [position for position, name in enumerate(names, 1) if name in members]
    numbers = [int(found[0]) for name in in_series if (found := re.search(r"\d{1,9}$", name))]
    # Where the numbers count the columns, a column in the place of a missing number is an item renamed.
    renamed = positions[-1] if numbers == positions else 0
    return [name for name in names[renamed:] if name not in members]


def most_are_sentences(names: Sequence[str]) -> bool:
    return 2 * sum(map(is_sentence, names)) > len(names)


def shares_a_stem(name: str, others: Sequence[str]) -> bool:
    """Whether a name starts as the others do and has a number, as Q9_new beside Q1."""
    return any(map(str.isdigit, name)) and _stem(name) in map(_stem, others)
