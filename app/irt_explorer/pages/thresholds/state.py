"""The settings of the Thresholds page. The shifts are the truth, and the styles are a view of them."""

import math
from typing import Any

import numpy as np
import param

from irt_explorer.ui.settings import choice, seed, slider
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.rating_curves import style_shifts, style_values

MOST_THRESHOLDS = 6
STYLES = ("ers", "mrs", "ars")
THRESHOLDS = tuple(f"threshold_{k}" for k in range(1, MOST_THRESHOLDS + 1))
SHIFTS = tuple(f"shift_{k}" for k in range(1, MOST_THRESHOLDS + 1))
STYLE_LIMIT, LIMIT = 2, 4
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
    help = f"Where categories {k - 1} and {k} are equally likely, measured from the item's location."
    return slider(default, -LIMIT, LIMIT, 0.05, f"Threshold {k}", help, f"τ{subscript(k)}")


def _shift(k: int, default: float = 0.0) -> Any:
    help = f"A positive shift lowers threshold {k} for this person, who then prefers category {k} to {k - 1}."
    return slider(default, -LIMIT, LIMIT, 0.05, f"Shift {k}", help, f"δ{subscript(k)}")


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

    trait = slider(1.5, -3, 3, 0.05, "Trait", "The person's true standing on what the item measures.", "θ")
    ers = _style(1.0, "Extreme responding", "ERS", "A liking for the two end categories.")
    mrs = _style(
        0.0, "Midpoint responding", "MRS", "A liking for the middle category. It needs 5 or 7 categories."
    )
    ars = _style(0.0, "Acquiescence", "ARS", "A liking for agreeing, whatever the item says.")
    shift_1, shift_2, shift_3 = _shift(1, -1.0), _shift(2), _shift(3)
    shift_4, shift_5, shift_6 = _shift(4, 1.0), _shift(5), _shift(6)

    dragged = choice(
        "item",
        {"item": "Item's threshold", "person": "Person's shift"},
        "Dragging a line moves the",
        "What changes when you drag one of the dashed lines in the first plot.",
        "buttons",
    )
    tab = choice(
        "weights", {"weights": "Shifts and weights", "gallery": "Gallery"}, "Details", "What is shown below."
    )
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

    _following = False

    @property
    def threshold_names(self) -> tuple[str, ...]:
        return THRESHOLDS[: self.n_categories - 1]

    @property
    def shift_names(self) -> tuple[str, ...]:
        return SHIFTS[: self.n_categories - 1]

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

    def drag(self, position: int, to: float) -> None:
        """Put one of the person's thresholds at a place on the trait."""
        moved = to - (self.thresholds[position] - self.shifts[position])
        name, change = (THRESHOLDS[position], moved) if self.dragged == "item" else (SHIFTS[position], -moved)
        setattr(self, name, round(float(np.clip(getattr(self, name) + change, -LIMIT, LIMIT)), 2))

    @param.depends("n_categories", watch=True)
    def _lay_out_scale(self) -> None:
        spaced = np.linspace(-1, 1, self.n_categories - 1) * min(0.7 * (self.n_categories - 2), 3.0)
        self.param.update(dict(zip(self.threshold_names, spaced.round(2).tolist(), strict=True)))
        self._set_shifts(
            style_shifts({name: getattr(self, name) for name in self.style_names}, self.n_categories)
        )

    @param.depends(*STYLES, watch=True)
    def _follow_styles(self) -> None:
        if not self._following:
            _, remainder = style_values(self.shifts, self.style_names)
            values = {name: getattr(self, name) for name in self.style_names}
            self._set_shifts(remainder + style_shifts(values, self.n_categories))

    @param.depends(*SHIFTS, watch=True)
    def _follow_shifts(self) -> None:
        values, _ = style_values(self.shifts, self.style_names)
        self._following = True
        for name in STYLES:
            value = round(values.get(name, 0.0), 6) + 0.0
            limit = max(STYLE_LIMIT, math.ceil(abs(value)), self.param[name].bounds[1])
            self.param[name].bounds = -limit, limit
            setattr(self, name, value)
        self._following = False

    def _set_shifts(self, shifts: Any) -> None:
        clipped = (np.clip(shifts, -LIMIT, LIMIT).round(6) + 0.0).tolist()
        with param.parameterized.discard_events(self):
            self.param.update(dict(zip(self.shift_names, clipped, strict=True)))
        self._follow_shifts()
