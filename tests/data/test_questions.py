"""Each kind of question: when it is asked, when it is not, and that its proposal gives the true answers."""

import pickle
import shlex

import numpy as np
import pandas as pd
import pytest
import typer

from irt_explorer.cli import app
from irt_explorer.cli.flags import as_flags, reading_options, with_flags
from irtcore import Coding, DataError, fit, inspect_responses, read_responses
from irtcore.data.coding.storage import coding_from_toml, coding_to_toml, settings_from_toml
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED
from irtcore.data.selection import matches
from irtcore.messages import worded
from tests.data.samples import answers, read_text

TEST, RATINGS = answers(), answers(n_categories=5)
KEY = np.array([1, 3, 0, 2, 2, 1, 3, 0])
WORDS = ["time", "class", "school", "group", "year", "form", "date", "work"]
COMPARE = typer.main.get_command(app).commands["compare"]


def draws(low, high, seed=5):
    return np.random.default_rng(seed).integers(low, high + 1, len(TEST))


def from_flags(options):
    return Coding(
        **reading_options(COMPARE.make_context("", ["file", *shlex.split(as_flags(options))]).params)
    )


def accepted(frame, kinds, **options):
    """Return the data under the proposal, which must come out the same from flags and from a coding file."""
    reading = inspect_responses(frame, **options)
    assert sorted(question.kind for question in reading.questions) == sorted(kinds), reading.questions
    data = read_responses(frame, reading.proposal)
    for coding in (
        from_flags(reading.proposal.options()),
        coding_from_toml(coding_to_toml(reading.proposal)),
    ):
        np.testing.assert_array_equal(read_responses(frame, coding).values, data.values)
    return data


def assert_answers(data, truth):
    np.testing.assert_array_equal(data.values, np.nan_to_num(np.asarray(truth, float), nan=OMITTED))


def options_chosen():
    wrong = (KEY + np.random.default_rng(2).integers(1, 4, TEST.shape)) % 4
    return pd.DataFrame(np.where(TEST == 1, KEY, wrong), columns=TEST.columns)


def test_a_question_is_data_that_each_front_end_words():
    with pytest.raises(DataError) as refusal:
        read_responses(TEST.mask(np.eye(300, 8, dtype=bool), -9))
    question = str(pickle.loads(pickle.dumps(refusal.value.args[0])))
    assert (question.kind, question.facts["code"], question.proposal.options) == (
        "code",
        -9,
        {"omitted": [-9]},
    )
    assert "(omitted=[-9])" in question and "(--omitted=-9)" in with_flags(question)
    assert "Read -9 as omitted." in worded(question)


# Codes


@pytest.mark.parametrize(("n_categories", "code"), [(4, 0), (7, 0), (5, 6)])
def test_a_rare_code_at_the_end_of_a_scale(n_categories, code):
    truth = answers(n_categories=n_categories).mask(np.random.default_rng(3).random(TEST.shape) < 0.008)
    frame = (truth + 1).fillna(code)
    assert_answers(accepted(frame, ["code"]), truth)
    as_a_rating = Coding().accept(inspect_responses(frame).questions[0].remedies[1])
    assert read_responses(frame, as_a_rating).n_categories[0] == n_categories + 1


@pytest.mark.parametrize("mean", [1.0, 2.6, 3.0])
def test_the_thin_end_of_a_skewed_scale_is_a_rating(mean):
    rng = np.random.default_rng(0)
    ratings = np.round(mean + 0.6 * rng.normal(size=(600, 1)) + 0.55 * rng.normal(size=(600, 8))).clip(0, 4)
    assert min((ratings == 0).mean(), (ratings == 4).mean()) < 0.01
    assert_answers(read_responses(ratings), ratings)


