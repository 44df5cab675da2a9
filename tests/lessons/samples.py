"""The lesson in the manual, which the tests vary."""

import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
LESSON = re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]


def edited(old, new):
    assert LESSON.count(old) == 1
    return LESSON.replace(old, new)


def with_exercise(exercise):
    return f"{LESSON.partition('[exercise]')[0]}[exercise]\n{exercise}"


def saved(folder, text=LESSON, name="mine.toml"):
    path = folder / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


SMALL = edited('preset = "operational"', 'preset = "operational"\nn_persons = 300\nn_items = 10')
QUICK = """
format = 1
title = "No fits"
page = "thresholds"

[[step]]
title = "A shift"
text = "The trait is {setting.trait}."
question = "Which?"
options = ["This", "That"]
answer = 1
highlight = "expected-score"
sliders = []
explanation = "It is {person.expected}."

[exercise]
text = "How many thousand?"
number = "2000"
within = 1
explanation = "Two."
"""
