"""Widgets for the parameters of a page's state, and buttons, tabs and files."""

import asyncio
import io
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

import panel as pn
import param

from irt_explorer.components.custom import Slider, TabBar, look
from irt_explorer.components.layout import after_scripts, bound, fold, named, region, stack, switch, update
from irt_explorer.live.runner import call
from irt_explorer.live.visit import live
from irt_explorer.plots.palette import MODEL_STYLES, swatch
from irt_explorer.ui.markup import tag
from irt_explorer.ui.settings import options_of, parsed, written


def field(
    page: Any,
    parameter: Any,
    get: Callable[[], Any],
    on_change: Callable[[Any], object],
    disabled: Callable[[], bool] = bool,
    bare: bool = False,
    shown: int | None = None,
) -> Any:
    """Return the widget for a parameter of `ui.settings`, or for a function that returns one.

    It shows `get()`. `bare` hides its label from sight. Checkboxes after the first `shown` fold away.
    """
    described = parameter if callable(parameter) else lambda: parameter
    first = described()
    hints, label = first.metadata or {}, first.label
    style = look("widgets.css", classes="bare" * bare)

    def linked(
        widget: Any, values: Callable[[], dict[str, Any]], read: Callable[[Any], Any] = written
    ) -> Any:
        drawing = False

        def draw(given: dict[str, Any]) -> None:
            nonlocal drawing
            drawing = True
            update(widget, given)
            drawing = False

        def receive(value: Any) -> None:
            on_change(parsed(described(), read(value)))

        widget.param.watch(lambda event: drawing or page.visit.act(receive, event.new), "value")
        return live(widget, lambda: {**values(), "disabled": disabled()}, draw)

    def offered(part: slice = slice(None)) -> dict[str, str]:
        return {text: written(value) for value, text in list(options_of(described()).items())[part]}

    def boxes(part: slice) -> Any:
        def own() -> list[str]:
            return [value for value in offered(part).values() if value in map(written, get())]

        def whole(ticked: list[str]) -> str:
            return ",".join([*ticked, *{*map(written, get())} - {*own()}])

        keyed = style | {"stylesheets": [*style["stylesheets"], _swatches(offered(part).values())]}
        return linked(
            pn.widgets.CheckBoxGroup(**keyed), lambda: {"options": offered(part), "value": own()}, whole
        )

    def chosen() -> dict[str, Any]:
        return {"options": offered(), "value": written(get())}

    if isinstance(first, param.Number):
        given = {name: hints[name] for name in ("symbol", "percent", "typed") if name in hints}
        slider = Slider(label=label, help=first.doc or "", step=first.step, **given, **style)
        ends = ("start", "end", "value")
        return linked(slider, lambda: dict(zip(ends, (*described().bounds, get()), strict=True)))
    group = partial(region, help=first.doc or "", classes="control")
    title = None if bare else tag("span", label, class_="label")
    if isinstance(first, param.Boolean):  # The stock Checkbox has no accessible name.
        box = pn.widgets.CheckBoxGroup(options=[label], **style)
        return group(linked(box, lambda: {"value": [label] * get()}, lambda ticked: written(bool(ticked))))
    if isinstance(first, param.ListSelector):

        def summary() -> str:
            folded = offered(slice(shown, None)).values()
            n_ticked = sum(written(value) in folded for value in get())
            return f"{len(folded)} more" + f", {n_ticked} ticked" * bool(n_ticked)

        folds = shown and len(offered()) > shown
        more = fold(page, summary, lambda: boxes(slice(shown, None))) if folds else None
        return group(title, boxes(slice(shown)), more, role="group", label=label)
    if hints.get("look") == "buttons":
        segments = pn.widgets.RadioBoxGroup(inline=True, **style)
        return group(title, linked(segments, chosen), role="radiogroup", label=label)
    if isinstance(first, param.Selector):
        return group(linked(pn.widgets.Select(label=label, **style), chosen))
    return group(linked(pn.widgets.TextInput(label=label, width=None, **style), lambda: {"value": get()}))


def _swatches(values: Collection[str]) -> str:
    """Return the CSS that puts each model's swatch before its checkbox's label."""
    rule = ':nth-child({}) > span::before {{ content: ""; background-image: url("data:image/svg+xml,{}") }}'
    pictures = {
        at: swatch(MODEL_STYLES[value]) for at, value in enumerate(values, 1) if value in MODEL_STYLES
    }
    space = '<svg xmlns="http://www.w3.org/2000/svg"'
    return "".join(rule.format(at, quote(str(svg).replace("<svg", space))) for at, svg in pictures.items())


