"""Reading an instructor's lesson files."""

import math

import pytest
from typer.testing import CliRunner

from irt_explorer.cli import app
from irt_explorer.lessons.answers import typed_number
from irt_explorer.lessons.formulas import Blank, Claim, Formula, LessonText, Run
from irt_explorer.lessons.library import load_library, read_lesson
from irtcore.errors import DataError
from tests.lessons.samples import LESSON, edited, saved, with_exercise

NUMBERS = {"a-b.x": 2.0, "c.y": -0.5, "c.none": math.nan}


@pytest.mark.parametrize(
    ("source", "value"),
    [("a-b.x - c.y", 2.5), ("1 - 2 * a-b.x + -1", -4), ("|c.y - a-b.x|", 2.5), ("a-b.x*c.y − .5", -1.5)],
)
def test_formulas(source, value):
    assert Formula.of(source).value(NUMBERS) == value


@pytest.mark.parametrize(
    ("source", "holds"),
    [
        ("c.y < 0 < a-b.x", True),
        ("c.y < 0 < a-b.x - 2", False),
        ("a-b.x>=2", True),
        ("c.none < 1", False),
        ("c.none >= 1", False),
        ("c.absent < 1", False),
    ],
)
def test_claims(source, holds):
    assert Claim.of(source).holds(NUMBERS) is holds


@pytest.mark.parametrize(("look", "shown"), [("", "0.50"), ("+1", "+0.5"), ("%", "50%"), ("+1%", "+50.0%")])
def test_looks(look, shown):
    assert Blank.of("|c.y|", look).filled(NUMBERS) == shown


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("2,000", 2000),
        ("1,234,567.5", 1234567.5),
        ("0,250", 0.25),
        ("2,5", 2.5),
        ("−1,20", -1.2),
        ("25 %", 0.25),
        ("2 000", 2000),
    ],
)
def test_typed_numbers(typed, value):
    assert typed_number(typed) == value


@pytest.mark.parametrize("typed", ["", "1,2,3", "1.234,5", "half"])
def test_what_is_no_number(typed):
    assert math.isnan(typed_number(typed))


@pytest.mark.parametrize("words", ["Is {a, b} a set?", "A lone { brace", "Twice {{so}}"])
def test_braces_in_a_question_stay_as_format_1_had_them(words):
    assert LessonText.line(words).paragraphs == ((Run((words,)),),)


MISTAKES = [
    ("format = 1\n", "", "format: The file must begin"),
    ("format = 1", "format = 2", "format: This version reads format 1, not 2"),
    ('page = "missing"', "page = missing", "not valid TOML: .*line 4"),
    ('page = "missing"', 'page = "data"', "page: There is no page “data”"),
    ('preset = "operational"', 'preset = "none"', "settings: Preset cannot be “none”"),
    ("[[step]]", "[step]", r"step: .*\[\[step\]\]"),
    ("question =", "questoin =", "step 1, questoin: .*Did you mean “question”"),
    ('title = "A tenth is skipped"', "", "step 1, title: This key is needed"),
    ("answer = 2", 'answer = "B"', "step 1, answer: This must be a whole number"),
    ("answer = 2", "answer = 0", "step 1, answer: .*from 1 to 2"),
    ('["Easier", "Harder"]', "[1, 2]", "step 1, options: Every entry must be text"),
    ('["Easier", "Harder"]', '["Same", "Same"]', "step 1, options: .*different"),
    ("set = { missing = 0.1 }", "set = { missing = 10 }", "step 1, set: .*from 0 to 0.9, not “10”"),
    ("set = { missing = 0.1 }", "set = { mising = 0.1 }", "step 1, set: .*Did you mean “missing”"),
    (
        "before = { missing = 0 }",
        "before = { discrimination_mean = 0.5, discrimination_spread = 0.9 }",
        "step 1, before: ",
    ),
    ("difficulty-incorrect", "difficulty-between", "step 1, highlight: There is no plot"),
    ("answer = 2", 'answer = 2\nequation = "x^2"', "step 1, equation: There is no equation"),
    ("{setting.n_persons:0}", "{setting.n_persons", "step 1, text: A brace has no partner"),
    ("{setting.n_persons:0}", "{setting.n_persons:.2f}", "step 1, text: .*cannot follow the colon"),
    ("{setting.n_persons:0}", "{setting.__class__}", "step 1, text: .*neither a number"),
    ("by {incorrect.difficulty_bias}", "by {between.gap}", "step 1, explanation: .*not among the models"),
    ("bias > 0.1", "bais > 0.1", "step 1, claims: .*Did you mean “incorrect.difficulty_bias”"),
    ("bias > 0.1", "bias > abs(1)", "step 1, claims: .*neither a number"),
    ("bias > 0.1", "bias > 0,1", "step 1, claims: “0,1” is neither"),
    ("bias > 0.1", "bias = 0.1", "step 1, claims: .*compares nothing"),
    ('may_change = ["missing"]', "", "exercise, may_change: .*go together"),
    ("{ missing = 0.35 }", "{ correlation = 0 }", "exercise, solution: .*not listed in may_change"),
    ("{ missing = 0.35 }", "{ missing = 35 }", "exercise, solution: .*from 0 to 0.9"),
    ("answer = 2", 'answer = 2\nsliders = ["mising"]', "step 1, sliders: .*Did you mean “missing”"),
    ("answer = 2", 'answer = 2\nsliders = ["a", "b", "c"]', "step 1, sliders: Name at most 2"),
    ("hint =", 'sliders = ["correlation"]\nhint =', "exercise, sliders: .*every setting of the solution"),
    ("look…", "look {ignore.gapp}", "step 1, question: .*Did you mean “ignore.gap”"),
    ('"Easier"', '"{between.gap}"', "step 1, options: .*not among the models"),
    ("hint =", 'number = "1"\nhint =', "exercise: Give exactly one"),
    ("summary =", f"# {'x' * 100_000}\nsummary =", "larger than the limit"),
]


