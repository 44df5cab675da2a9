import pickle

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit

import irtcore
from irtcore import DataError, MissingDesign
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.simulation.presets import MECHANISMS, MISSING_PRESETS

EXAMPLE_B, EXAMPLE_C = MISSING_PRESETS["example-b"].design, MISSING_PRESETS["example-c"].design


def test_the_defaults_are_example_a():
    items = MissingDesign(missing=None).items
    assert items["difficulty"].iloc[[0, 1, 27, 28, 29]].tolist() == pytest.approx(
        [-2.3, -2.15, 1.75, 2, 2.15]
    )
    assert items["threshold"].iloc[[0, 16, 29]].tolist() == pytest.approx([-2.569, 0.474, 2.059])
    assert items["missing"].mean() == pytest.approx(0.475, abs=0.005)


def test_an_items_expected_share_omitted_is_the_integral_of_the_formula():
    design = MissingDesign(
        correlation=0.6, dependence=2, guessing=0.2, discrimination_spread=0.5, missing=0.3
    )
    item = design.items.iloc[20]

    def omitted(theta, xi):
        correct = 0.2 + 0.8 * expit(item["discrimination"] * (xi - item["difficulty"]))
        skips = expit(item["threshold"] - theta - 2 * np.array([0, 1])) @ [1 - correct, correct]
        return skips * np.exp(-(xi**2 - 1.2 * xi * theta + theta**2) / 1.28) / (2 * np.pi * 0.8)

    assert item["missing"] == pytest.approx(
        integrate.dblquad(omitted, -7, 7, -7, 7, epsabs=1e-6)[0], abs=1e-5
    )


@pytest.mark.parametrize(
    "design",
    [
        MissingDesign(missing=0.1),
        MissingDesign(missing=0.9, correlation=-1),
        MissingDesign(missing=0.2, dependence=6, three_category_share=0.5, guessing=0.3),
        MissingDesign(
            missing=0.3, n_groups=3, group_shares=(1, 2, 5), propensity_gap=-2, ability_gap=1, dependence=1
        ),
        EXAMPLE_C.replace(missing=0.25, dependence=2),
    ],
)
def test_the_share_omitted_is_the_one_asked_for(design):
    omitted = design.replace(n_persons=60_000).simulate(1).responses.values == OMITTED
    assert omitted.mean() == pytest.approx(design.missing, abs=0.003)
    np.testing.assert_allclose(omitted.mean(axis=0), design.items["missing"], atol=0.008)


def test_a_share_of_zero_gives_complete_data():
    data = MissingDesign(missing=0, dependence=-20).simulate(1).responses
    np.testing.assert_array_equal(data.values, data.complete)


@pytest.mark.parametrize("n_items", [3, 11, 30, 60])
@pytest.mark.parametrize("correlation", [-1, 0, 0.25, 1])
def test_item_moments_are_met_exactly(n_items, correlation):
    items = MissingDesign(
        n_items=n_items,
        difficulty_mean=0.5,
        difficulty_sd=0.8,
        threshold_sd=1.35,
        parameter_correlation=correlation,
    ).items
    difficulty, threshold = items["difficulty"].to_numpy(), items["threshold"].to_numpy()
    actual = [difficulty.mean(), difficulty.std(), threshold.std(), np.corrcoef(difficulty, threshold)[0, 1]]
    assert actual == pytest.approx([0.5, 0.8, 1.35, correlation], abs=1e-9)


def test_slopes_are_spread_like_a_uniform_variable_and_apart_from_difficulty():
    items = MissingDesign(discrimination_mean=1.5, discrimination_spread=1).items
    assert stats.kstest(items["discrimination"], stats.uniform(0.5, 2).cdf).statistic < 0.02
    assert abs(items["discrimination"].corr(items["difficulty"])) < 0.15


@pytest.mark.parametrize("preset", MISSING_PRESETS.values(), ids=MISSING_PRESETS)
def test_filling_in_the_sliders_does_not_move_a_preset(preset):
    filled = preset.design.filled()
    assert all(getattr(filled, name) is not None for name in MissingDesign.inputs())
    np.testing.assert_allclose(filled.items, preset.design.items, atol=1e-6)


