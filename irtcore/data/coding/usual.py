"""What codes and labels usually mean."""

import re
from collections.abc import Collection, Mapping

from irtcore.data.files.codes import Code

_CODES: dict[str, set[Code]] = {
    "not reached": {6, 96, -94, "r"},
    "not administered": {7, 97, -54},
    "omitted": {8, 9, 98, 99, 999, -1, -8, -9, -97, -99, -999, "-", "?", "*"},
}
_LABELS = {
    "not reached": r"reach",
    "not administered": r"administ|design|applicable|not (shown|asked|presented)",
    "omitted": r"omit|skip|missing|no (answer|response)|refus|unanswered|invalid",
}
_SCALES = (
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
_NEARLY_ALL = 0.95


def usual_missing(code: Code, label: str = "") -> str | None:
    """Return the kind of missing answer that a code or its label usually stands for."""
    by_label = (kind for kind, words in _LABELS.items() if re.search(words, (label or str(code)).casefold()))
    return next(by_label, None) or next((kind for kind, codes in _CODES.items() if code in codes), None)


def two_digit_scores(codes: Collection[Code]) -> dict[Code, int]:
    """Return the scores of the codes that follow the scheme of TIMSS and PIRLS: 2x, 1x, and 7x for wrong."""
    tens = {code: code // 10 for code in codes if isinstance(code, int) and code // 10 in (1, 2, 3, 7)}
    follows = 7 in tens.values() and not tens.keys().isdisjoint({10, 11, 20, 21})
    return {code: ten % 7 for code, ten in tens.items()} if follows else {}


def worded_scores(counts: Mapping[Code, int]) -> dict[Code, int]:
    """Return the scores of words that begin with a number or form a known scale, but for a few slips."""
    readings = [
        {w: int(found[1]) for w in counts if (found := re.match(r"\(?(\d\d?)\b(?![.,] ?\d)\D", str(w)))}
    ]
    for scale in _SCALES:
        ranks = {w: i for w in counts for i, step in enumerate(scale) if re.fullmatch(step, str(w))}
        steps = sorted(set(ranks.values()))
        readings.append({word: steps.index(rank) + (len(scale) > 3) for word, rank in ranks.items()})
    enough = _NEARLY_ALL * sum(counts.values())
    return next((scores for scores in readings if sum(counts[word] for word in scores) >= enough), {})
