"""Checking a fit's options, once."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

from irtcore.data.selection import Patterns
from irtcore.errors import ModelError
from irtcore.models.banks import bank_table
from irtcore.models.entries import Model
from irtcore.models.styles import Styles
from irtcore.wording import listing

NOT_REACHED_RULES = ("like-omitted", "ignore", "incorrect")
OMISSIONS = ("ignore", "midpoint", "between")
_CHOICES = {
    "slopes": ("equal", "free"),
    "score_not_reached": NOT_REACHED_RULES,
    "omissions": OMISSIONS,
    "regress_on": ("response-rate", "propensity", "covariates"),
}
_WHOLE_NUMBERS = {
    "degree": (1, 5),
    "n_strata": (1, 20),
    "n_classes": (2, 6),
    "n_starts": (1, 200),
    "n_styles": (1, 9),
    "seed": (0, 2**63),
}
MOST_DEPENDENCE = 30


@dataclass(frozen=True, eq=False)
class Options:
    slopes: str = "equal"
    score_not_reached: str | None = None
    fixed_items: pd.DataFrame | None = None
    scaling_constant: float = 1.0
    conditioned: bool = False
    omissions: str = "ignore"
    guessing: Any = None
    guessing_prior: tuple[float, float] = (5, 17)
    credit: Any = 0.5
    n_options: Any = None
    propensities: Mapping[str, Patterns] | None = None
    regress_on: str = "response-rate"
    degree: int = 1
    n_strata: int = 3
    dependence: float | None = None
    styles: Styles | None = None
    n_styles: int = 1
    n_classes: int = 2
    n_starts: int | None = None
    seed: int = 0


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ModelError(f"{name} must be {listing(map(repr, choices), last='or')}, not {value!r}.")


def check_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ModelError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


def no_guessing(model: Model) -> str:
    """Say why a model has no guessing."""
    if model.of_ratings:
        return f"{model.name} is for ratings, which have no right answer and so no guessing."
    return (
        f"{model.name} has no guessing, since its curve of a right answer is one of three that add up to 1. "
        "Choose another treatment, or leave the guessing out."
    )


def _is_beta(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return is_pair and all(isinstance(each, Real) and 1 <= float(each) <= 1e6 for each in value)


def checked_options(model: Model, given: Mapping[str, Any]) -> Options:
    for name, value in given.items():
        if name.startswith("guessing") and not model.allows_guessing:
            raise ModelError(no_guessing(model))
        if name not in model.all_options:
            raise ModelError(
                f"{model.name} has no option {name}. It takes {listing(model.all_options, most=12)}."
            )
        if name in _CHOICES:
            check_choice(name, value, _CHOICES[name])
        elif name in _WHOLE_NUMBERS:
            check_whole(name, value, *_WHOLE_NUMBERS[name])
        elif name == "conditioned" and value not in (True, False):
            raise ModelError(
                f"conditioned must be True or False, not {value!r}. Name covariates when reading."
            )
        elif name == "dependence" and not (isinstance(value, Real) and abs(float(value)) <= MOST_DEPENDENCE):
            raise ModelError(f"dependence must be a number within ±{MOST_DEPENDENCE}, not {value!r}.")
        elif name == "propensities" and not (isinstance(value, Mapping) and value):
            raise ModelError('propensities must name each propensity with its items, as in {"early": "I0*"}.')
        elif name == "guessing_prior" and not _is_beta(value):
            raise ModelError(
                f"guessing_prior must be the two numbers of a Beta distribution, each 1 or more, such as "
                f"(5, 17), not {value!r}."
            )
        elif name == "scaling_constant" and not (isinstance(value, Real) and 0 < float(value) <= 10):
            raise ModelError(f"scaling_constant must be a positive number such as 1 or 1.7, not {value!r}.")
    if "credit" in given and "n_options" in given:
        raise ModelError("n_options sets the credit to 1 / n_options. Give it or credit, not both.")
    if "guessing_prior" in given and "guessing" not in given:
        raise ModelError("guessing_prior is the prior of estimated guessing, so it needs guessing too.")
    if "fixed_items" in given:
        return Options(**{**given, "fixed_items": bank_table(given["fixed_items"])})
    if given.get("scaling_constant", 1) != 1:
        raise ModelError("scaling_constant describes a bank's parameters, so it needs fixed_items.")
    return Options(**given)
