"""The bundled lessons say what the results bear out."""

from dataclasses import replace

import pytest

from irt_explorer.lessons.checking import trials, verify
from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.library import bundled_lessons

LESSONS = bundled_lessons()


@pytest.mark.parametrize("name", LESSONS)
def test_each_step_is_right_in_19_of_20_samples(name):
    lesson = LESSONS[name]
    verify(lesson)
    assert all(step.claims and step.explanation.names for step in lesson.steps)
    assert {trial.key: trial.failures for trial in trials(lesson, range(1, 21)) if trial.n_right < 19} == {}


def test_a_false_claim_and_an_exercise_that_solves_itself_are_found():
    lesson = LESSONS["01-mechanisms"]
    step = replace(lesson.steps[0], claims=(Claim.of("ignore.ability_rmse < complete.ability_rmse"),))
    exercise = replace(lesson.exercise, goals=(Claim.of("sample.omitted > 0.4"),))
    of_step, of_exercise = trials(replace(lesson, steps=(step,), exercise=exercise), [1, 2])
    assert of_step.failures == {"not ignore.ability_rmse < complete.ability_rmse": [1, 2]}
    assert of_exercise.failures == {"the goals hold before anything is moved": [1, 2]}
    assert not of_step.passed and not of_exercise.passed


def test_the_nine_lessons_fill_90_minutes():
    assert len(LESSONS) == 9
    assert sum(lesson.minutes for lesson in LESSONS.values()) == 90
