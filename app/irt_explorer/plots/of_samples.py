"""Plots of a simulated test before any model, with the truth that only a simulation knows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.of_data import TEST_CELLS
from irt_explorer.plots.of_item_recovery import ABILITIES, ABILITY, DIFFICULTY, SOLVING
from irt_explorer.plots.palette import INK, MARKERS, MODEL_STYLES, OMITTED_STYLE, TRUTH, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, cells, line, points, rule
from irt_explorer.plots.simulated import MOST_POINTS
from irtcore.arrays import Floats
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.models.options import check_choice
from irtcore.results.classical import classical_items, classical_scores
from irtcore.results.curves import score_curves
from irtcore.results.verdicts import most_points
from irtcore.simulation.sample import Sample

EXPECTED = Style("Expected with the blanks", INK, dash=(5, 3), width=1.6)
COMPLETE = TRUTH.named("Expected of complete data")
_CELLS = TEST_CELLS | {NOT_ADMINISTERED: Style("Not given", "#fbeec6")}
_MOST_ROWS = 100
_SHADE_LIMIT = 2
_CLOUDS = ("#33506f", "#b58a5a", "#7fb0c9", "#8d6a9f", "#6b7f4a", "#9a9a9a")


@public_plot
def sorted_answers(sample: Sample) -> Chart:
    """Plot the answers of 100 persons, sorted by their true ability and by the items' true difficulty.

    >>> plots.sorted_answers(sample)
    """
    data = sample.responses
    by_ability = np.argsort(sample.persons[sample.abilities[0]].to_numpy())
    persons = by_ability[np.linspace(0, data.n_persons - 1, min(data.n_persons, _MOST_ROWS)).astype(int)]
    items = np.argsort(sample.items["difficulty"].to_numpy(), kind="stable")
    dealt = "booklet" in sample.persons and "block" not in sample.items
    if dealt:
        persons = persons[np.argsort(sample.persons["booklet"].to_numpy()[persons], kind="stable")]
    values = data.values[np.ix_(persons, items)]
    codes = np.where(values == (data.n_categories - 1)[items], 2, values.clip(max=1))

    def ends(label: str, count: int, low: str, high: str) -> Axis:
        return Axis(label, 0.5, count + 0.5, ((0.5 + 0.06 * count, low), (0.5 + 0.94 * count, high)))

    x, y = (
        ends("Items by difficulty", len(items), "easy", "hard"),
        ends(
            "Booklet" if dealt else "Ability",
            len(persons),
            *(("first", "last") if dealt else ("low", "high")),
        ),
    )
    present = {code: style for code, style in _CELLS.items() if (codes == code).any()}
    empty = np.mean(data.values == NOT_ADMINISTERED)
    title = (
        f"{empty:.0%} of the cells are empty by design" if empty else f"The answers of {len(persons)} persons"
    )
    plot = Plot("response-matrix", title, x, y)
    return Chart.of(plot, cells(codes, present, x=[data.items[at] for at in items]))


@public_plot
def willingness(sample: Sample) -> Chart:
    """Plot the first 500 persons' true willingness to answer against their true ability.

    >>> plots.willingness(sample)
    """
    persons, ability = sample.persons.iloc[:MOST_POINTS], sample.abilities[0]
    clouds: dict[str, tuple[Any, str]] = {
        f"The first {len(persons)} persons": (persons, sample.propensities[0])
    }
    if len(sample.propensities) > 1:
        clouds = {f"Propensity {at}": (persons, name) for at, name in enumerate(sample.propensities, 1)}
    elif 1 < len(sample.groups) <= len(_CLOUDS):
        groups = persons.groupby("group", observed=True)
        clouds = {f"Group {name}": (members, sample.propensities[0]) for name, members in groups}
    drawn = [
        points(
            own[ability].to_numpy(),
            own[name].to_numpy(),
            Style(label, color, marker=marker),
            5,
            fill_alpha=0.55,
        )
        for (label, (own, name)), color, marker in zip(clouds.items(), _CLOUDS, MARKERS, strict=False)
    ]
    y = Axis("Willingness θ (logits)", -4, 4)
    return Chart.of(Plot("ability-propensity", "Ability and willingness to answer", ABILITY, y), drawn)


def _by_difficulty(sample: Sample, styles: Mapping[str, Style]) -> list[Series]:
    items, difficulty = classical_items(sample), sample.items["difficulty"].to_numpy()
    named = {"Item": sample.responses.items}
    return [
        points(difficulty, items[column].to_numpy(), style, 6, hover=named)
        for column, style in styles.items()
    ]


@public_plot
def item_means(sample: Sample) -> Chart:
    """Plot each item's mean score: in the complete data, among its answers, and with blanks scored wrong.

    >>> plots.item_means(sample)
    """
    styles = {
        "mean_complete": TRUTH,
        "mean_answered": MODEL_STYLES["ignore"],
        "mean_scored_wrong": MODEL_STYLES["incorrect"].named("Scored wrong"),
    }
    return Chart.of(
        Plot("item-means", "Each item's mean score", DIFFICULTY, SOLVING, 27), _by_difficulty(sample, styles)
    )


@public_plot
def who_answers(sample: Sample) -> Chart:
    """Plot, for each item, the mean true ability of those who answer it and of those who do not.

    >>> plots.who_answers(sample)
    """
    styles = {
        "ability_answered": TEST_CELLS[2].named("Answer it"),
        "ability_omitted": replace(OMITTED_STYLE, label="Do not", marker="square"),
    }
    plot = Plot("who-answers", "Who answers each item", DIFFICULTY, Axis("Mean true ξ (logits)", -2, 2), 27)
    return Chart.of(plot, rule(y=0), _by_difficulty(sample, styles))


def shaded_persons(sample: Sample, values: Floats, more: Mapping[str, Floats] | None = None) -> Series:
    """Return the first persons' values against their ability, coloured by their willingness."""
    shown = sample.persons.iloc[:MOST_POINTS]
    ability, propensity = shown[sample.abilities[0]].to_numpy(), shown[sample.propensities[-1]].to_numpy()
    look: dict[str, Any] = {"fill_color": shades(propensity, -_SHADE_LIMIT, _SHADE_LIMIT), "fill_alpha": 0.6}
    hover = {"Willingness θ": propensity} | {name: one[:MOST_POINTS] for name, one in (more or {}).items()}
    return points(ability, values[:MOST_POINTS], Style("Persons"), 4, hover=hover, legend=False, **look)