@pytest.mark.parametrize("typo", [11, 2, "l", 0.1])
def test_a_lone_typo_is_named_by_column_and_row(typo):
    frame, truth = TEST.astype(object).assign(name=[f"p{i}" for i in range(300)]), TEST.copy()
    frame.loc[41, "q6"], truth.loc[41, "q6"] = typo, np.nan
    with pytest.raises(DataError, match=rf"q6 .* the value {typo}, in data row 42 \(ID p41\)"):
        read_responses(frame, id="name")
    assert_answers(accepted(frame, ["code"]), truth)


@pytest.mark.parametrize("marks", [5, 2.5, [1, 2, 3, 1, 4, 6, 1, 10]])
def test_marks_other_than_one(marks):
    assert_answers(accepted(TEST * marks, ["marks"]), TEST)


def test_half_points_beside_whole_ones():
    truth = TEST.assign(q8=answers(n_categories=3)["q8"])
    assert_answers(accepted(truth.assign(q8=truth["q8"] / 2), ["marks"]), truth)


@pytest.mark.parametrize("codes", [[1, 2, 11, 12, 13], [0, 25, 50, 75, 100], [1, 3, 5, 7, 10]])
def test_gaps_in_codes(codes):
    truth = RATINGS.mask(np.random.default_rng(0).random(TEST.shape) < 0.05)
    assert_answers(accepted(truth.replace(dict(enumerate(codes))).fillna(-99), ["gaps", "code"]), truth)


@pytest.mark.parametrize("labels", [[1, 2, 3, 4], list("ABCD"), ["Ulm", "Bonn", "Kiel", "Jena"]])
def test_options_without_a_key(labels):
    frame = options_chosen().map(labels.__getitem__)
    if labels[0] == "Ulm":  # Each item has options of its own.
        frame += frame.columns
    assert_answers(accepted(frame, ["options"]), TEST)
    if labels[0] == 1:
        assert read_responses(frame, kind="rating").kind == "rating"


def test_ratings_from_one_to_four_are_no_options():
    for seed in range(5):
        frame = answers(100, n_categories=4, seed=seed) + 1
        frame[["q2", "q5"]] = 5 - frame[["q2", "q5"]]
        assert not inspect_responses(frame).questions


def test_the_order_of_unknown_words():
    frame = RATINGS.map(lambda rating: ["nie", "selten", "manchmal", "oft", "immer"][int(rating)])
    [question] = inspect_responses(frame).questions
    readings = [read_responses(frame, Coding().accept(remedy)).values for remedy in question.remedies[:2]]
    assert sorted(values.tolist() for values in readings) == sorted(
        [RATINGS.values.tolist(), (4 - RATINGS).values.tolist()]
    )


def test_points_out_of_a_maximum():
    frame = TEST.map("{:.2f} / 2".format).replace("1.00 / 2", "2.00 / 2")
    assert_answers(accepted(frame, ["marks"]), TEST)


# Blanks


def test_naming_an_omitted_code_leaves_scattered_blanks_omitted():
    truth = answers(missing=0.1)
    frame = truth.fillna({"q1": 9})
    assert_answers(accepted(frame, ["code", "blanks"]), truth)
    assert_answers(accepted(frame, ["blanks"], omitted=9), truth)


@pytest.mark.parametrize("n_lacking", [(0, 2), (0, 3, 6)])
def test_nested_booklets(n_lacking):
    form = draws(0, len(n_lacking) - 1)
    given = np.arange(8) < 8 - np.array(n_lacking)[form, None]
    planned = np.where(given, TEST, NOT_ADMINISTERED)
    assert_answers(accepted(TEST.where(given), ["booklets"]), planned)
    assert_answers(read_responses(TEST.where(given), omitted=9), planned)
    if len(n_lacking) > 2:
        skipped = answers(missing=0.04)
        frame = skipped.where(given).assign(heft=np.array(list("ABC"))[form])
        for kind, options in (("booklets", {}), ("blanks", {"omitted": 9})):
            assert_answers(accepted(frame, [kind], **options), np.where(given, skipped, NOT_ADMINISTERED))


