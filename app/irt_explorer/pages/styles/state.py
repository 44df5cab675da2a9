"""The settings of the Response styles page."""

from dataclasses import replace
from functools import partial
from typing import Any

from irt_explorer.pages.simulation.state import SCORES, SimulationState, design_setting, preset_setting
from irt_explorer.pages.simulation.sweep_state import StyleSweepState
from irt_explorer.ui.settings import choice, choices, options_of, set_options, setting_names, switch
from irtcore.errors import DataError
from irtcore.models.catalogue import MAIN_RATING_MODELS, RATING_MODELS
from irtcore.models.styles import STYLES
from irtcore.results.style_effects import style_axes, true_shifts
from irtcore.simulation.presets import OPENING_STYLE_PRESET, STYLE_PRESETS, Preset
from irtcore.simulation.style import StyleDesign
from irtcore.simulation.style_dimensions import given_styles

TABS = {
    "summary": "Overview",
    "data": "Data",
    "curves": "Item curves",
    "scores": "Scores",
    "shifts": "Shifts and weights",
    "traits": "Traits",
    "groups": "Groups",
    "fit": "AIC and BIC",
    "measures": "Measures",
    "sweep": "Sweep",
    "model": "Model",
}
FOCUSES = {
    "accuracy": "How far the estimates miss",
    "gap": "Difference between the groups",
    "correlation": "Correlation between traits",
    "weights": "Scoring weights",
}
OMISSIONS = {
    "ignore": "Ignored",
    "midpoint": "Recoded to the midpoint",
    "between": "Modelled by a propensity",
}
OPENING_MODELS = ("pcm", "mnrm", "mpcm")
"""Blind to styles, with estimated weights, and with fixed ones."""
SLOTS = ("style", "style_2", "style_3")
"""Each holds a style's name, and is followed by its settings: style_sd, style_2_sd and so on."""
QUANTITIES = ("sd", "correlation", "gap")

_FOLLOWERS = ("shown", "item", "threshold")
_LABELS = {name: RATING_MODELS[name].label for name in (*OPENING_MODELS, *RATING_MODELS)}
_STYLE_LABELS = {name: style.label for name, style in STYLES.items()}
_PRESETS = {
    name: replace(preset, models=OPENING_MODELS) if preset.models == MAIN_RATING_MODELS else preset
    for name, preset in STYLE_PRESETS.items()
} | {OPENING_STYLE_PRESET: STYLE_PRESETS[OPENING_STYLE_PRESET]}
"""A first visit meets only the blind model and the true one."""
_OPENING: Any = next(iter(_PRESETS.values())).design
_input = partial(design_setting, _OPENING)


def _design_of(preset: Preset) -> StyleDesign:
    assert isinstance(preset.design, StyleDesign)
    return preset.design


def style_label(name: str) -> str:
    return _STYLE_LABELS.get(name) or name.replace("_", " ").capitalize()


def _further_style(nth: str) -> Any:
    help = "Another style that the same persons have, independently of the first."
    return choice("none", {"none": "None", **_STYLE_LABELS}, f"{nth} style", help)


def _further(quantity: str, label: str) -> Any:
    setting = _input(f"style_{quantity}")
    setting.label, setting.metadata = label, {}
    return setting


def _count(name: str, label: str, help: str) -> Any:
    low, high = StyleDesign.inputs()[name].slider or (1, 1)
    counts = {count: str(count) for count in range(int(low), int(high) + 2)}
    return choice(0, {0: "As generated", **counts}, label, help)


def _per_style(design: StyleDesign, quantity: str) -> tuple[float, ...]:
    value = getattr(design, f"style_{quantity}")
    return value if isinstance(value, tuple) else (value,) * len(given_styles(design))