def controls(page: Any, *names: str, bare: bool = False, shown: int | None = None) -> list[Any]:
    """Return a widget for each named setting of the page. Those that the page calls `idle` are disabled."""

    def control(name: str) -> Any:
        widget = field(
            page,
            lambda: page.state.param[name],
            lambda: getattr(page.state, name),
            lambda value: setattr(page.state, name, value),
            lambda: name in page.idle,
            bare,
            shown,
        )
        return named(page, name, widget)

    return [control(name) for name in names]


def folded_controls(page: Any, title: str, *names: str) -> Any:
    return fold(page, title, lambda: controls(page, *names), holds=names)


def button(
    page: Any,
    label: str,
    action: Callable[[], object],
    help: str = "",
    primary: bool = False,
    disabled: Callable[[], bool] = bool,
) -> Any:
    widget = pn.widgets.Button(label=label, **look("widgets.css", classes="primary" * primary))
    widget.on_click(lambda _: page.visit.act(action))
    bound(widget, disabled=disabled)
    return region(widget, help=help) if help else widget


def tabs(page: Any, name: str, builders: Mapping[Any, Callable[[], Any]]) -> Any:
    """Return tabs for a choice of the state. Each is built when opened, and computes only while open."""
    labels = {value: text for value, text in options_of(page.state.param[name]).items() if value in builders}
    values = list(labels)

    def chosen() -> Any:
        return value if (value := getattr(page.state, name)) in labels else values[0]

    def choose(event: Any) -> None:
        if values[event.new] != chosen():
            page.visit.act(setattr, page.state, name, values[event.new])

    bar = TabBar(labels=list(labels.values()), active=values.index(chosen()), **look("tabs.css"))
    bar.param.watch(choose, "active")
    panel = region(role="tabpanel", classes="stack")
    switch(chosen, lambda value: builders[value](), keep=True, into=panel)
    bound(panel, html_attributes=lambda: {"role": "tabpanel", "aria-label": labels[chosen()]})
    whole = stack(bound(bar, active=lambda: values.index(chosen())), panel, classes="stack tabs")
    bound(whole, styles=lambda: whole.styles | {"--tabs-height": "auto" if chosen() == values[0] else "100%"})
    return named(page, name, whole)


@dataclass(frozen=True)
class Download:
    """A file on offer. `make` returns bytes, text or a DataFrame in a worker, and may take `progress`."""

    label: str
    filename: str
    make: Callable[..., Any]


def file_content(download: Download, progress: Callable[..., None]) -> bytes:
    content = call(download.make, progress=progress)
    if not isinstance(content, bytes | str):
        from irt_explorer.exports import csv_bytes

        content = csv_bytes(content, index=any(content.index.names))
    return content.encode() if isinstance(content, str) else content


def download_button(page: Any, download: Download | Callable[[], Download], primary: bool = False) -> Any:
    """Return a button that makes a file in a worker. Pass a function if the file depends on the settings."""
    offered = download if callable(download) else lambda: download

    async def content() -> io.BytesIO:
        visit, name = page.visit, f"saving/{widget.name}"
        visit.runner.start(name, file_content, (offered(),), widget.filename, "slow")
        visit.refresh_within(0)
        while (result := visit.runner.result(name)).pending:
            await asyncio.sleep(0.02)
        visit.runner.forget(name)
        visit.notices = [result.error] if result.error else []
        visit.changed()
        if result.value is None:
            raise asyncio.CancelledError
        return io.BytesIO(result.value)

    style, first = look("widgets.css", classes="primary" * primary), offered()
    widget = pn.widgets.FileDownload(callback=content, label=first.label, filename=first.filename, **style)
    return bound(widget, label=lambda: offered().label, filename=lambda: offered().filename)


def file_dropper(page: Any, label: str, on_file: Callable[[str, bytes], object], megabytes: int) -> Any:
    """Return a place to drop a file. `on_file(name, content)` runs on the event loop, so it must be quick."""
    dropper = pn.widgets.FileDropper(
        max_file_size=f"{megabytes}MB", previews=[], chunk_size=2**21, **look("widgets.css")
    )

    def receive(_: object) -> None:
        while dropper.value:  # The widget keeps no copy.
            name, content = dropper.value.popitem()
            page.visit.act(on_file, name, content.encode() if isinstance(content, str) else content)

    dropper.param.watch(receive, "value")
    return after_scripts(page.visit, dropper, label)
