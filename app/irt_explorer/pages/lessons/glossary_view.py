"""The glossary: notation, terms, models and references, with a search through them."""

from functools import lru_cache

from markupsafe import Markup

from irt_explorer.lessons.glossary import Symbol, Term, glossary
from irt_explorer.ui.markup import Content, empty, equation, tag, text
from irt_explorer.ui.tables import table, table_row

_ABOUT = (
    "The two main sources use θ for different things: Rose (2013) for the propensity to answer, and "
    "Henninger & Meiser (2020) for the trait. Each page follows its own source, and puts the word first."
)


def equations(latex: str) -> Markup:
    """Return equations side by side, or under each other where there is no room."""
    return tag("div", [equation(part) for part in latex.split(r", \quad ")], class_="formulas")


def _notation(symbols: list[Symbol]) -> Content:
    rows = [
        table_row(
            one.word,
            [equation(sign, inline=True) if sign else "" for sign in (one.rose, one.henninger_meiser)],
        )
        for one in symbols
    ]
    return table("Notation", ["Quantity", "Rose", "Henninger & Meiser"], rows)


def _entry(term: Term) -> Content:
    meaning = text(term.meaning, term.source and [" ", tag("span", f"{term.source}.", class_="muted")])
    return tag("div", tag("dt", term.term), tag("dd", meaning, term.equation and equations(term.equation)))


def _reference(citation: str) -> Content:
    """The title of the journal or book stands between asterisks."""
    return tag("li", [tag("cite", run) if at % 2 else run for at, run in enumerate(citation.split("*"))])


def glossary_heading() -> Markup:
    return tag("header", tag("h2", "Glossary"), text(_ABOUT), class_="welcome")


@lru_cache(maxsize=8)
def glossary_sections(search: str = "") -> Markup:
    def found(*fields: str) -> bool:
        return all(word in " ".join(fields).casefold() for word in search.casefold().split())

    book, sections = glossary(), dict[str, Content]()
    if symbols := [one for one in book.notation if found(one.word, "notation")]:
        sections["Notation"] = _notation(symbols)
    for topic, terms in book.topics.items():
        if entries := [_entry(one) for one in terms if found(one.name, one.term, one.meaning, one.source)]:
            sections[topic] = tag("dl", entries)
    if references := [_reference(one) for one in book.references if found(one, "references")]:
        sections["References"] = tag("ul", references, class_="references")
    if not sections:
        return empty("Nothing found", text(f"No entry holds “{search[:60]}”."))
    parts = [tag("section", tag("h2", title), body) for title, body in sections.items()]
    return tag("div", parts, class_="glossary")