@public_plot
def simple_scores(sample: Sample, show: Literal["sum", "proportion", "difficulty"] = "sum") -> Chart:
    """Plot a score that needs no model against true ability, from blue (unwilling to answer) to red.

    `show` is the sum score, the proportion correct of the items answered, or their mean true difficulty.

    >>> plots.simple_scores(sample, "proportion")
    """
    check_choice("show", show, ("sum", "proportion", "difficulty"))
    scores, most, at = classical_scores(sample), most_points(sample.responses), ABILITIES[::2]
    if show == "difficulty":
        weighted = {"Weighted by the chance of answering": scores["answered_difficulty_weighted"].to_numpy()}
        y = Axis("Mean true β (logits)", -2.5, 2.5)
        return Chart.of(
            Plot("chosen-difficulty", "Difficulty of the items answered", ABILITY, y, 24),
            shaded_persons(sample, scores["answered_difficulty"].to_numpy(), weighted),
            rule(y=sample.items["difficulty"].mean(), style=TRUTH),
        )
    column, name, title, y = {
        "sum": ("sum_score", "sum-score", "Sum score", Axis("Points", -0.03 * most, 1.03 * most)),
        "proportion": (
            "proportion_correct",
            "proportion-correct",
            "Proportion correct of those answered",
            replace(SOLVING, low=-0.03, high=1.03),
        ),
    }[show]
    exact = score_curves(sample.design, at)
    return Chart.of(
        Plot(name, title, ABILITY, y, 24),
        shaded_persons(sample, scores[column].to_numpy()),
        line(at, exact[f"{show}_complete"].to_numpy(), COMPLETE),
        line(at, exact[column].to_numpy(), EXPECTED),
    )
