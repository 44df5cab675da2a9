import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, ModelError

SAMPLE = MissingDesign(
    n_persons=1500,
    n_items=12,
    correlation=0.3,
    missing=0.15,
    ability_gap=0.15,
    propensity_gap=-1.8,
    not_reached=0.05,
).simulate(1)


@pytest.fixture(scope="module")
def curve():
    return irtcore.sensitivity(SAMPLE)


def test_the_curve_runs_from_the_two_dimensional_model_to_scoring_wrong(curve):
    start = irtcore.fit(SAMPLE, "between")
    end = irtcore.fit(SAMPLE, "incorrect", score_not_reached="ignore")
    assert curve.converged.all()
    assert curve.loglik[0] == pytest.approx(start.loglik, abs=0.05)
    np.testing.assert_allclose(curve.means.loc[0], start.groups["mean"], atol=0.005)
    np.testing.assert_allclose(curve.difficulties.loc[0], start.items["difficulty"], atol=0.005)
    np.testing.assert_allclose(curve.means.iloc[-1], end.groups["mean"], atol=0.05)
    np.testing.assert_allclose(curve.difficulties.iloc[-1], end.items["difficulty"], atol=0.08)


@pytest.mark.parametrize("dependence", [2, 10])
def test_a_fit_on_the_curve_is_the_fit_made_alone(curve, dependence):
    along, alone = curve.fits[dependence], irtcore.fit(SAMPLE, "mislevy-wu", dependence=dependence)
    assert along.loglik == pytest.approx(alone.loglik, abs=0.005)
    np.testing.assert_allclose(along.items, alone.items, atol=0.002)
    np.testing.assert_allclose(along.groups, alone.groups, atol=0.002)
    assert along.estimate.n_evaluations < alone.estimate.n_evaluations


@pytest.mark.parametrize(("lowest", "rival_at_start"), [(0, True), (-3, False)])
def test_the_curve_changes_to_the_higher_of_two_maxima(lowest, rival_at_start):
    """The halves are unrelated. The second has the omissions, and leads once they count as wrong."""
    rng = np.random.default_rng(1)
    first, second, propensity = rng.standard_normal((3, 500, 1))
    right = rng.logistic(size=(500, 10)) < np.hstack([1.8 * first.repeat(5, 1), 1.5 * second.repeat(5, 1)])
    omitted = (np.arange(10) >= 5) & ~right & (rng.logistic(size=(500, 10)) < 1 + 0.5 * propensity)
    data = irtcore.read_responses(
        pd.DataFrame(np.where(omitted, np.nan, right)).add_prefix("i"), blank="omitted"
    )

    curve = irtcore.sensitivity(data, [lowest, 3, 10], slopes="free")
    assert curve.fits[lowest].estimate.has_rival == rival_at_start
    halves = [
        fit.items["discrimination"].to_numpy().reshape(2, 5).mean(axis=1) for fit in curve.fits.values()
    ]
    assert np.argmax(halves, axis=1).tolist() == [0, 1, 1]
    alone = irtcore.fit(data, "mislevy-wu", slopes="free", dependence=3)
    assert curve.loglik[3] == pytest.approx(alone.loglik, abs=0.005)


def test_scored_wrong_is_the_fit_of_a_comparison(curve):
    np.testing.assert_allclose(
        curve.incorrect.groups, irtcore.compare(SAMPLE, "incorrect")["incorrect"].groups
    )
    assert "also counts the items not reached" in curve.sentence
    assert "not reached" not in irtcore.sensitivity(SAMPLE, [0, 1], score_not_reached="ignore").sentence


def test_the_groups_are_level_at_the_crossing(curve):
    ((where, rises, falls),) = curve.crossings.to_numpy()
    assert (rises, falls) == ("A", "B")
    assert curve.ranks["A"].iloc[[0, -1]].tolist() == [2, 1]
    assert irtcore.fit(SAMPLE, "mislevy-wu", dependence=where).groups.loc["B", "mean"] == pytest.approx(
        0, abs=0.003
    )
    assert str(curve).startswith(f"A passes B at λ = {where:.1f}")


def test_a_change_beyond_the_last_value_is_told_as_such():
    curve = irtcore.sensitivity(SAMPLE, [-1, -0.5])
    assert curve.crossings["dependence"].tolist() == [np.inf]
    assert "only beyond" in curve.sentence


def test_one_group_gets_a_sentence_on_difficulty():
    curve = irtcore.sensitivity(MissingDesign(n_persons=300, n_items=8).simulate(1), [0, 2], slopes="free")
    assert "mean difficulty goes from" in curve._repr_html_()
    assert curve.difficulties.loc[2].mean() > curve.difficulties.loc[0].mean()


def test_a_curve_that_cannot_be_drawn_is_refused():
    with pytest.raises(ModelError, match="Nothing was omitted"):
        irtcore.sensitivity(MissingDesign(missing=0).simulate(1))
    with pytest.raises(ModelError, match="at least two"):
        irtcore.sensitivity(SAMPLE, [1, 1])


@pytest.mark.parametrize(
    "options", [{}, {"slopes": "free"}, {"score_not_reached": "like-omitted"}, {"guessing": 0.2}], ids=str
)
def test_a_known_comparison_saves_two_fits_and_changes_nothing(options):
    data = irtcore.MissingDesign(n_persons=500, n_items=8, n_groups=2, not_reached=0.05).simulate(1).responses
    known = irtcore.compare(data, ["incorrect", "between"], **options)
    alone, helped = (irtcore.sensitivity(data, [0, 1], known=each, **options) for each in (None, known))
    assert helped.incorrect is known["incorrect"]
    assert helped.fits[0].estimate is known["between"].estimate
    np.testing.assert_allclose(helped.on_scale().table, alone.on_scale().table, atol=1e-6)
    np.testing.assert_allclose(helped.loglik, alone.loglik, atol=1e-6)


def test_known_fits_of_other_options_data_or_dependence_are_not_used():
    data, other = (irtcore.MissingDesign(n_persons=300, n_items=8).simulate(s).responses for s in (1, 2))
    known = irtcore.compare(data, ["incorrect", "between"])
    for curve in (
        irtcore.sensitivity(data, [0, 1], known=known, slopes="free"),
        irtcore.sensitivity(other, [0, 1], known=known),
    ):
        assert curve.incorrect is not known["incorrect"]
        assert curve.fits[0].estimate is not known["between"].estimate
    assert irtcore.sensitivity(data, [1, 2], known=known).fits[1].estimate is not known["between"].estimate
