"""Awkward inputs that users of IRT software bring, each with its right result."""

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import DataError, ModelError, fit, read_responses
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.models.catalogue import MAIN_TREATMENTS
from tests.data.samples import answers, assert_same_fit


@pytest.mark.parametrize(
    ("n_categories", "lowest", "model"), [(5, 1, "pcm"), (5, -2, "pcm"), (2, 1, "ignore")]
)
def test_the_lowest_code_changes_no_fit(n_categories, lowest, model):
    frame = answers(n_categories=n_categories, missing=0.1)
    data = read_responses(frame + lowest)
    assert data.categories[0] == tuple(range(lowest, lowest + n_categories))
    assert_same_fit(fit(frame, model), fit(data, model))


@pytest.mark.parametrize(
    ("n_categories", "lowest", "code"), [(2, 0, 9), (5, 1, -99), (7, 1, 9), (2, 0, -1), (5, 1, 6)]
)
def test_an_undeclared_code_is_refused(n_categories, lowest, code):
    frame = answers(n_categories=n_categories) + lowest
    frame.loc[:2, "q3"] = code
    with pytest.raises(DataError, match=rf"q3 .* 3 persons have the value {code}.*omitted=\[{code}\]"):
        read_responses(frame)
    assert (read_responses(frame, omitted=[code]).values[:3, 2] == OMITTED).all()


def test_nine_is_a_rating_on_a_scale_to_ten():
    frame = answers(n_categories=11)
    np.testing.assert_array_equal(read_responses(frame).values, frame)


@pytest.mark.parametrize("unused", [1, 2])
def test_an_unused_rating_has_probability_zero(unused):
    frame = answers(n_categories=5) + 1
    frame["q1"] = frame["q1"].replace(unused, unused + 1)
    fitted = fit(frame, "pcm")
    assert fitted.data.categories[0] == (1, 2, 3, 4, 5)
    assert fitted.probabilities(np.zeros(1))[0, unused - 1, 0] < 1e-9
    assert "q1" in " ".join(fitted.notes)


def test_rating_scales_of_two_lengths():
    frame = answers(n_categories=4).join(answers(n_categories=7).add_prefix("z")) + 1
    assert "shorter scale" in " ".join(read_responses(frame).notes)
    assert list(read_responses(frame, scales={"q": "q*", "z": "z*"}).n_categories) == [4] * 8 + [7] * 8


def test_half_points_need_a_recoding():
    frame = answers(n_categories=3)
    with pytest.raises(DataError, match=r"0\.5.*recode"):
        read_responses(frame / 2)
    np.testing.assert_array_equal(read_responses(frame / 2, recode={0.5: 1, 1: 2}).values, frame)


def test_the_key_applies_to_raw_codes():
    frame = 2 * answers(n_categories=3) + 1
    np.testing.assert_array_equal(read_responses(frame, key=dict.fromkeys(frame, 5)).values, frame == 5)
    frame.loc[0, "q1"] = 9
    with pytest.raises(DataError, match=r"omitted=\[9\]"):
        read_responses(frame, key=dict.fromkeys(frame, 5))


def test_recoding_by_item():
    frame = answers(n_categories=3)
    raw = frame.assign(q2=frame["q2"].map({0: 0, 1: 11, 2: 21}))
    np.testing.assert_array_equal(read_responses(raw, recode={"q2": {11: 1, 21: 2}}).values, frame)
    assert "q2 is constant" in " ".join(read_responses(raw, recode={"q2": {11: 0, 21: 0}}).notes)


def test_constant_and_unanswered_items_are_set_aside():
    frame = answers(missing=0.1)
    fitted = fit(frame.assign(q9=1, q10=np.nan), "ignore")
    assert_same_fit(fitted, fit(frame, "ignore"))
    assert "q9" in " ".join(fitted.notes) and "q10" in " ".join(fitted.notes)


def test_comparisons_use_the_items_in_common():
    frame = answers(missing=0.1)
    comparison = irtcore.compare(frame.assign(q1=frame["q1"] * 0 + 1), ["ignore", "incorrect"])
    assert "q1" in comparison["incorrect"].items.index
    assert list(comparison.items.index) == list(frame.columns[1:])