class StylesState(StyleSweepState, SimulationState):
    PRESETS = _PRESETS
    KEPT = (*SimulationState.KEPT, "score")

    preset = preset_setting(_PRESETS)
    models = choices(OPENING_MODELS, _LABELS, "Fitted models", "Each is fitted to the same sample.")
    model = _input("model", {name: entry.label for name, entry in RATING_MODELS.items()})

    style = choice("ers", _STYLE_LABELS, "Style", "The style that the first sliders belong to.")
    style_sd = _input("style_sd")
    style_correlation = _input("style_correlation")
    style_gap = _input("style_gap")
    style_2 = _further_style("Second")
    style_2_sd = _further("sd", "Second style's strength")
    style_2_correlation = _further("correlation", "Second style and the trait")
    style_2_gap = _further("gap", "Difference in the second style")
    style_3 = _further_style("Third")
    style_3_sd = _further("sd", "Third style's strength")
    style_3_correlation = _further("correlation", "Third style and the trait")
    style_3_gap = _further("gap", "Difference in the third style")
    n_styles = _input("n_styles")
    n_classes = _input("n_classes")
    class_share = _input("class_share", percent=True)

    reversed_share = _input("reversed_share", percent=True)
    location = _input("location")
    n_persons = _input("n_persons")
    n_traits = _input("n_traits")
    items_per_trait = _input("items_per_trait")
    trait_correlation = _input("trait_correlation")
    n_categories = _input("n_categories")
    threshold_spread = _input("threshold_spread")
    location_sd = _input("location_sd")
    discrimination_spread = _input("discrimination_spread")
    random_items = _input("random_items")
    missing = _input("missing", percent=True)
    skipped = _input("skipped", percent=True)
    propensity_sd = _input("propensity_sd")
    propensity_correlation = _input("propensity_correlation")
    propensity_style_correlation = _input("propensity_style_correlation")
    propensity_gap = _input("propensity_gap")
    trait_gap = _input("trait_gap")
    n_groups = _input("n_groups")

    slopes = choice(
        "generated",
        {"generated": "As generated", "equal": "Equal", "free": "Free"},
        "Slopes",
        "Whether items differ in slope, in the models that have the choice.",
    )
    omissions = choice("ignore", OMISSIONS, "Blanks are", "What every fitted model does with a blank answer.")
    other_styles = switch(
        False,
        "Fit other styles",
        "Tick this to tell the models with fixed weights of other styles than the true.",
    )
    fitted_styles = choices(["ers"], _STYLE_LABELS, "Fitted styles", "For the models with fixed weights.")
    fitted_n_styles = _count(
        "n_styles", "Styles with estimated weights", "For the multidimensional nominal model."
    )
    fitted_n_classes = _count("n_classes", "Fitted classes", "For the mixtures.")

    shown = choice(1, {1: style_label("ers")}, "Style in view", "The style that the plots are about.")
    focus = choice("accuracy", FOCUSES, "Third plot", "What the models are compared on.")
    tab = choice("summary", TABS, "View", "The views of the same sample.")
    item = choice(
        1, dict(enumerate(_OPENING.item_parameters().names, 1)), "Item", "Those ending in r are reversed."
    )
    threshold = choice(
        1, {k: f"δ{k}" for k in range(1, 5)}, "Threshold", "Whose shifts are shown.", "buttons"
    )
    score = choice("eap", SCORES, "Score", "How a person's trait is estimated.", "buttons")
    explained = choice("mpcm", _LABELS, "Model explained", "It is fitted to this sample, ticked or not.")

    def __init__(self, own: Preset | None = None) -> None:
        super().__init__(own)
        self.param.watch(self._offer, [name for name in setting_names(self) if name not in _FOLLOWERS])
        self._offer()

    def _offer(self, *events: Any) -> None:
        """Let the choices of a style, an item and a threshold follow the design.

        A new style brings the threshold that it moves most into view.
        """
        try:
            design = self.design
        except DataError:
            return
        labels = (
            map(style_label, style_axes(design)) if design.entry.has_styles else ["No style"],
            design.item_parameters().names,
            (f"δ{k}" for k in range(1, design.n_categories)),
        )
        for name, offered in zip(_FOLLOWERS, labels, strict=True):
            if (options := dict(enumerate(offered, 1))) != options_of(self.param[name]):
                set_options(self, name, options)
        moved, axes = {event.name for event in events}, style_axes(design)
        if "model" in moved and self.style in axes:
            self.shown = 1 + axes.index(self.style)
        if moved & {"preset", "style"}:
            shifts = true_shifts(design)
            self.threshold = 1 if shifts is None else 1 + int(abs(shifts[0]).round(6).argmax())

    @property
    def opening(self) -> StyleDesign:
        """The preset's design, before any slider was moved."""
        return _design_of(self.chosen)

    @property
    def slots(self) -> list[str]:
        """The slots whose styles the generating model uses."""
        entry = RATING_MODELS[self.model]
        if "styles" not in entry.options:
            return []
        usable = SLOTS[:1] if entry.has_levels else SLOTS
        return [slot for slot in usable if getattr(self, slot) != "none"]

    @property
    def idle(self) -> set[str]:
        """The settings that have no effect as the others stand."""
        entry, slots = RATING_MODELS[self.model], self.slots
        try:
            idle = set(self.design.unused)
        except DataError:
            idle = set()
        for slot in SLOTS[1:]:
            own = [name for name in QUANTITIES if slot not in slots or f"style_{name}" in idle]
            idle |= {f"{slot}_{name}" for name in own}
        if not slots or entry.has_levels:
            idle |= set(SLOTS[len(slots) :])
        if not self.skipped and not self.missing:
            idle.add("omissions")
        return idle if self.other_styles else idle | {"fitted_styles"}

    def changes(self) -> dict[str, Any]:
        """Join the slots into the design's styles, with a value for each where there are several."""
        moved, slots, base = super().changes(), self.slots, self.opening
        if not slots:
            return moved
        own = () if "model" in moved else tuple(given_styles(base))
        # A design made from a file may have more styles than there are slots.
        further = slice(len(SLOTS), len(own))
        names = (*(getattr(self, slot) for slot in slots), *own[further])
        if len(set(names)) < len(names):
            raise DataError("The same style is chosen twice. Choose another, or None.")
        if names != own:
            moved["styles"] = names
        kept = {}
        for quantity in QUANTITIES:
            name, exact = f"style_{quantity}", _per_style(base, quantity)
            positions = [getattr(self, f"{slot}_{quantity}") for slot in slots]
            unrounded = {round(value, 2): value for value in exact}
            values = (*(unrounded.get(at, at) for at in positions), *exact[further])
            if values == exact:
                kept[name] = getattr(base, name)
            else:
                moved[name] = values if len(values) > 1 else values[0]
        # Another number of categories would otherwise give every style the first one's values.
        return moved and moved | kept

    def settings_of(self, preset: Preset) -> dict[str, Any]:
        design, settings = _design_of(preset), super().settings_of(preset)
        if "styles" in design.entry.options:
            for at, (slot, name) in enumerate(zip(SLOTS, given_styles(design), strict=False)):
                settings[slot] = name
                settings |= {f"{slot}_{one}": round(_per_style(design, one)[at], 2) for one in QUANTITIES}
        of_traits = design.n_traits > 1 and not design.trait_correlation
        focus = "gap" if design.group_count > 1 else "correlation" if of_traits else "accuracy"
        if told := preset.extra_options.get("styles"):
            settings |= {"other_styles": True, "fitted_styles": list(told)}
        return settings | {"focus": focus, "explained": design.model}

    @property
    def options(self) -> dict[str, Any]:
        given = {
            "slopes": self.slopes != "generated" and self.slopes,
            "omissions": self.omissions != "ignore" and self.omissions,
            "styles": self.other_styles and self.fitted_styles,
            "n_styles": self.fitted_n_styles,
            "n_classes": self.fitted_n_classes,
        }
        if self.other_styles and not self.fitted_styles:
            raise DataError("“Fit other styles” needs at least one fitted style. Tick one.")
        return self.design.fit_options | {name: value for name, value in given.items() if value}
