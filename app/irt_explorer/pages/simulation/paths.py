"""The parts of a Model tab: circles, boxes and arrows for path diagrams, and equations."""

import math

from markupsafe import Markup

from irt_explorer.ui.markup import Content, equation, tag
from irtcore.models.entries import Model

Point = tuple[float, float]

RADIUS, LATENT_Y, OBSERVED_Y = 19, 62, 150
_HALF_BOX = 16


def _head(tip: Point, source: Point) -> Markup:
    angle = math.atan2(source[1] - tip[1], source[0] - tip[0])
    corners = [
        (tip[0] + 7 * math.cos(angle + turn), tip[1] + 7 * math.sin(angle + turn)) for turn in (-0.4, 0.4)
    ]
    return tag("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, *corners)))


def toward(start: Point, end: Point, distance: float) -> Point:
    share = distance / math.dist(start, end)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def arrow(
    start: Point, end: Point, kind: str = "path", bend: Point | None = None, both: bool = False
) -> Markup:
    via = bend or toward(start, end, 1)
    path = tag("path", d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*start, *via, *end))
    return tag("g", path, _head(end, via), _head(start, via) if both else None, class_=kind)


def word(at: Point, *words: Content, kind: str | None = None) -> Markup:
    return tag("text", words, x=at[0], y=at[1], class_=kind)


def circle(at: Point, symbol: str) -> Content:
    return [tag("circle", cx=at[0], cy=at[1], r=RADIUS), word(at, symbol, kind="symbol")]


def box(at: Point, *words: Content, half: float = _HALF_BOX) -> Content:
    return [tag("rect", x=at[0] - half, y=at[1] - 13, width=2 * half, height=26, rx=2), word(at, *words)]


def observed(centre: float, symbol: str, caption: str, caption_y: float) -> tuple[list[Point], Content]:
    """Return the tops of three boxes, and their drawing."""
    places = [centre - 48, centre, centre + 48]
    boxes = [
        box((x, OBSERVED_Y), symbol, tag("tspan", index, dy=4, class_="index"))
        for x, index in zip(places, "1ik", strict=True)
    ]
    return [(x, OBSERVED_Y - 13) for x in places], [
        boxes,
        word((centre, caption_y), caption, kind="caption"),
    ]


def loadings(latent: Point, tops: list[Point], kind: str = "path") -> Content:
    return [arrow(toward(latent, top, RADIUS), top, kind) for top in tops]


def diagram(model: Model, parts: Content, top: float, bottom: float, width: float = 340) -> Markup:
    view, label = f"0 {top} {width} {bottom - top}", f"Path diagram: {model.label}"
    return tag("svg", parts, viewBox=view, class_="paths", role="img", aria_label=label)


def equations(model: Model) -> Markup:
    """Return a model's equations, each on its own line."""
    return tag("div", [equation(part) for part in model.equation.split(r", \quad ")], class_="equations")