def test_running_out_of_time_is_no_booklet():
    reached = np.arange(20) < np.random.default_rng(0).normal(20, 5, (500, 1))
    assert not inspect_responses(answers(500, 20, missing=0.03).where(reached)).questions


# Columns


@pytest.mark.parametrize(
    ("names", "outsider", "high"),
    [
        ([f"item_{i}" for i in range(8)], "treated", 1),
        ([f"bdi_{letter}" for letter in "abcdefgh"], "smoker", 1),
        (
            [f"I like the {word}" for word in WORDS],
            "immig",
            1,
        ),
        ([f"I like the {word}" for word in "abcdefgh"], "What is your age group?", 1),
        ([f"Q3_{i}" for i in range(8)], "Q2", 2),
    ],
)
def test_a_column_outside_the_series(names, outsider, high):
    truth = TEST if high == 1 else RATINGS
    frame = truth.set_axis(names, axis=1).assign(**{outsider: draws(0, high)})
    assert_answers(accepted(frame, ["column"]), truth)
    assert read_responses(frame, include=[outsider]).n_items == 9


def test_a_renamed_item_stays_in_its_series():
    assert read_responses(TEST.rename(columns={"q3": "fractions", "q8": "q8_new"})).n_items == 8


@pytest.mark.parametrize(
    "own",
    [
        {"study_id": range(300), "mood_complete": draws(0, 2), "redcap_repeat_instance": draws(1, 2)},
        {"submitdate": "2024-01-01", "lastpage": draws(1, 4), "seed": draws(0, 4)},
        {"CASE": range(300), "QUESTNNR": "base", "TIME001": draws(0, 4), "TIME002": draws(0, 4, 1)},
    ],
)
def test_a_platform_s_own_columns_are_set_aside_with_a_note(own):
    data = read_responses(RATINGS.assign(**own))
    assert_answers(data, RATINGS)
    assert {name for note in data.notes for name in note.facts["columns"]} == own.keys()


@pytest.mark.parametrize("choices", [["1", "2,4", "3", "1,2"], ["Bus", "Bus;Car", "Car", "Car;Bike", "Bike"]])
def test_a_column_with_several_choices(choices):
    data = read_responses(RATINGS.assign(q9=np.array(choices)[draws(0, len(choices) - 1)]))
    assert data.n_items == 8 and "(several choices in a cell): q9" in data.notes[0]


def test_brackets_in_patterns():
    names = ["a [pts]", "b [pts]", "notes", "C1", "C2", "C3"]
    assert matches("*[pts]", names) == names[:2] and matches("C[12]", names) == ["C1", "C2"]
    assert matches("*[Marks]", names) == []


# Rows


@pytest.mark.parametrize("name", ["Count", "Häufigkeit", "personen"])
def test_counts_give_the_result_of_the_expanded_table(name):
    persons = answers(n_items=5)
    table = persons.value_counts().rename(name).reset_index()
    counted, expanded = fit(accepted(table, ["counts"]), "ignore"), fit(persons, "ignore")
    assert counted.loglik == pytest.approx(expanded.loglik, abs=1e-3)
    np.testing.assert_allclose(counted.item_errors, expanded.item_errors, atol=1e-3)
    [note] = read_responses(table, weights=name).notes
    assert read_responses(table, Coding(weights=name).accept(note.proposal)).n_persons == 300


@pytest.mark.parametrize(("count", "said"), [(1.5, "1.5 in data row 3"), (-1, "row 3"), (1e12, "limit")])
def test_counts_that_cannot_be(count, said):
    with pytest.raises(DataError, match=said):
        read_responses(TEST.assign(n=np.where(TEST.index == 2, count, 1)), counts="n")


def test_a_key_in_the_last_row():
    frame = (options_chosen() + 1).assign(pupil=[f"p{i}" for i in range(300)]).iloc[:, [8, *range(8)]]
    frame.loc[300] = ["Answer key", *(KEY + 1)]
    assert_answers(accepted(frame, ["key row"]), TEST)
    assert read_responses(frame, key_row="none", key=KEY + 1).n_persons == 301


