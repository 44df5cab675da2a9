import itertools
from urllib.parse import parse_qsl

import numpy as np
import pytest

from irt_explorer.pages.thresholds.state import ThresholdsState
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
    assert (state.shifts, state.mrs) == ((-1, 0.5, 1), 0)


def test_the_three_forms_of_one_style():
    shifts = [-1, 0, 0.5, 1]
    assert shift_form(shifts).values == pytest.approx(shifts)
    assert shift_form(shifts, "preferences").values == pytest.approx([-1, -1, -0.5, 0.5])
    assert shift_form(shifts, "sum-to-zero").weights == pytest.approx([0.4, -0.6, -0.6, -0.1, 0.9])


def test_the_sentence_agrees_with_a_sum_by_hand():
    def expected(trait, thresholds):
        odds = np.exp(np.cumsum([0, *(trait - np.array(thresholds))]))
        return odds @ np.arange(len(odds)) / odds.sum()

    with Visitor("thresholds") as visitor:
        score = expected(1.5, [-1.1, -0.7, 0.7, 1.1])
        inferred = min(
            np.arange(0, 4, 0.001), key=lambda at: abs(expected(at, [-2.1, -0.7, 0.7, 2.1]) - score)
        )
        assert f"expected score is {score:.2f}" in visitor.text()
        assert f"infers {inferred:.2f}, which is {inferred - 1.5:.2f} logits too high" in visitor.text()
        visitor.set(ers=2.0)
        assert "disordered" in visitor.text()
        visitor.press("No style")
        assert "infers the true trait" in visitor.text()


def test_every_corner_gives_finite_curves_and_a_link_that_restores_them():
    names = ("n_categories", "location", "slope", "threshold_1", "trait", "ers", "ars", "shift_2")
    corners = [
        *itertools.product((3, 6, 7), (-2.0, 2.0), (0.2, 3.0), (-4.0, 4.0), (-3.0, 3.0), *[(-2.0, 2.0)] * 3)
    ]
    with Visitor("thresholds") as visitor:
        for corner in corners[::7]:
            visitor.set(**dict(zip(names, corner, strict=True)))
            for chart in ("category-curves", "expected-score", "inferred-trait"):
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
                drawn[f"Line Category {k}"].columns["y"] for k in range(n_categories)
            ) == pytest.approx(1)
