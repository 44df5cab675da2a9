"""The models' options. The page's state, the sidebar, the fits and the coding file follow this list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import param

from irt_explorer.ui.settings import choice, choices, slider, switch
from irtcore.data.coding.options import as_list
from irtcore.data.files.source import Upload
from irtcore.models.catalogue import CATALOGUE
from irtcore.models.styles import STYLES

MORE, SCALE = "More options", "Item bank and common scale"


@dataclass(frozen=True)
class ModelOption:
    """A keyword of `irtcore.compare`. It is offered while a chosen model takes it, and `needs` holds."""

    name: str
    controls: Mapping[str, Any]
    """Parameters for the state, by name."""
    fold: str | None = MORE
    """The title under which it folds away."""
    value: Callable[[Any], Any] | None = None
    """Returns its value from the state, or None to leave it out. By default that of its only control."""
    held: Callable[[Any], Mapping[str, Any]] | None = None
    """The reverse: returns the controls' values, or raises ValueError if they cannot hold this one."""
    needs: Callable[[Any], object] = lambda _: True
    idle: Callable[[Any], Mapping[str, object]] = lambda _: {}
    """Returns names of its controls, each with whether it has no effect, given the others."""
    of_comparison: bool = False
    """Whether it belongs to the comparison, so that no single model takes it."""

    def of(self, state: Any) -> Any:
        if self.value:
            return self.value(state)
        [name] = self.controls
        return None if (value := getattr(state, name)) == state.param[name].default else value


def _simple(name: str, control: Any, fold: str | None = MORE, **more: Any) -> ModelOption:
    return ModelOption(name, {name: control}, fold, **more)


def upload(label: str, help: str) -> Any:
    """Return a file that the visitor drops. It holds no text, which the library would open as a path.

    Its name in the state must begin with _, which keeps it out of the address.
    """
    return param.ClassSelector(class_=Upload, label=label, doc=help)


def model_choice(default: str, label: str, help: str, none: str = "") -> Any:
    """Return one of the catalogue's models, or with `none` as its label, no model."""
    labels = {name: entry.label for name, entry in CATALOGUE.items()}
    parameter = choice(default, {"": none, **labels} if none else labels, label, help)
    parameter.metadata["models"] = True
    return parameter


def _patterns(typed: str) -> list[str]:
    return typed.replace(",", " ").split()


def _for_items(value: Any, typed: str) -> Any:
    return dict.fromkeys(_patterns(typed), value) or value


def _value_and_items(given: Any) -> tuple[Any, str]:
    if not isinstance(given, dict):
        return given, ""
    [value] = set(given.values())
    return value, " ".join(given)


def _credit(state: Any) -> Any:
    credit = _for_items(state.credit, state.credit_items)
    return None if state.n_options or credit == state.param.credit.default else credit


def _guessing(state: Any) -> Any:
    value = state.guessing_value if state.guessing == "fixed" else state.guessing
    return _for_items(value, state.guessing_items) if state.guessing else None


def _guessing_held(given: Any) -> dict[str, Any]:
    value, items = _value_and_items(given)
    how = {"guessing": value} if value == "estimated" else {"guessing": "fixed", "guessing_value": value}
    return how | {"guessing_items": items}


def named_sets(typed: str, word: str) -> dict[str, list[str]]:
    """Read "choice = Q1* Q2*; open = Q3*". A set with no name gets the `word` and its number."""
    parts = [part.rpartition("=") for part in typed.split(";") if part.strip()]
    return {name.strip() or f"{word}_{at}": _patterns(items) for at, (name, _, items) in enumerate(parts, 1)}


def sets_as_text(given: Any) -> str:
    return "; ".join(f"{one} = {' '.join(map(str, as_list(its)))}" for one, its in dict(given).items())


