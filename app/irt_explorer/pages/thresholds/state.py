"""The settings of the Thresholds page. The shifts are the truth, and the styles are a view of them."""

import math
from typing import Any

import numpy as np
import param

from irt_explorer.plots.of_respondents import REACH
from irt_explorer.ui.settings import choice, seed, slider
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.rating_curves import style_shifts, style_values

MOST_THRESHOLDS = 6
STYLES = ("ers", "mrs", "ars")
THRESHOLDS = tuple(f"threshold_{k}" for k in range(1, MOST_THRESHOLDS + 1))
SHIFTS = tuple(f"shift_{k}" for k in range(1, MOST_THRESHOLDS + 1))
OTHERS = tuple(f"other_{k}" for k in range(1, MOST_THRESHOLDS + 1))
STYLE_LIMIT, LIMIT = 2, 4
TABS = {
    "people": "Two people, one opinion",
    "weights": "Shifts and weights",
    "cumulative": "Adjacent or cumulative",
    "gallery": "Gallery",
}
FORMS = {
    "shifts": "Threshold shifts",
    "preferences": "Category preferences",
    "sum-to-zero": "Preferences summing to 0",
}


def subscript(number: int) -> str:
    return "₀₁₂₃₄₅₆₇₈₉"[number]


def _style(default: float, label: str, symbol: str, help: str) -> Any:
    return slider(default, -STYLE_LIMIT, STYLE_LIMIT, 0.05, label, help, symbol)


def _threshold(k: int, default: float = 0.0) -> Any:
    help = f"Where answers {k} and {k + 1} are equally likely, measured from the item's location."
    return slider(default, -LIMIT, LIMIT, 0.05, f"Threshold {k}", help, f"τ{subscript(k)}")


def _shift(k: int, default: float = 0.0, label: str = "Shift") -> Any:
    help = f"A positive shift lowers threshold {k} for this person, who then prefers answer {k + 1} to {k}."
    return slider(default, -LIMIT, LIMIT, 0.05, f"{label} {k}", help, f"δ{subscript(k)}")


def _other(k: int, default: float = 0.0) -> Any:
    return _shift(k, default, "B's shift")


def _bounded(shifts: Any) -> list[float]:
    return (np.clip(shifts, -LIMIT, LIMIT).round(6) + 0.0).tolist()


