"""The parameters of a page's state, and the one check that every value from a browser or a link passes."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import param

from irtcore.errors import DataError


def slider(
    default: float, low: float, high: float, step: float, label: str, help: str, symbol: str = "", **look: Any
) -> Any:
    """Return a number, whole if its step is an int. `percent=True` shows a share as a percentage."""
    kind: Any = param.Integer if isinstance(step, int) else param.Number
    metadata = {"symbol": symbol, **look}
    return kind(default=default, bounds=(low, high), step=step, label=label, doc=help, metadata=metadata)


def seed(default: int = 1) -> Any:
    return slider(default, 0, 999_999, 1, "Seed", "The same seed always draws the same sample.", typed=True)


def choice(
    default: Any,
    options: Mapping[Any, str],
    label: str,
    help: str,
    look: Literal["select", "buttons"] = "select",
) -> Any:
    """Return one of some values. `options` maps each to its label."""
    objects = {text: value for value, text in options.items()}
    return param.Selector(default=default, objects=objects, label=label, doc=help, metadata={"look": look})


def choices(default: Sequence[Any], options: Mapping[Any, str], label: str, help: str) -> Any:
    """Return a list of some values, in the order of `options`."""
    objects = {text: value for value, text in options.items()}
    return param.ListSelector(default=list(default), objects=objects, label=label, doc=help)


def switch(default: bool, label: str, help: str) -> Any:
    return param.Boolean(default=default, label=label, doc=help)


def set_options(state: param.Parameterized, name: str, options: Mapping[Any, str]) -> None:
    """Give one visitor's choice other options. If its value is not among them, it becomes the first."""
    parameter: Any = state.param[name]
    parameter.objects = {text: value for value, text in options.items()}
    value = getattr(state, name)
    if isinstance(parameter, param.ListSelector):
        setattr(state, name, [one for one in value if one in options])
    elif value not in options:
        setattr(state, name, next(iter(options)))


def options_of(parameter: Any) -> dict[Any, str]:
    return {value: label for label, value in (parameter.names or parameter.get_range()).items()}


def written(value: Any) -> str:
    """Return a value as it stands in an address or a form."""
    if isinstance(value, list | tuple):
        return ",".join(map(written, value))
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value) + 0.0).removesuffix(".0") if isinstance(value, float) else str(value)


def _number(parameter: Any, given: str) -> float:
    low, high = parameter.bounds
    whole = isinstance(parameter, param.Integer)
    try:
        value = float(given)
    except ValueError:
        value = math.nan
    if not low <= value <= high or (whole and not value.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise DataError(f"{parameter.label} must be {kind} from {low:g} to {high:g}, not “{given[:30]}”.")
    return int(value) if whole else value


def parsed(parameter: Any, given: str) -> Any:
    """Return the value that a text stands for, or raise DataError if the parameter does not allow it."""
    if isinstance(parameter, param.Number):
        return _number(parameter, given)
    if isinstance(parameter, param.String):
        if parameter.regex and not re.match(parameter.regex, given):
            raise DataError(f"{parameter.label} cannot be “{given[:30]}”.")
        return given
    values = (False, True) if isinstance(parameter, param.Boolean) else options_of(parameter)
    known = {written(value): value for value in values}
    several = isinstance(parameter, param.ListSelector)
    wanted = [part for part in given.split(",") if part] if several else [given]
    for part in wanted:
        if part not in known:
            raise DataError(f"{parameter.label} cannot be “{part[:30]}”.")
    return [value for key, value in known.items() if key in wanted] if several else known[given]


def setting_names(state: param.Parameterized | type[param.Parameterized]) -> list[str]:
    """Return the names of a state's settings, as declared. Those that begin with _ are private."""
    return [name for name in state.param if name != "name" and not name.startswith("_")]


def apply_settings(state: param.Parameterized, given: Mapping[str, Any]) -> list[str]:
    """Set values one by one in the order of declaration, and return a sentence for each that was refused.

    So a preset declared first is applied first, and a setting may change the bounds of later ones.
    """
    names = setting_names(state)
    refused = [f"There is no setting “{name[:30]}”." for name in given if name not in names]
    for name in names:
        if name in given:
            try:
                setattr(state, name, parsed(state.param[name], written(given[name])))
            except DataError as error:
                refused.append(str(error))
    return refused


def descriptions(state: type[param.Parameterized]) -> dict[str, str]:
    """Return each setting's label and help, with the values that it takes."""
    texts = {}
    for name in setting_names(state):
        parameter: Any = state.param[name]
        text = f"{parameter.label}. {parameter.doc or ''}".strip()
        if isinstance(parameter, param.Number) and parameter.bounds:
            text += " From {:,} to {:,}.".format(*parameter.bounds)
        elif isinstance(parameter, param.Selector) and len(parameter.objects) > 1:
            text += f" Choose from {', '.join(map(repr, parameter.objects))}."
        texts[name] = text
    return texts