def test_an_item_that_nobody_omitted_has_no_indicator():
    frame = answers(missing=0.2).fillna({"q1": 0})
    assert list(fit(frame, "between").indicators.index) == list(frame.columns[1:])


def test_with_nothing_missing_the_treatments_coincide():
    comparison = irtcore.compare(answers(), ["ignore", "incorrect", "between"])
    assert "coincide" in " ".join(comparison.notes)
    assert np.ptp(comparison.items.to_numpy(), axis=1).max() < 5e-3


def test_a_person_with_no_answers_keeps_a_row():
    frame = answers(missing=0.2)
    frame.loc[5] = np.nan
    scores = fit(frame, "between").scores()
    assert len(scores) == len(frame) and scores["flag"].iloc[5] == "no answers"
    assert scores["propensity"].iloc[5] < scores["propensity"].quantile(0.05)


def test_groups_in_any_order_and_an_item_that_one_never_saw():
    frame = answers(missing=0.05).assign(group=np.tile(["b", "a", None], 100), id=np.arange(300))
    frame.loc[frame["group"] == "b", "q1"] = np.nan
    data, ordered = (read_responses(f, id="id", group="group") for f in (frame, frame.sort_values("group")))
    assert list(data.groups.categories) == ["a", "b", "(blank)"]
    assert (data.values[::3, 0] == NOT_ADMINISTERED).all()
    scores = fit(data, "ignore").scores()["ability"].to_numpy()
    np.testing.assert_allclose(fit(ordered, "ignore").scores()["ability"], scores[ordered.ids], atol=1e-3)


def test_perfect_and_zero_scores():
    frame = answers()
    frame.loc[0], frame.loc[1] = 1, 0
    fitted = fit(frame, "ignore")
    assert all(np.isfinite(fitted.scores(method)["ability"]).all() for method in ("wml", "eap"))
    assert list(fitted.scores("ml")["flag"][:2]) == ["perfect score", "zero score"]


def test_a_very_long_test():
    rng = np.random.default_rng(0)
    ability = rng.normal(size=150)
    fitted = fit(pd.DataFrame(ability[:, None] + rng.logistic(size=(150, 1500)) > 0), "ignore")
    assert fitted.converged and np.isfinite(fitted.loglik)
    assert np.std(fitted.scores()["ability"] - ability) < 0.08


def test_an_item_against_its_scale_is_noted():
    frame = answers(n_categories=5)
    frame["q4"] = 4 - frame["q4"]
    assert [note[:13] for note in read_responses(frame).notes if "reverse" in note] == ["q4 correlates"]
    assert not read_responses(frame, reverse=["q4"]).notes


def test_what_is_not_identified_is_refused():
    with pytest.raises(ModelError, match="identif"):
        fit(answers(n_items=2), "ignore", slopes="free")
    frame = answers().assign(group=np.repeat(["a", "b"], 150))
    frame.iloc[:150, :4] = frame.iloc[150:, 4:8] = np.nan
    with pytest.raises(ModelError, match="identif"):
        fit(read_responses(frame, group="group", blank="not-administered"), "ignore")


def test_two_dimensions_for_one_end_at_the_boundary():
    frame = answers(n_items=4)
    twice = frame.join(frame.rename(columns=lambda name: name.replace("q", "r")))
    fitted = fit(read_responses(twice, scales={"q": "q*", "r": "r*"}), "ignore")
    assert fitted.at_boundary and np.isfinite(fitted.scores()[["q", "r"]].to_numpy()).all()


def test_weights():
    frame = answers().assign(w=np.random.default_rng(1).uniform(0.5, 2, 300))

    def weighted(frame):
        return fit(read_responses(frame, weights="w"), "ignore")

    assert_same_fit(weighted(frame), weighted(frame.assign(w=1000 * frame["w"])))
    zeroed = weighted(frame.assign(w=frame["w"] * (frame.index >= 50)))
    np.testing.assert_allclose(zeroed.items, weighted(frame[50:]).items, atol=5e-3)
    for bad, fault in ((-1, "negative"), (np.nan, "blank")):
        frame.loc[6, "w"] = bad
        with pytest.raises(DataError, match=f"{fault}.* row 7"):
            weighted(frame)