class ThresholdsState(param.Parameterized):
    n_categories = choice(
        5,
        {n: str(n) for n in range(3, MOST_THRESHOLDS + 2)},
        "Categories",
        "How many answers the item offers.",
        "buttons",
    )
    location = slider(
        0.0, -2, 2, 0.05, "Location", "Moves all thresholds: higher is harder to agree with.", "β"
    )
    slope = slider(1.0, 0.2, 3, 0.05, "Slope", "How sharply the item tells trait values apart.", "α")
    threshold_1, threshold_2, threshold_3 = _threshold(1, -2.1), _threshold(2, -0.7), _threshold(3, 0.7)
    threshold_4, threshold_5, threshold_6 = _threshold(4, 2.1), _threshold(5), _threshold(6)

    trait = slider(1.5, -3, 3, 0.05, "Trait", "Both persons' true standing on what the item measures.", "θ")
    ers = _style(1.0, "Extreme responding", "ERS", "A liking for the two end categories.")
    mrs = _style(
        0.0, "Midpoint responding", "MRS", "A liking for the middle category. It needs 5 or 7 categories."
    )
    ars = _style(0.0, "Acquiescence", "ARS", "A liking for agreeing, whatever the item says.")
    shift_1, shift_2, shift_3 = _shift(1, -1.0), _shift(2), _shift(3)
    shift_4, shift_5, shift_6 = _shift(4, 1.0), _shift(5), _shift(6)
    other_1, other_2, other_3 = _other(1, 1.0), _other(2), _other(3)
    other_4, other_5, other_6 = _other(4, -1.0), _other(5), _other(6)

    dragged = choice(
        "person",
        {"person": "Person's shift", "item": "Item's threshold"},
        "Dragging a line moves the",
        "What changes when you drag a dashed line. The item's threshold is the same for both persons.",
        "buttons",
    )
    tab = choice("people", TABS, "View", "The views of the same item.")
    form = choice(
        "shifts", FORMS, "Style values as", "Three ways of writing the same person's style.", "buttons"
    )
    model = choice(
        "mpcm",
        {name: model.label for name, model in RATING_MODELS.items()},
        "Model",
        "The model under which the respondents are drawn.",
    )
    style_sd = slider(1.0, 0, 2, 0.05, "Spread of styles", "How much the respondents differ in style.", "SD")
    seed = seed(4)  # Its six respondents differ visibly, in both directions.

    def __init__(self) -> None:
        super().__init__()
        self._following = False
        self._other_styles: dict[str, float] = {}
        self._follow_others()

    @property
    def threshold_names(self) -> tuple[str, ...]:
        return THRESHOLDS[: self.n_categories - 1]

    @property
    def shift_names(self) -> tuple[str, ...]:
        return SHIFTS[: self.n_categories - 1]

    @property
    def other_names(self) -> tuple[str, ...]:
        return OTHERS[: self.n_categories - 1]

    @property
    def style_names(self) -> tuple[str, ...]:
        """An even scale has no midpoint, and on three categories a liking for it is a dislike of the ends."""
        has_midpoint = self.n_categories % 2 and self.n_categories > 3
        return tuple(name for name in STYLES if name != "mrs" or has_midpoint)

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(round(self.location + getattr(self, name), 9) for name in self.threshold_names)

    @property
    def shifts(self) -> tuple[float, ...]:
        return tuple(getattr(self, name) for name in self.shift_names)

    @property
    def other_shifts(self) -> tuple[float, ...]:
        return tuple(getattr(self, name) for name in self.other_names)

    def drag(self, position: int, to: float, other: bool = False) -> None:
        """Put one of person A's thresholds, or the `other` person's, at a place on the trait."""
        shift = (OTHERS if other else SHIFTS)[position]
        moved = np.clip(to, -REACH, REACH) - (self.thresholds[position] - getattr(self, shift))
        if self.dragged == "person":
            self._move(shift, getattr(self, shift) - moved)
        else:
            place = np.clip(self.thresholds[position] + moved, -REACH, REACH)
            self._move(THRESHOLDS[position], place - self.location)

    def move_trait(self, to: float) -> None:
        self._move("trait", to)

    def _move(self, name: str, to: float) -> None:
        setattr(self, name, round(float(np.clip(to, *self.param[name].bounds)), 2))

    def remove_styles(self) -> None:
        self.param.update(dict.fromkeys((*SHIFTS, *OTHERS), 0.0))
        self.mrs, self._other_styles = 0.0, dict.fromkeys(STYLES, 0.0)

    @param.depends("n_categories", watch=True)
    def _lay_out_scale(self) -> None:
        spaced = np.linspace(-1, 1, self.n_categories - 1) * min(0.7 * (self.n_categories - 2), 3.0)
        self.param.update(dict(zip(self.threshold_names, spaced.round(2).tolist(), strict=True)))
        self._set_shifts(
            style_shifts({name: getattr(self, name) for name in self.style_names}, self.n_categories)
        )
        others = {name: self._other_styles.get(name, 0.0) for name in self.style_names}
        shifts = _bounded(style_shifts(others, self.n_categories))
        self.param.update(dict(zip(self.other_names, shifts, strict=True)))

    @param.depends(*OTHERS, watch=True)
    def _follow_others(self) -> None:
        self._other_styles |= style_values(self.other_shifts, self.style_names)[0]

    @param.depends(*STYLES, watch=True)
    def _follow_styles(self) -> None:
        if not self._following:
            _, remainder = style_values(self.shifts, self.style_names)
            values = {name: getattr(self, name) for name in self.style_names}
            self._set_shifts(remainder + style_shifts(values, self.n_categories))

    @param.depends(*SHIFTS, watch=True)
    def _follow_shifts(self) -> None:
        """A style that this scale cannot show keeps its value, for the next scale that can."""
        values, _ = style_values(self.shifts, self.style_names)
        self._following = True
        for name in values:
            value = round(values[name], 6) + 0.0
            limit = max(STYLE_LIMIT, math.ceil(abs(value)), self.param[name].bounds[1])
            self.param[name].bounds = -limit, limit
            setattr(self, name, value)
        self._following = False

    def _set_shifts(self, shifts: Any) -> None:
        with param.parameterized.discard_events(self):
            self.param.update(dict(zip(self.shift_names, _bounded(shifts), strict=True)))
        self._follow_shifts()
