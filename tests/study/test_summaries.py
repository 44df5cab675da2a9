import numpy as np
import pandas as pd
import pytest

import irtcore
from tests.study.toys import fragile, normal_sample, sample_mean, toy_study

R = 2000


@pytest.fixture(scope="module")
def results():
    return irtcore.run_study(toy_study(replications=R), workers=1)


def cell(table, n, model, measure):
    return table.set_index(["n", "model", "measure"]).loc[n, model, measure]


@pytest.mark.parametrize("n", [4, 25])
def test_estimates_and_errors_match_the_normal_theory(results, n):
    sd = 1 / np.sqrt(n)
    theory = {
        "mean_bias": (0, sd / np.sqrt(R)),
        "mean_rmse": (sd, sd / np.sqrt(2 * R)),
        "mean_coverage": (0.95, np.sqrt(0.95 * 0.05 / R)),
    }
    for measure, (value, error) in theory.items():
        found = cell(results.summary, n, "sample_mean", measure)
        assert found["estimate"] == pytest.approx(value, abs=3.5 * error)
        assert found["mc_error"] == pytest.approx(error, rel=0.15)


def test_the_running_summary_equals_a_direct_one(results):
    direct = results.fits.groupby(["n", "model"])["mean_bias"].agg(["mean", "sem", "count"])
    running = results.summary.query("measure == 'mean_bias'").set_index(["n", "model"])
    np.testing.assert_allclose(
        running[["estimate", "mc_error", "n_values"]], direct.loc[running.index], atol=1e-12
    )


def test_models_see_the_same_samples_so_differences_are_paired(results):
    difference = cell(results.differences("sample_mean"), 4, "shifted_mean", "mean_bias")
    assert difference["estimate"] == pytest.approx(0.5)
    assert difference["mc_error"] < 1e-12


def test_no_two_samples_share_a_seed(results):
    assert results.fits["seed"].nunique() == 2 * R


def test_a_condition_keeps_its_samples_when_the_design_around_it_changes():
    small = irtcore.run_study(toy_study(factors={"n": [4], "mean": [1]}), workers=1).fits
    large = irtcore.run_study(toy_study(factors={"mean": [0.0, 1.0], "n": [9, 4]}), workers=1).fits
    other = irtcore.run_study(toy_study(factors={"n": [4], "mean": [1]}, seed=2), workers=1).fits
    assert list(large.query("n == 4 and mean == 1")["seed"]) == list(small["seed"])
    assert set(other["seed"]).isdisjoint(small["seed"])


def test_failures_are_counted_kept_and_replayable(tmp_path):
    results = irtcore.run_study(
        toy_study(models=[fragile, sample_mean], factors={}, replications=80), tmp_path, workers=1
    )
    seeds = results.fits.query("model == 'fragile'")["seed"]
    first = np.array([normal_sample(seed)["x"][0] for seed in seeds])
    n_failed, n_unconverged = (first > 1).sum(), (first <= -1).sum()
    assert min(n_failed, n_unconverged) > 0

    rows = results.summary.query("model == 'fragile'").set_index("measure")
    assert list(rows.loc["first", ["n_values", "n_fits", "n_failed", "n_unconverged"]]) == [
        80 - n_failed, 80, n_failed, n_unconverged,
    ]  # fmt: skip
    assert rows.loc["first", "estimate"] == pytest.approx(first[first <= 1].mean())
    assert rows.loc["converged", "estimate"] == pytest.approx((abs(first) < 1).mean())
    assert f"{n_failed} failed and {n_unconverged} did not converge" in repr(results)

    listed = pd.read_csv(tmp_path / "failures.csv")
    assert list(listed["seed"]) == list(seeds[abs(first) > 1])
    failure = listed.query("status == 'failed'").iloc[-1]
    with pytest.raises(ArithmeticError) as raised:
        results.replay(failure["condition"], failure["replication"], failure["model"])
    assert str(raised.value) in failure["message"]


def test_a_generator_that_raises_fails_every_model():
    results = irtcore.run_study(toy_study(factors={"n": [-1, 4]}, replications=3), workers=1)
    assert results.failures["n"].tolist() == [-1] * 6
    assert results.summary.query("n == -1")["estimate"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("returned", "cause"),
    [(0.3, "returned float"), ({"seed": 1}, "cannot be called 'seed'"), ({"=1": 1}, "cannot name")],
)
def test_an_estimator_that_returns_the_wrong_thing_is_told_so(returned, cause):
    results = irtcore.run_study(toy_study(models=[lambda sample: returned], replications=1), workers=1)
    assert results.failures["message"].str.contains(cause).tolist() == [True, True]


def test_a_vector_estimate_gives_its_correlation():
    measures = irtcore.Estimate([1, 2, 4], [1, 3, 2], [1, 0.1, 2]).measures()
    assert measures == pytest.approx(
        {"bias": 1 / 3, "rmse": np.sqrt(5 / 3), "correlation": np.sqrt(3 / 28), "coverage": 2 / 3}
    )


def test_named_levels_set_several_inputs_and_a_model_can_be_limited_to_one():
    study = toy_study(
        factors={"case": {"small": {"n": 3, "mean": 50}, "usual": {}}},
        models=[
            irtcore.Analysis(
                lambda s: {"size": len(s["x"]), "top": s["mean"]}, "sizes", where={"case": "small"}
            )
        ],
    )
    summary = irtcore.run_study(study, workers=1).summary
    assert summary[["case", "measure", "estimate"]].to_numpy().tolist() == [
        ["small", "size", 3], ["small", "top", 50], ["small", "converged", 1],
    ]  # fmt: skip
