"""The Item curves tab: the exact curve that each treatment aims at, and the one that it fits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from irt_explorer.pages.missing.axes import ABILITIES, ABILITY, SCALE, SOLVING
from irt_explorer.pages.simulation.views import small_multiples
from irt_explorer.plots.chart import chart, legend_of
from irt_explorer.plots.palette import INK, MODEL_STYLES, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.plots.series import line
from irt_explorer.ui.markup import Content, columns, text
from irtcore.arrays import Floats
from irtcore.models.catalogue import TREATMENTS
from irtcore.models.treatments.missing_cells import default_rule
from irtcore.results.curves import item_curves, target_curve
from irtcore.simulation.missing import MissingDesign

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

_TARGETS = Plot("target-curves", "The exact curve that each treatment aims at", ABILITY, SOLVING, 33)
_CATEGORIES = Plot(
    "answer-categories", "What becomes of the item", ABILITY, Axis("Probability", 0, 1, percent=True), 33
)
_ANSWERED = Style("Answered, P(D = 1)", INK, dash=(6, 3), width=1.5)
_OUTCOMES = {
    "omitted": Style("Omitted", "#c88a00", dash=(2, 3)),
    "not_reached": Style("Not reached", "#7a5c99", dash=(1, 2)),
    "wrong": Style("Wrong", "#5b8fc7", dash=(9, 3, 2, 3)),
    "correct": Style("Correct", "#17406e"),
}
_AIMED_AT = Style("Aimed at", INK, dash=(2, 2), width=1.4)


@dataclass(frozen=True, eq=False)
class Exact:
    curves: dict[str, Floats]
    targets: dict[str, Floats]
    """By treatment."""


def exact_curves(
    design: MissingDesign, position: int, models: list[str], credit: float, rule: str | None
) -> Exact:
    rules = {model: rule or default_rule(TREATMENTS[model]) for model in models}
    tables = {
        one: item_curves(design, position, ABILITIES, credit, one)
        for one in {"like-omitted", *rules.values()}
    }
    return Exact(
        {name: tables["like-omitted"][name].to_numpy() for name in ("true", "answered", *_OUTCOMES)},
        {model: target_curve(tables[one], model).to_numpy() for model, one in rules.items()},
    )


def _truth(exact: Exact) -> Drawn:
    return line(ABILITIES, exact.curves["true"], TRUTH, line_width=6)


def _targets(exact: Exact) -> Drawn:
    return [
        _truth(exact),
        [line(ABILITIES, curve, MODEL_STYLES[model]) for model, curve in exact.targets.items()],
    ]


def _categories(exact: Exact) -> Drawn:
    styles = {"answered": _ANSWERED, **_OUTCOMES}
    styles = {name: style for name, style in styles.items() if exact.curves[name].any()}
    return [_truth(exact), [line(ABILITIES, exact.curves[name], style) for name, style in styles.items()]]


def curves_tab(page: "MissingResponses") -> Content:
    state = page.state
    settings = state.item - 1, list(state.models), state.credit, state.options.get("score_not_reached")
    exact = page.compute("curves", exact_curves, state.design, *settings, label="Exact curves", pace="exact")

    def behind(model: str) -> Drawn:
        return exact.series(
            lambda value: flattened(
                [
                    _truth(value),
                    line(ABILITIES, value.targets[model], _AIMED_AT) if model in value.targets else None,
                ]
            )
        )

    name = state.design.process.names[state.item - 1]
    keys = [
        line([], [], style)
        for style in (TRUTH, _AIMED_AT, Style("Fitted, in the treatment's colour", width=2.2))
    ]
    return [
        text(
            f"Item {name}. The first row is exact, and needs no sample. "
            "A treatment that aims beside the truth stays biased in any sample."
        ),
        columns(
            chart(_TARGETS, exact.series(lambda value: flattened(_targets(value))), message=exact.error),
            chart(
                _CATEGORIES, exact.series(lambda value: flattened(_categories(value))), message=exact.error
            ),
        ),
        small_multiples(
            "curve",
            SCALE,
            Axis("Share correct", 0, 1, percent=True),
            page.treated,
            lambda outcome, style: line(ABILITIES, outcome.view.curve, style, line_dash=[]),
            behind,
            height=24,
        ),
        legend_of(keys),
    ]
