"""The reporting scale, against dense quadrature, refits under other weights and a simulated population."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import irtcore
from irt_explorer.resources import asset
from tests.models.cluster_samples import school_sample
from tests.models.scale_samples import CASES, results, scale_coverage

MODELS = ["incorrect", "ignore"]
GRID = np.linspace(-9, 9, 3601)


@pytest.fixture(scope="module")
def data():
    return school_sample(3, 60)


def posteriors(fit, answers):
    """The Rasch model's, on a dense grid: (person, point)."""
    right = expit(GRID - fit.items["difficulty"].to_numpy()[:, None])
    mean, sd = fit.groups.to_numpy()[fit.members].T[..., None]
    mass = np.exp((answers == 1) @ np.log(right) + (answers == 0) @ np.log1p(-right)) * norm.pdf(
        GRID, mean, sd
    )
    return mass / mass.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("anchor", CASES.values())
def test_every_value_is_that_of_dense_quadrature(data, anchor):
    comparison = irtcore.compare(data, MODELS, anchor=anchor)
    found = irtcore.on_scale(comparison, 250, 50, [200, 310])
    masses = {
        "incorrect": posteriors(comparison["incorrect"], data.values.clip(0)),
        "ignore": posteriors(comparison["ignore"], data.values),
    }
    for model, mass in masses.items():
        setter = np.average(masses[anchor or model], 0, data.weights)
        centre = setter @ GRID
        points = 250 + 50 * (GRID - centre) / np.sqrt(setter @ (GRID - centre) ** 2)
        assert found.scores[model].to_numpy() == pytest.approx(mass @ points, abs=0.1)
        for group, row in found.table.loc[model].iterrows():
            own = np.average(mass, 0, data.weights * ((data.groups == group) | (group == "all")))
            mean, below = own @ points, own.cumsum() - own / 2
            assert [row["mean"], row["sd"]] == pytest.approx(
                [mean, (own @ (points - mean) ** 2) ** 0.5], abs=0.1
            )
            assert list(row[["p5", "p50", "p95"]]) == pytest.approx(
                np.interp([0.05, 0.5, 0.95], below, points), abs=0.25
            )
            assert list(row[["above_200", "above_310"]]) == pytest.approx(
                1 - np.interp([200, 310], points, below), abs=0.001
            )
    moved = found.table.loc["ignore", "all"]["change"]
    assert moved > 10 if anchor else moved == 0
    assert found.shared_scale == bool(anchor) and ("cannot move" in repr(found)) == (not anchor)


def test_a_second_scale_and_a_second_dimension_give_the_shares_of_plausible_values():
    sample = irtcore.StyleDesign(n_persons=300, n_traits=2, items_per_trait=4).simulate(seed=1)
    fit = irtcore.fit(sample, "mpcm")
    trait = fit.abilities[1]
    found = irtcore.on_scale({"mpcm": fit}, 0, 1, [-1, 0.5], dimension=trait)
    origin, unit = found.maps["mpcm"]
    draws = origin + unit * fit.plausible_values(60).filter(regex=rf"^{trait}_\d+$").to_numpy()
    assert list(found.table.iloc[0][["above_-1", "above_0.5"]]) == pytest.approx(
        [(draws > -1).mean(), (draws > 0.5).mean()], abs=0.008
    )


@pytest.mark.parametrize("anchor", CASES.values())
def test_errors_are_those_of_a_jackknife_of_refits(anchor):
    data = school_sample(5, 24, 40)
    _, errors = results(data, anchor)
    refits = []
    for school in range(24):
        weights = data.weights * (data.clusters != school)
        weights *= np.where(data.groups == data.groups[40 * school], 12 / 11, 1)
        refits.append(results(replace(data, weights=weights), anchor)[0])
    refits = pd.DataFrame(refits).to_numpy().reshape(2, 12, -1)
    jackknife = np.sqrt(11 * refits.var(axis=1).sum(axis=0))
    ratios = (errors / jackknife)[errors > 1e-4].drop("all", level="group")
    assert ratios.median() == pytest.approx(1, abs=0.06) and ratios.between(0.75, 1.3).all()