def test_one_item_moves_alone():
    before, after = MissingDesign(), MissingDesign(moved_item=4, item_shift=1.5)
    np.testing.assert_allclose(
        after.items["difficulty"] - before.items["difficulty"], 1.5 * np.eye(30)[4], atol=1e-12
    )
    changed = (before.simulate(1).responses.values != after.simulate(1).responses.values).any(axis=0)
    assert np.flatnonzero(changed).tolist() == [4]


SLIDERS = {name: spec for name, spec in MissingDesign.inputs().items() if isinstance(spec.step, float)}


@pytest.mark.parametrize("name", SLIDERS)
def test_one_step_of_a_slider_changes_few_cells(name):
    design = MissingDesign(n_groups=2, not_reached=0.1, parameter_correlation=0.8).filled()
    stepped = design.replace(**{name: getattr(design, name) + SLIDERS[name].step})
    assert (design.simulate(3).responses.values != stepped.simulate(3).responses.values).mean() < 0.04


def test_persons_and_items_keep_their_answers_when_more_are_added():
    vector = tuple(np.linspace(-1, 1, 12))
    settings = {"missing": None, "n_groups": 2, "dependence": 1}
    small = MissingDesign(
        n_persons=100, n_items=8, difficulties=vector[:8], thresholds=vector[:8], **settings
    )
    large = MissingDesign(n_persons=9000, n_items=12, difficulties=vector, thresholds=vector, **settings)
    np.testing.assert_array_equal(
        small.simulate(5).responses.values, large.simulate(5).responses.values[:100, :8]
    )


def test_items_are_independent_given_the_latent_variables():
    sample = MissingDesign(n_persons=40_000).simulate(2)
    ability, propensity = (sample.persons[[name]].to_numpy() for name in ("ability", "propensity"))
    residuals = np.hstack(
        [
            sample.responses.complete - expit(ability - sample.items["difficulty"].to_numpy()),
            (sample.responses.values >= 0) - expit(propensity - sample.items["threshold"].to_numpy()),
        ]
    )
    assert abs(residuals.mean(axis=0)).max() < 0.01
    assert abs(np.corrcoef(residuals.T) - np.eye(60)).max() < 0.025


def test_groups_are_shifted_and_correlations_hold_within_them():
    design = MissingDesign(
        n_persons=60_000, n_items=3, ability_gap=1, propensity_gap=-0.5, speed_gap=0.3, not_reached=0.2
    )
    groups = design.simulate(1).persons.groupby("group")
    np.testing.assert_allclose(groups.mean(), [[0, 0, 0], [1, -0.5, 0.3]], atol=0.02)
    np.testing.assert_allclose(groups.corr().xs("ability", level=1), [[1, 0.8, 0.5]] * 2, atol=0.015)


def test_examples_b_and_c_have_the_published_correlations_and_shares():
    b, c = (design.replace(n_persons=50_000).simulate(1) for design in (EXAMPLE_B, EXAMPLE_C))
    np.testing.assert_allclose(b.persons.corr(), [[1, 0, 0.8], [0, 1, 0], [0.8, 0, 1]], atol=0.015)
    np.testing.assert_allclose(
        c.persons.corr().iloc[:2], [[1, 0.4, 0.8, 0.6], [0.4, 1, 0.6, 0.8]], atol=0.015
    )
    # Rose's Table 5.4 and its footnote, from one sample of 5000.
    np.testing.assert_allclose(
        c.responses.complete.mean(axis=0), [0.87, 0.705, 0.495, 0.397, 0.322, 0.225], atol=0.015
    )
    np.testing.assert_allclose(c.items["missing"], [0.254, 0.311, 0.233, 0.635, 0.349, 0.661], atol=0.025)


@pytest.mark.parametrize("administration", ["all", "booklets", "routed-by-both"])
def test_time_cuts_off_the_end_of_each_booklet(administration):
    sample = MissingDesign(
        n_persons=30_000, not_reached=0.2, speed_gap=-1, administration=administration
    ).simulate(1)
    values = sample.responses.values
    assert (values == NOT_REACHED).sum() / (values != NOT_ADMINISTERED).sum() == pytest.approx(0.2, abs=0.004)
    timed = values if "block" not in sample.items else values[:, sample.items["block"] != "common"]
    stopped = np.maximum.accumulate(timed == NOT_REACHED, axis=1)
    assert (timed[stopped] <= NOT_REACHED).all()
    assert stats.spearmanr(sample.persons["speed"], (values == NOT_REACHED).sum(axis=1)).statistic < -0.95


