"""Whether a lesson fits the pages that it drives, and whether what it claims is true."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.keys import at, require_known
from irt_explorer.lessons.lesson import Exercise, Lesson, Scene, Step
from irt_explorer.lessons.numbers import computed, known_names
from irt_explorer.lessons.stages import STAGES, fitted_models, highlights, staged
from irt_explorer.ui.settings import setting_names
from irtcore.errors import DataError, ModelError
from irtcore.models.catalogue import CATALOGUE

ENOUGH = 0.95
"""The share of samples in which a step must be right."""


def verify(lesson: Lesson) -> None:
    """Raise DataError, with the file and the key, if a page lacks something that the lesson names."""
    with at(lesson.file):
        _state(lesson.opening, "settings", whole=False)
        for part in lesson.parts:
            state = _state(part.scene, f"{part.key}, set")
            _highlight(part.scene, state, f"{part.key}, highlight")
            with at(f"{part.key}, sliders"):
                for name in part.sliders or ():
                    require_known("setting", name, setting_names(state))
            uses: dict[str, Sequence[Any]] = {"explanation": [part.explanation], "claims": part.claims}
            if isinstance(part, Step):
                before = _state(part.before, f"{part.key}, before")
                _highlight(part.before, before, f"{part.key}, look")
                asked: dict[str, Sequence[Any]] = {"text": [part.text], "question": [part.question]}
                for key, users in (asked | {"options": part.options, "premises": part.premises}).items():
                    _names(part.scene.page, before, users, f"{part.key}, {key}")
            else:
                _solution(part, state)
                uses |= {"text": [part.text], "hint": [part.hint], "goals": part.goals}
                uses |= {"number": [part.number] if part.number else [], "options": part.options}
            for key, users in uses.items():
                _names(part.scene.page, state, users, f"{part.key}, {key}")


def _state(scene: Scene, place: str, whole: bool = True, **more: Any) -> Any:
    declared: Any = STAGES[scene.page].state
    with at(place):
        for name in scene.settings:
            require_known("setting", name, setting_names(declared))
        state = staged(scene, **more)
        if whole and hasattr(type(state), "design"):
            _ = state.design, state.options
    return state


def _highlight(scene: Scene, state: Any, place: str) -> None:
    if scene.highlight is not None:
        with at(place):
            require_known("plot, table or control", scene.highlight, highlights(scene.page, state))


def _names(page: str, state: Any, users: Sequence[Any], place: str) -> None:
    known, models = known_names(page, state), fitted_models(page, state)
    with at(place):
        for name in sorted({name for user in users for name in user.names}):
            if (source := name.partition(".")[0]) in CATALOGUE and source not in models:
                raise DataError(
                    f"{name} needs the model {source}, which is not among the models fitted here."
                )
            require_known("number", name, known)


def _solution(exercise: Exercise, state: Any) -> None:
    with at("exercise, may_change"):
        for name in exercise.may_change:
            require_known("setting", name, setting_names(state))
    for name in exercise.solution:
        if name not in exercise.may_change:
            raise DataError(f"exercise, solution: “{name[:60]}” is not listed in may_change.")
    _state(exercise.scene, "exercise, solution", True, **exercise.solution)


@dataclass(frozen=True)
class Trial:
    """How one step or exercise fared over several samples."""

    key: str
    n_seeds: int
    failures: dict[str, list[int]]
    """By what went wrong, the seeds at which it did."""

    @property
    def n_right(self) -> int:
        return self.n_seeds - len({seed for seeds in self.failures.values() for seed in seeds})

    @property
    def passed(self) -> bool:
        return self.n_right >= ENOUGH * self.n_seeds


def _wrong(page: str, state: Any, names: set[str], claims: Sequence[Claim], seed: int) -> list[str]:
    try:
        numbers = computed(page, state, names, seed)
    except (DataError, ModelError) as error:
        return [str(error)]
    undefined = [f"{name} is undefined" for name in sorted(names) if math.isnan(numbers.get(name, math.nan))]
    return undefined or [f"not {claim.source}" for claim in claims if not claim.holds(numbers)]


def _judge(part: Step | Exercise) -> Callable[[int], list[str]]:
    """Return a function from a seed to what is wrong at it."""
    page = part.scene.page
    if isinstance(part, Step):
        start, end, claims = staged(part.before), staged(part.scene), part.claims
    else:
        start, end, claims = staged(part.scene), staged(part.scene, **part.solution), part.claims + part.goals

    def faults(seed: int) -> list[str]:
        found = _wrong(page, end, part.names, claims, seed)
        if isinstance(part, Step):
            found += _wrong(page, start, part.names_before, part.premises, seed)
        elif part.goals and not _wrong(page, start, part.names, part.goals, seed):
            found.append("the goals hold before anything is moved")
        return found

    return faults


def trials(lesson: Lesson, seeds: Sequence[int]) -> list[Trial]:
    """Try each part on a sample for each seed: its numbers must be defined, and its claims must hold."""
    judged = [(Trial(part.key, len(seeds), {}), _judge(part)) for part in lesson.parts]
    for seed in seeds:  # Outermost, so that steps which share a fit find it in the cache.
        for trial, faults in judged:
            for fault in faults(seed):
                trial.failures.setdefault(fault, []).append(seed)
    return [trial for trial, _ in judged]
