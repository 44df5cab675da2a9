"""The rules by which docs/validation.md judges a figure or a finding."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from validation import henninger_meiser, rose_study
from validation.figures import Figure


@pytest.mark.parametrize(
    ("published", "reproduced"), [(0.5, True), (0.005, True), (0.004, False), (0.996, False)]
)
def test_a_figure_is_reproduced_inside_the_central_99_percent(published, reproduced):
    figure = Figure("r", published, pd.Series(np.linspace(0, 1, 1001)), "Because.")
    assert figure.row()[-1] == ("yes" if reproduced else "**No.** Because.")


def test_table_5_2_is_matched_condition_by_condition():
    published = rose_study.published()
    assert published.loc[(2000, 33, 0.8, 0.5, 0.8), "bias_difficulty"] == -0.124
    ours = (
        published["bias_difficulty"].add(0.01).rename("estimate").sample(frac=1, random_state=0).reset_index()
    )
    both = rose_study.side_by_side(
        ours.assign(model="ignore-ml", measure="difficulty_bias", mc_error=0.0), "bias_difficulty"
    )
    found = rose_study.agreement(both)
    assert (len(both), found["correlation"], found["difference"]) == pytest.approx((720, 1, 0.01))


def test_a_finding_can_be_confirmed_contradicted_or_not_found():
    levels = pd.Index(np.repeat([-0.5, 0, 0.5], 50), name=henninger_meiser.LEVEL)
    noise = pd.Series(np.tile(stats.norm.ppf(np.linspace(0.01, 0.99, 50), scale=0.01), 3), levels)
    curve = noise + 0.08 * levels**2
    rising = henninger_meiser.trend_of("", curve, 1)
    assert (rising.estimate, rising.verdict) == (pytest.approx(0.02), "confirmed")
    assert "contradicted" in henninger_meiser.trend_of("", curve, -1).verdict
    assert "not found" in henninger_meiser.mean_of("", noise).verdict
