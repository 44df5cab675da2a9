"""Layouts and text. A part is a Panel component, HTML from `ui.markup`, None, or a list of parts."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

import panel as pn

from irt_explorer.components.custom import Fold, Region, Text, look
from irt_explorer.live.visit import Visit, live, restructuring
from irt_explorer.ui.markup import Content, joined, tag

C = TypeVar("C")

_STILL = (lambda: None, lambda _: None, False)
_HIGHLIGHT = {"outline": "3px solid var(--mark)", "outline-offset": "3px", "border-radius": "0.2rem"}


def components(part: Any) -> Iterator[Any]:
    if isinstance(part, str):
        yield html(part)
    elif isinstance(part, pn.viewable.Viewable):
        yield part
    else:
        for one in part or ():
            yield from components(one)


def update(component: Any, values: dict[str, Any]) -> None:
    if changed := {name: value for name, value in values.items() if getattr(component, name) != value}:
        component.param.update(changed)


def bound(component: C, **views: Callable[[], Any]) -> C:
    """Make some parameters of any Panel component follow functions."""
    view, draw, nests = vars(component).get("live", _STILL)

    def draw_both(value: Any) -> None:
        draw(value)
        update(component, values)

    def view_both() -> Any:
        values.update({name: one() for name, one in views.items()})
        return view()

    values: dict[str, Any] = {}
    return live(component, view_both, draw_both, nests)


def html(
    content: Content | Callable[[], Content], on_click: Callable[[str], object] | None = None, css: str = ""
) -> Text:
    """Return text, which follows `content` if that is a function.

    `on_click` gets the `data-value` of a button in it. `css` names a further file of `assets/web`.
    """
    pane = Text(**look("text.css", *css.split()))
    if on_click:
        pane.clicked = lambda event: on_click(str(event.data))
        pane.on_msg(pane.clicked)
    if callable(content):
        return bound(pane, html=lambda: str(joined(content())))
    pane.html = str(joined(content))
    return pane


def stack(*parts: Any, classes: str = "stack", **styles: str) -> pn.Column:
    """Return parts one under another. `classes` are those of `layout.css`, such as "card" or "toolbar"."""
    return pn.Column(*components(parts), styles=styles, **look("layout.css", classes=classes))


def row(*parts: Any) -> pn.Column:
    """Return small things, such as buttons, side by side. They wrap."""
    return stack(*parts, classes="row")


def grid(*parts: Any, widths: str | None = None, least: float = 0) -> pn.Column:
    """Return equal columns, or those of the CSS `widths`, or as many as fit at `least` rem each."""
    widths = widths or f"repeat(auto-fit, minmax(min({least or 8}rem, 100%), 1fr))"
    return stack(*parts, classes="grid fitted" if least else "grid", **{"--widths": widths})


def region(*parts: Any, classes: str = "", role: str = "", label: str = "", help: str = "") -> Region:
    """Return parts under a `role` and `label` for screen readers, or with a line of `help`."""
    named = {"role": role, "aria-label": label, "data-help": help, "aria-description": help}
    given = {name: value for name, value in named.items() if value}
    return Region(
        *components(parts), html_attributes=given, **look("layout.css", classes=f"region {classes}")
    )


def switch(key: Callable[[], Any], build: Callable[[Any], Any], keep: bool = False, into: Any = None) -> Any:
    """Return a layout that holds `build(key())`, built anew when the key changes. `keep` builds each once."""
    layout = stack() if into is None else into
    built: list[tuple[Any, list[Any]]] = []

    def view() -> list[Any]:
        wanted = key()
        found = next((parts for known, parts in built if known is wanted or known == wanted), None)
        if found is None:
            found = list(components(build(wanted)))
            built[:] = [*built * keep, (wanted, found)]
        return found

    def draw(parts: list[Any]) -> None:
        if parts != layout.objects:
            restructuring()
        update(layout, {"objects": parts, "visible": bool(parts)})

    return live(layout, view, draw, nests=True)


def when(condition: Callable[[], object], build: Callable[[], Any]) -> Any:
    """Return a layout that holds `build()` while the condition is true."""
    return switch(lambda: bool(condition()), lambda shown: build() if shown else None, keep=True)


def after_scripts(visit: Visit, widget: Any, label: str) -> Region:
    """Return a group that holds a table or a file dropper, once the browser has the scripts for it."""

    def is_ready() -> bool:
        visit.needs_scripts = True
        return visit.has_scripts

    return switch(is_ready, lambda ready: widget if ready else None, into=region(role="group", label=label))


def fold(
    page: Any,
    title: str | Callable[[], str],
    build: Callable[[], Any],
    open: bool = False,
    holds: Collection[str] = (),
) -> Fold:
    """Return a group that is built when it is opened. A highlight on a name that it `holds` opens it."""

    def summary() -> Content:
        folded.summary = title() if callable(title) else title
        return tag(
            "details", tag("summary", folded.summary, data_value=""), open=folded.open, class_="heading"
        )

    folded = Fold(**look("layout.css", classes="fold"))
    folded.open, heading = open, html(summary, lambda _: setattr(folded, "open", not folded.open))
    marked: set[str] = set()

    def is_open() -> bool:
        nonlocal marked
        before, marked = marked, page.visit.highlights.intersection(holds)
        folded.open = folded.open or bool(marked - before)
        return folded.open

    return switch(is_open, lambda shown: [heading, stack(build()) if shown else None], keep=True, into=folded)


def named(page: Any, name: str | Callable[[], str], component: C) -> C:
    """Give a component the name by which a lesson highlights it or shows it alone."""
    part: Any = component
    view, draw, nests = vars(part).get("live", _STILL)
    part.known_as = name if callable(name) else lambda: name

    def draw_marked(value: Any) -> None:
        draw(value)
        if (marked := part.known_as() in page.visit.highlights) != ("highlight" in part.css_classes):
            styles = {key: one for key, one in part.styles.items() if key not in _HIGHLIGHT}
            classes = sorted({*part.css_classes} ^ {"highlight"})
            part.param.update(css_classes=classes, styles=styles | _HIGHLIGHT if marked else styles)

    return live(component, view, draw_marked, nests)


def only(visit: Visit, parts: Any, name: Callable[[], str], height: str = "55vh") -> Any:
    """Return the one of these parts that has this name, with its plots enlarged. Without it, return all."""
    whole = stack(parts)

    def find() -> Any:
        walked = (part for *_, part in visit.walk(whole) if "known_as" in vars(part))
        return next((part for part in list(walked) if part.known_as() == name()), whole)

    return switch(find, lambda part: part if part is whole else stack(part, **{"--plot-height": height}))
