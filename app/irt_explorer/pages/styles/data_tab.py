"""The Data tab: the answers themselves, and the persons behind them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.pages.simulation.views import MOST_POINTS
from irt_explorer.pages.simulation.work import Draw
from irt_explorer.pages.styles.axes import TRAIT, categories, style_axis
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import Style, nth_style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, bars, cells, points
from irt_explorer.ui.markup import Content, columns, text
from irtcore.data.category_use import category_use
from irtcore.data.responses import OMITTED
from irtcore.results.style_effects import true_styles
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

_HEIGHT = 36
_MOST_ROWS = 150
_MOST_GROUPS = 6
_ALL = Style("All persons", "#566270")
_SCALE = np.array([[33, 82, 160], [146, 190, 222], [240, 238, 232], [243, 180, 128], [150, 44, 16]])
"""From disagreeing to agreeing. The ends are dark, so that extreme answers stand out without colour too."""


@dataclass(frozen=True, eq=False)
class Pictures:
    charts: dict[Plot, list[Series]]
    facts: str


def _answer_styles(count: int) -> dict[int, Style]:
    places = np.linspace(0, len(_SCALE) - 1, count)
    colours = np.column_stack([np.interp(places, range(len(_SCALE)), part) for part in _SCALE.T]).astype(int)
    return {k: Style(str(k + 1), "#{:02x}{:02x}{:02x}".format(*colour)) for k, colour in enumerate(colours)}


def _matrix(sample: Sample, order: np.ndarray) -> tuple[Plot, list[Series]]:
    data = sample.responses
    rows = order[np.linspace(0, data.n_persons - 1, min(data.n_persons, _MOST_ROWS)).astype(int)]
    looks = _answer_styles(sample.design.n_categories)
    if sample.design.missing:
        looks[OMITTED] = Style("Omitted", "#a9b0b8")
    ticks = tuple(enumerate(data.items, 1))[:: 1 + data.n_items // 16]
    x = Axis("Item", 0.5, data.n_items + 0.5, ticks, slanted=True)
    y = Axis(
        "Persons, by style", 0.5, len(rows) + 0.5, ((0.06 * len(rows), "low"), (0.95 * len(rows), "high"))
    )
    return Plot("response-matrix", f"The answers of {len(rows)} persons", x, y, _HEIGHT), [
        cells(data.values[rows], looks)
    ]


def pictures(draw: Draw, at: int, axis: Axis) -> Pictures:
    sample, count = draw.sample, draw.design.n_categories
    style, trait = true_styles(sample).to_numpy()[:, at], sample.persons[sample.abilities[0]].to_numpy()
    use = category_use(sample.responses)
    shares, members, looks = [use.overall.to_numpy()], np.zeros(len(style), int), [_ALL]
    if 1 < len(sample.groups) <= _MOST_GROUPS:
        shares, members = use.by_group.to_numpy(), draw.design.members(len(style))
        looks = [nth_style(5 + g, f"Group {name}") for g, name in enumerate(sample.groups.index)]
    width, clouds, counts = 0.8 / len(looks), [], []
    for g, look in enumerate(looks):
        [shown] = np.nonzero(members[:MOST_POINTS] == g)
        clouds.append(points(trait[shown], style[shown], look, 5, fill_alpha=0.55, legend=len(looks) > 1))
        counts.append(
            bars(
                np.arange(count) + width * (g + 0.5) - 0.4,
                shares[g],
                look,
                0.93 * width,
                legend=len(looks) > 1,
            )
        )
    matrix, answers = _matrix(sample, np.argsort(style, kind="stable"))
    share = Axis("Share of answers", 0, 0.6, percent=True)
    extreme, midpoint, agree = use.persons.mean()
    middle = f", {midpoint:.0%} are the midpoint" if count % 2 else ""
    return Pictures(
        {
            matrix: answers,
            Plot("trait-style", "Trait and style", TRAIT, axis, _HEIGHT): clouds,
            Plot("category-use", "Use of the categories", categories(count), share, _HEIGHT): counts,
        },
        f"Of a person's answers, on average {extreme:.0%} are extreme{middle} and {agree:.0%} agree.",
    )


def data_tab(page: "ResponseStyles") -> Content:
    result = page.compute(
        "pictures", pictures, page.draw, page.state.shown - 1, style_axis(page.state), label="Sample"
    )

    def view(value: Pictures) -> Content:
        return [text(value.facts), columns(chart(plot, drawn) for plot, drawn in value.charts.items())]

    return result.show(view)
