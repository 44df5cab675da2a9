"""Plots of points on a simulated test: one pupil's, and those of the class at a pass mark."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import INK, MUTED, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.rows import row_axis, row_labels
from irt_explorer.plots.series import band, handle, labels, line, points, rule, segments
from irt_explorer.plots.side_table import side_table
from irt_explorer.plots.simulated import sample_of, styled
from irt_explorer.tables import number, percent
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.distortions import YARDSTICK
from irtcore.results import binned_errors
from irtcore.results.answer_sheet import answer_sheet, sheet_points, typical_person
from irtcore.results.verdicts import Verdicts, most_points
from irtcore.simulation.draws import scattered

N_DOTS = 200
_JITTER = 0.44 * scattered(N_DOTS) - 0.1
_WRONG = Style("Wrong verdict", INK)
_MARK = Style("Pass mark", INK, dash=(5, 3), width=2)


def _points_axis(most: int, label: str = "Points") -> Axis:
    return Axis(f"{label} of {most}", -0.015 * most, 1.015 * most)


def ruler(
    rows: Mapping[Style, Floats | None],
    truth: float,
    most: int,
    twins: bool,
    luck: float = np.nan,
    choose: Callable[[int], object] | None = None,
) -> Chart:
    """Return a pin for each treatment's `sheet_points`. `choose` gets the row of a pin that is pointed at.

    `luck` is the RMSE of points with no blanks. Within it, one pupil says nothing of which treatment is best.
    """
    found = np.array([(np.nan, np.nan) if own is None else own for own in rows.values()]).reshape(-1, 2)
    now, sampled, places = found[:, 0], found[:, 1], np.arange(len(rows))
    y = row_axis("Treatment", ["Truth", *(style.label for style in rows)], first=-1)
    x = _points_axis(most)
    x = replace(x, label=f"{x.label}. The shading is chance error") if luck > 0 else x
    plot = Plot("pupil-points", "The pupil's points", x, y, max(18.5, 7 + 1.9 * (len(rows) + 1)))
    colors = np.array([style.color for style in rows], str)
    shapes: dict[str, Any] = {"marker": np.array([style.marker for style in rows], str)}
    words = [f"{style.label} {number(own, 1)}" for style, own in zip(rows, now, strict=True)]
    before = Style("As sampled", MUTED)
    pins = points(
        now, places, Style("Points"), 11, fill_color=colors, on_click=choose, legend=False, **shapes
    )
    ends = [np.append(truth, own) for own in (now, sampled if twins else now, np.full(len(rows), truth))]
    texts = [f"Truth {number(truth, 1)}", *words]
    return Chart.of(
        plot,
        band([truth - luck, truth + luck], [-2, -2], [len(rows)] * 2, TRUTH, fill_alpha=0.25, aid=True),
        rule(x=truth, style=TRUTH),
        segments(sampled if twins else truth, places, now, places, before, line_color=colors, aid=True),
        points(sampled, places, before, 9, fill_color="white", line_color=colors, **shapes)
        if twins
        else None,
        replace(pins, pointed=True),
        row_labels(plot, texts, ends, first=-1),
        legend=False,
    )


@public_plot
def pupil(comparison: Comparison, person: int | None = None, shift: float = 0.0) -> Chart:
    """Plot the points that each treatment gives one person of a simulated test, and their true points.

    `person` is a row, by default a typical one of ability 0. With `shift`, the pins are those of a twin who
    is so much more willing to answer, and the person's own are hollow. If `complete` is among the models, a
    band shows how far points typically miss with no blanks.

    >>> plots.pupil(comparison, shift=-1)
    """
    sample = sample_of(comparison)
    sheet = answer_sheet(sample, typical_person(sample) if person is None else person, shift)
    rows = {style: sheet_points(comparison[label], sheet) for label, style in styled(comparison).items()}
    luck = comparison.measures(YARDSTICK)["points_rmse"] if YARDSTICK in comparison.fits else np.nan
    return ruler(rows, sheet.true_points, most_points(sample.responses), sheet.differs, luck)


def class_rows(
    rows: Mapping[Style, Verdicts | None],
    most: int,
    by_rank: bool,
    move: Callable[[float], object] | None = None,
) -> Chart:
    """Return a row of dots for the truth and for each treatment. `move` gets the mark's drags."""
    y = row_axis("Treatment", ["Truth", *(style.label for style in rows)])
    plot = Plot(
        "class-points", "The class at the pass mark", _points_axis(most), y, max(47, 5.5 * len(y.names))
    )
    known = {place: (style, one) for place, (style, one) in enumerate(rows.items(), 1) if one is not None}
    if not known:
        return Chart(plot, message="Fitting…")
    first = next(iter(known.values()))[1]
    assert first.true_points is not None
    # Evenly spread over the true points, so that the dots' shares are close to those of all persons.
    drawn = min(N_DOTS, len(first.points))
    spread = (np.arange(drawn) + 0.5) / drawn
    dots = np.argsort(first.true_points)[(spread * len(first.points)).astype(int)]

    def row(place: int, style: Style, values: Floats) -> Drawn:
        return points(
            values,
            np.full(drawn, place),
            style,
            5.5,
            dodge_y=_JITTER[:drawn],
            fill_alpha=0.5 if place else 0.8,
            legend=False,
        )

    true = first.rates
    names = [f"Truth: {number(true['points_true'], 1)} points", *y.names[1:]]
    shares = [f"{percent(true['pass_rate_true'], 0)} should pass", *["not fitted"] * len(rows)]
    series, wrong = [row(0, TRUTH, first.true_points[dots])], [np.empty((3, 0))]
    for place, (style, one) in known.items():
        rates = one.rates
        names[place] += f": {number(rates['points'], 1)} points"
        shares[place] = f"{percent(rates['wrong_verdict'], 0)} misjudged"
        if len(one.points) == len(first.points):  # Otherwise its fit is still that of another sample.
            series.append(row(place, style, one.points[dots]))
            wrong.append(
                np.array([one.points[dots], np.full(drawn, place), _JITTER[:drawn]])[:, one.wrong[dots]]
            )
    x, places, jitter = np.hstack(wrong)
    marks, marked = [first.true_mark, *(one.mark for _, one in known.values())], np.array([0, *known])
    mark = replace(_MARK, color=TRUTH.color, width=1.2) if by_rank else _MARK
    sides: dict[str, Any] = {"text_align": np.repeat(["left", "right"], len(names))}
    return Chart.of(
        plot,
        series,
        points(x, places, _WRONG, 5.5, dodge_y=jitter, fill_alpha=0.85),
        handle(first.true_mark, mark, move) if move else rule(x=first.true_mark, style=mark),
        segments(marks, marked - 0.2, marks, marked + 0.44, _MARK, line_width=2.5, aid=True)
        if by_rank
        else None,
        labels(
            np.repeat([0, most], len(names)),
            np.tile(np.arange(len(names)) - 0.16, 2),
            names + shares,
            y_offset=0,
            **sides,
        ),
    )