def test_intervals_cover_in_samples_of_schools():
    covered = pd.concat(
        [
            scale_coverage(range(30 * at, 30 * at + 30), anchor, 5000)
            for at, anchor in enumerate(CASES.values())
        ]
    )
    assert 0.91 < covered.to_numpy().mean() < 0.985


@pytest.mark.parametrize("design", [{}, {"clusters": None, "weights": None}])
def test_a_groups_mean_and_change_are_those_of_compare_groups(data, design):
    comparison = irtcore.compare(replace(data, **design), MODELS)
    table, groups = irtcore.on_scale(comparison, 0, 1).table, irtcore.compare_groups(comparison)
    expected = groups.table[["standardised", "standardised_se"]].join(
        groups.differences[["difference", "se"]]
    )
    found = table.drop("all", level="group")[["mean", "mean_se", "change", "change_se"]]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_who_moves_is_counted_by_hand(data):
    found = irtcore.on_scale(irtcore.compare(data, MODELS, anchor="incorrect"), cuts=[500])
    before, after = found.scores.to_numpy().T
    omitted = (data.values < 0).sum(axis=1)
    for band, chosen in {"none": omitted == 0, "10 to 25%": np.isin(omitted, [1, 2])}.items():
        row, weights = found.by_omission.loc["ignore", band], data.weights * chosen
        assert row["n"] == chosen.sum()
        assert row["change"] == pytest.approx(np.average(after - before, weights=weights))
        assert row["up"] == pytest.approx(np.average((before < 500) & (after >= 500), weights=weights))
    assert found.by_group.loc["ignore", "all"]["up"] > 0.05
    assert (found.levels["ignore"] == (after >= 500)).all()


def test_a_group_named_all_stays_apart_from_everyone(data):
    renamed = replace(data, groups=data.groups.rename_categories(["all", "b"]))
    table = irtcore.on_scale(irtcore.compare(renamed, MODELS)).table.loc["ignore"]
    assert table["n"].to_dict() == {"all": 600, "all (group)": 300, "b": 300}


@pytest.mark.parametrize("given", [{"sd": 0}, {"cuts": ["high"]}, {"percentiles": [100]}, {"dimension": "x"}])
def test_what_is_no_scale_is_refused(data, given):
    with pytest.raises(irtcore.ModelError):
        irtcore.on_scale(irtcore.compare(data, MODELS[:1]), **given)


def test_at_the_ends_of_a_tipping_points_interval_the_groups_just_differ():
    examples = asset("examples", "booklet_test")
    data = irtcore.read_responses(f"{examples}.csv", f"{examples}.toml")
    along = irtcore.sensitivity(data, [0, 1, 2, 4]).on_scale()
    [(at, rises, falls, low, high)] = along.tipping_points.itertuples(index=False)
    assert low < at < high and f"{low:.1f} to {high:.1f}" in along.sentence
    fits = {end: irtcore.fit(data, "mislevy-wu", dependence=end) for end in (low, high)}
    gaps = irtcore.compare_groups(fits).gaps.xs(tuple(sorted([rises, falls])), level=["group", "other"])
    assert list(abs(gaps["gap"] / gaps["se"])) == pytest.approx([1.96, 1.96], abs=0.08)


@pytest.mark.parametrize("anchored", [False, True])
def test_a_curves_means_need_no_errors_and_are_those_of_its_table(data, anchored, monkeypatch):
    baseline = irtcore.fit(data, "ignore") if anchored else None
    along = irtcore.sensitivity(data, [0, 2], fixed_items=baseline).on_scale(250, 50, baseline=baseline)
    with monkeypatch.context() as patched:
        patched.delattr("irtcore.fitting.sampling_errors.observed_information")
        means = along.means
    assert along.shared_scale == anchored == (abs(means["all"] - 250).max() > 1)
    pd.testing.assert_frame_equal(means, along.table["mean"].unstack(sort=False), rtol=0, atol=1e-6)


