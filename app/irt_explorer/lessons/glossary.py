"""The glossary: its own file's notation, terms and references, and the catalogue's models."""

import tomllib
from dataclasses import dataclass
from functools import cache

from irt_explorer.resources import asset
from irtcore.caching import cached_property
from irtcore.models.catalogue import RATING_MODELS, TREATMENTS


@dataclass(frozen=True)
class Symbol:
    """One quantity, and how each source writes it, in LaTeX."""

    word: str
    rose: str = ""
    henninger_meiser: str = ""


@dataclass(frozen=True)
class Term:
    name: str
    term: str
    meaning: str
    equation: str = ""
    source: str = ""


@dataclass(frozen=True)
class Recommendation:
    when: str
    method: str
    why: str


@dataclass(frozen=True)
class Glossary:
    methods: list[Recommendation]
    notation: list[Symbol]
    topics: dict[str, list[Term]]
    references: list[str]

    @cached_property
    def equations(self) -> dict[str, str]:
        return {term.name: term.equation for terms in self.topics.values() for term in terms if term.equation}


@cache
def glossary() -> Glossary:
    table = tomllib.loads(asset("glossary.toml").read_text(encoding="utf-8"))
    topics = {
        topic: [Term(name, **term) for name, term in terms.items()] for topic, terms in table["terms"].items()
    }
    for topic, models in (("Treatments", TREATMENTS), ("Rating models", RATING_MODELS)):
        topics[topic] = [
            Term(name, one.label, one.summary, one.equation, one.source) for name, one in models.items()
        ]
    methods = [Recommendation(**row) for row in table["methods"]]
    return Glossary(methods, [Symbol(**row) for row in table["notation"]], topics, table["references"])
