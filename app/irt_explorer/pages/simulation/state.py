"""The settings of a simulation page: a preset, and sliders that move its design."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import param

from irt_explorer.ui.settings import choice, seed, set_options, setting_names, slider, switch
from irtcore.simulation.presets import Preset

SCORES = {"eap": "EAP", "map": "MAP", "wml": "WML", "ml": "ML"}
OWN = "mine"
"""The name of the preset that was made from a visitor's file."""


def _positions(design: Any) -> dict[str, Any]:
    """Return where each of a design's controls stands. Of a value for each dimension, the first is shown."""
    filled, positions = design.filled(), {}
    for name in design.inputs():
        value = getattr(filled, name)
        value = value[0] if isinstance(value, tuple) else value
        positions[name] = round(value, 2) if isinstance(value, float) else value
    return positions


_opening_positions = lru_cache(_positions)


def design_setting(design: Any, name: str, labels: Mapping[Any, str] | None = None, **look: Any) -> Any:
    """Return the control of one input, standing as in the opening design. `labels` name its choices."""
    described, position = design.inputs()[name], _opening_positions(design)[name]
    if isinstance(position, bool):
        return switch(position, described.label, described.help)
    if described.choices:
        options = labels or {value: value for value in described.choices}
        return choice(position, options, described.label, described.help)
    low, high = described.slider
    return slider(
        position, low, high, described.step, described.label, described.help, described.symbol, **look
    )


def preset_setting(presets: Mapping[str, Preset]) -> Any:
    labels = {name: preset.label for name, preset in presets.items()}
    return choice(next(iter(presets)), labels, "Preset", "A starting point, which sets every slider.")


class SimulationState(param.Parameterized):
    """A setting that is named like one of the design's inputs moves that input."""

    PRESETS: ClassVar[Mapping[str, Preset]]
    """The first one opens the page, and the settings' defaults are its values."""
    KEPT: ClassVar[tuple[str, ...]] = (
        "preset",
        "seed",
        "tab",
        "sweep_input",
        "sweep_measure",
        "sweep_samples",
    )
    """The settings that a change of preset leaves alone."""

    # Declared here so that a link sets the preset before all else.
    preset: Any = param.Selector()
    models: Any = param.ListSelector()
    tab: Any
    score: Any
    idle: Any
    n_groups: Any
    seed = seed()

    def __init__(self, own: Preset | None = None) -> None:
        super().__init__()
        self._own = own
        self._start = {name: getattr(self, name) for name in self._inputs}
        self._built: tuple[Any, Any] = None, None
        if own:
            labels = {name: preset.label for name, preset in {**self.PRESETS, OWN: own}.items()}
            set_options(self, "preset", labels)
            self.preset = OWN

    @property
    def private(self) -> bool:
        """Whether the design comes from a visitor's file."""
        return bool(self.preset == OWN)

    @property
    def chosen(self) -> Preset:
        return self._own if self._own and self.private else self.PRESETS[self.preset]

    @property
    def _inputs(self) -> list[str]:
        return [name for name in self.chosen.design.inputs() if name in self.param]

    def changes(self) -> dict[str, Any]:
        """Return the inputs that have been moved. The others keep the preset's own, unrounded values."""
        return {name: value for name, start in self._start.items() if (value := getattr(self, name)) != start}

    @property
    def design(self) -> Any:
        """The same object for as long as the settings stay. Raises DataError if they cannot hold together."""
        key = self.preset, self.changes()
        if key != self._built[0]:
            self._built = key, self.chosen.design.replace(**key[1])
        return self._built[1]

    @property
    def options(self) -> dict[str, Any]:
        """The options of the fits, as for `irtcore.compare`."""
        return {**self.design.fit_options, **self.chosen.extra_options}

    @property
    def rule_of_scoring(self) -> str | None:
        """What not-reached items count as when persons are scored, if that differs from calibration."""
        return None

    @property
    def mark(self) -> dict[str, float]:
        """A test's pass mark, as keywords of `Comparison.verdicts`."""
        return {}

    @property
    def variants(self) -> Mapping[str, tuple[str, Mapping[str, Any]]]:
        """The preset's further fits of the chosen models, by label, unless the options make them the same."""
        return {
            label: (model, own)
            for label, (model, own) in self.chosen.variants.items()
            if model in self.models and any(self.options.get(name) != value for name, value in own.items())
        }

    def settings_of(self, preset: Preset) -> dict[str, Any]:
        """Return where a preset puts the settings. Any that it does not name return to their defaults."""
        wanted = {**_positions(preset.design), **preset.extra_options}
        models = [name for name in self.param.models.objects if name in preset.models]
        return {name: value for name, value in wanted.items() if name in self.param} | {"models": models}

    @param.depends("preset", watch=True)
    def _apply_preset(self) -> None:
        declared = type(self).param
        settings = {name: declared[name].default for name in setting_names(self) if name not in self.KEPT}
        settings |= self.settings_of(self.chosen)
        for name, value in settings.items():
            if isinstance(declared[name], param.Number):
                # A real test may lie beyond a slider's usual range.
                low, high = declared[name].bounds
                self.param[name].bounds = min(low, value), max(high, value)
            setattr(self, name, value)
        self._start = {name: settings[name] for name in self._inputs}
