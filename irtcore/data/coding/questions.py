"""The words of every question that the reader asks, each with its proposal as the first remedy.

A question on codes has the fact `meanings`: what it proposes for each code, on all the items that have it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from irtcore.data.coding.categories import describe_scores
from irtcore.data.coding.meanings import Item
from irtcore.data.coding.rows import NO_KEY_ROW, KeyRow
from irtcore.data.files.codes import Code, cell_fault, code_order
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.messages import Message, Remedy
from irtcore.wording import counted, listing


def _names(items: Sequence[Item]) -> list[str]:
    return [item.name for item in items]


def _spelt(items: Sequence[Item], code: Code) -> str:
    return next(item.column.spelling(code) for item in items if code in item.meanings)


def _have(items: Sequence[Item]) -> str:
    return f"{listing(_names(items), 4)} {'has' if len(items) == 1 else 'have'}"


def _typed(items: Sequence[Item], code: Code) -> Code:
    return _spelt(items, code) if isinstance(code, str) else code


# Codes


def unclear_code(
    holders: Sequence[Item],
    code: Code,
    meaning: str,
    place: Callable[[Item, Code], str],
    as_an_answer: Mapping[str, Any],
) -> Message:
    item, *others = holders
    counts = {holder.name: holder.column.counts[code] for holder in holders}
    value = item.column.spelling(code)
    label = f" ({item.column.labels[code]})" if code in item.column.labels else ""
    start = f"Item {item.name} is scored {describe_scores(item.scores)}, but"
    text = (
        f"{start if len(item.scores) > 1 and not item.recoded else f'On {item.name},'} "
        f"{counted(counts[item.name], 'person has', 'persons have')} the value {value}{label}"
        f"{place(item, code)}."
    )
    if others:
        also = (f"{other.name} ({counted(counts[other.name], 'person')})" for other in others)
        text += f" It is also on {listing(also, 4)}."
    if fault := cell_fault(code):
        text += f" {fault}"
    remedies = [
        Remedy(f"Read {value} as {meaning}", {meaning.replace(" ", "_"): [_typed(holders, code)]}),
        Remedy("Read it as an answer", as_an_answer),
    ]
    return Message(
        "code", text, remedies[:1] if fault else remedies, code=code, counts=counts, meanings={code: meaning}
    )


def many_codes(items: Sequence[Item], codes: Sequence[Code]) -> Message:
    typed = [_typed(items, code) for code in codes]
    return Message(
        "many codes",
        f"{_have(items)} more values that are no scores: {listing(typed)}.",
        [Remedy("Read them as omitted", {"omitted": typed}), Remedy("Give each a score", {"recode": ...})],
        items=_names(items),
        meanings=dict.fromkeys(codes, "omitted"),
    )


def two_digit_codes(items: Sequence[Item], scores: Mapping[Code, int]) -> Message:
    recode = {f"{str(code)[0]}x": scores[code] for code in sorted(scores, key=code_order)}
    return Message(
        "two-digit codes",
        f"{_have(items)} codes such as {listing(sorted(scores, key=code_order), 4)}, as in TIMSS and PIRLS.",
        [
            Remedy(
                f"Score {listing(f'{code} as {score}' for code, score in recode.items())}", {"recode": recode}
            )
        ],
        items=_names(items),
        meanings=scores,
    )


def gaps(items: Sequence[Item], codes: Sequence[int], categories: Any) -> Message:
    return Message(
        "gaps",
        f"The codes of {listing(_names(items), 4)} are {', '.join(map(str, codes))}, with gaps between them.",
        [
            Remedy(f"Read them as {len(codes)} categories in this order", {"categories": categories}),
            Remedy("Name those that mean no answer", {"omitted": ...}),
        ],
        items=_names(items),
        codes=codes,
    )


def marks(
    items: Sequence[Item], by_item: Mapping[str, Mapping[Code, int]], shared: Mapping[Code, int] | None
) -> Message:
    first = dict(sorted((shared or by_item[items[0].name]).items(), key=lambda entry: entry[1]))
    points = listing(f"{code} = {counted(score, 'point')}" for code, score in first.items())
    text = f"{items[0].name} is marked {listing([0, *first], last='or')}, and scores rise in steps of 1."
    if len(items) > 1:
        text += f" {_have(items[1:])} such marks too."
    words = f"Count {points}" + ("" if shared or len(items) == 1 else ", and the others' marks likewise")
    remedies = [Remedy(words, {"recode": shared or by_item})]
    return Message("marks", text, remedies, items=_names(items), meanings=shared or {})


def worded_ratings(items: Sequence[Item], scores: Mapping[Code, int]) -> Message:
    recode = {_spelt(items, code): scores[code] for code in sorted(scores, key=scores.__getitem__)}
    scored = listing((f"{word} as {score}" for word, score in recode.items()), MAX_CATEGORIES)
    remedies = [Remedy(f"Score {scored}", {"recode": recode})]
    return Message(
        "words", f"{_have(items)} words for answers.", remedies, items=_names(items), meanings=scores
    )


def unknown_words(items: Sequence[Item], order: Sequence[Code], rising: Any, falling: Any) -> Message:
    words = [_spelt(items, code) for code in order]
    return Message(
        "order",
        f"{_have(items)} words for answers. The persons' answers suggest the order {', '.join(words)}, "
        "but cannot tell which end is high.",
        [
            Remedy(f"Rate from {words[0]} up to {words[-1]}", {"categories": rising}),
            Remedy(f"Rate from {words[-1]} up to {words[0]}", {"categories": falling}),
            Remedy("Give the correct options", {"key": ...}),
        ],
        items=_names(items),
        codes=order,
    )


def options(items: Sequence[Item], codes: Sequence[Code], key: Sequence[Code], categories: Any) -> Message:
    typed = {item.name: _typed([item], code) for item, code in zip(items, key, strict=True)}
    remedies = [
        Remedy(
            f"Use the key that the answers suggest ({listing(typed.values(), 12)}), and check it",
            {"key": typed},
        )
    ]
    if categories and not any(isinstance(code, float) for code in codes):
        shown = categories if isinstance(categories, list) or len(items) < 4 else ...
        remedies.append(Remedy("Read the values as ordered scores", {"categories": shown}))
    values = listing(_spelt(items, code) for code in codes)
    text = f"{_have(items)} the values {values}, which look like options chosen, not scores."
    return Message("options", text, remedies, items=_names(items), codes=codes)


def nothing_answered() -> Message:
    text = "Nobody answered any item: every cell is blank or has a code for a missing answer."
    return Message("no answers", text, [Remedy("Name other items", {"items": ...})])


# Columns and rows


def doubtful_column(name: str, reason: str, role: Remedy | None, could_be_groups: bool) -> Message:
    remedies = [
        role,
        Remedy(f"Set {name} aside", {"exclude": [name]}),
        Remedy("Compare its groups", {"group": name}) if could_be_groups and not role else None,
        Remedy("Keep it as an item", {"include": [name]}),
    ]
    text = f"The column {name} may be no item: {reason}."
    return Message("column", text, filter(None, remedies), column=name)


def no_items() -> Message:
    return Message(
        "no items",
        f"No column looks like an item, with whole-number scores in at most {MAX_CATEGORIES} categories.",
        [Remedy("Name the items", {"items": ...}), Remedy("Name the columns of a long file", {"long": ...})],
    )


def counts(name: str, n_rows: int, n_persons: int, otherwise: Remedy | None = None) -> Message:
    return Message(
        "counts",
        f"No two of the {n_rows:,} rows are alike, and the column {name} may say how many persons each "
        f"stands for, {n_persons:,} in all.",
        [
            otherwise or Remedy(f"Read {name} as counts of persons", {"counts": name}),
            *([] if otherwise else [Remedy("Set it aside", {"exclude": [name]})]),
        ],
        column=name,
        n_persons=n_persons,
    )


def key_row(found: KeyRow, n_persons: int) -> Message:
    return Message(
        "key row",
        f"The row {found.label} looks like the answer key, which leaves {counted(n_persons, 'person')}.",
        [
            Remedy("Use it as the key", {"key_row": found.label}),
            Remedy("Read it as a person", {"key_row": NO_KEY_ROW}),
        ],
        row=found.row + 1,
        n_persons=n_persons,
    )


def long_file(columns: Sequence[str], n_persons: int, n_items: int) -> Message:
    person, item, response = columns
    return Message(
        "long",
        f"The file looks long, with a row for each answer: {counted(n_persons, 'person')} in {person}, "
        f"{counted(n_items, 'item')} in {item}, and the answers in {response}.",
        [Remedy("Read it as a long file", {"long": list(columns)}), Remedy("Name the items", {"items": ...})],
        n_persons=n_persons,
        n_items=n_items,
    )


# Blanks

_NOT_GIVEN = Remedy("Read blanks as not administered", {"blank": "not-administered"})
_SKIPPED = Remedy("Read blanks as omitted", {"blank": "omitted"})


def _by_booklet(column: str | None, settle_the_rest: bool) -> list[Remedy]:
    rest = {"blank": "omitted"} if settle_the_rest else {}
    words = f"Take the booklets from {column}, and read any other blank as omitted"
    return [Remedy(words, {"booklet": column, **rest})] if column else []


def planned_blanks(evidence: str, column: str | None, has_omitted_code: bool) -> Message:
    return Message(
        "booklets",
        f"The blanks look like booklets, since {evidence}.",
        [*_by_booklet(column, has_omitted_code), _NOT_GIVEN, _SKIPPED],
        meanings={"": "not administered"},
    )


def scattered_blanks(n_blanks: int, share: float, column: str | None, planned: bool) -> Message:
    """Ask about blanks beside a code for omissions; most of them may be `planned` all the same."""
    both = [_NOT_GIVEN, _SKIPPED] if planned else [_SKIPPED, _NOT_GIVEN]
    return Message(
        "blanks",
        f"Omissions have a code of their own, yet {counted(n_blanks, 'cell is', 'cells are')} blank "
        f"({share:.1%}), and booklets do not account for {'all of ' if planned or column else ''}them.",
        [*_by_booklet(column, True), *both],
        n_blanks=n_blanks,
        share=share,
        meanings={"": "not administered" if planned or column else "omitted"},
    )
