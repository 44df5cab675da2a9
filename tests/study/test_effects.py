from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import irtcore
from irt_explorer import plots
from irtcore.study.effects import along, over_conditions, verdict
from irtcore.study.sweep import spread_levels
from tests.study.toys import toy_study

NAMES = {"a": "A", "b": "B", "c": "C"}


def summary(estimates, error):
    rows = [
        (level, model, value) for model, values in estimates.items() for level, value in enumerate(values)
    ]
    counts = {"n_values": 50, "n_fits": 50, "n_unconverged": 0, "n_failed": 0}
    table = pd.DataFrame(rows, columns=["level", "model", "estimate"])
    return table.assign(measure="difficulty_bias", mc_error=error, **counts)


def test_one_conditions_interval_is_students():
    results = irtcore.run_study(toy_study(replications=6), workers=1)
    values = results.fits.query("n == 4 and model == 'sample_mean'")["mean_bias"]
    found = results.along("mean_bias", "n").iloc[0]
    assert (found["low"], found["high"]) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    with pytest.raises(irtcore.DataError, match="no 'size'"):
        results.along("mean_bias", "size")


def test_averaging_over_conditions_adds_their_variances():
    [found] = along(summary({"a": [0.1, 0.2, 0.3, 0.6]}, 0.02), "difficulty_bias").itertuples()
    assert (found.estimate, found.mc_error, found.n_values) == pytest.approx((0.3, 0.01, 200))


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (
            0.001,
            "averaged without its sign over 2 conditions, is 0.500 under C. A comes closest, at 0.010.",
        ),
        (0.02, "under A, which noise does not tell from B."),
        (1.0, "does not tell the models apart"),
        (np.nan, "more replications are needed"),
    ],
)
def test_no_winner_is_named_within_noise_and_opposite_biases_do_not_cancel(error, said):
    table = summary({"a": [0.01, 0.01], "b": [0.03, 0.03], "c": [-0.5, 0.5]}, error)
    assert said in verdict(table, "difficulty_bias", NAMES)


def test_the_table_of_all_conditions_agrees_with_its_headline():
    described, table = over_conditions(
        summary({"a": [0.01, 0.03], "c": [-0.5, 0.5]}, 0.01), "difficulty_bias"
    )
    assert described.label == "Bias of difficulty, without sign"
    assert table["estimate"].tolist() == pytest.approx([0.02, 0.5])
    described, table = over_conditions(summary({"a": [-0.2]}, 0.01), "difficulty_bias")
    assert (described.label, table["estimate"].item()) == ("Bias of difficulty", -0.2)


def test_models_fitted_in_different_conditions_are_not_ranked():
    sentence = verdict(summary({"a": [0.1, 0.2], "b": [0.5]}, 0.001), "difficulty_bias", NAMES)
    assert sentence == "Bias of difficulty is between 0.100 and 0.200 under A and 0.500 under B."


def test_a_sweep_covers_the_slider_as_far_as_the_design_allows():
    assert spread_levels(irtcore.MissingDesign(), "missing") == pytest.approx(np.linspace(0, 0.9, 7))
    assert spread_levels(irtcore.MissingDesign(), "n_groups") == [1, 2, 3, 4]
    levels = spread_levels(irtcore.MissingDesign(discrimination_mean=0.6), "discrimination_spread")
    assert levels == pytest.approx(np.linspace(0, 0.6, 7))


def test_a_chart_that_pools_a_factor_does_not_let_biases_cancel():
    study = irtcore.Study(models=["ignore"], factors={"missing": [0.1, 0.2], "correlation": [0.0, 0.5]})
    rows = summary({"ignore": [0.3, -0.3, -0.1, -0.3]}, 0.01).drop(columns="level")
    results = SimpleNamespace(study=study, summary=study.conditions.join(rows))
    [pooled] = plots.study.chart(results, "difficulty_bias", "missing")
    assert pooled.plot.y.label.endswith("without sign (logits)")
    assert pooled.table()[pooled.plot.y.label].tolist() == pytest.approx([0.3, 0.2])
    first, _ = plots.study.chart(results, "difficulty_bias", "correlation", "missing")
    assert first.table()[first.plot.y.label].tolist() == pytest.approx([0.3, -0.3])


def test_a_model_without_guessing_refuses_it_unless_it_is_taken_back():
    without = irtcore.Analysis("omission-category", "plain", {"guessing": None})
    study = irtcore.Study(
        models=["ignore", "omission-category", without],
        settings={"n_persons": 100, "n_items": 6},
        options={"guessing": 0.2},
        replications=1,
    )
    [failure] = irtcore.run_study(study, workers=1).failures.itertuples()
    assert failure.model == "omission-category" and "has no guessing" in failure.message
