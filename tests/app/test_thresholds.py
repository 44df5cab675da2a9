import io
import itertools
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from irt_explorer.pages.thresholds.state import ThresholdsState
from irt_explorer.ui.settings import written
from irtcore import RATING_MODELS
from irtcore.results.shift_forms import shift_form
from tests.app.visitor import Visitor


def test_styles_and_shifts_stay_in_step():
    state = ThresholdsState()
    state.param.update(ers=0.5, mrs=1.0, ars=-1.5)
    assert state.shifts == (-0.5, 1, -2.5, 0.5)
    state.shift_4 = 1.5
    assert (state.ers, state.mrs, state.ars) == (1, 1, -1.5)
    state.ers = 0.0  # What no style explains is kept.
    assert state.shifts == (0.5, 1, -2.5, 0.5)
    state.param.update(shift_2=4.0, shift_3=4.0)
    assert state.ars == 8
    assert ThresholdsState().param.ars.bounds == (-2, 2)


def test_styles_carry_over_to_another_number_of_categories():
    state = ThresholdsState()
    state.param.update(mrs=1.0, ars=0.5)
    state.n_categories = 7
    assert state.shifts == (-1, 0, 1, -0.5, 0, 1)
    state.n_categories = 4
    assert state.shifts == (-1, 0.5, 1)


def test_midpoint_responding_outlasts_a_scale_without_a_midpoint():
    direct, indirect = ThresholdsState(), ThresholdsState()
    for state, counts in ((direct, [7]), (indirect, [6, 7])):
        state.param.update(mrs=1.0, other_2=0.5, other_3=-0.5)
        for count in counts:
            state.n_categories = count
    assert indirect.shifts == direct.shifts == (-1, 0, 1, -1, 0, 1)
    assert indirect.other_shifts == direct.other_shifts == (1, 0, 0.5, -0.5, 0, -1)
    indirect.n_categories = 6
    indirect.remove_styles()
    indirect.n_categories = 5
    assert not any(indirect.shifts + indirect.other_shifts)


def test_dragging_a_persons_line_moves_that_person_alone():
    with Visitor("thresholds") as visitor:
        before = visitor.chart("ruler-a")
        visitor.call(visitor.series("ruler-b")["VSpan Thresholds"].on_drag, 3, 1.1)
        visitor.call(visitor.series("ruler-b")["VSpan Thresholds"].on_drag, 0, -1.1)
        visitor.refresh()
        assert visitor.state.other_shifts == visitor.state.shifts == (-1, 0, 0, 1)
        assert visitor.chart("ruler-a").series == before.series
        assert "A at 2.08 (0.58 too high) and B at 2.08" in visitor.text()
        assert visitor.html().count("5 strongly agree</th>" + "<td></td><td>✓</td>" * 3) == 2
        visitor.call(visitor.series("ruler-a")["Span True opinion"].on_drag, -5)
        assert visitor.state.trait == -3


def test_no_threshold_leaves_its_axis():
    state = ThresholdsState()
    state.param.update(dragged="item", location=2.0)
    state.drag(3, 5.0)
    assert max(state.thresholds) < 5
    with Visitor("thresholds", location=2, threshold_4=4, shift_4=-4) as visitor:
        assert visitor.series("threshold-curves")["VSpan Thresholds"].columns["x"][3] < 5
        assert "Scatter Person's threshold beyond" in visitor.chart("threshold-curves").layers


def test_the_cumulative_form_stands_beside_the_adjacent_one():
    with Visitor("thresholds", tab="cumulative") as visitor:
        tops = {"cumulative-categories": "Line Category 5", "adjacent-thresholds": "Line Threshold 4"}
        for name, key in tops.items():
            curve = visitor.series(name)[key].columns
            assert curve["y"] == pytest.approx(1 / (1 + np.exp(1.1 - curve["x"])))
        visitor.set(ers=2.0)
        assert "thresholds that cross" in visitor.chart("cumulative-categories").message
        assert not visitor.chart("adjacent-categories").message


def test_the_released_links_open_as_they_did():
    links = (Path(__file__).parents[1] / "released" / "links.txt").read_text().split()
    for link in (one for one in links if one.startswith("?page=thresholds")):
        given = dict(parse_qsl(link.partition("&")[2]))
        with Visitor("thresholds", **given) as visitor:
            assert {name: written(getattr(visitor.state, name)) for name in given} == given
            assert not visitor.text("notices")


