"""Points and verdicts, against the published table, plain quadrature and counting by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import irtcore
from irtcore.results.verdicts import judge
from irtcore.simulation.presets import MISSING_PRESETS
from irtcore.study.design_file import design_text, parse_design

TABLE = pd.DataFrame(
    {
        "points": [15.5, 16.1, 10.5, 17.7, 15.3, 15.5],
        "pass_rate": [0.56, 0.60, 0.16, 1.00, 0.54, 0.55],
        "wrong_verdict": [0.13, 0.18, 0.39, 0.45, 0.17, 0.14],
    },
    ["complete", "ignore", "incorrect", "partial", "omission-category", "between"],
)


def exact_pass_rate(difficulties, mark):
    """Return it for a complete Rasch test, from the distribution of the sum score (Lord & Wingersky)."""
    abilities = np.linspace(-7, 7, 141)[:, None]
    chances, joint = expit(abilities - difficulties), np.exp(-(abilities**2) / 2)
    for chance in chances.T[..., None]:
        joint = np.pad(joint * (1 - chance), [(0, 0), (0, 1)]) + np.pad(joint * chance, [(0, 0), (1, 0)])
    shares = joint.sum(axis=0)
    return shares[chances.sum(axis=1) @ joint / shares >= mark].sum() / shares.sum()


def test_the_main_example_gives_the_known_points_and_verdicts():
    design = irtcore.MissingDesign(n_persons=2000, n_items=30, correlation=0.8, missing=0.48)
    found = (
        sum(irtcore.compare(design.simulate(s), TABLE.index).decisions(points=15) for s in range(1, 6)) / 5
    )
    np.testing.assert_allclose(found["points"], TABLE["points"], atol=0.1)
    # The table is rounded to 0.005, and a rate's mean over five samples has an SD of 0.005.
    np.testing.assert_allclose(found["wrong_verdict"], TABLE["wrong_verdict"], atol=0.015)
    # With complete data the pass rate is known exactly, and is 0.578 where the table has 0.56.
    rates = TABLE["pass_rate"].mask(TABLE.index == "complete", exact_pass_rate(design.process.difficulty, 15))
    np.testing.assert_allclose(found["pass_rate"], rates, atol=0.015)
    np.testing.assert_allclose(found["points_true"], 15.6, atol=0.1)
    np.testing.assert_allclose(found["pass_rate_true"], 0.55, atol=0.015)


def by_quadrature(fit, values, n_nodes):
    """Return the posterior mean and SD of the expected score, from the fit's printed tables alone."""
    covariance, items, n = fit.covariance.to_numpy(), fit.items, len(fit.abilities)
    axis = np.linspace(-6, 6, n_nodes)
    u = np.stack(np.meshgrid(*[axis] * len(covariance))).reshape(len(covariance), -1)
    z = np.linalg.cholesky(covariance) @ u
    loadings = fit.loadings.to_numpy()
    slopes = loadings[: len(items), :n]
    right = expit(slopes @ z[:n] - (slopes.sum(axis=1) * items["difficulty"].to_numpy())[:, None])
    logs = (values == 1) @ np.log(right) + (values == 0) @ np.log1p(-right) - (u**2).sum(axis=0) / 2
    if len(fit.indicators):
        answers = expit(loadings[len(items) :] @ z - fit.indicators["difficulty"].to_numpy()[:, None])
        logs += (values >= 0) @ np.log(answers) + (values < 0) @ np.log1p(-answers)
    mass = np.exp(logs - logs.max(axis=1, keepdims=True))
    mass /= mass.sum(axis=1, keepdims=True)
    mean = mass @ right.sum(axis=0)
    return np.column_stack([mean, np.sqrt(mass @ right.sum(axis=0) ** 2 - mean**2)])


@pytest.mark.parametrize(
    ("model", "n_abilities", "options", "n_nodes"),
    [
        ("ignore", 1, {"slopes": "free"}, 201),
        ("between", 1, {}, 61),
        ("ignore", 2, {}, 61),
        ("between", 2, {}, 31),
    ],
)
def test_points_equal_plain_quadrature(model, n_abilities, options, n_nodes):
    loadings = {"item_loadings": ((1, 0), (0, 1)) * 6} if n_abilities > 1 else {}
    sample = irtcore.MissingDesign(
        n_persons=500, n_items=12, correlation=0.4, missing=0.3, **loadings
    ).simulate(2)
    fit = irtcore.fit(sample, model, **options)
    expected = by_quadrature(fit, sample.responses.values[:40], n_nodes)
    np.testing.assert_allclose(fit.points()[:40], expected, atol=0.005)


