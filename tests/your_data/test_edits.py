"""Each change in the coding tables is held against the answers that the file was made from."""

import numpy as np
import pandas as pd
import pytest

import irtcore
from irt_explorer.pages.your_data import edits
from irt_explorer.pages.your_data.state import YourDataState
from irt_explorer.report.account import BY_KEY, account_of, choice_items
from irtcore import Coding, DataError
from irtcore.data.coding.storage import coding_to_toml, settings_from_toml
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from tests.your_data import files

RECODED = Coding(omitted=[9, 99], recode={"1x": 1, "7x": 0})


class Session:
    def __init__(self, frame, coding=None):
        self.frame, self.coding = frame, coding or Coding()

    def account(self, find=""):
        return account_of(irtcore.inspect_responses(self.frame, self.coding), find)

    def edit(self, change, *args):
        self.coding = change(self.coding, self.account(), *args)
        return self

    def mean(self, code, meaning, find=""):
        account = self.account(find)
        [row] = [row for row in account.codes if row.code == code]
        self.coding = edits.with_meaning(self.coding, account, row, meaning)
        return self

    @property
    def data(self):
        return irtcore.read_responses(self.frame, self.coding)


def truth():
    return files.scored_test().iloc[:, 3:].replace(9, OMITTED).to_numpy()


def test_codes_and_keys_chosen_one_by_one_give_the_scored_answers():
    session = Session(files.raw_test())
    for code, meaning in {10: 1, 11: 1, 70: 0, 79: 0, 9: "omitted", 99: "omitted"}.items():
        session.mean(code, meaning)
    assert choice_items(session.account()) == list(files.KEY)
    for item, option in files.KEY.items():
        assert session.account().reading.questions
        session.edit(edits.with_key, item, option)
    assert np.array_equal(session.data.values, truth())
    assert {row.meaning for row in session.account().codes if row.code in (1, 2, 3, 4)} == {BY_KEY}


@pytest.mark.parametrize(
    "text", ["M1 2, M2 4, M3 1, M4 3.", "m4=3; M3:1 M2\t4 M1 2", "2 4 1 3", "2,4,1,3", "2413"]
)
def test_a_key_is_pasted_as_it_is_published(text):
    session = Session(files.raw_test(), RECODED).edit(edits.with_pasted_key, text)
    assert np.array_equal(session.data.values, truth())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 4 1", "3 options for 4 items"),
        ("M1 2 M2", "followed by"),
        ("M1 7", "Nobody chose 7 on M1"),
        ("M1 2 M9 1", "M9"),
    ],
)
def test_a_key_that_does_not_fit_is_refused(text, message):
    with pytest.raises(DataError, match=message):
        Session(files.raw_test(), RECODED).edit(edits.with_pasted_key, text)


def test_a_code_changes_its_meaning_for_all_items_or_for_those_found():
    frame = files.scored_test()
    nines = (frame.iloc[:, 3:] == 9).to_numpy()
    session = Session(frame).mean(9, "omitted").mean(9, "not reached")
    assert np.array_equal(session.data.values == NOT_REACHED, nines)
    values = session.mean(9, "not administered", find="C*").mean(9, 0, find="M2").data.values
    found = [set(values[nines[:, item], item]) for item in range(8)]
    assert found == [{NOT_REACHED}, {0}, {NOT_REACHED}, {NOT_REACHED}, *[{NOT_ADMINISTERED}] * 4]
    assert [(row.meaning, len(row.items)) for row in session.account().codes if row.code == 9] == [
        ("not reached", 3), (0, 1), ("not administered", 4)
    ]  # fmt: skip


def test_a_code_is_taken_out_of_a_pattern_and_out_of_the_options_of_keyed_items():
    frame = files.raw_test()
    session = Session(frame, RECODED.replace(key=files.KEY, recode={"C*": {"1x": 1, "7x": 0}}))
    values = session.mean(79, "not reached").mean(9, 0).data.values
    assert np.array_equal(values == NOT_REACHED, frame.iloc[:, 3:] == 79)
    assert np.array_equal(values[:, :4], truth()[:, :4].clip(0))


def test_blanks_take_either_meaning():
    frame = files.scored_test().iloc[:, 3:].replace(9, np.nan)
    assert np.array_equal(
        Session(frame).mean("", "not administered").data.values == NOT_ADMINISTERED, frame.isna()
    )
    assert np.array_equal(Session(frame).mean("", 0).mean("", "omitted").data.values, truth())


