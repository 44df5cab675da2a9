"""A lesson as a TOML file. The file is data: nothing in it is executed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from irt_explorer.lessons.formulas import Claim, Formula, LessonText
from irt_explorer.lessons.glossary import glossary
from irt_explorer.lessons.keys import REQUIRED, Keys, at, require_known
from irt_explorer.lessons.lesson import MOST_SLIDERS, Exercise, Lesson, Scene, Step
from irt_explorer.lessons.stages import STAGES
from irtcore.errors import DataError
from irtcore.toml_file import parse_toml

FORMAT = 1
MAX_BYTES = 100_000
MOST_STEPS = 20
MOST_OPTIONS = 6

_LESSON = "format title summary minutes reading unit page settings step exercise"
_PART = "title page text set highlight options answer explanation claims sliders"
_STEP = f"{_PART} before look premises equation question"
_EXERCISE = f"{_PART} hint number within goals may_change solution"


def parse_lesson(raw: bytes, file: str) -> Lesson:
    """Return the lesson, or raise DataError with the file and the key. See also `checking.verify`."""
    with at(file):
        table = _table(raw)
        if "format" not in table:
            raise DataError(f"format: The file must begin with the line: format = {FORMAT}")
        if table["format"] not in (FORMAT, str(FORMAT)):
            raise DataError(f"format: This version reads format {FORMAT}, not {table['format']!r:.30}.")
        return _lesson(Keys(table, "", _LESSON), file)


def _table(raw: bytes) -> dict[str, Any]:
    if len(raw) > MAX_BYTES:
        raise DataError(f"The file is larger than the limit of {MAX_BYTES // 1000} kB.")
    return parse_toml(raw, "The file")


def _lesson(keys: Keys, file: str) -> Lesson:
    opening = Scene(_page(keys, REQUIRED), keys.get("settings", dict, {}), None)
    tables = keys.table.get("step")
    if not isinstance(tables, list) or not 1 <= len(tables) <= MOST_STEPS:
        raise DataError(f"step: A lesson has 1 to {MOST_STEPS} steps, each under a line [[step]].")
    steps: list[Step] = []
    for count, table in enumerate(tables, 1):
        steps.append(_step(Keys(table, f"step {count}", _STEP), opening, steps[-1].scene if steps else None))
    if not isinstance(keys.table.get("exercise"), dict):
        raise DataError("exercise: A lesson ends with one exercise, under a line [exercise].")
    minutes = keys.get("minutes", int, None)
    if minutes is not None and minutes < 1:
        raise DataError("minutes: This must be at least 1.")
    return Lesson(
        file=file,
        title=keys.get("title", str),
        summary=keys.get("summary", str, ""),
        minutes=minutes,
        reading=keys.get("reading", str, ""),
        unit=keys.get("unit", str, ""),
        opening=opening,
        steps=tuple(steps),
        exercise=_exercise(Keys(keys.table["exercise"], "exercise", _EXERCISE), opening),
    )


def _page(keys: Keys, default: Any) -> str:
    page = keys.get("page", str, default)
    with keys.at("page"):
        require_known("page", page, STAGES)
    return page


def _scene(keys: Keys, opening: Scene, settings: Mapping[str, Any], highlight: str | None) -> Scene:
    """The lesson's own settings are for the lesson's own page."""
    page = _page(keys, opening.page)
    return Scene(page, {**(opening.settings if page == opening.page else {}), **settings}, highlight)


def _shared(keys: Keys, with_options: bool) -> dict[str, Any]:
    options: tuple[LessonText, ...] = ()
    answer = None
    if with_options:
        options, answer = keys.each("options", LessonText.line), keys.get("answer", int) - 1
        with keys.at("options"):
            if not 2 <= len(set(options)) == len(options) <= MOST_OPTIONS:
                raise DataError(f"Give 2 to {MOST_OPTIONS} different options.")
        with keys.at("answer"):
            if not 0 <= answer < len(options):
                raise DataError(f"This is the place of the right option, from 1 to {len(options)}.")
    sliders = keys.each("sliders", str.strip, [])
    with keys.at("sliders"):
        if not len(set(sliders)) == len(sliders) <= MOST_SLIDERS:
            raise DataError(f"Name at most {MOST_SLIDERS} different settings.")
    return {
        "sliders": sliders if "sliders" in keys else None,
        "key": keys.place,
        "text": keys.parsed("text", LessonText.of),
        "options": options,
        "answer": answer,
        "explanation": keys.parsed("explanation", LessonText.of),
        "claims": keys.each("claims", Claim.of, []),
    }


def _step(keys: Keys, opening: Scene, previous: Scene | None) -> Step:
    scene = _scene(keys, opening, keys.get("set", dict, {}), keys.get("highlight", str))
    before = _scene(keys, opening, keys.get("before", dict, {}), keys.get("look", str, None))
    if "before" not in keys and previous and previous.page == scene.page:
        before = replace(previous, highlight=before.highlight or previous.highlight)
    equation = keys.get("equation", str, None)
    if equation is not None:
        with keys.at("equation"):
            require_known("equation", equation, glossary().equations)
    return Step(
        title=keys.get("title", str),
        scene=scene,
        before=before,
        premises=keys.each("premises", Claim.of, []),
        question=keys.parsed("question", LessonText.line),
        equation=equation,
        **_shared(keys, with_options=True),
    )


def _exercise(keys: Keys, opening: Scene) -> Exercise:
    kinds = {"options": ("answer",), "number": ("within",), "goals": ("may_change", "solution")}
    if sum(kind in keys for kind in kinds) != 1:
        raise DataError("exercise: Give exactly one of options, number and goals.")
    for kind, companions in kinds.items():
        for key in companions:
            with keys.at(key):
                if (kind in keys) != (key in keys):
                    raise DataError(f"{kind} and {key} go together. Give both or neither.")
    exercise = Exercise(
        title=keys.get("title", str, "Exercise"),
        scene=_scene(keys, opening, keys.get("set", dict, {}), keys.get("highlight", str, None)),
        hint=keys.parsed("hint", LessonText.of, ""),
        number=keys.parsed("number", Formula.of) if "number" in keys else None,
        within=keys.get("within", float, 1.0),
        goals=keys.each("goals", Claim.of, []),
        may_change=keys.each("may_change", str.strip, []),
        solution=keys.get("solution", dict, {}),
        **_shared(keys, with_options="options" in keys),
    )
    if not 0 < exercise.within < float("inf"):
        raise DataError("exercise, within: This must be a number above 0.")
    if "goals" in keys and not (exercise.goals and exercise.solution):
        raise DataError("exercise, goals: Give at least one goal, and a solution that reaches it.")
    if exercise.sliders is not None and not {*exercise.solution} <= {*exercise.sliders}:
        raise DataError("exercise, sliders: This must name every setting of the solution.")
    return exercise