def test_coordinates_do_not_change_points():
    preset = MISSING_PRESETS["example-a"]
    sample = preset.design.replace(n_persons=300).simulate(1)
    points = irtcore.compare(sample, ["between", "within-difference", "within-residual"]).points
    assert np.ptp(points.to_numpy(), axis=1).max() < 0.01


def test_mean_points_are_the_mean_sum_score_of_complete_data():
    """That is a likelihood equation. It holds with reversed items, three categories and a constant item."""
    sample = irtcore.StyleDesign(n_persons=300, n_traits=2, reversed_share=0.5).simulate(1)
    data, fit = sample.responses, irtcore.fit(sample, "pcm")
    keyed = pd.DataFrame(
        np.where([item in data.reverse for item in data.items], 4 - data.values, data.values),
        columns=data.items,
    )
    assert fit.points()["points"].mean() == pytest.approx(keyed.sum(axis=1).mean(), abs=0.02)
    scale, items = next(iter(data.scales.items()))
    assert fit.points(scale=scale)["points"].mean() == pytest.approx(
        keyed[list(items)].sum(axis=1).mean(), abs=0.02
    )
    plain = sample.design.replace(style_sd=0, n_persons=4000).simulate(1)
    keyed = np.where(
        [item in data.reverse for item in data.items], 4 - plain.responses.values, plain.responses.values
    )
    assert plain.points.mean() == pytest.approx(keyed.sum(axis=1).mean(), abs=0.2)

    data = irtcore.MissingDesign(n_persons=300, missing=0, three_category_share=0.3).simulate(1).responses
    values = data.values.copy()
    values[:, 4] = 1
    points = irtcore.fit(replace(data, values=values), "ignore").points()["points"]
    assert points.mean() == pytest.approx(values.sum(axis=1).mean(), abs=0.02)


def test_a_new_person_gets_the_points_of_their_twin():
    data = irtcore.MissingDesign(n_persons=300).simulate(1).responses
    fit = irtcore.fit(data, "omission-category")
    twin = fit.points(data=replace(data, values=data.values[7:8], complete=None))
    np.testing.assert_allclose(twin, fit.points()[7:8], atol=0.01)


def test_verdicts_are_counted_with_weights_and_whole_ties():
    data = irtcore.MissingDesign(n_persons=10, n_items=10).simulate(1).responses
    data = replace(data, values=data.values[:5], weights=np.array([1.0, 1, 2, 4, 9]))
    estimate, truth = np.array([8, 6, 6, 2, np.nan]), np.array([4.0, 7, 3, 5, 9])
    rates = judge(data, estimate, truth).rates
    assert [rates[name] for name in ("pass_mark", "pass_rate", "false_pass", "false_fail", "n_unscored")] == [
        5, 4 / 8, 3 / 8, 4 / 8, 1,
    ]  # fmt: skip
    assert judge(data, estimate, best=0.4).passes.tolist() == [True, True, True, False, False]
    assert judge(data, estimate, best=0.2).passes.tolist() == [True, False, False, False, False]
    assert not judge(data, truth - 3, truth, best=0.5).wrong.any()


@pytest.mark.parametrize(
    "mark", [{"points": 31}, {"best": 25}, {"points": 15, "best": 0.5}, {"points": "15"}]
)
def test_an_impossible_pass_mark_is_refused(mark):
    comparison = irtcore.compare(irtcore.MissingDesign(n_persons=50).simulate(1), "ignore")
    with pytest.raises(irtcore.DataError, match="pass"):
        comparison.decisions(**mark)


def test_a_study_judges_at_its_own_pass_marks():
    study = irtcore.Study(
        models=["incorrect"], settings={"n_persons": 200}, replications=1, pass_points=12, pass_best=0.1
    )
    results = irtcore.run_study(parse_design(design_text(study).encode(), "design.toml"), workers=1)
    comparison = irtcore.compare(results.replay(0, 0, "incorrect").sample, "incorrect")
    found = results.summary.set_index("measure")["estimate"]
    assert found["wrong_verdict"] == pytest.approx(comparison.decisions(12)["wrong_verdict"].item())
    assert found["wrong_selection"] == pytest.approx(comparison.decisions(best=0.1)["wrong_verdict"].item())
