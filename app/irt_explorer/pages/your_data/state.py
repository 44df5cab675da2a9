"""The settings of the Your data page, other than the file and its coding."""

from collections.abc import Mapping
from typing import Any

import param

from irt_explorer.pages.your_data.options import OPTIONS, ModelOption, model_choice
from irt_explorer.pages.your_data.plan_state import PlanningState
from irt_explorer.report.analysis import with_file_names
from irt_explorer.report.topics import TOPICS
from irt_explorer.ui.settings import choice, choices, slider
from irtcore.models.catalogue import CATALOGUE, MAIN_RATING_MODELS, MAIN_TREATMENTS, RATING_MODELS, TREATMENTS

EXAMPLES = {"booklet_test": "Booklet test", "questionnaire": "Questionnaire"}
MODELS = {"test": "treatments", "rating": "rating_models"}
"""By the kind of items, the setting that lists the models."""
_BY_NAME = {option.name: option for option in OPTIONS}
_CONTROLS = {name: control for option in OPTIONS for name, control in option.controls.items()}
_Options: Any = param.parameterized_class("OptionControls", _CONTROLS)


def _labels(first: tuple[str, ...], family: Any) -> dict[str, str]:
    return {name: family[name].label for name in (*first, *family) if not family[name].needs_truth}


class YourDataState(_Options, PlanningState):
    """It also has a parameter for each control in `OPTIONS`."""

    example = choice("", {"": "None", **EXAMPLES}, "Example", "A simulated file to try the page with.")
    tab = choice(
        "coding",
        {"coding": "Coding", **{topic.name: topic.title for topic in TOPICS}, "planning": "Planning"},
        "Steps",
        "From the file to the advice.",
    )
    treatments = choices(
        MAIN_TREATMENTS,
        _labels(MAIN_TREATMENTS, TREATMENTS),
        "Treatments",
        "The ways of dealing with missing answers to compare.",
    )
    rating_models = choices(
        MAIN_RATING_MODELS,
        _labels(MAIN_RATING_MODELS, RATING_MODELS),
        "Models",
        "Compare a model without styles with one or more that have them.",
    )
    reference = model_choice("ignore", "Compare against", "The model from which changes are counted.")
    other = model_choice("incorrect", "Move to", "The model under which persons and items have moved.")
    scale = param.String(
        label="Mean and SD",
        doc="Of all persons under the model compared against, as in 500, 100. Empty for that on a test, and "
        "for 0, 1 on a questionnaire.",
    )
    cuts = param.String(label="Cuts", doc="The scores that divide the levels, as in 400, 550.")
    score = choice(
        "eap",
        {"eap": "EAP", "map": "MAP", "wml": "WML", "ml": "ML"},
        "Scores",
        "How persons are scored under Comparison and Who moves, and in the downloads. The reporting scale "
        "rests on posteriors, and so keeps to EAP.",
        "buttons",
    )
    n_plausible = slider(10, 2, 50, 1, "Plausible values", "How many draws for each person the download has.")

    def models(self, kind: str) -> tuple[str, ...]:
        return tuple(getattr(self, MODELS[kind]))

    def offered(self, kind: str) -> list[ModelOption]:
        """Return the options that have a bearing on the chosen models."""
        models = self.models(kind)
        taken = {name for model in models for name in CATALOGUE[model].all_options}
        return [
            option
            for option in OPTIONS
            if (len(models) > 1 if option.of_comparison else option.name in taken) and option.needs(self)
        ]

    def options(self, kind: str) -> dict[str, Any]:
        """Return the keywords of `compare` that matter and are not at their defaults."""
        values = {option.name: option.of(self) for option in self.offered(kind)}
        if values.get("anchor") not in self.models(kind):
            values["anchor"] = None
        return {name: value for name, value in values.items() if value is not None}

    def settings(self, kind: str) -> dict[str, Any]:
        """Return the models and their options, as a coding file holds them."""
        return {"models": list(self.models(kind)), **with_file_names(self.options(kind))}

    @property
    def changed(self) -> dict[str, Any]:
        """The models and their controls, where they are not at their defaults."""
        names = (*MODELS.values(), *_CONTROLS)
        return {name: value for name in names if (value := getattr(self, name)) != self.param[name].default}

    @staticmethod
    def knows(name: str) -> bool:
        return name == "models" or name in _BY_NAME

    def take_up(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Set the controls from keywords of `compare`, and return those that they cannot hold.

        A file's name is among those unless that file has been dropped, so no path is ever opened.
        """
        left_out = {}
        for name, value in settings.items():
            try:
                self.param.update(dict(self._as_controls(name, value)))
            except (ValueError, TypeError):
                left_out[name] = value
        return left_out

    def restore(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Take up a coding file's settings in place of the present ones, if it has any."""
        files = {
            name: self.param[name].default
            for name in _CONTROLS
            if not (name.startswith("_") and getattr(getattr(self, name), "name", None) in settings.values())
        }
        self.param.update(files if settings else {})
        return self.take_up(settings)

    def _as_controls(self, name: str, value: Any) -> Mapping[str, Any]:
        if name == "models":
            return {MODELS["rating" if any(one in RATING_MODELS for one in value) else "test"]: value}
        if not (option := _BY_NAME.get(name)):
            raise ValueError(name)
        if value is None:  # A remedy takes the option back.
            return {control: self.param[control].default for control in option.controls}
        if option.held:
            return option.held(value)
        [control] = option.controls
        return {} if with_file_names({name: getattr(self, control)})[name] == value else {control: value}
