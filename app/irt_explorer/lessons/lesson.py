"""What a lesson is, once its file has been read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer.lessons.formulas import Claim, Formula, LessonText

MOST_SLIDERS = 2


@dataclass(frozen=True, eq=False)
class Scene:
    """A page with its settings, and the one thing on it to look at."""

    page: str
    settings: Mapping[str, Any]
    highlight: str | None


@dataclass(frozen=True, kw_only=True)
class Part:
    """What a step and an exercise have in common."""

    key: str
    """Where it stands in the file, such as "step 2"."""
    title: str
    text: LessonText
    scene: Scene
    options: tuple[LessonText, ...]
    answer: int | None
    """The position of the right option, from 0."""
    explanation: LessonText
    claims: tuple[Claim, ...]
    """What the explanation and the right answer take to be true of the scene's results."""
    sliders: tuple[str, ...] | None
    """The settings whose controls stand under the picture, if the file names them."""

    @property
    def names(self) -> set[str]:
        """The numbers needed of its scene."""
        return self.explanation.names.union(*(claim.names for claim in self.claims))


@dataclass(frozen=True, kw_only=True)
class Step(Part):
    before: Scene
    """What is shown beside the text while the prediction is made."""
    premises: tuple[Claim, ...]
    """What the text takes to be true of that."""
    question: LessonText
    equation: str | None
    """The name of an entry in the glossary."""

    @property
    def names_before(self) -> set[str]:
        parts: list[LessonText | Claim] = [self.question, *self.options, *self.premises]
        return self.text.names.union(*(part.names for part in parts))


@dataclass(frozen=True, kw_only=True)
class Exercise(Part):
    """It is answered by an option, by a number, or by moving sliders until the goals hold."""

    hint: LessonText
    number: Formula | None
    within: float
    goals: tuple[Claim, ...]
    may_change: tuple[str, ...]
    solution: Mapping[str, Any]
    """Settings that reach the goals."""

    @property
    def names(self) -> set[str]:
        parts: list[LessonText | Claim | Formula | None] = [self.text, self.hint, self.number, *self.goals]
        parts += self.options
        return super().names.union(*(part.names for part in parts if part))


@dataclass(frozen=True, kw_only=True)
class Lesson:
    file: str
    title: str
    summary: str
    minutes: int | None
    reading: str
    unit: str
    """The heading under which it is listed, such as that of a class."""
    opening: Scene
    """The page and the settings that the steps build on."""
    steps: tuple[Step, ...]
    exercise: Exercise

    @property
    def parts(self) -> tuple[Step | Exercise, ...]:
        return (*self.steps, self.exercise)