@public_plot
def verdicts(comparison: Comparison, points: float | None = None, *, best: float | None = None) -> Chart:
    """Plot the points of 200 persons of a simulated test under each treatment, and the wrong verdicts.

    The pass mark is a number of `points`, by default half, or the share `best` of the persons. The figures
    beside the rows are those of all persons.

    >>> plots.verdicts(comparison, best=0.25)
    """
    judged, most = (
        partial(comparison.verdicts, points=points, best=best),
        most_points(sample_of(comparison).responses),
    )
    return class_rows(
        {style: judged(label) for label, style in styled(comparison).items()}, most, best is not None
    )


def error_lines(rows: Mapping[Style, tuple[pd.DataFrame, float] | None], most: int) -> Chart:
    """Return the chart of each treatment's `point_errors`."""
    known = {style: one for style, one in rows.items() if one is not None}
    x = replace(_points_axis(most, "True points"), high=1.12 * most)
    y = Axis("Estimate − truth (points)", -0.4 * most, 0.4 * most)
    plot = Plot("points-error", "How far the points miss", x, y, 33)
    return Chart.of(
        plot,
        line([0, 0.85 * most], [0, 0], TRUTH, aid=True, legend=False),
        [line(one["value"].to_numpy(), one["error"].to_numpy(), style) for style, (one, _) in known.items()],
        side_table(plot, "RMSE", {style: number(rmse, 1) for style, (_, rmse) in known.items()}),
    )


def point_errors(comparison: Comparison, label: str) -> tuple[pd.DataFrame, float]:
    """Return the mean errors by tenths of the true points, and the RMSE."""
    return binned_errors.points_error(comparison.verdicts(label)), comparison.measures(label)["points_rmse"]


@public_plot
def points_error(comparison: Comparison) -> Chart:
    """Plot each treatment's estimated minus true points, by tenths of the persons' true points, and its RMSE.

    >>> plots.points_error(comparison)
    """
    rows = {style: point_errors(comparison, label) for label, style in styled(comparison).items()}
    return error_lines(rows, most_points(sample_of(comparison).responses))
