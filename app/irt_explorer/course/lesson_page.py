"""One lesson as a web page: its words as HTML, and its sliders' positions as recorded frames."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from typing import Any

from irt_explorer.course.positions import Track, tracks_of
from irt_explorer.course.reel import Reel
from irt_explorer.course.staging import Still, Studio
from irt_explorer.lessons.answers import THOUSANDS
from irt_explorer.lessons.formulas import Claim
from irt_explorer.lessons.lesson import Exercise, Lesson, Part, Step
from irt_explorer.lessons.stages import staged
from irt_explorer.pages.lessons.exercise import NO_NUMBER, accepted, refused, solution
from irt_explorer.pages.lessons.live_numbers import Live, filled, inline
from irt_explorer.pages.lessons.options import option_buttons, question, set_up
from irt_explorer.ui.markup import Content, joined, note, row, tag, text
from irtcore.errors import DataError
from irtcore.wording import listing


@dataclass(frozen=True)
class Recorded:
    sections: Content
    data: str
    """The JSON from which the browser draws."""
    answers: Content
    """For the answer key."""


def n_frames(lesson: Lesson) -> int:
    moved = (math.prod(len(track.values) for track in tracks_of(part)) for part in lesson.parts)
    return len(lesson.steps) + sum(moved)


async def record(lesson: Lesson, studio: Studio, advance: Callable[[], None]) -> Recorded:
    """Record every part. `advance` is called after each frame."""
    reel, sections, parts, answers = Reel(), [], [], []
    for count, part in enumerate(lesson.parts, 1):
        tracks, stills = tracks_of(part), {}
        for at in product(*(range(len(track.values)) for track in tracks)):
            moved = {one.name: one.values[k] for one, k in zip(tracks, at, strict=True) if k != one.start}
            stills[at] = await studio.still(part.scene, moved, part.names)
            advance()
        start = tuple(track.start for track in tracks)
        if problem := stills[start].live.problem:
            raise DataError(f"{lesson.file}: {part.key}: {problem}")
        data: dict[str, Any] = {"answer": part.answer, "start": start, "shown": [one.shown for one in tracks]}
        if isinstance(part, Step):
            before = await studio.still(part.before, {}, part.names_before)
            advance()
            words, answer = _step(part, before.live), _step_answer(part, before.live, stills[start].live)
            data["before"] = reel.picture(f"before {count}", before)
        else:
            state = staged(part.scene, **part.solution)
            data["solution"] = solved = tuple(one.values.index(getattr(state, one.name)) for one in tracks)
            data["within"] = part.within
            words, answer = (
                _exercise(part, tracks, stills[start].live),
                _exercise_answer(part, tracks, solved, stills[solved].live),
            )
        data["frames"] = {
            ",".join(map(str, at)): _frame(part, one, reel, at == start) for at, one in stills.items()
        }
        parts.append(data)
        sections.append(_section(count, part, words, tracks))
        answers.append(tag("li", tag("h3", part.title), answer))
    return Recorded(
        sections, reel.written(parts=parts, thousands=THOUSANDS), tag("ol", answers, class_="answers")
    )


def _holds(claims: tuple[Claim, ...], live: Live) -> bool:
    return not live.problem and all(claim.holds(live.numbers) for claim in claims)


def _frame(part: Part, still: Still, reel: Reel, as_staged: bool) -> dict[str, Any]:
    """Return the picture, and the HTML of each slot of the page, at one position."""
    live, slots = still.live, dict[str, Content]()
    frame: dict[str, Any] = {"picture": reel.picture(part.key, still)}
    if isinstance(part, Exercise):
        slots["task"] = filled(part.text, live)
        slots["right"], slots["solution"] = accepted(part, live), solution(part, live)
        why = live.problem or ("Not that one." if part.options else "Not yet.")
        slots["wrong"] = refused(why, filled(part.hint, live))
        value = part.number.value(live.numbers) if part.number else math.nan
        frame |= {"met": _holds(part.goals, live), "value": value if math.isfinite(value) else None}
    else:
        parted = (
            "This sample does not bear the text out."
            if as_staged
            else "At your settings the text no longer holds."
        )
        caveat = None if _holds(part.claims, live) else note(live.problem or parted, "warning")
        slots["explained"] = [filled(part.explanation, live), caveat]
    return frame | {"slots": {name: reel.kept(str(joined(html))) for name, html in slots.items()}}


def _button(label: str, action: str, primary: bool = False) -> Content:
    return tag("button", label, type="button", data_value=action, class_=primary and "primary")


def _step(step: Step, live: Live) -> Content:
    return [
        tag("div", set_up(step, live), class_="set-up"),
        tag("div", question(step, live), option_buttons(step.options, live, {}), class_="asked"),
        row(_button("Show the result", "reveal")),
        tag("div", class_="explained", data_slot="explained"),
    ]


def _exercise(exercise: Exercise, tracks: list[Track], live: Live) -> Content:
    labels = listing((f"“{track.label}”" for track in tracks), last="or")
    box = tag(
        "label",
        "Your answer ",
        tag("input", type="text", name="typed", data_refusal=NO_NUMBER),
        class_="typed-answer",
    )
    return [
        tag("div", filled(exercise.text, live), class_="question", data_slot="task"),
        option_buttons(exercise.options, live, {}) if exercise.options else None,
        text(f"You may move {labels}.", muted=True) if exercise.goals else None,
        box if exercise.number else None,
        row(
            None if exercise.options else _button("Check", "check", True),
            _button("Show the solution", "solve"),
        ),
        tag("div", class_="verdict", role="status"),
    ]


def _control(track: Track) -> Content:
    if track.ordered:
        widget = tag(
            "input", type="range", min=0, max=len(track.values) - 1, value=track.start, aria_label=track.label
        )
    else:
        options = [
            tag("option", one, value=at, selected=at == track.start) for at, one in enumerate(track.shown)
        ]
        widget = tag("select", options, aria_label=track.label)
    value = tag("output", track.shown[track.start], hidden=not track.ordered)
    return tag("div", tag("span", track.label), value, widget, class_="track")


def _section(count: int, part: Part, words: Content, tracks: list[Track]) -> Content:
    is_step = isinstance(part, Step)
    title = tag("h3", tag("span", str(count) if is_step else "Exercise", class_="count"), " ", part.title)
    sliders = tag(
        "div", map(_control, tracks), _button("Put them back", "restore") if tracks else None, class_="tracks"
    )
    shown = [is_step and tag("div", class_="picture before"), tag("div", class_="picture after"), sliders]
    return tag(
        "section",
        tag("div", title, words, class_="lesson"),
        tag("div", [one for one in shown if one], class_="shown"),
        id=f"step-{count}",
        class_="step" if is_step else "step exercise revealed",
        aria_label=part.key.capitalize(),
    )


def _option(part: Part, live: Live) -> Content:
    at = part.answer or 0
    return text(tag("strong", f"{ascii_uppercase[at]}. ", inline(part.options[at], live)))


def _step_answer(step: Step, before: Live, after: Live) -> Content:
    return [
        text(inline(step.question, before), muted=True),
        _option(step, before),
        filled(step.explanation, after),
    ]


def _exercise_answer(exercise: Exercise, tracks: list[Track], solved: tuple[int, ...], live: Live) -> Content:
    moves = [
        f"“{one.label}” to {one.shown[at]}" for one, at in zip(tracks, solved, strict=True) if at != one.start
    ]
    return [
        _option(exercise, live) if exercise.options else None,
        text(tag("strong", f"Set {listing(moves)}.")) if moves else None,
        solution(exercise, live),
    ]