def long_table(frame, names):
    return frame.reset_index().melt("index").set_axis(names, axis=1)


@pytest.mark.parametrize("names", [("Subject", "Question", "Correct"), ("vp", "aufgabe", "wert")])
def test_a_long_file_under_other_names(names):
    long = long_table(TEST, names).assign(seconds=lambda long: np.arange(len(long)) % 37 + 3)
    assert_answers(accepted(long.iloc[:, [3, 1, 0, 2]], ["long"]), TEST)


def test_a_short_wide_file_is_not_long():
    frame = TEST.iloc[:, :3].assign(age=draws(18, 70), minutes=draws(20, 99, 1))
    assert read_responses(frame).n_items == 3


def test_repeats_name_the_column_that_explains_them():
    later = answers(seed=1)
    waves = [long_table(one, ("id", "item", "resp")).assign(wave=i) for i, one in enumerate([TEST, later])]
    long = pd.concat(waves).assign(site="Ulm")
    with pytest.raises(DataError, match="column wave tells them apart"):
        read_responses(long)
    data = accepted(long, ["repeats"])
    assert_answers(data, pd.concat([TEST, later]))
    assert list(data.groups) == [0] * 300 + [1] * 300 and list(data.clusters) == 2 * list(range(300))
    assert_answers(read_responses(long, repeats="last"), later)
    assert_answers(accepted(pd.concat([waves[0], waves[1][:5]]), ["repeats"]), TEST)


# The sample's design


def proposed_design(frame):
    [note] = [note for note in read_responses(frame).notes if note.kind == "sampling"]
    return read_responses(frame, from_flags(note.proposal.options))


def test_a_school_column_is_proposed():
    data = proposed_design(TEST.assign(SchoolID=np.arange(300) // 15 + 100))
    np.testing.assert_array_equal(data.clusters, np.arange(300) // 15)


@pytest.mark.parametrize("kind", ["jk1", "jk2", "brr", "fay"])
def test_replicate_weights_are_proposed_with_their_kind(kind):
    weights, (zone, half) = draws(100, 999) / 7, np.divmod(np.arange(300) % 16, 2)
    signs = np.kron(np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]), [[1, 1], [1, -1]])[:, zone] * (
        2 * half - 1
    )
    own = zone == np.arange(8)[:, None]
    factors = {"jk1": ~own * 8 / 7, "jk2": np.where(own, 2 * half, 1), "brr": 1 + signs, "fay": 1 + signs / 2}
    frame = TEST.assign(weight=weights, **{f"repwt{r + 1}": weights * f for r, f in enumerate(factors[kind])})
    data = proposed_design(frame)
    assert data.reading.coding.replicate_kind == kind and data.replicates.count == 8
    np.testing.assert_allclose(data.weights, weights)


def test_jackknife_zones_are_proposed():
    frame = TEST.assign(JKZONE=np.arange(300) // 10 + 1, JKREP=np.arange(300) % 2)
    assert accepted(frame, ["column"]).replicates.count == 60
    assert proposed_design(frame.assign(IDCNTRY=36, IDSTUD=range(300))).replicates.count == 60


# The coding file


def test_settings_survive_the_coding_file():
    settings = {"models": ["mpcm"], "styles": {"ers": None, "own": [1, 0, 0, 0, 1]}, "not_yet_known": 0.25}
    text = coding_to_toml(Coding(omitted=9), settings)
    assert settings_from_toml(text) == settings and coding_from_toml(text) == Coding(omitted=9)
    assert settings_from_toml("format = 1") == {}


def test_a_key_of_several_choices():
    data = read_text('q1,q2\n"1,3",1\n2,0\n"1,2",1\n', key={"q1": "1,3"}, items="q*")
    assert data.values[:, 0].tolist() == [1, 0, 0]
