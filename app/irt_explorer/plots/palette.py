"""Colours that colour-blind readers can tell apart, each with a dash and a marker as a second cue.

The first hues are from Okabe & Ito (2008) and Paul Tol's muted scheme. No palette keeps eighteen apart for
every reader, so the later ones lean on the second cue.
"""

from collections.abc import Iterable
from colorsys import hls_to_rgb, rgb_to_hls
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, cycle

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS, RATING_MODELS, TREATMENTS

INK, MUTED, GRID, ACCENT = "#1d2733", "#566270", "#edf0f3", "#1f5fa8"
PAPER, DARK_PAPER = "#ffffff", "#15191e"

_OKABE_ITO = ["#0072b2", "#d55e00", "#e69f00", "#b8559b", "#009e73"]  # The purple is darkened for thin lines.
_MUTED = ["#332288", "#56b4e9", "#882255", "#999933", "#117733", "#cc6677"]
_COLORS = [*_OKABE_ITO, *_MUTED, "#7b3294", "#ee3377", "#5f7f00", "#44aa99", "#b2182b", "#3f6f7f", "#8c510a"]
"""None is black, which marks wrong verdicts and trends."""
_DASHES = ((6, 3), (16, 3), (2, 3), (9, 3, 2, 3), (), (4, 7), (12, 3, 2, 3, 2, 3))
MARKERS = {
    "circle": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "square": "M-3.5-3.5h7v7h-7z",
    "diamond": "M0-5l4 5-4 5-4-5z",
    "plus": "M-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "hex": "M-4.5 0l2.2-4h4.6l2.2 4-2.2 4h-4.6z",
    "star": "M0-5l1.3 3.3 3.5.2-2.7 2.2.9 3.4L0 2.2l-3 1.9.9-3.4-2.7-2.2 3.5-.2z",
}
"""Outlines for legends. The triangle is kept for points beyond the axes."""


@dataclass(frozen=True)
class Style:
    label: str
    color: str = INK
    dash: tuple[int, ...] = ()
    marker: str = "circle"
    width: float = 2.2

    def named(self, label: str) -> "Style":
        return replace(self, label=label)


TRUTH = Style("Truth", "#a9b0b8", width=4)
GUIDE = Style("", "#a9b0b8", dash=(3, 3), width=1)
"""For zero lines and other aids, which stay out of the legend."""
OMITTED_STYLE = Style("Omitted", "#f2a93b")
NOT_REACHED_STYLE = Style("Not reached", "#a8323e", (6, 3), "square")

_CYCLE = [Style("", *cues) for cues in zip(_COLORS * 4, cycle(_DASHES), cycle(MARKERS))]


def nth_style(position: int, label: str) -> Style:
    """Return a style for a group, level or anything else that is not a model."""
    return _CYCLE[position % len(_CYCLE)].named(label)


def _model_styles() -> dict[str, Style]:
    styles: dict[str, Style] = {}
    for family, first in ((TREATMENTS, MAIN_TREATMENTS), (RATING_MODELS, MAIN_RATING_MODELS)):
        yardsticks = [name for name in family if getattr(family[name], "omitted", None) == "restored"]
        others = [name for name in dict.fromkeys([*first, *family]) if name not in yardsticks]
        styles |= {name: Style(family[name].label, "#5b6570", (1, 3)) for name in yardsticks}
        styles |= {name: nth_style(position, family[name].label) for position, name in enumerate(others)}
    return styles


MODEL_STYLES = _model_styles()
_KNOWN = MODEL_STYLES | {style.label: style for style in MODEL_STYLES.values()}


def model_styles(labels: Iterable[str]) -> dict[str, Style]:
    """Return a style for each label of a comparison: a model's own, or for another label a spare colour."""
    spare = count(len(_COLORS) - 1, -1)
    return {label: _KNOWN.get(label) or nth_style(next(spare), str(label)) for label in labels}


def label_of(model: str) -> str:
    """Return the label of a model of the catalogue. Any other name is its own label."""
    return model_styles([model])[model].label


_DIVERGING = np.array([[33, 82, 160], [86, 160, 214], [134, 124, 160], [232, 150, 46], [178, 58, 20]])
_SHADES = np.array(
    [
        "#" + "".join(f"{round(np.interp(at, range(5), channel)):02x}" for channel in _DIVERGING.T)
        for at in np.linspace(0, 4, 61)
    ]
)


def shades(values: ArrayLike, low: float, high: float) -> list[str]:
    """Return a colour for each value, from blue at `low` to red at `high`."""
    position = np.interp(np.nan_to_num(values, nan=(low + high) / 2), (low, high), (0, len(_SHADES) - 1))
    return _SHADES[position.round().astype(int)].tolist()


def swatch(style: Style, line: bool = True, marker: bool = True, area: bool = False) -> Markup:
    """Return a small picture of a style, for legends and tables."""
    # Without the label, which may come from a visitor's file and must not stay in a shared cache.
    return _swatch(style.color, style.dash, style.marker, style.width, line, marker, area)


@lru_cache(maxsize=512)
def _swatch(color: str, gaps: tuple[int, ...], shape: str, width: float, *parts: bool) -> Markup:
    line, marker, area = parts
    half = 13 if line else 6
    stroke = f'stroke-width="{min(width, 3.5)}" stroke-dasharray="{" ".join(map(str, gaps)) or "none"}"'
    paths = [
        *([f'<path d="M-{half} 0H{half}" stroke="{{0}}" {stroke}></path>'] if line else []),
        *([f'<path d="{MARKERS[shape]}" fill="{{0}}"></path>'] if marker else []),
        *(['<path d="M-5-5h10v10h-10z" fill="{0}"></path>'] if area else []),
    ]
    box = f'viewBox="-{half} -6 {2 * half} 12" width="{2 * half}" height="12"'
    return Markup(f'<svg class="swatch" {box} aria-hidden="true">{"".join(paths)}</svg>').format(color)


def model_label(name: str) -> Markup:
    """Return a model's swatch and label, for the head of a row."""
    style = model_styles([name])[name]
    return Markup('<span class="keyed">{}{}</span>').format(swatch(style), style.label)


_ON_DARK = {INK: "#e6eaef", MUTED: "#a7b1bd", GRID: "#2a313a", PAPER: DARK_PAPER, "white": DARK_PAPER}
_ON_DARK |= {TRUTH.color: "#747d88", "#111111": "#f2f2f2"}
_LEAST_CONTRAST = 4.0


def contrast(first: str, second: str) -> float:
    """Return the contrast ratio of two colours written as "#rrggbb", as WCAG 2 defines it."""
    channels = np.array([list(bytes.fromhex(color[1:])) for color in (first, second)]) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    low, high = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return float((high + 0.05) / (low + 0.05))


@lru_cache(maxsize=512)
def on_dark(color: str) -> str:
    """Return the colour that takes the place of this one on `DARK_PAPER`: the same hue, light enough."""
    if color in _ON_DARK or not color.startswith("#"):
        return _ON_DARK.get(color, color)
    hue, lightness, saturation = rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(color[1:])))
    while contrast(color, DARK_PAPER) < _LEAST_CONTRAST:
        lightness += 0.02
        color = "#" + bytes(round(255 * one) for one in hls_to_rgb(hue, lightness, saturation)).hex()
    return color
