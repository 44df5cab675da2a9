"""The pupil's answer sheet: a tile for each item, which a click changes."""

import math
from typing import Any

from markupsafe import Markup

from irt_explorer.pages.missing.pupil import clicked
from irt_explorer.plots.palette import Style, swatch
from irt_explorer.ui.markup import Content, tag
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.results.answer_sheet import FEWEST_CANDIDATES, AnswerSheet, Filling
from irtcore.wording import counted, listing

_BLANKS = {OMITTED: "blank", NOT_REACHED: "not reached", NOT_ADMINISTERED: "not given"}
_SIGNS = {"right": "✓", "wrong": "✗", "not reached": "…"}


def _kind(score: int, top: int) -> str:
    return _BLANKS.get(score) or ("right" if score == top else "partly right" if score else "wrong")


def _sign(score: int, top: int) -> str:
    return str(score) if 0 < score < top else _SIGNS.get(_kind(score, top), "")


def _short(score: float) -> str:
    """Return a score in the two or three characters that a tile holds."""
    return "" if math.isnan(score) else f"{round(score, 1):g}".replace("0.", ".")


def _button(label: str, action: str, **more: Any) -> Markup:
    return tag("button", label, type="button", data_value=action, **more)


def sheet_view(sheet: AnswerSheet, state: Any, filled: tuple[Style, Filling] | None) -> Content:
    tops, values, hidden = (
        (sheet.data.n_categories - 1).tolist(),
        sheet.values.tolist(),
        sheet.hidden.tolist(),
    )
    kinds = [_kind(score, top) for score, top in zip(values, tops, strict=True)]

    def tile(item: int) -> Markup:
        kind, sign, more = kinds[item], _sign(values[item], tops[item]), ""
        if values[item] < 0 and state.uncover:
            sign, more = (
                _sign(hidden[item], tops[item]),
                f", would have been {_kind(hidden[item], tops[item])}",
            )
        elif values[item] < 0 and filled and (sign := _short(filled[1].scores[item])):
            more = f", counts {sign}"
        name = f"{sheet.data.items[item]}: {kind}{more}"
        off = values[item] == NOT_ADMINISTERED
        return _button(
            sign, str(item), class_=kind.replace(" ", "-"), aria_label=name, title=name, disabled=off
        )

    counts = [
        f"{kinds.count(kind)} {kind}"
        for kind in ("right", "partly right", "wrong", *_BLANKS.values())
        if kind in kinds
    ]
    blanks = [item for item, score in enumerate(values) if score < 0]
    said: Content = [
        "Easy to hard. ",
        tag("span", "Click a tile to make it right, wrong or blank.", class_="hint"),
    ]
    if blanks and state.uncover:
        n_right = sum(hidden[at] == tops[at] for at in blanks)
        said = f"{n_right} of {counted(len(blanks), 'blank')} would have been right."
    elif blanks and filled:
        style, found = filled
        does = (
            "puts these scores in the blanks"
            if found.filled_in
            else "fills in nothing, and expects these scores"
        )
        said = [swatch(style, line=False), f" {style.label} {does}."]
    who = f"A twin of pupil {sheet.person + 1}" if state.person_shift else f"Pupil {sheet.person + 1}"
    switch = {"role": "switch", "aria_checked": str(state.uncover).lower()}
    return tag(
        "div",
        tag("h3", who, " ", tag("span", listing(counts, most=6), class_="muted")),
        tag(
            "div",
            [tile(item) for item in sheet.order.tolist()],
            class_="tiles",
            role="group",
            aria_label="Answer sheet",
        ),
        tag("p", said, class_="muted"),
        tag(
            "div",
            _button("Uncover the blanks", "uncover", **switch),
            _button("Another pupil", "another"),
            _button("Undo", "undo", title="Returns to the sampled answers.")
            if sheet.differs or filled
            else None,
            class_="row",
        ),
        class_="sheet",
    )


def press(state: Any, sheet: AnswerSheet | None, action: str) -> None:
    """Do what a button or a tile of the sheet stands for."""
    if action == "uncover":
        state.uncover = not state.uncover
    elif action == "another":
        state.pupil = state.pupil % FEWEST_CANDIDATES + 1
    elif action == "undo":
        state.param.update(answers="", person_shift=0.0, filled="none")
    elif sheet and action.isdecimal() and int(action) < sheet.data.n_items:
        state.answers = clicked(state.answers, sheet, int(action))
