"""The positions at which a step's sliders are recorded."""

import math
from dataclasses import dataclass
from typing import Any

import param

from irt_explorer.lessons.lesson import MOST_SLIDERS, Exercise, Part
from irt_explorer.lessons.stages import STAGES, sliders_of, staged
from irt_explorer.ui.settings import options_of, written
from irt_explorer.ui.tables import number

_MOST_INTERVALS = {(True, 1): 16, (True, 2): 6, (False, 1): 32, (False, 2): 16}
"""By whether each position takes a fit, and by the number of sliders."""


@dataclass(frozen=True)
class Track:
    """One setting, and the values that it can take in the exported course."""

    name: str
    label: str
    values: list[Any]
    shown: list[str]
    start: int
    """The position at which the step has it."""
    ordered: bool


def _spaced(parameter: Any, most: int) -> list[Any]:
    """Return round values within a slider's bounds, on its own steps."""
    low, high = parameter.bounds
    widths = [round(factor * 10.0**power, 9) for power in range(-3, 7) for factor in (1, 2, 2.5, 5)]
    on_steps = [width for width in widths if round(width / parameter.step, 6).is_integer()] or widths
    width = next(width for width in [*on_steps, high - low] if high - low <= most * width + 1e-9)
    counts = range(math.ceil(round(low / width, 6)), math.floor(round(high / width, 6)) + 1)
    kind = int if isinstance(parameter, param.Integer) else float
    return [kind(round(count * width, 9)) for count in counts]


def _shown(parameter: Any, value: Any) -> str:
    if isinstance(parameter, param.Number):
        percent = bool((parameter.metadata or {}).get("percent"))
        scaled = round(value * 100 if percent else value, 3)
        return number(scaled, len(written(scaled).partition(".")[2])) + "%" * percent
    if isinstance(parameter, param.Boolean):
        return "Yes" if value else "No"
    labels = options_of(parameter)
    return ", ".join(labels[one] for one in value) if isinstance(value, list) else labels[value]


def tracks_of(part: Part) -> list[Track]:
    """Return a part's sliders. Those of an exercise can reach its solution."""
    solution = part.solution if isinstance(part, Exercise) else {}
    start, solved = staged(part.scene), staged(part.scene, **solution)
    names = sorted(sliders_of(part), key=lambda name: name not in solution)[
        : max(MOST_SLIDERS, len(solution))
    ]
    tracks = []
    for name in sliders_of(part):
        if name not in names:
            continue
        parameter, needed = start.param[name], [getattr(start, name), getattr(solved, name)]
        if ordered := isinstance(parameter, param.Number):
            most = _MOST_INTERVALS.get((STAGES[part.scene.page].costly, len(names)))
            values = sorted({*needed, *(_spaced(parameter, most) if most else ())})
        elif isinstance(parameter, param.ListSelector):
            values = needed[: 1 + (needed[0] != needed[1])]
        else:
            values = [False, True] if isinstance(parameter, param.Boolean) else list(options_of(parameter))
        shown = [_shown(parameter, value) for value in values]
        label = f"{parameter.label} {(parameter.metadata or {}).get('symbol', '')}".strip()
        tracks.append(Track(name, label, values, shown, values.index(needed[0]), ordered))
    return tracks
