"""The Data tab: the sample itself, before any model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer import plots
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.axes import ABILITY, DIFFICULTY, counting
from irt_explorer.pages.simulation.views import MOST_POINTS, reason
from irt_explorer.pages.simulation.work import Draw
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import (
    MODEL_STYLES,
    NOT_REACHED_STYLE,
    OMITTED_STYLE,
    TRUTH,
    Style,
    nth_style,
)
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.plots.series import bars, cells, points, rule
from irt_explorer.ui.markup import Content, columns, text
from irtcore.data.missingness import describe_missingness
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.data.tetrachoric import indicator_structure
from irtcore.errors import DataError
from irtcore.results.classical import classical_items, omitted_correct
from irtcore.simulation.sample import Sample
from irtcore.wording import counted, listing

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

_PARTLY, _CORRECT = 1, 2
_CELLS = {
    _CORRECT: Style("Correct", "#17406e"),
    _PARTLY: Style("Partly correct", "#5b8fc7"),
    0: Style("Wrong", "#b9d5f0"),
    OMITTED: OMITTED_STYLE,
    NOT_REACHED: NOT_REACHED_STYLE,
    NOT_ADMINISTERED: Style("Not administered", "#f3f4f6"),
}
_MOST_ROWS = 100
_N_EIGENVALUES = 8
_HEIGHT = 30

_MATRIX = Plot(
    "response-matrix",
    "The answers, sorted",
    Axis("Items by difficulty"),
    Axis("Persons by ability"),
    _HEIGHT,
)
_LATENT = Plot(
    "ability-propensity",
    "Ability and the propensity to answer",
    ABILITY,
    Axis("Propensity θ (logits)", -4, 4),
    _HEIGHT,
)
_MEANS = Plot(
    "item-means", "Each item's mean score", DIFFICULTY, Axis("Share correct", 0, 1, percent=True), 27
)
_WHO = Plot("who-answers", "Who answers each item", DIFFICULTY, Axis("Mean true ξ (logits)", -2, 2), 27)
_SCREE = Plot(
    "scree",
    "Scree plot of skipping",
    Axis("Tetrachoric component", 0.5, _N_EIGENVALUES + 0.5),
    Axis("Eigenvalue", 0, 16),
    27,
)
_LOADINGS = Plot(
    "indicator-loadings", "Loadings of skipping", Axis("Component 1", -1, 1), Axis("Component 2", -1, 1), 27
)


@dataclass(frozen=True)
class Facts:
    """Shares of all cells, and of the omitted ones."""

    omitted: float
    not_reached: float
    not_administered: float
    omitted_correct: float


def facts_of(draw: Draw) -> Facts:
    values = draw.sample.responses.values
    shares = [
        np.count_nonzero(values == kind) / values.size for kind in (OMITTED, NOT_REACHED, NOT_ADMINISTERED)
    ]
    return Facts(shares[0], shares[1], shares[2], omitted_correct(draw.sample))


def _told(facts: Facts) -> Content:
    kinds = {
        "omitted": facts.omitted,
        "not reached": facts.not_reached,
        "not administered": facts.not_administered,
    }
    shares = [f"{share:.0%} are {kind}" for kind, share in kinds.items() if share]
    if not shares:
        return text("In this sample every item is answered.")
    lost = (
        f" Of the omitted answers, {facts.omitted_correct:.0%} would have been correct."
        if facts.omitted
        else ""
    )
    return text(f"Of this sample's cells, {listing(shares)}.{lost}")


def facts_view(page: "MissingResponses") -> Content:
    return page.compute("facts", facts_of, page.draw, label="Sample").show(_told)


@dataclass(frozen=True, eq=False)
class Pictures:
    matrix: Plot
    by_item: Plot
    series: dict[str, Drawn]
    """By plot."""


def _matrix(sample: Sample) -> tuple[Plot, Drawn]:
    data = sample.responses
    by_ability = np.argsort(sample.persons[sample.abilities[0]].to_numpy())
    persons = by_ability[np.linspace(0, data.n_persons - 1, min(data.n_persons, _MOST_ROWS)).astype(int)]
    items = np.argsort(sample.items["difficulty"].to_numpy(), kind="stable")
    values = data.values[np.ix_(persons, items)]
    codes = np.where(values == (data.n_categories - 1)[items], _CORRECT, values.clip(max=_PARTLY))

    def ends(axis: Axis, count: int, low: str, high: str) -> Axis:
        return Axis(axis.label, 0.5, count + 0.5, ((0.5 + 0.06 * count, low), (0.5 + 0.94 * count, high)))

    x, y = ends(_MATRIX.x, len(items), "easy", "hard"), ends(_MATRIX.y, len(persons), "low", "high")
    present = {code: style for code, style in _CELLS.items() if (codes == code).any()}
    return Plot(_MATRIX.name, f"The answers of {len(persons)} persons", x, y, _HEIGHT), cells(codes, present)


def _latent(sample: Sample) -> Drawn:
    persons = sample.persons.iloc[:MOST_POINTS]
    ability = persons[sample.abilities[0]].to_numpy()
    clouds: dict[str, tuple[Any, Any]] = {}
    if len(sample.propensities) > 1:
        clouds = {
            f"Propensity {at}": (ability, persons[name]) for at, name in enumerate(sample.propensities, 1)
        }
    elif 1 < len(sample.groups) <= 6:
        for name, members in persons.groupby("group", observed=True):
            clouds[f"Group {name}"] = members[sample.abilities[0]], members[sample.propensities[0]]
    else:
        clouds[f"The first {len(persons)} persons"] = ability, persons[sample.propensities[0]]
    return [
        points(np.asarray(x), np.asarray(y), nth_style(at, label), 5, fill_alpha=0.5)
        for at, (label, (x, y)) in enumerate(clouds.items())
    ]


def pictures_of(draw: Draw) -> Pictures:
    sample = draw.sample
    data, items = sample.responses, classical_items(sample)
    matrix, answers = _matrix(sample)
    rates = describe_missingness(data).by_item
    omitted, cut_off = rates["omitted"].to_numpy(), rates["not reached"].to_numpy()
    places, named = np.arange(1, data.n_items + 1), {"Item": data.items}
    difficulty = sample.items["difficulty"].to_numpy()

    def by_difficulty(column: str, style: Style) -> Drawn:
        return points(difficulty, items[column].to_numpy(), style, 6, hover=named)

    series = {
        matrix.name: answers,
        _LATENT.name: _latent(sample),
        "missing-by-item": [
            bars(places, omitted, _CELLS[OMITTED], hover=named),
            bars(places, omitted + cut_off, _CELLS[NOT_REACHED], bottom=omitted, hover=named)
            if cut_off.any()
            else None,
        ],
        _MEANS.name: [
            by_difficulty("mean_complete", TRUTH),
            by_difficulty("mean_answered", MODEL_STYLES["ignore"]),
            by_difficulty("mean_scored_wrong", MODEL_STYLES["incorrect"].named("Scored wrong")),
        ],
        _WHO.name: [
            rule(y=0),
            by_difficulty("ability_answered", Style("Answer it", _CELLS[_CORRECT].color)),
            by_difficulty("ability_omitted", Style("Do not", _CELLS[OMITTED].color, marker="square")),
        ],
    }
    x, y = counting("Item, in the test's order", 1, data.n_items), Axis("Share missing", 0, 1, percent=True)
    return Pictures(matrix, Plot("missing-by-item", "Missing rate by item", x, y, _HEIGHT), series)


@dataclass(frozen=True, eq=False)
class Scree:
    n_dimensions: int
    series: dict[str, Drawn]


def scree_of(draw: Draw) -> Scree:
    found = indicator_structure(draw.sample.responses)
    if len(found.eigenvalues) < 3:
        raise DataError("Too few items are omitted often enough for their skipping to be correlated.")
    drawn = {_SCREE.name: plots.scree.chart(found), _LOADINGS.name: plots.loadings.chart(found)}
    return Scree(found.n_dimensions, {name: one.series for name, one in drawn.items()})


def _chart(plot: Plot, result: Result[Any], title: Content = None) -> Content:
    drawn = result.series(lambda value: flattened(value.series[plot.name]))
    return chart(plot, drawn, title=title, message=reason(result))


def data_tab(page: "MissingResponses") -> Content:
    drawn = page.compute("data", pictures_of, page.draw, label="Data")
    scree = page.compute("scree", scree_of, page.draw, label="Scree plot")
    count = f"Scree of skipping: {counted(scree.value.n_dimensions, 'dimension')}" if scree.value else None
    return [
        facts_view(page),
        drawn.show(
            lambda value: columns(
                _chart(value.matrix, drawn), _chart(_LATENT, drawn), _chart(value.by_item, drawn)
            )
        ),
        columns(
            _chart(_MEANS, drawn), _chart(_WHO, drawn), _chart(_SCREE, scree, count), _chart(_LOADINGS, scree)
        ),
    ]
