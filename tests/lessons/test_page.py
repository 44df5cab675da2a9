"""The Lessons page, without a browser."""

from urllib.parse import parse_qsl

import pytest
from irt_explorer.visit import Options

import irtcore
from irt_explorer.ui.tables import number
from irtcore.simulation.presets import MISSING_PRESETS
from tests.app.visitor import Visitor
from tests.lessons.samples import saved, with_exercise


def move(v, **settings):
    v.call(lambda: v.page.driven.state.param.update(**settings))
    v.send({})


def test_a_prediction_comes_before_the_result_which_the_library_confirms():
    sample = MISSING_PRESETS["mcar"].design.simulate(1)
    error = (
        irtcore.fit(sample, "ignore").scores()["ability"].to_numpy() - sample.persons["ability"].to_numpy()
    )
    with Visitor("lessons", lesson="01-mechanisms") as v:
        assert v.page.driven.state.missing == 0 and "What happens</span>" not in v.html("guide")
        v.press("The items look harder")
        assert v.page.driven.state.missing == 0.3
        assert v.messages[-1]["highlights"] == ["difficulty-ignore"]
        assert f"to {number((error**2).mean() ** 0.5)}" in v.text("guide")
        assert "right on average What happens The items look harder Your prediction" in v.text("guide")


def test_numbers_follow_the_sliders_and_the_step_says_when_its_words_do_not():
    with Visitor("lessons", lesson="01-mechanisms", revealed=True) as v:
        staged = v.text("guide")
        move(v, missing=0.4)
        assert "You have moved the sliders" in v.text("guide")
        move(v, dependence=4.0)
        assert "no longer holds" in v.text("guide")
        move(v, models=["between"])
        assert "needs “Ignored”, which is not ticked" in v.text("guide")
        move(v, discrimination_mean=0.5, discrimination_spread=0.9)
        assert v.page.driven.problem in v.text("guide")
        v.press("Put them back")
        assert v.text("guide") == staged


def test_no_number_of_the_last_step_is_shown_in_the_next():
    with Visitor("lessons", lesson="04-omission-as-a-category", step=3, revealed=True) as v:
        v.call(v.page.go, 4, True)
        v.send({}, wait=False)
        assert "It is … , against …" in v.text("guide")


def test_a_link_holds_the_step_the_sample_and_what_was_moved():
    with Visitor("lessons", lesson="02-simple-scores") as v:
        v.press("New sample")
        v.press("Next")
        assert v.page.driven.state.seed == 2 and "moved the sliders" not in v.text("guide")
        move(v, preset="operational")
        move(v, correlation=0.0)
        with Visitor(**dict(parse_qsl(v.visit.address[1:]))) as other:
            assert (other.text("guide"), other.text("main")) == (v.text("guide"), v.text("main"))
            assert not other.text("notices")


@pytest.mark.parametrize(
    ("link", "section", "message"),
    [
        ({"lesson": "nothing"}, "main", "There is no lesson “nothing”"),
        ({"lesson": "08-threshold-shifts", "step": 9}, "notices", "no step 9"),
        ({"lesson": "08-threshold-shifts", "moved": "trait=99"}, "notices", "Trait must be a number"),
    ],
)
def test_an_impossible_link_opens_with_a_message(link, section, message):
    with Visitor("lessons", **link) as v:
        assert message in v.text(section)


def test_a_lesson_leaves_the_ordinary_page_as_it_was():
    with Visitor("thresholds", trait=-2) as v:
        v.send({"address": "?page=lessons&lesson=08-threshold-shifts"})
        assert v.page.driven.state.trait == 1.5
        v.send({"address": "?page=thresholds"})
        assert v.state.trait == -2


def test_a_goal_must_be_reached_by_the_allowed_sliders():
    with Visitor("lessons", lesson="09-style-models", step=6) as v:
        v.press("Check")
        assert "Not yet. More items" in v.text("guide")
        move(v, style_sd=0.0)
        assert "Not yet" not in v.text("guide")
        v.press("Check")
        assert "Leave “Strength of the style” as" in v.text("guide")
        v.press("Show the solution")
        assert v.page.driven.state.reversed_share == 0.5 and "The solution." in v.text("guide")
        assert not v.page.solved
        v.press("Start again")
        move(v, reversed_share=0.5)
        v.press("Check")
        assert "Right." in v.text("guide") and v.page.solved == {"09-style-models"}


def test_a_typed_answer_is_checked():
    verdicts = {
        "0.63": "Right.",
        "0,63": "Right.",
        "63%": "Right.",
        "0.53": "Not yet.",
        "nan": "Type a number",
    }
    with Visitor("lessons", lesson="03-wrong-and-partly-correct", step=5) as v:
        for typed, verdict in verdicts.items():
            v.set(_typed=typed)
            v.press("Check")
            assert verdict in v.text("guide")


def test_an_instructors_exercise_may_be_a_choice(tmp_path):
    exercise = (
        'text = "Which?"\noptions = ["This", "That"]\nanswer = 2\nhint = "Look."\nexplanation = "{{So}}."'
    )
    saved(tmp_path, with_exercise(exercise))
    with Visitor("lessons", Options(lessons=tmp_path), lesson="own-mine", step=2) as v:
        v.press("This")
        assert "Not that one. Look." in v.text("guide")
        v.press("That")
        assert "Right. {So}." in v.text("guide")
        v.press("Finish")
        assert "Exercise solved" in v.text()
