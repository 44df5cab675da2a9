"""Asking about codes whose meaning is unclear, and proposing an answer."""

import re
from collections.abc import Iterator, Sequence

from irtcore.data.coding.categories import describe_scores
from irtcore.data.coding.meanings import Item, Meaning
from irtcore.data.files.codes import Code, code_order
from irtcore.wording import counted, listing

_USUAL_CODES: dict[str, set[Code]] = {
    "not reached": {6, 96, -94, "r"},
    "not administered": {7, 97, -54},
    "omitted": {8, 9, 98, 99, 999, -1, -8, -9, -97, -99, -999, "-", "?", "*"},
}
_USUAL_LABELS = {
    "not reached": r"reach",
    "not administered": r"administ|design|applicable|not (shown|asked|presented)",
    "omitted": r"omit|skip|missing|no (answer|response)|refus|unanswered|invalid",
}
_USUAL_SCALES = (
    ("incorrect|wrong|no", "partly correct|partial", "correct|right|yes"),
    (
        "strongly disagree",
        "disagree",
        "(somewhat|slightly) disagree",
        "neutral|undecided|neither.*",
        "(somewhat|slightly) agree",
        "agree",
        "strongly agree",
    ),
    ("never", "rarely|seldom", "sometimes", "often", "very often", "always"),
)


def code_questions(items: Sequence[Item]) -> Iterator[str]:
    """Yield a question for each unclear code, naming the item on which it is commonest."""
    holders: dict[Code, list[Item]] = {}
    for item in items:
        for code in item.unclear:
            holders.setdefault(code, []).append(item)
    counts = {code: sum(item.column.counts[code] for item in holders[code]) for code in holders}
    codes = sorted(holders, key=lambda code: (-counts[code], code_order(code)))
    for code in codes:
        item, *others = holders[code]
        value, count = item.column.spelling(code), item.column.counts[code]
        label = f" ({item.column.labels[code]})" if code in item.column.labels else ""
        start = (
            f"Item {item.name} is scored {describe_scores(item.scores)}, but"
            if item.scores
            else f"On {item.name},"
        )
        also = f", which is also on {counted(len(others), 'other item')}" if others else ""
        found = f"{start} {counted(count, 'person has', 'persons have')} the value {value}{label}{also}."
        if isinstance(code, float):
            remedy = "Scores are whole numbers: recode them, as in --recode 0.5=1,1=2."
        elif not item.scores and isinstance(code, str) and code not in item.column.flagged:
            remedy = "Give the correct options (--key), or a score for each value (--recode)."
        else:
            shown = value if re.fullmatch(r"[\w.-]+", value) else f'"{value}"'
            remedy = (
                f'If {value} means "no answer", pass --omitted {shown} '
                "(or --not-reached, --not-administered); if it is an answer, use --recode or --categories."
            )
        rest = [holders[other][0].column.spelling(other) for other in codes if other != code]
        yield f"{found} {remedy}" + (f" Also unclear: {listing(rest)}." if rest and code == codes[0] else "")


def proposed_meanings(items: Sequence[Item]) -> dict[Code, Meaning]:
    """Return what the unclear codes usually mean, for the user to confirm."""
    labels = {code: item.column.labels.get(code, code) for item in items for code in item.unclear}
    flagged = {code for item in items for code in item.column.flagged}
    proposed: dict[Code, Meaning] = {}
    for code, label in labels.items():
        by_label = (kind for kind, words in _USUAL_LABELS.items() if re.search(words, str(label).casefold()))
        by_code = (kind for kind, codes in _USUAL_CODES.items() if code in codes)
        if kind := next(by_label, None) or next(by_code, "omitted" if code in flagged else None):
            proposed[code] = kind
    two_digits = {code: code // 10 for code in labels if isinstance(code, int) and code not in proposed}
    if 7 in two_digits.values() and {1, 2} & set(two_digits.values()):  # The scheme of TIMSS and PIRLS.
        proposed |= {code: digit % 7 for code, digit in two_digits.items() if digit in (1, 2, 3, 7)}
    words = [code for code in labels if isinstance(code, str) and code not in proposed]
    for scale in _USUAL_SCALES:
        ranks = {word: i for word in words for i, step in enumerate(scale) if re.fullmatch(step, word)}
        if words and len(ranks) == len(words):
            steps = sorted(set(ranks.values()))
            proposed |= {word: steps.index(rank) + (len(scale) > 3) for word, rank in ranks.items()}
    return proposed