def test_the_script_and_the_download_count_from_1_as_the_screen_does(capsys):
    with Visitor("thresholds", trait=1) as visitor, np.printoptions():
        exec(visitor.page.script(), {})
        table = pd.read_csv(io.BytesIO(visitor.download("All the curves")[1]), index_col="trait").loc[1.0]
        assert table["expected"] == pytest.approx(sum(k * table[f"category_{k}"] for k in range(1, 6)))
        printed = capsys.readouterr().out
        for name in ("expected", "inferred_trait", "other_expected", "other_inferred_trait"):
            assert f"{table[name]:.2f}" in printed and f"{table[name]:.2f}" in visitor.text()


def test_the_gallerys_grey_is_a_person_with_no_style():
    with Visitor("thresholds", tab="gallery", style_sd=0) as visitor:
        for model in ("irtree", "grm", "mpcm"):
            visitor.set(model=model)
            drawn = visitor.series("respondent-1")
            grey = drawn["Line Without the shifts"].columns["y"].reshape(5, -1)
            assert grey[4, :-1] == pytest.approx(drawn["Line Category 5"].columns["y"])


def test_the_three_forms_of_one_style():
    shifts = [-1, 0, 0.5, 1]
    assert shift_form(shifts).values == pytest.approx(shifts)
    assert shift_form(shifts, "preferences").values == pytest.approx([-1, -1, -0.5, 0.5])
    assert shift_form(shifts, "sum-to-zero").weights == pytest.approx([0.4, -0.6, -0.6, -0.1, 0.9])


def test_the_sentence_agrees_with_a_sum_by_hand():
    def expected(trait, thresholds):
        odds = np.exp(np.cumsum([0, *(trait - np.array(thresholds))]))
        return odds @ np.arange(1, len(odds) + 1) / odds.sum()

    with Visitor("thresholds") as visitor:
        score = expected(1.5, [-1.1, -0.7, 0.7, 1.1])
        inferred = min(
            np.arange(0, 4, 0.001), key=lambda at: abs(expected(at, [-2.1, -0.7, 0.7, 2.1]) - score)
        )
        assert f"A answers {score:.2f}" in visitor.text()
        assert f"A at {inferred:.2f} ({inferred - 1.5:.2f} too high)" in visitor.text()
        visitor.set(ers=2.0)
        assert "A's thresholds are disordered: answers 2 and 4 are never" in visitor.text()
        visitor.press("No style")
        assert visitor.text().count("1.50 (the truth)") == 2


def test_every_corner_gives_finite_curves_and_a_link_that_restores_them():
    names = ("n_categories", "location", "slope", "threshold_1", "trait", "ers", "ars", "shift_2")
    corners = [
        *itertools.product((3, 6, 7), (-2.0, 2.0), (0.2, 3.0), (-4.0, 4.0), (-3.0, 3.0), *[(-2.0, 2.0)] * 3)
    ]
    charts = [("people", "category-curves"), ("people", "expected-score"), ("weights", "inferred-trait")]
    with Visitor("thresholds") as visitor:
        for corner in corners[::7]:
            visitor.set(**dict(zip(names, corner, strict=True)))
            for tab, chart in charts:
                visitor.set(tab=tab)
                curves = [one for key, one in visitor.series(chart).items() if "Without" not in key]
                assert curves and all(np.isfinite(one.columns.get("y", 0)).all() for one in curves)
        with Visitor(**dict(parse_qsl(visitor.address[1:]))) as other:
            assert (other.text(), other.text("notices")) == (visitor.text(), "")


@pytest.mark.parametrize(
    ("n_categories", "first", "style_sd"), [(3, 4.0, 2.0), (5, -2.1, 1.0), (6, -4.0, 0.0)]
)
def test_the_gallery_draws_under_every_model(n_categories, first, style_sd):
    settings = {"n_categories": n_categories, "threshold_1": first, "style_sd": style_sd}
    with Visitor("thresholds", tab="gallery", **settings) as visitor:
        for model in RATING_MODELS:
            visitor.set(model=model)
            assert visitor.page.result("gallery").error is None, model
            drawn = visitor.series("respondent-6")
            assert sum(
                drawn[f"Line Category {k}"].columns["y"] for k in range(1, n_categories + 1)
            ) == pytest.approx(1)