def test_correlations_and_their_errors_are_those_of_refits():
    sample = irtcore.StyleDesign(n_persons=400, n_traits=2, items_per_trait=4, n_groups=2).simulate(seed=2)
    data = irtcore.fit(sample, "pcm").data
    data = replace(data, clusters=np.arange(data.n_persons) % 8)
    models = {"equal": "pcm", "free": ("pcm", {"slopes": "free"})}
    comparison = irtcore.compare(data, models)
    table, fit = irtcore.compare_correlations(comparison).table.droplevel([2, 3]), comparison["free"]

    parts = fit.distribution.droplevel("part")
    shares, means = fit.group_sizes / data.n_persons, parts["mean"].unstack()
    within = sum(share * parts.loc[group, list(fit.abilities)].to_numpy() for group, share in shares.items())
    for row, matrix in {
        "within groups": within,
        "all": within + np.cov(means.T, aweights=shares, ddof=0),
    }.items():
        expected = matrix[0, 1] / np.sqrt(matrix[0, 0] * matrix[1, 1])
        assert table.loc["free", row]["correlation"] == pytest.approx(expected)
    assert table.loc["free", fit.groups.index[0]]["correlation"] == pytest.approx(fit.correlation.iloc[0, 1])

    refits = [
        irtcore.compare_correlations(
            irtcore.compare(replace(data, weights=1.0 * (data.clusters != out)), models)
        )
        .table.loc["free"]
        .loc["all"][["correlation", "change"]]
        .iloc[0]
        for out in range(8)
    ]
    errors = table.loc["free", "all"][["correlation_se", "change_se"]].to_numpy()
    assert errors == pytest.approx(np.sqrt(7 * np.var(refits, axis=0)), rel=0.2)

    differences = irtcore.group_differences(comparison).loc[fit.abilities[1]]
    gaps = irtcore.compare_groups(comparison, dimension=fit.abilities[1]).gaps
    assert differences[["difference", "difference_se", "change", "change_se"]].to_numpy() == pytest.approx(
        gaps[["gap", "se", "change", "change_se"]].to_numpy() * [-1, 1, -1, 1], abs=1e-4
    )


def test_results_show_as_labelled_tables_and_stay_arrays(data):
    comparison = irtcore.compare(data, MODELS)
    fit, points = comparison["ignore"], np.array([-1.0, 0.5])
    chances, information = fit.probabilities(points), fit.information(points)
    assert chances.table.loc["q3", 1][0.5] == pytest.approx(expit(0.5 - fit.items["difficulty"]["q3"]))
    assert type(chances[0]) is type(information * 2) is np.ndarray and isinstance(information.sum(), float)
    shown = [chances, information, irtcore.movers(*comparison.fits.values())]
    assert all(">q3</th>" in each._repr_html_() for each in shown)
    shown = [irtcore.compare_groups(comparison), irtcore.on_scale(comparison)]
    assert all(">b</th>" in each._repr_html_() for each in shown)


def test_one_group_has_the_scales_mean_and_sd_without_the_information(monkeypatch):
    sample = irtcore.MissingDesign(n_persons=400, n_items=8).simulate(seed=3)
    comparison = irtcore.compare(sample, ["incorrect", "ignore"], slopes="free")
    with monkeypatch.context() as patched:
        patched.delattr("irtcore.fitting.sampling_errors.observed_information")
        found = irtcore.on_scale(comparison, 250, 50, cuts=[200])
        scores = found.scores
    assert found.table[["mean", "sd", "mean_se", "sd_se"]].to_numpy().tolist() == [[250, 50, 0, 0]] * 2
    assert (found.table["above_200_se"] > 0).all() and (found.by_omission["change_se"].dropna() > 0).all()
    mean, sd = comparison["ignore"].groups.iloc[0]
    expected = 250 + 50 * (comparison["ignore"].scores()["ability"] - mean) / sd
    np.testing.assert_allclose(scores["ignore"], expected)
