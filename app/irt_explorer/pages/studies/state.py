"""The settings of the Studies page, and the study that they describe."""

import re
import tomllib
from typing import Any

import numpy as np
import param

from irt_explorer.bundled_studies import bundled_studies
from irt_explorer.ui.settings import choice, choices, seed, set_options, slider, switch, written
from irtcore.errors import DataError
from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS
from irtcore.simulation.settings import Input
from irtcore.study.analysis import SCORES
from irtcore.study.design import GENERATORS
from irtcore.study.design_file import FORMAT

BUNDLED = bundled_studies()
UPLOADED = "upload"
NO_FACTOR = "none"
SLOTS = (1, 2, 3, 4)
MAX_REPLICATIONS = 100_000
STARTS = {
    "missing": "My own: missing responses",
    "style": "My own: response styles",
    **{name: bundled.title for name, bundled in BUNDLED.items()},
}
_OPENINGS: dict[str, tuple[str, tuple[str, ...], dict[str, str]]] = {
    "missing": ("example-a", MAIN_TREATMENTS, {"correlation": "0, 0.4, 0.8", "missing": "0.1, 0.3, 0.5"}),
    "style": ("extreme", MAIN_RATING_MODELS, {"style_sd": "0, 0.5, 1, 2", "reversed_share": "0, 0.5"}),
}


def input_labels(kind: str) -> dict[str, str]:
    inputs = GENERATORS[kind].design.inputs()
    return {name: f"{described.label} {described.symbol}".strip() for name, described in inputs.items()}


def _factor(slot: int) -> Any:
    return choice(NO_FACTOR, {NO_FACTOR: "None"}, f"Factor {slot}", "An input of the generator to vary.")


def _levels(slot: int) -> Any:
    return param.String(label=f"Levels of factor {slot}", doc="Its values, with commas between them.")


class StudiesState(param.Parameterized):
    start = choice("missing", STARTS, "Study", "Design your own, or take one of the sources' studies.")
    preset = choice("", {"": ""}, "Preset", "What the inputs are where no factor sets them.")
    factor_1 = _factor(1)
    levels_1 = _levels(1)
    factor_2 = _factor(2)
    levels_2 = _levels(2)
    factor_3 = _factor(3)
    levels_3 = _levels(3)
    factor_4 = _factor(4)
    levels_4 = _levels(4)
    models = choices((), {}, "Models", "Each is fitted to the same samples.")
    replications = slider(
        20, 1, MAX_REPLICATIONS, 1, "Replications", "Samples in each condition.", typed=True
    )
    slopes = choice(
        "preset",
        {"preset": "As the preset", "equal": "Equal", "free": "Free"},
        "Slopes",
        "Whether each item gets its own discrimination.",
        look="buttons",
    )
    score = choice(
        "eap",
        {name: name.upper() for name in SCORES},
        "Score",
        "The person estimate that is judged.",
        look="buttons",
    )
    intervals = switch(
        False, "Coverage of items and groups", "Computes standard errors too, which takes longer."
    )
    seed = seed()
    # What is drawn. The choices depend on the results, and one that they lack falls back to the first.
    measure = param.String()
    along = param.String()
    panels = param.String()

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self._designs: dict[str, dict[str, Any]] = {}
        """One's own designs, as they were when another study was chosen."""
        self._open()

    def forget_designs(self) -> None:
        self._designs.clear()

    @property
    def own(self) -> bool:
        return self.start in GENERATORS

    @property
    def n_slots_shown(self) -> int:
        used = [slot for slot in SLOTS if getattr(self, f"factor_{slot}") != NO_FACTOR]
        return min(max(used, default=0) + 1, len(SLOTS))

    def table(self) -> dict[str, Any]:
        """Return one's own design as a design file holds it."""
        inputs = GENERATORS[self.start].design.inputs()
        factors: dict[str, list[Any]] = {}
        for slot in SLOTS:
            name = getattr(self, f"factor_{slot}")
            if name in factors:
                raise DataError(f"Two factors are both “{inputs[name].label}”. Change one of them.")
            if name != NO_FACTOR:
                factors[name] = _parse_levels(inputs[name], getattr(self, f"levels_{slot}"))
        if not self.models:
            raise DataError("Choose at least one model.")
        return {
            "format": FORMAT,
            "design": self.start,
            "preset": self.preset,
            "models": [{"model": model, "score": self.score} for model in self.models],
            "seed": self.seed,
            "intervals": self.intervals,
            "options": {} if self.slopes == "preset" else {"slopes": self.slopes},
            "factors": factors,
        }

    @param.depends("start", watch=True)
    def _open(self) -> None:
        if self._shown in GENERATORS:
            settings = self.param.values().items()
            self._designs[self._shown] = {key: one for key, one in settings if key not in ("name", "start")}
        self._shown = self.start
        self.param.update(measure="", along="", panels="")
        if self.start in BUNDLED:
            self.replications = tomllib.loads(BUNDLED[self.start].path.read_text(encoding="utf-8"))[
                "replications"
            ]
        if not self.own:
            return
        generator = GENERATORS[self.start]
        preset, models, factors = _OPENINGS[self.start]
        set_options(self, "preset", {name: one.label for name, one in generator.presets.items()})
        set_options(
            self, "models", {name: generator.models[name].label for name in (*models, *generator.models)}
        )
        self.param.update(preset=preset, models=list(models), replications=self.param.replications.default)
        chosen = iter(factors.items())
        for slot in SLOTS:
            name, levels = next(chosen, (NO_FACTOR, ""))
            set_options(self, f"factor_{slot}", {NO_FACTOR: "None", **input_labels(self.start)})
            setattr(self, f"factor_{slot}", name)
            setattr(self, f"levels_{slot}", levels)
        self._factors = [getattr(self, f"factor_{slot}") for slot in SLOTS]
        for name, value in self._designs.get(self.start, {}).items():
            setattr(self, name, value)

    @param.depends(*(f"factor_{slot}" for slot in SLOTS), watch=True)
    def _suggest_levels(self) -> None:
        now = [getattr(self, f"factor_{slot}") for slot in SLOTS]
        inputs = GENERATORS[self.start].design.inputs() if self.own else {}
        for slot, name, before in zip(SLOTS, now, getattr(self, "_factors", now), strict=True):
            if name != before:
                setattr(self, f"levels_{slot}", _usual_levels(inputs[name]) if name in inputs else "")
        self._factors = now


def _usual_levels(described: Input) -> str:
    if described.choices or not (described.slider and described.step):
        return ", ".join(map(written, described.choices[:3]))
    steps = np.unique((np.linspace(*described.slider, 3) / described.step).round())
    return ", ".join(f"{level:g}" for level in steps * described.step)


def _parse_levels(described: Input, given: str) -> list[Any]:
    if ";" in given and "," in given:
        raise DataError(f"Write the levels of “{described.label}” with decimal points, such as 0.5, 1.5.")
    words = [word for word in re.split(r"[,;\s]+", given[:2000].replace("−", "-")) if word]
    if not words:
        raise DataError(f"“{described.label}” needs levels, such as {_usual_levels(described)}.")
    if described.choices:
        known = {written(value): value for value in described.choices}
        return [described.checked(described.label, known.get(word, word)) for word in words]
    return [described.checked(f"A level of “{described.label}”", _number(word)) for word in words]


def _number(word: str) -> float | str:
    """Return the number that a word stands for, or else the word, for the input's own check to refuse."""
    try:
        return float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        return word[:30]