def test_any_run_of_role_changes_leaves_each_column_with_the_role_last_chosen():
    frame = files.raw_test().assign(school=np.arange(500) // 20, age=np.arange(500) % 40 + 20)
    scales = {"choice": "M*", "open": "C*"}
    allowed = {
        "pupil": ["id", "cluster"],
        "land": ["group", "booklet", "covariate"],
        "wgt": ["weights", "covariate"],
    }
    allowed |= {
        "school": ["cluster", "group"],
        "age": ["covariate", "group"],
        "C1": ["item", "group"],
        "C2": ["item"],
    }
    codings = [
        RECODED.replace(key=files.KEY),
        RECODED.replace(key=[2, 4, 1, 3], items="M*"),
        RECODED.replace(key=files.KEY, scales=scales, reverse="C[12]"),
    ]
    for seed, coding in enumerate(codings):
        random, session = np.random.default_rng(seed), Session(frame, coding)
        if isinstance(coding.key, list):
            session.edit(edits.with_role, ["C3", "C4"], "item")
        expected = {name: column.role for name, column in session.account().reading.roles.items()}
        for _ in range(15):
            name = str(random.choice(list(allowed)))
            role = str(random.choice([*allowed[name], "set aside"]))
            if role not in ("item", "covariate", "set aside"):
                expected = {other: "set aside" if was == role else was for other, was in expected.items()}
            expected[name] = role
            roles = session.edit(edits.with_role, [name], role).account().reading.roles
            assert {name: column.role for name, column in roles.items()} == expected


def test_the_key_may_be_entered_before_the_proposal_is_accepted():
    session = Session(files.raw_test())
    for item, option in files.KEY.items():
        session.edit(edits.with_key, item, option)
    session.coding = session.account().reading.proposal
    assert np.array_equal(session.data.values, truth())


@pytest.mark.parametrize("key", [files.KEY, [2, 4, 1, 3]])
def test_an_item_set_aside_and_taken_back_keeps_its_key(key):
    session = Session(files.raw_test(), RECODED.replace(key=key, items="M*"))
    assert np.array_equal(
        session.edit(edits.with_role, ["M2"], "set aside").data.values, truth()[:, [0, 2, 3]]
    )
    session.edit(edits.with_key, "M1", 2).edit(edits.with_role, ["M2"], "item")
    assert np.array_equal(session.data.values, truth()[:, :4])


@pytest.mark.parametrize("role", ["set aside", "covariate"])
def test_an_item_set_aside_and_taken_back_keeps_its_scale_and_reversal(role):
    session = Session(files.questionnaire(), Coding(scales={"A": "A*", "B": "B*"}, reverse="*r"))
    before = session.data
    item, other = min(before.reverse), before.items[0]
    assert item not in session.edit(edits.with_role, [item], role).data.items
    session.edit(edits.with_scale, [other], "A").edit(edits.with_reversed, [other], False)
    after = session.edit(edits.with_role, [item], "item").data
    assert (after.items, after.scales, after.reverse) == (before.items, before.scales, before.reverse)


def test_the_page_s_settings_come_back_from_a_coding_file():
    state = YourDataState(treatments=["partial", "between"], slopes="free", credit=0.25, credit_items="M* C1")
    state.propensities = "choice = M*; open = C1 C2"
    saved = settings_from_toml(coding_to_toml(Coding(), state.settings("test")))
    again = YourDataState(score_not_reached="ignore")
    assert again.restore(saved | {"unheard_of": 1}) == {"unheard_of": 1}
    assert again.settings("test") == state.settings("test")


def test_scales_and_reversed_items():
    frame = files.questionnaire()
    items = list(frame.columns[:-1])
    session = Session(frame).edit(edits.with_scale, items[:3], "mood")
    assert session.data.scales == {"mood": tuple(items[:3]), "rest": tuple(items[3:])}
    session.edit(edits.with_scale, items[:3], "")
    assert not session.data.scales and session.data.items == tuple(items)
    session.edit(edits.with_scales_by_name).edit(edits.with_reversed, items[:2], True)
    session.edit(edits.with_reversed, items[:1], False)
    assert session.data.scales == {"A": tuple(items[:4]), "B": tuple(items[4:])}
    assert session.data.reverse == {items[1]}


def test_typed_lists_of_names():
    names = ["E1", "E2", "E10", "How are you", "N1"]
    assert edits.names_in("N1 e2, How are you; E1 and E1?", names) == ["N1", "E2", "How are you", "E1", "E10"]
    assert not edits.scales_by_name(["q1", "q2", "q3"])


def test_worded_ratings_show_the_score_chosen_while_it_still_stands_apart():
    words = np.array(["awful", "poor", "fair", "fine", "superb"])
    ratings = files.questionnaire().iloc[:, :-1]
    session = (
        Session(pd.DataFrame(words[ratings - 1], columns=ratings.columns)).mean("awful", 1).mean("superb", 5)
    )
    assert {row.code: row.meaning for row in session.account().codes}["superb"] == 5
    session.mean("poor", 2).mean("fair", 3).mean("fine", 4)
    assert np.array_equal(session.data.values, ratings - 1)
