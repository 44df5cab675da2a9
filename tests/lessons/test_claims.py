"""The bundled lessons say what the results bear out."""

import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from irt_explorer.lessons.checking import trials, verify
from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.library import bundled_lessons
from irt_explorer.lessons.numbers import computed
from irt_explorer.lessons.stages import staged
from irt_explorer.resources import asset

LESSONS = bundled_lessons()


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_is_right_in_another_sample_than_its_own(name):
    """The browser's walk checks the opening sample, and `python -m validation.lessons` twenty more."""
    lesson = LESSONS[name]
    verify(lesson)
    assert all(step.claims and step.explanation.names for step in lesson.steps)
    assert {trial.key: trial.failures for trial in trials(lesson, [2]) if trial.failures} == {}


def test_a_false_claim_and_an_exercise_that_solves_itself_are_found():
    lesson = LESSONS["04-mechanisms"]
    step = replace(lesson.steps[0], claims=(Claim.of("ignore.ability_rmse < complete.ability_rmse"),))
    exercise = replace(lesson.exercise, goals=(Claim.of("sample.omitted > 0.4"),))
    of_step, of_exercise = trials(replace(lesson, steps=(step,), exercise=exercise), [1, 2])
    assert of_step.failures == {"not ignore.ability_rmse < complete.ability_rmse": [1, 2]}
    assert of_exercise.failures == {"the goals hold before anything is moved": [1, 2]}
    assert not of_step.passed and not of_exercise.passed


def test_the_lessons_fill_two_classes_of_an_hour():
    minutes = Counter()
    for lesson in LESSONS.values():
        minutes[lesson.unit] += lesson.minutes
    assert len(minutes) == 2 and all(55 <= one <= 60 for one in minutes.values())


def test_three_strata_meet_the_exercise_s_limit_by_more_than_the_rounding():
    exercise = LESSONS["07-two-dimensional-model"].exercise
    found = computed("missing", staged(exercise.scene, n_strata=3), exercise.names, seed=1)
    found["strata.ability_rmse"] += 0.002
    assert all(goal.holds(found) for goal in exercise.goals)


def test_no_lesson_calls_a_blank_or_a_difference_a_gap():
    for lesson in LESSONS.values():
        source = asset("lessons", lesson.file).read_text(encoding="utf-8")
        assert re.findall(r"(?<![._-])\bgaps?\b", source, re.IGNORECASE) == []


def test_checking_a_lesson_imports_no_page():
    code = "import sys, irt_explorer.lessons.checking; sys.exit('panel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
