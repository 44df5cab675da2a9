"""What the designs share: inputs that describe and check themselves."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np

from irtcore.errors import DataError

MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Input:
    """One setting of a design, with all that a slider or a study's factor needs to know of it."""

    label: str
    help: str
    default: Any
    symbol: str = ""
    bounds: tuple[float, float] | None = None
    """What the library accepts."""
    slider: tuple[float, float] | None = None
    """A sensible range for a page."""
    step: float | None = None
    choices: tuple[Any, ...] = ()
    optional: bool = False
    several: bool = False
    """Whether it also takes one number for each dimension."""
    own_kind: type | None = None
    """The class of the user's own objects that it takes besides its choices."""

    @property
    def integer(self) -> bool:
        return isinstance(self.step, int)

    @property
    def description(self) -> str:
        """Its help, with the values that it takes."""
        low, high = self.bounds or (None, None)
        values = (
            f"One of {', '.join(map(repr, self.choices))}" if self.choices else f"From {low:,} to {high:,}"
        )
        several = ", or one number for each dimension" * self.several
        return f"{self.label}{f', {self.symbol}' * bool(self.symbol)}. {self.help} {values}{several}."

    def checked(self, name: str, value: Any) -> Any:
        if self.choices:
            if value not in self.choices and type(value) is not self.own_kind:
                raise DataError(f"{name} is {value!r}. Choose from {', '.join(map(str, self.choices))}.")
            return value
        if value is None and self.optional:
            return None
        if self.several and isinstance(value, tuple):
            return tuple(self._number(name, part) for part in value)
        return self._number(name, value)

    def _number(self, name: str, value: Any) -> float:
        low, high = self.bounds or (-np.inf, np.inf)
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not is_number or not low <= value <= high or (self.integer and value != int(value)):
            kind = "a whole number" if self.integer else "a number"
            raise DataError(f"{name} is {value!r}, but must be {kind} from {low:,} to {high:,}.")
        return int(value) if self.integer else float(value)


def number(
    default: float | None,
    label: str,
    help: str,
    bounds: tuple[float, float],
    slider: tuple[float, float] | None = None,
    step: float = 0.05,
    symbol: str = "",
    *,
    optional: bool = False,
    several: bool = False,
) -> Any:
    """Declare a numeric field; a step of type int makes it a whole number."""
    described = Input(
        label, help, default, symbol, bounds, slider or bounds, step, (), optional or default is None, several
    )
    return dataclasses.field(default=default, metadata={"input": described})


def choice(
    default: Any, label: str, help: str, choices: tuple[Any, ...], own_kind: type | None = None
) -> Any:
    return dataclasses.field(
        default=default, metadata={"input": Input(label, help, default, choices=choices, own_kind=own_kind)}
    )


def hashable(value: Any) -> Any:
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        value = list(value.items())
    return tuple(map(hashable, value)) if isinstance(value, list | tuple | range) else value


@dataclass(frozen=True, kw_only=True, repr=False)
class Design:
    """A description of how data arise. It is checked when made, and can be a dictionary's key."""

    def __post_init__(self) -> None:
        inputs = self.inputs()
        for field in dataclasses.fields(self):
            value = hashable(getattr(self, field.name))
            if field.name in inputs:
                value = inputs[field.name].checked(field.name, value)
            object.__setattr__(self, field.name, value)

    @classmethod
    @cache
    def inputs(cls) -> Mapping[str, Input]:
        """Return the label, help, default and bounds of each setting that is a single value."""
        return {field.name: field.metadata["input"] for field in dataclasses.fields(cls) if field.metadata}

    def changes(self) -> dict[str, Any]:
        """Return the settings that differ from their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        }

    def replace(self, **changes: Any) -> Self:
        """Return a design with these `changes` to its settings."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes:
            if name not in names:
                raise DataError(
                    f"{type(self).__name__} has no setting {name!r}. Choose from {', '.join(names)}."
                )
        return dataclasses.replace(self, **changes)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.changes().items())
        return f"{type(self).__name__}({settings})"

    def _check_array(self, name: str, *shape: int | None, per: str, positive: bool = False) -> None:
        """Refuse a vector or matrix that is not finite numbers of this shape (None: any length but 0)."""
        given = getattr(self, name)
        if given is None:
            return
        try:
            array = np.array(given)
        except ValueError:
            array = np.array([])
        fits = array.ndim == len(shape) and all(
            actual == wanted if wanted else actual > 0
            for actual, wanted in zip(array.shape, shape, strict=True)
        )
        if not fits or array.dtype.kind not in "bif" or not np.isfinite(array).all():
            sizes = " × ".join(str(size) for size in shape if size)
            raise DataError(f"{name} needs finite numbers, {per}{f' ({sizes})' if sizes else ''}.")
        if positive and (array <= 0).any():
            raise DataError(f"{name} must all be above 0.")

    @staticmethod
    def _check_size(n_persons: int, n_items: int) -> None:
        if n_persons * n_items > MAX_CELLS:
            raise DataError(
                f"{n_persons:,} persons and {n_items:,} items are more than {MAX_CELLS:,} cells. "
                "Simulate fewer of either."
            )
