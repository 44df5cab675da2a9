"""The pieces of HTML that pages are made of. A plain string is always escaped; only `Markup` is not."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any, Literal, TypeAlias

from markupsafe import Markup

Content: TypeAlias = str | Iterable["Content"] | None


def _html(parts: Iterable[Content]) -> str:
    return "".join(
        [
            part if isinstance(part, Markup) else escape(part) if isinstance(part, str) else _html(part)
            for part in parts
            if part
        ]
    )


def joined(*parts: Content) -> Markup:
    return Markup(_html(parts))


def tag(name: str, /, *children: Content, **attributes: Any) -> Markup:
    """Return an element. `class_` and `aria_label` become `class` and `aria-label`; None and False vanish."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{"" if value is True else escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    end = "" if name in ("input", "br", "hr") else f"{_html(children)}</{name}>"
    return Markup(f"<{name}{written}>{end}")


def stack(*children: Content) -> Markup:
    return tag("div", children, class_="stack")


def row(*children: Content) -> Markup:
    """Return small things, such as buttons, side by side."""
    return tag("div", children, class_="row")


def columns(*children: Content, widths: str | None = None, least: float | None = None) -> Markup:
    """Return equal columns, or those of the CSS `widths`, or as many as fit at `least` rem each."""
    if least:
        widths = f"repeat(auto-fit, minmax({least}rem, 1fr))"
    return tag("div", children, class_="columns", style=widths and f"--widths: {widths}")


def card(title: str | None, *children: Content) -> Markup:
    return tag("section", title and tag("h2", title), children, class_="card")


def fold(title: str, *children: Content, open: bool = False) -> Markup:
    """Return a group that folds away. Whether it is open is the browser's business."""
    body = tag("div", children, class_="stack")
    return tag("details", tag("summary", title), body, class_="fold", open=open)


def headline(*sentence: Content) -> Markup:
    """Return the sentence that says what the results show. It has room for two lines, so nothing jumps."""
    return tag("p", sentence, class_="headline", data_name="headline")


def text(*children: Content, muted: bool = False) -> Markup:
    return tag("p", children, class_="muted" if muted else None)


def note(message: Content, kind: Literal["info", "good", "warning", "error"] = "info") -> Markup:
    return tag("div", message, class_=f"note {kind}", role="alert" if kind == "error" else "note")


def empty(title: str, *children: Content) -> Markup:
    return tag("div", tag("h2", title), children, class_="empty")


def loading(message: str = "Computing…") -> Markup:
    return tag("div", tag("span", class_="spinner"), message, class_="loading")


def progress_bar(fraction: float | None, label: str) -> Markup:
    return tag("progress", value=None if fraction is None else f"{fraction:.3f}", aria_label=label)


def dimmed(content: Content, stale: bool) -> Markup:
    """Return content that is dimmed while it belongs to earlier settings."""
    return tag("div", content, class_="result", data_stale=stale)


def code(source: str) -> Markup:
    return tag("pre", tag("code", source), tabindex=0)


@lru_cache(maxsize=256)
def equation(latex: str, inline: bool = False) -> Markup:
    """Return MathML, which browsers draw by themselves. Never pass it a visitor's text."""
    from latex2mathml.converter import convert

    drawn = Markup(convert(latex, display="inline" if inline else "block"))
    return drawn if inline else tag("div", drawn, class_="equation", tabindex=0)