def test_duplicates_are_refused_by_name():
    with pytest.raises(DataError, match="q1 are duplicated"):
        read_responses(answers().rename(columns={"q2": "q1"}))
    long = answers().reset_index(names="id").melt("id", var_name="item", value_name="resp")
    with pytest.raises(DataError, match=r"\(3, q1\)"):
        read_responses(pd.concat([long, long.iloc[[3]]]))


def test_names_are_kept_as_typed():
    names = ["Größe", "問題", "<b>x</b>", "=1+1", "a[1]", 'say "hi"', "a,b", "é*"]
    assert list(fit(answers().set_axis(names, axis=1), "ignore").items.index) == names


@pytest.mark.parametrize("model", MAIN_TREATMENTS)
def test_binary_and_three_category_items_together(model):
    frame = answers(n_categories=3, missing=0.15)
    frame.iloc[:, :5] = frame.iloc[:, :5].clip(upper=1)
    fitted = fit(frame, model)
    assert fitted.data.kind == "test" and list(fitted.data.n_categories) == [2] * 5 + [3] * 3
    assert np.isfinite(fitted.scores("wml")["ability"][frame.notna().any(axis=1)]).all()


def test_columns_that_are_no_items():
    rng = np.random.default_rng(0)
    frame = answers().assign(id=range(300), age=rng.integers(18, 25, 300), town="Ulm", wt=rng.random(300))
    data = read_responses(frame)
    assert data.n_items == 8 and all(name in " ".join(data.notes) for name in ("id", "age", "town", "wt"))
    for name in ("sex", "v"):
        with pytest.raises(DataError, match=f"column {name} may be no item"):
            read_responses(frame.assign(**{name: rng.integers(1, 3, 300)}))


@pytest.mark.parametrize(
    "blocks", [[(0, 1), (1, 2), (2, 3)], [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]]
)
def test_blanks_that_look_like_booklets(blocks):
    booklet = np.arange(300) % len(blocks)
    given = np.array([np.isin(np.arange(8) // 2, pair) for pair in blocks])[booklet]
    frame = answers().where(given)
    with pytest.raises(DataError, match="booklets"):
        read_responses(frame)
    assert irtcore.inspect_responses(frame).proposal.blank == "not-administered"
    frame.iloc[0, 0] = np.nan
    values = read_responses(frame.assign(b=booklet), booklet="b").values
    np.testing.assert_array_equal(values == NOT_ADMINISTERED, ~given)
    assert values[0, 0] == OMITTED


def test_trailing_omissions_are_not_reached():
    frame = pd.DataFrame([[1, 9, 0, 9, None, 9], [9, 9, 0, 1, 9, 1]], columns=list("abcdef")).assign(
        book=[1, 2]
    )
    options = {"omitted": 9, "not_reached": "trailing", "booklet": "book"}
    o, r, n = OMITTED, NOT_REACHED, NOT_ADMINISTERED
    assert read_responses(frame, **options).values.tolist() == [[1, o, 0, r, n, r], [o, o, 0, 1, o, 1]]
    ordered = read_responses(frame, order={1: list("abcdf"), 2: list("fedcba")}, **options)
    assert ordered.values.tolist() == [[1, o, 0, r, n, r], [r, r, 0, 1, o, 1]]


def test_labels_are_proposed_and_recoded():
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    frame = answers(n_categories=5)
    labelled = frame.map(lambda value: words[int(value)])
    reading = irtcore.inspect_responses(labelled)
    assert "recode" in reading.questions[0].proposal.options
    np.testing.assert_array_equal(read_responses(labelled, reading.proposal).values, frame)
    np.testing.assert_array_equal(read_responses(labelled, categories=words).values, frame)