OPTIONS = (
    _simple(
        "styles",
        choices(
            ["ers"],
            {name: style.label for name, style in STYLES.items()},
            "Styles",
            "For the models whose styles have fixed weights.",
        ),
        fold=None,
        held=lambda given: {"styles": as_list(given)},
    ),
    _simple(
        "slopes",
        choice(
            "equal",
            {"equal": "Equal", "free": "Free"},
            "Slopes",
            "Equal, as in the Rasch and partial credit models, or a discrimination for each item.",
            "buttons",
        ),
        fold=None,
    ),
    _simple(
        "score_not_reached",
        choice(
            "",
            {
                "": "As each treatment has it",
                "ignore": "Ignored",
                "incorrect": "Scored wrong",
                "like-omitted": "Like omitted items",
            },
            "Items not reached",
            "What becomes of the items that a person did not get to.",
        ),
    ),
    _simple(
        "omissions",
        choice(
            "ignore",
            {
                "ignore": "Ignored",
                "midpoint": "Recoded to the midpoint",
                "between": "Modelled by a propensity",
            },
            "Skipped questions",
            "What every model does with a question that a person left blank.",
        ),
    ),
    _simple(
        "conditioned",
        switch(
            False,
            "Condition on the covariates",
            "Every model regresses on the columns with the role Covariate, as plausible values need.",
        ),
    ),
    ModelOption(
        "guessing",
        {
            "guessing": choice(
                "",
                {"": "None", "estimated": "Estimated", "fixed": "Fixed"},
                "Guessing",
                "The chance of a right answer at the lowest ability, for items scored 0 or 1.",
                "buttons",
            ),
            "guessing_value": slider(
                0.25, 0, 0.5, 0.01, "Fixed chance", "Usually one over the number of options.", "g"
            ),
            "guessing_items": param.String(
                label="Items that can be guessed",
                doc="Names or patterns, such as the multiple-choice items. Empty for all.",
            ),
        },
        value=_guessing,
        held=_guessing_held,
        idle=lambda state: {
            "guessing_value": state.guessing != "fixed",
            "guessing_items": not state.guessing,
        },
    ),
    ModelOption(
        "credit",
        {
            "credit": slider(
                0.5,
                0,
                1,
                0.05,
                "Partial credit",
                "What an omitted item earns when it is partly correct.",
                "c",
            ),
            "credit_items": param.String(
                label="Items that earn it",
                doc="Names or patterns, such as the multiple-choice items; the others earn 0. Empty for all.",
            ),
        },
        value=_credit,
        idle=lambda state: {"credit": state.n_options},
        held=lambda given: dict(zip(("credit", "credit_items"), _value_and_items(given), strict=True)),
    ),
    _simple(
        "n_options",
        choice(
            0,
            {0: "The partial credit above", **{n: f"1/{n}, for {n} options" for n in range(2, 9)}},
            "An omission earns",
            "A multiple-choice item that is omitted can earn what a blind guess would.",
        ),
        value=lambda state: _for_items(state.n_options, state.credit_items) if state.n_options else None,
        held=lambda given: dict(zip(("n_options", "credit_items"), _value_and_items(given), strict=True)),
    ),
    _simple(
        "propensities",
        param.String(
            label="Propensities",
            doc="Several, each with its items, as in: choice = Q1* Q2*; open = Q3*. Empty for one.",
        ),
        value=lambda state: named_sets(state.propensities, "propensity") or None,
        held=lambda given: {"propensities": sets_as_text(given)},
    ),
    _simple(
        "n_strata",
        slider(3, 2, 10, 1, "Strata", "Into how many strata persons are put by how much they answered."),
    ),
    _simple("n_classes", slider(2, 2, 6, 1, "Latent classes", "How many classes a mixture has.")),
    _simple(
        "n_styles",
        slider(1, 1, 4, 1, "Estimated styles", "How many styles have their scoring weights estimated."),
    ),
    _simple(
        "regress_on",
        choice(
            "response-rate",
            {
                "response-rate": "The response rate",
                "propensity": "The propensity",
                "covariates": "Covariates only",
            },
            "Regress on",
            "What stands in for the propensity to answer. Covariates always enter.",
        ),
    ),
    ModelOption(
        "fixed_items",
        {
            "_bank": upload(
                "Item bank",
                "Items to hold fixed: a saved fit, or a table with item, difficulty and other parameters.",
            )
        },
        SCALE,
    ),
    _simple(
        "scaling_constant",
        choice(
            1.0,
            {1.0: "1", 1.7: "1.7", 1.702: "1.702"},
            "The bank's scaling constant",
            "The D by which the bank's slopes are multiplied. TIMSS and NAEP use 1.7.",
            "buttons",
        ),
        SCALE,
        needs=lambda state: state._bank,
    ),
    _simple(
        "anchor",
        model_choice(
            "",
            "Keep the items of",
            "This model is fitted first, and the others keep its items, so that all share one scale.",
            none="No model: each has its own",
        ),
        SCALE,
        of_comparison=True,
    ),
)