def test_booklets_are_dealt_by_chance_and_cover_items_equally():
    sample = MECHANISMS["booklets"].design.replace(n_persons=20_000).simulate(1)
    given = sample.responses.values != NOT_ADMINISTERED
    assert set(given.sum(axis=1)) == {20}
    np.testing.assert_allclose(given.mean(axis=0), 2 / 3, atol=0.015)
    assert abs(sample.persons.groupby("booklet")["ability"].mean()).max() < 0.04


def test_routes_follow_only_what_was_observed():
    sample = MissingDesign(administration="routed-by-answers").simulate(1)
    score = sample.responses.values[:, sample.items["block"] == "common"].clip(0).sum(axis=1)
    hard = sample.persons["booklet"] == 2
    assert score[hard].min() > score[~hard].max()
    assert 0.35 < hard.mean() < 0.65
    sample = MECHANISMS["mar-z"].design.simulate(1)
    np.testing.assert_array_equal(
        sample.persons["booklet"] == 2, sample.responses.covariates["covariate"] > 0
    )


@pytest.mark.parametrize("base", [MissingDesign(n_persons=100, n_groups=2), EXAMPLE_C.replace(n_persons=100)])
def test_both_ends_of_every_input_give_a_sample_or_a_reason(base):
    refused = set()
    for name, spec in MissingDesign.inputs().items():
        for value in spec.choices or (spec.slider if name == "n_persons" else (*spec.slider, *spec.bounds)):
            try:
                sample = base.replace(**{name: value}).simulate(1)
            except DataError:
                refused.add(name)
            else:
                assert np.isfinite(sample.items[["difficulty", "discrimination", "missing"]]).all(axis=None)
                assert np.isfinite(sample.persons.select_dtypes("number")).all(axis=None)
    assert refused <= {"discrimination_spread", "n_groups", "correlation", "n_items"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"correlation": 1.2}, "from -1 to 1"),
        ({"correlation": np.nan}, "must be a number"),
        ({"n_persons": 20.5}, "whole number"),
        ({"missing": "0.3"}, "must be a number"),
        ({"administration": "adaptive"}, "Choose from"),
        ({"difficulties": [0, 1]}, "each of the n_items"),
        ({"n_items": 2, "steps": [[0], []]}, "steps needs"),
        ({"n_items": 2, "item_loadings": [[1, 0], [1, 0]]}, "every ability an item"),
        ({"n_items": 2, "item_loadings": [[1, 0], [1]]}, "a row for each"),
        ({"n_groups": 2, "group_abilities": [1, 0]}, "must begin with 0"),
        ({"n_groups": 2, "group_names": ["a", "a"]}, "different names"),
        ({"n_persons": 5_000_000, "n_items": 1000}, "cells"),
        ({"moved_item": 30, "item_shift": 1}, "last item"),
    ],
)
def test_bad_settings_are_refused_with_the_reason(settings, words):
    with pytest.raises(DataError, match=words):
        MissingDesign(**settings)


@pytest.mark.parametrize("seed", [-1, 1.5, None, "one"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(DataError, match="seed"):
        MissingDesign().simulate(seed)


def test_a_design_is_a_value():
    design = EXAMPLE_C.replace(difficulties=np.linspace(-1, 1, 6), n_persons=np.int64(50))
    sample = design.simulate(1)
    for copy in eval(repr(design)), pickle.loads(pickle.dumps(design)):
        assert {design: "found"}[copy] == "found"
        np.testing.assert_array_equal(copy.simulate(1).responses.values, sample.responses.values)
    sample.items.loc["I01", "difficulty"] = 9
    assert design.items.loc["I01", "difficulty"] == pytest.approx(-1)
    with pytest.raises(DataError, match="no setting 'rho'"):
        design.replace(rho=0.5)


def test_a_saved_sample_reads_back_as_it_was(tmp_path):
    sample = MissingDesign(n_persons=300, administration="booklets", not_reached=0.1, n_groups=2).simulate(1)
    sample.to_frame().to_csv(tmp_path / "sample.csv", index=False)
    data = irtcore.read_responses(
        tmp_path / "sample.csv",
        items=list(sample.responses.items),
        group="group",
        omitted=[99],
        not_reached=[98],
        blank="not-administered",
    )
    np.testing.assert_array_equal(data.values, sample.responses.values)
