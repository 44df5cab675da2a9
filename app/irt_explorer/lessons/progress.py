"""What a student has done in a lesson, and the form in which their browser keeps it."""

import json
from dataclasses import asdict, dataclass, field

from irt_explorer.lessons.lesson import Lesson
from irtcore.wording import counted

STORE = "irt-explorer/progress/1/"
"""Before a lesson's name, in the browser's storage. The number is the version of the format."""
OUTCOMES = {"": "", "solved": "exercise solved", "shown": "solution shown"}


@dataclass
class LessonProgress:
    predictions: dict[str, int] = field(default_factory=dict)
    """By the step's number, the position of the option that was chosen."""
    exercise: str = ""
    """One of `OUTCOMES`: whichever came first."""
    step: int = 1
    revealed: bool = False

    @staticmethod
    def read(stored: str, lesson: Lesson) -> "LessonProgress":
        """Return what was stored. If it is damaged, or the lesson no longer has such steps, start afresh."""
        try:
            found = LessonProgress(**json.loads(stored))
            allowed = {str(count): range(len(step.options)) for count, step in enumerate(lesson.steps, 1)}
            fits = (
                all(type(chosen) is int and chosen in allowed[at] for at, chosen in found.predictions.items())
                and found.exercise in OUTCOMES
                and (type(found.step), type(found.revealed)) == (int, bool)
                and 1 <= found.step <= len(lesson.parts)
            )
        except (ValueError, TypeError, KeyError, AttributeError):
            fits = False
        return found if fits else LessonProgress()

    @property
    def written(self) -> str:
        return json.dumps(asdict(self))

    def summary(self, lesson: Lesson) -> str:
        right = [chosen == lesson.steps[int(at) - 1].answer for at, chosen in self.predictions.items()]
        told = [
            right and f"{sum(right)} of {counted(len(right), 'prediction')} right",
            OUTCOMES[self.exercise],
            not self.exercise and self.step > 1 and f"now at {lesson.parts[self.step - 1].key}",
        ]
        return ", ".join(str(one) for one in told if one).capitalize()
