"""Native form controls, made from a state's parameters. Call these only while a page is being rendered."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import param
from markupsafe import Markup

from irt_explorer.plots.palette import MODEL_STYLES, swatch
from irt_explorer.ui.frame import Download, current_frame
from irt_explorer.ui.markup import Content, fold, joined, tag
from irt_explorer.ui.settings import options_of, parsed, written


def _bind(key: str, parameter: Any, value: Any, assign: Callable[[Any], object]) -> str:
    def receive(given: Any) -> None:
        assign(parsed(parameter, written(given)))

    frame = current_frame()
    key = frame.register(key, receive)
    frame.values[key] = [written(one) for one in value] if isinstance(value, list) else written(value)
    return key


def _bind_setting(state: param.Parameterized, name: str) -> str:
    key = f"{type(state).__name__}.{name}"
    return _bind(key, state.param[name], getattr(state, name), lambda value: setattr(state, name, value))


def _slider(parameter: Any, key: str, title: Markup, label: str) -> Markup:
    look = parameter.metadata or {}
    low, high = parameter.bounds
    scale = 100 if look.get("percent") else 1
    common = {"data_set": key, "aria_description": parameter.doc, "data_scale": scale}
    common |= {"min": written(round(low * scale, 9)), "max": written(round(high * scale, 9))}
    step = written(round(parameter.step * scale, 9))
    whole = isinstance(parameter, param.Integer)
    typed = tag(
        "input", type="number", step=1 if whole else "any", data_step=step, aria_label=label, **common
    )
    return joined(
        tag("div", title, tag("span", typed, "%" if scale == 100 else None, class_="typed"), class_="head"),
        None if look.get("typed") else tag("input", type="range", step=step, aria_label=label, **common),
    )


def _select(parameter: Any, key: str, label: str) -> Markup:
    options = [tag("option", text, value=written(value)) for value, text in options_of(parameter).items()]
    return tag("select", options, data_set=key, aria_label=label, aria_description=parameter.doc)


def _segments(parameter: Any, key: str, label: str) -> Markup:
    options = [
        tag("label", tag("input", type="radio", name=key, value=written(value), data_set=key), text)
        for value, text in options_of(parameter).items()
    ]
    return tag("div", options, class_="segments", role="radiogroup", aria_label=label)


def _boxes(parameter: Any, key: str, label: str, shown: int | None) -> Markup:
    boxes = [
        tag(
            "label",
            tag("input", type="checkbox", value=written(value), data_set=key, data_several=True),
            swatch(MODEL_STYLES[value]) if value in MODEL_STYLES else None,
            text,
            class_="box",
        )
        for value, text in options_of(parameter).items()
    ]
    more = boxes[shown:] if shown else []
    folded = fold(f"{len(more)} more", more) if more else None
    return tag("div", boxes[:shown], folded, class_="boxes", role="group", aria_label=label)


def _control(parameter: Any, *look: Any) -> Markup:
    options = tuple(options_of(parameter).items()) if isinstance(parameter, param.Selector) else None
    changeable = parameter.label, parameter.doc, getattr(parameter, "bounds", None), options
    return current_frame().remembered((look, changeable), lambda: _new_control(parameter, *look))


def _new_control(
    parameter: Any, key: str, name: str, bare: bool, disabled: bool, shown: int | None
) -> Markup:
    look = parameter.metadata or {}
    symbol = look.get("symbol")
    label = f"{parameter.label} {symbol}" if symbol else parameter.label
    title = tag("span", parameter.label, symbol and [" ", tag("var", symbol)], class_="label", hidden=bare)
    described = {"data_set": key, "aria_description": parameter.doc}
    if isinstance(parameter, param.Number):
        body = _slider(parameter, key, title, label)
    elif isinstance(parameter, param.Boolean):
        body = tag("label", tag("input", type="checkbox", **described), label, class_="box")
    elif isinstance(parameter, param.ListSelector):
        body = title + _boxes(parameter, key, label, shown)
    elif isinstance(parameter, param.Selector):
        body = title + (_segments if look.get("look") == "buttons" else _select)(parameter, key, label)
    else:
        body = title + tag("input", type="text", aria_label=label, **described)
    marks = {"data_key": key, "data_name": name, "data_help": parameter.doc}
    return tag("fieldset", body, class_="control", role="none", disabled=disabled, **marks)


def controls(
    state: param.Parameterized,
    *names: str,
    disabled: Collection[str] = (),
    bare: bool = False,
    shown: int | None = None,
) -> Markup:
    """Return a control for each named parameter.

    `bare` hides the labels from sight. Of a set of checkboxes, those after the first `shown` fold away.
    """
    return joined(
        _control(state.param[name], _bind_setting(state, name), name, bare, name in disabled, shown)
        for name in names
    )


def field(parameter: Any, on_change: Callable[[Any], object], bare: bool = False) -> Markup:
    """Return a control that belongs to no state, such as one in a table's row. It shows the default."""
    key = _bind(parameter.label, parameter, parameter.default, on_change)
    return _control(parameter, key, parameter.label, bare, False, None)


def button(
    label: str,
    action: Callable[[], object],
    help: str | None = None,
    primary: bool = False,
    disabled: bool = False,
    name: str | None = None,
) -> Markup:
    """Return a button. `name` is what a screen reader calls it, where the label does not say enough."""

    def press(_: Any) -> Download | None:
        outcome = action()
        return outcome if isinstance(outcome, Download) else None

    key = current_frame().register(name or label, press)
    look = {"class_": "primary" if primary else None, "disabled": disabled, "aria_label": name}
    return tag("button", label, type="button", data_press=key, data_help=help, aria_description=help, **look)


def download_button(download: Download, primary: bool = False) -> Markup:
    return button(download.label, lambda: download, f"Saves {download.filename}.", primary)


def tabs(state: param.Parameterized, name: str, views: Mapping[Any, Callable[[], Content]]) -> Markup:
    """Return tabs for a choice. Only the chosen view is called, so the others compute nothing."""
    parameter, chosen = state.param[name], getattr(state, name)
    key = _bind_setting(state, name)
    labels = options_of(parameter)
    bar = [
        tag(
            "button",
            label,
            type="button",
            role="tab",
            data_press=key,
            value=written(value),
            aria_selected=written(value == chosen),
            tabindex=0 if value == chosen else -1,
        )
        for value, label in labels.items()
        if value in views
    ]
    view = views[chosen]() if chosen in views else None
    panel = tag("div", view, role="tabpanel", aria_label=labels[chosen], class_="stack", data_key=chosen)
    return tag("div", tag("div", bar, role="tablist", aria_label=parameter.label), panel, class_="tabs")
