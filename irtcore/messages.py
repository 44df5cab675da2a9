"""Questions, notes and refusals as data: a kind, its numbers, and remedies as options' names and values.

Python shows a remedy as keywords, the command line as flags, and a page as a button.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from irtcore.docstrings import lists_fields

Spelling = Callable[[Mapping[str, Any]], str]
"""Writes options as a user would give them."""


@lists_fields
@dataclass(frozen=True)
class Remedy:
    """Options that settle a question or mend a problem. `Coding.accept` takes up those of the reader."""

    words: str
    """What it does, as an imperative with no full stop. It can label a button."""
    options: Mapping[str, Any]
    """The options to add. None takes an option back, and `...` is a value that only the user knows."""

    @property
    def complete(self) -> bool:
        """Whether it can be accepted as it is."""
        return all(value is not ... for value in self.options.values())


def as_keywords(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={'...' if value is ... else repr(value)}" for name, value in options.items())


class Message(str):
    """A string that also keeps its parts, so that a program need not search its words.

    Findings, notes and the reader's questions are messages. `kind` names the kind of message, `text` is the
    message without its remedies, `remedies` lists each `Remedy` with the likeliest first, and `facts` holds
    its numbers by name.

    >>> Message("code", "Q1 has the value 9.", [Remedy("Read 9 as omitted", {"omitted": [9]})], code=9)
    'Q1 has the value 9. Read 9 as omitted (omitted=[9]).'
    """

    kind: str
    text: str
    """What was found, in words that name no option."""
    remedies: tuple[Remedy, ...]
    """The likeliest first."""
    facts: Mapping[str, Any]

    def __new__(cls, kind: str, text: str, remedies: Iterable[Remedy] = (), /, **facts: Any) -> Self:
        remedies = tuple(remedies)
        message = super().__new__(cls, _joined(text, remedies, as_keywords))
        message.kind, message.text, message.remedies, message.facts = kind, text, remedies, facts
        return message

    def __getnewargs__(self) -> tuple[str, str, tuple[Remedy, ...]]:  # type: ignore[override]
        return self.kind, self.text, self.remedies

    def __str__(self) -> str:
        """Stay a Message, so that `str(error)` keeps the remedies of an error that was raised with one."""
        return self

    @property
    def proposal(self) -> Remedy | None:
        """The remedy that one click accepts."""
        return next((remedy for remedy in self.remedies if remedy.complete), None)


def worded(message: str, spell: Spelling | None = None) -> str:
    """Return a message with its options as `spell` writes them, or with its remedies in words alone."""
    return _joined(message.text, message.remedies, spell) if isinstance(message, Message) else message


def _joined(text: str, remedies: Iterable[Remedy], spell: Spelling | None) -> str:
    sentences = [text]
    for position, remedy in enumerate(remedies):
        words = f"Or {remedy.words[0].lower()}{remedy.words[1:]}" if position else remedy.words
        sentences.append(f"{words} ({spell(remedy.options)})." if spell else f"{words}.")
    return " ".join(sentences)
