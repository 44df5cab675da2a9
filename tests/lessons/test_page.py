"""The Lessons page, without a browser."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import irt_explorer
import irtcore
from irt_explorer.components.custom import Figure, Memory, Slider
from irt_explorer.lessons.library import load_library
from irt_explorer.lessons.progress import LessonProgress
from irt_explorer.live.visit import ServerOptions
from irt_explorer.ui.tables import number
from irtcore.simulation.presets import MISSING_PRESETS
from tests.app.visitor import Visitor
from tests.lessons.samples import edited, saved, with_exercise

RELEASED = Path(__file__).parents[1] / "released" / "lessons"


def pictures(v):
    return [figure.filename for figure in v.all(Figure)]


def move(v, **settings):
    v.call(lambda: v.page.driven.state.param.update(**settings))
    v.refresh()


def test_a_prediction_comes_before_the_result_which_the_library_confirms():
    sample = MISSING_PRESETS["mcar"].design.simulate(1)
    error = (
        irtcore.fit(sample, "ignore").scores()["ability"].to_numpy() - sample.persons["ability"].to_numpy()
    )
    with Visitor("lessons", lesson="04-mechanisms") as v:
        assert v.page.driven.state.missing == 0 and "What happens</span>" not in v.html("guide")
        v.click("option 2")
        assert v.page.driven.state.missing == 0.3
        assert pictures(v) == ["difficulty-errors"]
        assert [slider.label for slider in v.all(Slider)] == ["Share missing"]
        assert "Here 2,000 simulated persons" in v.text("guide")
        assert f"to {number((error**2).mean() ** 0.5)}" in v.text("guide")
        assert "right on average What happens The items look harder Your prediction" in v.text("guide")


def test_numbers_follow_the_sliders_and_the_step_says_when_its_words_do_not():
    with Visitor("lessons", lesson="04-mechanisms", revealed=True) as v:
        staged = v.text("guide")
        move(v, missing=0.4)
        assert "You have moved the sliders" in v.text("guide")
        move(v, dependence=4.0)
        assert "no longer holds" in v.text("guide")
        move(v, models=["between"])
        assert "needs “Ignored”, which is not ticked" in v.text("guide")
        move(v, discrimination_mean=0.5, discrimination_spread=0.9)
        assert v.page.driven.problem in v.text("guide")
        v.click("restore")
        assert v.text("guide") == staged


def test_no_number_of_the_last_step_is_shown_in_the_next():
    with Visitor("lessons", lesson="06-omission-as-a-category", step=3, revealed=True) as v:
        v.call(v.page.go, 4, True)
        v.refresh(wait=False)
        seen = []

        def both_known():
            seen.extend(re.findall(r"It is (\S+) , against (\S+) ,", v.text("guide")))
            return seen and "…" not in seen[-1]

        v.until(both_known)
        v.wait()
        assert both_known()
        assert all(one in ("…", last) for pair in seen for one, last in zip(pair, seen[-1], strict=True))


def test_a_link_holds_the_step_the_sample_and_what_was_moved():
    with Visitor("lessons", lesson="02-simple-scores") as v:
        v.press("New sample")
        v.press("Next")
        assert v.page.driven.state.seed == 2 and "moved the sliders" not in v.text("guide")
        move(v, preset="operational")
        move(v, correlation=0.0)
        with Visitor(**dict(parse_qsl(v.address[1:]))) as other:
            assert (other.text("guide"), other.text("main")) == (v.text("guide"), v.text("main"))
            assert not other.text("notices")


@pytest.mark.parametrize(
    ("link", "section", "message"),
    [
        ({"lesson": "nothing"}, "main", "There is no lesson “nothing”"),
        ({"lesson": "09-threshold-shifts", "step": 9}, "notices", "no step 9"),
        ({"lesson": "09-threshold-shifts", "moved": "trait=99"}, "notices", "Trait must be a number"),
    ],
)
def test_an_impossible_link_opens_with_a_message(link, section, message):
    with Visitor("lessons", **link) as v:
        assert message in v.text(section)


def test_a_lesson_leaves_the_ordinary_page_as_it_was():
    with Visitor("thresholds", trait=-2) as v:
        v.follow("?page=lessons&lesson=09-threshold-shifts")
        assert v.page.driven.state.trait == 1.5
        v.follow("?page=thresholds")
        assert v.state.trait == -2


def test_a_goal_must_be_reached_by_the_allowed_sliders():
    with Visitor("lessons", lesson="10-style-models", step=6) as v:
        v.press("Check")
        assert "Not yet. More items" in v.text("guide")
        move(v, style_sd=0.0)
        assert "Not yet" not in v.text("guide")
        v.press("Check")
        assert "Leave “Strength of the style” as" in v.text("guide")
        v.press("Show the solution")
        assert v.page.driven.state.reversed_share == 0.5 and "The solution." in v.text("guide")
        v.press("Check")
        assert "Right." in v.text("guide")
        v.press("All lessons")
        assert "Solution shown" in v.text() and "solved" not in v.text()
        v.call(v.page.progress.clear)
        v.follow("?page=lessons&lesson=10-style-models&step=6")
        move(v, reversed_share=0.5)
        v.press("Check")
        assert "Right." in v.text("guide") and v.page.done.exercise == "solved"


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
            v.enter("Your answer", typed)
            v.press("Check")
            assert verdict in v.text("guide")


def test_an_instructors_exercise_may_be_a_choice(tmp_path):
    exercise = (
        'text = "Which?"\noptions = ["This", "That"]\nanswer = 2\nhint = "Look."\nexplanation = "{{So}}."'
    )
    saved(tmp_path, with_exercise(exercise))
    with Visitor("lessons", ServerOptions(lessons=tmp_path), lesson="own-mine", step=2) as v:
        v.click("option 0")
        assert "Not that one. Look." in v.text("guide")
        v.click("option 1")
        assert "Right. {So}." in v.text("guide")
        v.press("Finish")
        assert "Exercise solved" in v.text()


def test_numbers_and_bold_work_in_a_question_and_its_options(tmp_path):
    lesson = edited('["Easier", "Harder"]', '["**{setting.n_persons:0} of** them", "<b>None"]')
    saved(tmp_path, lesson.replace("look…", "look **so** at {setting.missing:%}"))
    with Visitor("lessons", ServerOptions(lessons=tmp_path), lesson="own-mine") as v:
        for _ in ("asked", "revealed"):  # They speak of the set-up, also once the share has moved.
            assert "look so at 0% 2,000 of them <b>None" in v.text("guide")
            assert "<strong>so</strong>" in v.html("guide") and " of</strong>" in v.html("guide")
            v.press("Next")


def test_the_whole_page_is_a_click_away_and_keeps_what_was_moved():
    with Visitor("lessons", lesson="09-threshold-shifts", revealed=True) as v:
        v.enter("Extreme responding", 2)
        v.set(whole=True)
        assert len(pictures(v)) > 3 and v.page.driven.state.ers == 2
        assert [one.filename for one in v.all(Figure) if "highlight" in one.css_classes] == [
            "threshold-curves"
        ]


def test_what_the_browser_kept_is_there_on_a_return():
    def arrive(v, found):
        v.call(setattr, v.one(Memory), "found", found)
        v.refresh()
        v.refresh()

    with Visitor("lessons", lesson="09-threshold-shifts") as v:
        arrive(v, {})
        v.click("option 2")
        v.press("Next")
        v.click("option 2")
        kept = v.one(Memory).kept
    with Visitor(irt_explorer.Lessons()) as v:
        arrive(v, kept | {"gone": "{}", "01-one-pupil": "damaged"})
        assert "1 of 2 predictions right, now at step 2" in v.text()
        v.click("09-threshold-shifts")
        assert (v.state.step, v.state.revealed) == (2, True) and "Too high Your prediction" in v.text("guide")
        v.press("All lessons")
        v.press("Forget my answers")
        v.press("Remove them")
        assert v.one(Memory).kept == {} and "right" not in v.text()


@pytest.mark.parametrize(
    "stored",
    [
        "[]",
        '{"step": 99}',
        '{"predictions": {"9": 0}}',
        '{"predictions": {"1": 7}}',
        '{"exercise": []}',
        '{"x": 1}',
    ],
)
def test_progress_that_does_not_fit_the_lesson_is_dropped(stored):
    assert LessonProgress.read(stored, load_library(None).bundled["01-one-pupil"]) == LessonProgress()


@pytest.mark.parametrize(
    "name",
    [
        "01-mechanisms",
        "02-simple-scores",
        "03-wrong-and-partly-correct",
        "04-omission-as-a-category",
        "05-two-dimensional-model",
        "06-where-it-fails",
        "07-not-reached-and-groups",
        "08-threshold-shifts",
        "09-style-models",
    ],
)
def test_a_released_link_finds_its_lesson(name):
    assert load_library(None).named(name)[3:] == name[3:]


def test_a_released_link_opens_its_step():
    with Visitor("lessons", lesson="08-threshold-shifts", step=2, revealed=True, moved="trait=-1") as v:
        assert "What a blind model infers" in v.text("guide") and not v.text("notices")
        assert v.page.driven.state.trait == -1


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*.toml")), ids=lambda path: path.stem)
def test_a_released_lesson_is_served_with_one_picture_a_step(file):
    with Visitor("lessons", ServerOptions(lessons=RELEASED), lesson=f"own-{file.stem}", revealed=True) as v:
        for count in range(1, len(v.page.lesson.parts) + 1):
            v.set(step=count)
            assert len(pictures(v)) <= 1 and not v.text("notices") and "does not bear" not in v.text("guide")


def test_a_plot_that_has_gone_is_replaced_by_its_successor(tmp_path):
    saved(tmp_path, edited("difficulty-incorrect", "ability-error"))
    with Visitor("lessons", ServerOptions(lessons=tmp_path), lesson="own-mine", revealed=True) as v:
        assert pictures(v) == ["points-error"]
