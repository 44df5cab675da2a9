"""The settings of the Your data page, other than the file and its coding."""

from collections.abc import Mapping
from typing import Any

import param

from irt_explorer.ui.settings import choice, choices, slider
from irtcore.comparing.comparison import options_for
from irtcore.data.coding.options import as_list
from irtcore.models.catalogue import CATALOGUE, MAIN_RATING_MODELS, MAIN_TREATMENTS, RATING_MODELS, TREATMENTS
from irtcore.models.styles import STYLES

EXAMPLES = {"booklet_test": "Booklet test", "questionnaire": "Questionnaire"}
TABS = {
    "coding": "Coding",
    "missingness": "Missingness",
    "categories": "Category use",
    "comparison": "Comparison",
    "groups": "Groups",
    "movers": "Who moves",
    "sensitivity": "Sensitivity",
    "advice": "Advice",
}
STEPS = {
    "test": ("missingness", "comparison", "groups", "movers", "sensitivity", "advice"),
    "rating": ("categories", "comparison", "groups", "movers", "advice"),
}
"""By the kind of items, the tabs after the coding."""
OPTIONS = (
    "styles",
    "slopes",
    "score_not_reached",
    "credit",
    "propensities",
    "n_strata",
    "n_classes",
    "n_styles",
    "regress_on",
)


def _labels(first: tuple[str, ...], family: Any) -> dict[str, str]:
    return {
        name: family[name].label
        for name in (*first, *family)
        if getattr(family[name], "omitted", "") != "restored"
    }


class YourDataState(param.Parameterized):
    example = choice("", {"": "None", **EXAMPLES}, "Example", "A simulated file to try the page with.")
    tab = choice("coding", TABS, "Steps", "From the file to the advice.")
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
    styles = choices(
        ["ers"],
        {name: style.label for name, style in STYLES.items()},
        "Styles",
        "For the models whose styles have fixed weights.",
    )
    slopes = choice(
        "equal",
        {"equal": "Equal", "free": "Free"},
        "Slopes",
        "Whether each item has its own discrimination.",
        "buttons",
    )
    score_not_reached = choice(
        "",
        {
            "": "As each treatment has it",
            "ignore": "Ignored",
            "incorrect": "Scored wrong",
            "like-omitted": "Like omitted items",
        },
        "Items not reached",
        "What becomes of the items that a person did not get to.",
    )
    credit = slider(
        0.5, 0, 1, 0.05, "Partial credit", "What an omitted item earns when it is partly correct.", "c"
    )
    credit_items = param.String(
        label="Items that earn it",
        doc="Names or patterns, such as the multiple-choice items; the others earn 0. Empty for all.",
    )
    propensities = param.String(
        label="Propensities",
        doc="Several, each with its items, as in: choice = Q1* Q2*; open = Q3*. Empty for one.",
    )
    n_strata = slider(
        3, 2, 10, 1, "Strata", "Into how many strata persons are put by how much they answered."
    )
    n_classes = slider(2, 2, 6, 1, "Latent classes", "How many classes a mixture has.")
    n_styles = slider(1, 1, 4, 1, "Estimated styles", "How many styles have their scoring weights estimated.")
    regress_on = choice(
        "response-rate",
        {
            "response-rate": "The response rate",
            "propensity": "The propensity",
            "covariates": "Covariates only",
        },
        "Regress on",
        "What stands in for the propensity to answer. Covariates always enter.",
    )
    reference = choice(
        "ignore",
        {name: entry.label for name, entry in CATALOGUE.items()},
        "Compare against",
        "The model from which changes are counted.",
    )
    other = choice(
        "incorrect",
        {name: entry.label for name, entry in CATALOGUE.items()},
        "Move to",
        "The model under which persons and items have moved.",
    )

    def models(self, kind: str) -> tuple[str, ...]:
        return tuple(self.rating_models if kind == "rating" else self.treatments)

    def taken(self, kind: str) -> list[str]:
        """Return the options that at least one of the chosen models takes."""
        taken = {name for model in self.models(kind) for name in options_for(model, dict.fromkeys(OPTIONS))}
        return [name for name in OPTIONS if name in taken]

    def options(self, kind: str) -> dict[str, Any]:
        """Return the options that matter and are not at their defaults."""
        values = {name: getattr(self, name) for name in self.taken(kind)}
        options = {name: value for name, value in values.items() if value != self.param[name].default}
        if "credit" in values and (patterns := self.credit_items.replace(",", " ").split()):
            options["credit"] = dict.fromkeys(patterns, self.credit)
        if "propensities" in options:
            parts = [part.rpartition("=") for part in self.propensities.split(";") if part.strip()]
            options["propensities"] = {
                name.strip() or f"propensity_{number}": items.replace(",", " ").split()
                for number, (name, _, items) in enumerate(parts, 1)
            }
        return options

    def settings(self, kind: str) -> dict[str, Any]:
        """Return the models and their options, as a coding file holds them."""
        return {"models": list(self.models(kind)), **self.options(kind)}

    def restore(self, settings: Mapping[str, Any]) -> list[str]:
        """Take up the settings of a coding file, and return the names of those that no control can hold."""
        if not settings:
            return []
        models = settings.get("models", [])
        of_ratings = any(model in RATING_MODELS for model in models)
        values = {name: self.param[name].default for name in (*OPTIONS, "credit_items")}
        self.param.update(values)
        left_out = []
        for name, value in settings.items():
            try:
                self.param.update(_as_controls(name, value, of_ratings))
            except (ValueError, TypeError):
                left_out.append(name)
        return left_out


def _as_controls(name: str, value: Any, of_ratings: bool) -> dict[str, Any]:
    """Return the values of the controls that make an option, or raise ValueError."""
    if name == "models":
        return {"rating_models" if of_ratings else "treatments": value}
    if name not in OPTIONS:
        raise ValueError(name)
    if name == "credit" and isinstance(value, dict):
        [credit] = set(value.values())
        return {"credit": credit, "credit_items": " ".join(value)}
    if name == "propensities" and isinstance(value, dict):
        return {name: "; ".join(f"{one} = {' '.join(as_list(items))}" for one, items in value.items())}
    return {name: value}