@pytest.mark.parametrize(("old", "new", "message"), MISTAKES, ids=[message for *_, message in MISTAKES])
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, old, new, message):
    with pytest.raises(DataError, match=rf"^mine\.toml: .*{message}"):
        read_lesson(saved(tmp_path, edited(old, new)))


def test_a_file_from_windows_reads_alike_or_names_its_encoding(tmp_path):
    clean = read_lesson(saved(tmp_path))
    windows = read_lesson(saved(tmp_path, LESSON.replace("\n", "\r\n").encode("utf-8-sig")))
    assert [(part.text, part.explanation) for part in windows.parts] == [
        (part.text, part.explanation) for part in clean.parts
    ]
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(DataError, match="Save it as UTF-8"):
            read_lesson(saved(tmp_path, LESSON.encode(encoding)))


def test_one_bad_file_leaves_the_others_and_an_edit_is_seen(tmp_path):
    saved(tmp_path, name="01-mechanisms.toml")
    saved(tmp_path, name="Notepad.TOML.txt")
    saved(tmp_path, "not a lesson", "bad.toml")
    saved(tmp_path, b"\x00\x05", "._01-mechanisms.toml")
    library = load_library(tmp_path)
    assert (len(library.bundled), len(library.own)) == (12, 2)
    assert [library.named(name) for name in ("01-mechanisms", "own-01-mechanisms", "mechanism")] == [
        "04-mechanisms",
        "own-01-mechanisms",
        None,
    ]
    assert [mistake.partition(":")[0] for mistake in library.mistakes] == ["bad.toml"]
    saved(tmp_path, name="bad.toml")
    assert load_library(tmp_path).mistakes == []


def test_an_empty_or_vanished_folder_is_named(tmp_path):
    assert "holds no file" in load_library(tmp_path).mistakes[0]
    assert "cannot be opened" in load_library(tmp_path / "gone").mistakes[0]


def test_the_command_passes_the_manuals_lesson_and_fails_a_false_one(tmp_path):
    def run():
        return CliRunner().invoke(app, ["lessons", str(tmp_path), "--seeds", "3"])

    saved(tmp_path)
    assert (run().exit_code, run().output.count("right in 3 of 3")) == (0, 2)
    saved(tmp_path, with_exercise('text = "?"\nexplanation = "!"\nnumber = "ignore.gap"\nwithin = 1'))
    assert run().exit_code == 1 and "seed 1, 2 and 3: ignore.gap is undefined" in run().output
