"""Entries that the user wrote, anchors, and the likelihood-ratio test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, kstest

import irtcore
from irtcore import DataError, MissingDesign, ModelError, RatingModel, Study, StyleDesign, Treatment
from irtcore.study.design_file import design_text, parse_design
from tests.models import brute_force
from tests.models.brute_force import adjacent_categories, of_answers

MINE = RatingModel(name="rsm-with-styles", thresholds="shared", shifts="fixed")
WRONG_BY_STRATA = Treatment(name="wrong-by-strata", omitted="wrong", background="strata")
TEST = MissingDesign(n_persons=500, n_items=8, missing=0.3).simulate(1)


def test_an_own_entry_equals_brute_force_and_lies_between_its_neighbours():
    sample = StyleDesign(model=MINE, items_per_trait=6).simulate(1)
    comparison = irtcore.compare(sample, ["rsm", MINE, "mpcm"])
    fit = comparison[MINE.name]
    keying = np.where(sample.items["reversed"], -1, 1)[:, None]

    def conditional(persons, z, part):
        logits = keying * z[:, :1, None] - brute_force.thresholds(fit.items) + z[:, 1:, None] * [-1, 0, 0, 1]
        return of_answers(sample.responses.values[persons], adjacent_categories(logits))

    assert fit.loglik == pytest.approx(brute_force.loglik(fit, conditional, 41), abs=0.02)
    assert comparison.summary["n_parameters"].tolist() == [10, 12, 27]
    assert (
        comparison.summary["loglik"].is_monotonic_increasing
        and comparison.summary["bic"].idxmin() == MINE.name
    )
    assert irtcore.design_like(fit).entry == MINE == eval(repr(MINE))
    assert irtcore.advise(sample.responses, comparison).recommended == MINE.name


def test_an_own_treatment_takes_the_options_that_its_fields_call_for():
    comparison = irtcore.compare(TEST, ["incorrect", WRONG_BY_STRATA], n_strata=1)
    assert comparison[WRONG_BY_STRATA.name].loglik == pytest.approx(comparison["incorrect"].loglik, abs=1e-3)
    assert comparison.sentence and irtcore.advise(TEST.responses, comparison)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: RatingModel(name="a", shifts="extreme"), "shifts is 'extreme'. Choose"),
        (lambda: RatingModel(name="a", shifts="estimated"), "must not correlate"),
        (lambda: RatingModel(name="a", shifts="fixed", thresholds="class"), "takes no shifts"),
        (lambda: Treatment(name="a", omitted="wrong", indicators="propensity"), "count twice"),
        (lambda: irtcore.fit(TEST, Treatment(name="ignore", omitted="wrong")), "its own name"),
        (lambda: irtcore.compare(TEST, [WRONG_BY_STRATA, Treatment(name=WRONG_BY_STRATA.name)]), "same name"),
        (lambda: Study(design="missing", models=[MINE]), "no model 'rsm-with-styles' for this design"),
        (lambda: irtcore.compare(TEST, ["ignore"], anchor="between"), "not among the models"),
    ],
)
def test_what_makes_no_sense_is_refused(make, reason):
    with pytest.raises(ModelError, match=reason):
        make()


def test_a_study_runs_an_own_entry_on_workers_and_stores_it(tmp_path):
    settings = {"model": MINE, "n_persons": 200, "items_per_trait": 5, "skipped": 0.1}
    study = Study(
        design="style",
        models=["pcm", MINE],
        settings=settings,
        options={"omissions": "midpoint"},
        replications=2,
    )
    irtcore.run_study(study, tmp_path / "study", workers=2)
    stored = irtcore.read_study(tmp_path / "study")
    assert stored.study.analyses[1].model == MINE and stored.study.generator_at({}).entry == MINE
    assert parse_design(design_text(study).encode(), "design.toml").analyses == study.analyses
    row = stored.fits.query("model == @MINE.name").iloc[0]
    again = irtcore.compare(StyleDesign(**settings).simulate(int(row["seed"])), [MINE], omissions="midpoint")
    assert row["ability_rmse"] == pytest.approx(again.recovery["ability_rmse"].iloc[0])


def test_the_others_keep_the_anchors_items():
    comparison = irtcore.compare(
        TEST, ["ignore", "incorrect", "omission-category"], anchor="incorrect", slopes="free"
    )
    assert list(comparison.fits) == ["ignore", "incorrect", "omission-category"]
    np.testing.assert_allclose(comparison.items, comparison.items[["incorrect"] * 3])
    assert comparison["ignore"].n_parameters == 2 and comparison["ignore"].groups["mean"].iloc[0] > 0.5
    refused = irtcore.compare(
        replace(TEST.responses, complete=None), ["ignore", "complete"], anchor="complete"
    ).refused
    assert "Its anchor" in refused["ignore"]


def test_a_study_takes_an_anchor_and_stores_its_bank(tmp_path):
    settings = {"n_persons": 200, "n_items": 6}
    (MissingDesign(**settings).simulate(1).items[["difficulty"]] + 1).head(3).to_csv(tmp_path / "bank.csv")
    text = """format = 1
        design = "missing"
        models = ["incorrect", "complete"]
        replications = 1
        settings = {n_persons = 200, n_items = 6}
        options = {anchor = "complete", fixed_items = "bank.csv"}"""
    (tmp_path / "design.toml").write_text(text)
    study = irtcore.read_design(tmp_path / "design.toml")
    (tmp_path / "bank.csv").unlink()
    irtcore.run_study(study, tmp_path / "study", workers=1)
    stored = irtcore.read_study(tmp_path / "study")
    bias = stored.fits["difficulty_bias"]
    assert bias.iloc[0] == pytest.approx(bias.iloc[1]) and bias.iloc[0] == pytest.approx(1, abs=0.2)
    assert stored.study.options == study.options
    with pytest.raises(DataError, match="cannot be opened from here"):
        parse_design(text.encode(), "uploaded.toml")


def test_the_likelihood_ratio_is_chi_square_under_the_smaller_model():
    design, tests = StyleDesign(model="rsm", n_persons=300, items_per_trait=5, n_categories=3), []
    for seed in range(60):
        sample = design.simulate(seed)
        tests.append(irtcore.likelihood_ratio(irtcore.fit(sample, "pcm"), irtcore.fit(sample, "rsm")))
    table = pd.DataFrame(tests)
    assert (table["df"] == 4).all() and kstest(table["statistic"], chi2(4).cdf).pvalue > 0.05
    np.testing.assert_allclose(table["p"], chi2.sf(table["statistic"], 4))


def test_the_likelihood_ratio_refuses_what_it_cannot_test():
    ignore, ratings = irtcore.fit(TEST, "ignore"), StyleDesign(items_per_trait=6).simulate(1)
    weighted = replace(TEST.responses, weights=np.arange(500) % 3 + 1.0)
    pairs = {
        "different data": (ignore, irtcore.fit(TEST, "incorrect", slopes="free")),
        "are of different data": (ignore, irtcore.fit(TEST, "between")),
        "same number": (ignore, ignore),
        "sampling weights": [irtcore.fit(weighted, "ignore", slopes=slopes) for slopes in ("equal", "free")],
        "not nested": (irtcore.fit(ratings, "gpcm"), irtcore.fit(ratings, "mpcm")),
    }
    for reason, pair in pairs.items():
        with pytest.raises(ModelError, match=reason):
            irtcore.likelihood_ratio(*pair)
    mixture = irtcore.fit(ratings, "constrained-mixture", n_starts=1)
    assert np.isnan(irtcore.likelihood_ratio(irtcore.fit(ratings, "pcm"), mixture).p)


@pytest.mark.parametrize(("styles", "style_slopes"), [(["ars"], "one"), (["ers"], "item")])
def test_shared_steps_stay_shared_beside_a_style(styles, style_slopes):
    entry = replace(MINE, style_slopes=style_slopes)
    sample = StyleDesign(model=entry, styles=styles, items_per_trait=6, style_gap=0.5).simulate(1)
    items = irtcore.fit(sample, entry, styles=styles).items
    steps = brute_force.thresholds(items) - items[["difficulty"]].to_numpy()
    steps = np.where(sample.items[["reversed"]], -steps[:, ::-1], steps)
    np.testing.assert_allclose(steps - steps[0], 0, atol=1e-8)


@pytest.mark.parametrize(
    "model", ["category-preference", RatingModel(name="a", slopes="category", shifts="fixed")]
)
def test_slopes_that_can_stand_in_for_a_correlation_are_refused(model):
    with pytest.raises(ModelError, match="a single scale"):
        irtcore.fit(StyleDesign().simulate(1), model, slopes="free")


def test_anchored_fits_share_a_scale_under_an_own_entry():
    data = MissingDesign(n_persons=400, n_items=6, missing=0.3, ability_gap=0.3).simulate(1)
    own = Treatment(name="zeros", omitted="wrong")
    comparison = irtcore.compare(data, [own, "omission-category"], anchor="zeros")
    assert irtcore.compare_groups(comparison).overall.loc["omission-category", "difference"] > 0.3
