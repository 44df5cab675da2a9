"""Sorting the unclear codes into questions, each with its likely answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from irtcore.data.coding import questions
from irtcore.data.coding.guesses import likely_key, likely_order, look_like_options
from irtcore.data.coding.meanings import Item, Rules
from irtcore.data.coding.usual import two_digit_scores, usual_missing, worded_scores
from irtcore.data.files.codes import Code, code_order
from irtcore.data.limits import MAX_CATEGORIES
from irtcore.messages import Message

_SLIP = 0.02
"""A code with a smaller share of the answers is no category that the file meant to have."""
_ONE_BY_ONE = 8


class CodeQuestions:
    """Each kind of question takes the codes that it explains, and leaves the others to the next."""

    def __init__(
        self, scales: Sequence[Sequence[Item]], rules: Rules, kind: str, place: Callable[[Item, Code], str]
    ) -> None:
        self.scales, self.rules, self.kind, self.place = scales, rules, kind, place
        self.items = list({item.name: item for scale in scales for item in scale}.values())
        declared = {*rules.keys, *rules.categories}
        self.free = [item for item in self.items if item.name not in declared]
        self.open = {item.name: item.unclear for item in self.items}

    def ask(self, unscored: Sequence[Item], may_be_options: bool) -> list[Message]:
        """Return the questions. The `unscored` items of a test start above its lowest score."""
        asked = []
        if any(self.open.values()):
            asked = [*self._two_digits(), *self._gaps(), *self._missing(), *self._marks(), *self._words()]
        options = [item for item in unscored if len(item.scores) > 2]
        plain = [item for item in self.free if len(item.scores) > 2 and not item.recoded]
        codes = sorted({score for item in plain for score in item.scores})
        if any(question.kind == "two-digit codes" for question in asked):
            options = [item for item in plain if min(item.scores) > 0]
        elif not options and may_be_options and 2 < len(codes) <= 6 and look_like_options(plain, codes):
            options = plain
        if options:
            asked.append(self._key(options, [sorted(item.scores) for item in options]))
        return [*asked, *self._others()]

    def _counts(self, items: Sequence[Item]) -> Counter[Code]:
        counts: Counter[Code] = Counter()
        for item in items:
            counts.update({code: item.column.counts[code] for code in self.open[item.name]})
        return counts

    def _take(self, codes: Any, items: Sequence[Item]) -> list[Item]:
        """Close some codes on some items, and return the items that had any."""
        holders = [item for item in items if any(code in codes for code in self.open[item.name])]
        for item in holders:
            self.open[item.name] = [code for code in self.open[item.name] if code not in codes]
        return holders

    def _for(self, items: Sequence[Item], value: Any) -> Any:
        """Return an option's value for some of the items."""
        return value if len(items) == len(self.items) else {item.name: value for item in items}

    def _two_digits(self) -> Iterator[Message]:
        if scores := two_digit_scores(self._counts(self.free)):
            yield questions.two_digit_codes(self._take(scores, self.free), scores)

    def _gaps(self) -> Iterator[Message]:
        """Ask about codes such as 1, 4, 5, 6, 7, all well used on most items of a scale."""
        free = set(self.free)
        for scale in self.scales:
            items = [item for item in scale if item in free and not item.recoded]
            counts = self._counts(items)
            answers = {score for item in items for score in item.scores}
            least = _SLIP * (counts.total() + sum(sum(item.scores.values()) for item in items))
            used = {
                code
                for code, count in counts.items()
                if isinstance(code, int) and 0 <= code <= 100 and count > least
                if 2 * sum(code in self.open[item.name] for item in items) > len(items)
                if not any(code in item.column.flagged for item in items)
            }
            codes = {code for code in used if not usual_missing(code)}
            for code in sorted(used - codes):  # 7 after 5 and 6 is no code for a missing answer.
                if code - 1 in codes or code < max(codes, default=0) < 20:
                    codes.add(code)
            if codes and 2 < len(ordered := sorted(codes | answers)) <= MAX_CATEGORIES:
                self._take(codes, items)
                yield questions.gaps(items, ordered, self._for(items, ordered))

    def _missing(self) -> Iterator[Message]:
        counts = self._counts(self.items)
        for code, _ in counts.most_common():
            holders = [item for item in self.items if code in self.open[item.name]]
            label = next((item.column.labels[code] for item in holders if code in item.column.labels), "")
            marks = code in (6, 7, 8) and all(item.scores.keys() == {0} for item in holders)
            usual = None if marks else usual_missing(code, label)
            if usual and code in (6, 7) and not label and {9, 99}.isdisjoint({*counts, *self.rules.missing}):
                usual = "omitted"  # They have their special meanings only beside a 9.
            if usual or any(code in item.column.flagged for item in holders):
                yield self._code(code, usual or "omitted")

    def _marks(self) -> Iterator[Message]:
        """Ask about items whose scores rise from 0 in steps other than 1."""
        recode: dict[str, dict[Code, int]] = {}
        pooled = self._counts(self.free)
        for item in self.free:
            least = max(2, _SLIP * sum(item.scores.values()))
            marks = {
                code: item.doubted.get(code, code) for code in self.open[item.name] if pooled[code] > least
            }
            marks = {code: mark for code, mark in marks.items() if not isinstance(mark, str) and mark > 0}
            sure = {code: score for code, score in item.meanings.items() if isinstance(score, int)}
            apart = len(item.scores) == 1 or any(isinstance(mark, float) for mark in marks.values())
            steps = sorted({0, *marks.values(), *sure.values()})
            if marks and apart and min(item.scores, default=0) == 0 and len(steps) <= MAX_CATEGORIES:
                recode[item.name] = {c: steps.index(mark) for c, mark in (sure | marks).items() if mark}
                self._take(marks, [item])
        if recode:
            items = [item for item in self.free if item.name in recode]
            shared = {code: score for scores in recode.values() for code, score in scores.items()}
            alike = len(items) == len(self.items) and all(
                s.items() <= shared.items() for s in recode.values()
            )
            yield questions.marks(items, recode, shared if alike else None)

    def _words(self) -> Iterator[Message]:
        items = [i for i in self.free if not i.scores and any(isinstance(c, str) for c in self.open[i.name])]
        counts = self._counts(items)
        if not counts:
            return
        if scores := worded_scores(counts):
            yield questions.worded_ratings(self._take(scores, items), scores)
            return
        common = sorted((code for code, n in counts.items() if n > counts.total() / 200), key=code_order)
        shared = all(2 * sum(code in self.open[i.name] for i in items) > len(items) for code in common)
        shared = shared and not any(isinstance(code, float) for code in common)
        letters = all(len(str(code)) == 1 for code in common)
        if shared and not letters and 1 < len(common) <= MAX_CATEGORIES:
            order = likely_order(items, common)
            self._take(order, items)
            yield questions.unknown_words(
                items, order, self._for(items, order), self._for(items, order[::-1])
            )
        else:
            options = [sorted(self.open[item.name], key=code_order) for item in items]
            self._take(counts, items)
            yield self._key(items, options)

    def _key(self, items: Sequence[Item], options: Sequence[Sequence[Code]]) -> Message:
        asked = set(items)
        scored = [item for item in self.items if item not in asked and len(item.scores) > 1]
        key = likely_key(items, options, scored)
        codes = sorted({code for own in options for code in own}, key=code_order)
        categories = self._for(items, codes) if len(codes) <= MAX_CATEGORIES else None
        return questions.options(items, codes, key, categories)

    def _others(self) -> Iterator[Message]:
        codes = [code for code, _ in self._counts(self.items).most_common()]
        for code in codes[:_ONE_BY_ONE]:
            yield self._code(code, "omitted")
        if rest := codes[_ONE_BY_ONE:]:
            yield questions.many_codes(self._take(rest, self.items), rest)

    def _code(self, code: Code, meaning: str) -> Message:
        holders = self._take([code], self.items)
        return questions.unclear_code(holders, code, meaning, self.place, self._as_an_answer(holders, code))

    def _as_an_answer(self, holders: Sequence[Item], code: Code) -> Mapping[str, Any]:
        """Return the options under which a code is an answer."""
        if all(item.name in self.rules.keys for item in holders):
            return {"recode": {item.name: {code: 0} for item in holders} if len(holders) < 4 else ...}
        if self.kind == "rating":
            holders = [item for scale in self.scales if not {*scale}.isdisjoint(holders) for item in scale]
        scores = {score for item in holders for score in item.scores}
        near = isinstance(code, int) and any(abs(code - score) <= 2 for score in scores)
        if not near or len(scores) >= MAX_CATEGORIES or any(item.recoded for item in holders):
            return {"recode": ...}
        alike = self.kind == "rating" or all(item.scores.keys() == scores for item in holders)
        few = alike and (len(holders) < 4 or len(holders) == len(self.items))
        return {"categories": self._for(holders, sorted({code, *scores})) if few else ...}
