"""One way of analysing each sample of a study, and the measures that it gives."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.fitting.fits_as_banks import fit_in
from irtcore.intervals import Z_95
from irtcore.models.banks import bank_table
from irtcore.models.catalogue import CATALOGUE, find_model
from irtcore.models.entries import Model

SCORES = ("eap", "map", "ml", "wml")
# A name goes into column headings and spreadsheet cells, where a leading = + - or @ would start a formula.
_NAME = re.compile(r"\w[\w .,()=+/%-]{0,79}")


def check_name(name: object, what: str) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise DataError(
            f"{str(name)[:90]!r} cannot name {what}. Use up to 80 letters, digits, spaces and _ . , ( ) = + "
            "/ % -, beginning with a letter or a digit."
        )


def function_name(function: Callable[..., Any]) -> str:
    named = getattr(function, "func", function)  # A partial has the name of what it wraps.
    return getattr(named, "__name__", type(named).__name__).strip("<>")


def with_bank_inside(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """Put a bank's numbers in place of its file, table or fit, so that they are stored with the study."""
    if not isinstance(options, Mapping) or (bank := options.get("fixed_items")) is None:
        return options
    if (fitted := fit_in(bank)) is not None:
        bank = fitted.items
    rows = bank_table(bank).replace([np.inf, -np.inf], np.nan).iterrows()
    return {**options, "fixed_items": {item: row.dropna().to_dict() for item, row in rows}}


class StoredFunction:
    """Stands for a user's function in a study that was read back. Only its name was stored."""

    def __init__(self, name: str) -> None:
        check_name(name, "a function")
        self.__name__ = name

    def refuse(self) -> NoReturn:
        raise DataError(
            f"This study uses the Python function {self.__name__}, and stored studies hold no code. "
            "Run it from the script that defines it."
        )

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        self.refuse()


@lists_fields
@dataclass(frozen=True)
class Analysis:
    """One entry of a study's `models`: a model with its own options, or your own estimator.

    >>> irtcore.Analysis("ignore", label="2pl", options={"slopes": "free"}, score="wml")
    """

    model: str | Model | Callable[[Any], Any]
    """A name from the catalogue, an entry of your own, or `estimator(sample)` returning a Fit or
    {name: number or Estimate}."""
    label: str = ""
    """Its name in the results; by default the model's."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Options of `fit` for this model alone. None takes back one of the study's."""
    score: str = "eap"
    """The person estimate that is judged: "eap", "map", "ml" or "wml". Analyses that differ only in this
    share one fit.
    """
    where: Mapping[str, Any] = field(default_factory=dict)
    """Limits it to the conditions that have these levels, one for each factor named."""

    def __post_init__(self) -> None:
        if isinstance(self.model, Model) and find_model(self.model).name in CATALOGUE:
            object.__setattr__(self, "model", self.model.name)
        if not self.label:
            object.__setattr__(
                self,
                "label",
                function_name(self.model)
                if callable(self.model)
                else getattr(self.model, "name", self.model),
            )
        check_name(self.label, "a model")
        object.__setattr__(self, "options", with_bank_inside(self.options))
        if self.score not in SCORES:
            raise DataError(f"There is no score {self.score!r}. Choose from {', '.join(SCORES)}.")

    def applies(self, condition: Mapping[str, Any]) -> bool:
        """Return whether it is run in this `condition`."""
        return all(condition[factor] == level for factor, level in self.where.items())


@lists_fields
@dataclass(frozen=True)
class Estimate:
    """What your own estimator found, beside the truth. A study turns it into bias, RMSE and other measures.

    >>> irtcore.Estimate([0.1, 0.9], truth=[0, 1], error=[0.2, 0.2]).measures()
    """

    value: ArrayLike
    """The estimate, as a number or a vector."""
    truth: ArrayLike
    """The true value."""
    error: ArrayLike | None = None
    """Standard errors, for the coverage of 95% intervals."""

    def measures(self) -> dict[str, float]:
        """Return the `bias` and `rmse`, and where they are defined the `correlation` and `coverage`."""
        value, truth = np.broadcast_arrays(np.ravel(self.value).astype(float), np.ravel(self.truth))
        miss = value - truth
        measures = {"bias": float(miss.mean()), "rmse": float(np.sqrt(np.mean(miss**2)))}
        if np.isfinite(miss).all() and np.ptp(value) > 0 and np.ptp(truth) > 0:
            measures["correlation"] = float(np.corrcoef(value, truth)[0, 1])
        if self.error is not None:
            slack = Z_95 * np.ravel(self.error) - np.abs(miss)
            measures["coverage"] = float(np.where(np.isnan(slack), np.nan, slack >= 0).mean())
        return measures
