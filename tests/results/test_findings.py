"""The sentence says what is true of the sample, and no more."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.messages import Message, Remedy
from irtcore.simulation.presets import MECHANISMS
from validation.findings import OPENING_SEED, POINTS, PRESETS, compared


def facts_of(comparison):
    return {finding.kind: finding.facts for finding in comparison.findings}


def test_every_preset_has_a_point():
    assert POINTS.keys() == PRESETS.keys()


@pytest.mark.parametrize("name", MECHANISMS)
def test_the_sentence_of_each_mechanism_makes_its_point(name):
    comparison = compared(name, OPENING_SEED)
    assert POINTS[name].is_made_by(comparison), comparison.sentence
    assert not any(word in comparison.sentence for word in ("gap", "omission", " -"))


def test_the_sentence_gives_the_numbers_of_the_decisions_at_any_mark():
    comparison = compared("example-a", 1)
    for mark in ({}, {"points": 20}):
        row, first = comparison.decisions(**mark).loc["incorrect"], comparison.findings_at(**mark)[0]
        assert first.startswith(
            f"Scoring blanks wrong costs the class {row.points_true - row.points:.1f} points of 30, "
            "and gives "
            f"{100 * row.wrong_verdict:.0f} in 100 the wrong verdict"
        )
    first = comparison.findings_at(best=0.25)[0]
    assert (
        first.facts["wrong_verdict"]
        == comparison.decisions(best=0.25).at[first.facts["model"], "wrong_verdict"]
    )
    assert "a shift of everyone does no harm" in first


@pytest.mark.parametrize("models", [["ignore", "between"], ["complete", "ignore", "between"]])
def test_no_treatment_is_blamed_for_a_bias_that_the_complete_data_share(models):
    comparison = irtcore.compare(PRESETS["mcar"].design.replace(guessing=0.25).simulate(1), models)
    assert comparison.measures("ignore")["difficulty_bias"] < -0.5
    assert list(facts_of(comparison)) == ["no-bias", "shared-bias", "no-winner"]


def test_scores_that_miss_ability_are_told_beside_a_loss_of_points():
    facts = facts_of(irtcore.compare(MissingDesign(correlation=0).simulate(1)))
    assert facts["points"]["model"] == "incorrect"
    assert facts["astray"]["model"] == "omission-category"
    assert abs(facts["astray"]["correlation"]) < 0.1


def test_with_fixed_items_a_rise_of_the_mean_is_told():
    data = MissingDesign(n_persons=600, n_items=12, missing=0.2).simulate(1).responses
    bank = irtcore.fit(data, "incorrect")
    comparison = irtcore.compare(data, ["incorrect", "ignore"], fixed_items=bank)
    rise = (
        comparison["ignore"].scores()["ability"].mean() - comparison["incorrect"].scores()["ability"].mean()
    )
    facts = facts_of(comparison)["mean-moves"]
    assert (facts["model"], facts["size"]) == ("ignore", pytest.approx(rise, abs=0.005))
    assert f"ignoring blanks puts the persons' mean {facts['size']:.2f} logits higher" in comparison.sentence
    assert "mean-moves" not in facts_of(irtcore.compare(data, ["incorrect", "ignore"]))


def test_a_group_of_a_few_persons_never_leads():
    data = MissingDesign(n_persons=600, n_items=12, missing=0.1, ability_gap=0.8).simulate(1).responses
    values, codes = data.values.copy(), data.groups.codes.copy()
    values[:7], codes[:7] = [1, 1, 1, 1, 1, 0] + [-1] * 6, 2
    values[:3, 6] = 1
    groups = pd.Categorical.from_codes(codes, ["A", "B", "Tiny"])
    comparison = irtcore.compare(replace(data, values=values, groups=groups), ["ignore", "incorrect"])
    assert comparison.groups["ignore", "rank"].tolist() != comparison.groups["incorrect", "rank"].tolist()
    assert list(facts_of(comparison)) == ["order-kept"]
    assert "Tiny" not in comparison.sentence


def test_a_reversal_on_a_later_scale_is_found_and_named():
    design = MissingDesign(
        n_persons=1500,
        n_items=16,
        item_loadings=((1, 0), (0, 1)) * 8,
        scale_names=("reading", "maths"),
        correlation=0,
        missing=0.25,
        n_groups=2,
        group_abilities=((0, 0), (-0.5, 0.3)),
        propensity_gap=-2,
    )
    sample = design.simulate(1)
    comparison = irtcore.compare(sample, ["ignore", "incorrect"])
    assert facts_of(comparison)["difference-reversed"]["scale"] == "maths"
    assert (
        "on the scale maths change places" in irtcore.Comparison(sample.responses, comparison.fits).sentence
    )


def test_sentence_and_advice_agree_on_a_clear_lead():
    kinds = set()
    for strength in np.linspace(0.2, 0.7, 6):
        data = StyleDesign(n_persons=200, style_sd=strength).simulate(1).responses
        comparison = irtcore.compare(data)
        lead = abs(np.diff(comparison.summary["bic"]).item())
        kind = "bic-lead" if lead >= 10 else "bic-tie"
        assert comparison.findings[0].kind == irtcore.advise(data, comparison).headline.kind == kind
        kinds.add(kind)
    assert len(kinds) == 2


def test_the_notes_state_the_slopes():
    data = MissingDesign(n_persons=200, n_items=8).simulate(1).responses
    comparison = irtcore.compare(data, ["ignore", "omission-category"])
    assert comparison.slopes_note in comparison.notes
    assert comparison.slopes_note.facts == {"equal": ["ignore"], "own": ["omission-category"]}
    assert comparison.slopes_note.proposal.options == {"slopes": "free"}
    assert irtcore.compare(data, "ignore", slopes="free").slopes_note == "Each item has its own slope."


def test_a_refusal_keeps_its_remedy_among_the_notes():
    reason = Message("slopes", "It needs free slopes.", [Remedy("Free them", {"slopes": "free"})])
    (note,) = irtcore.Comparison(MissingDesign().simulate(1), refused={"mine": reason}).notes
    assert (note.text, note.remedies) == ("mine was not fitted. It needs free slopes.", reason.remedies)
