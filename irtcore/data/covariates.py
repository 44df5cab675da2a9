"""Covariates as numbers: text becomes indicators, and the blanks of a covariate get one of their own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.data.files.codes import to_label
from irtcore.errors import DataError
from irtcore.wording import listing


@dataclass(frozen=True)
class Covariate:
    """How one column becomes predictors, for the persons of a fit and for any others."""

    name: str
    levels: tuple[str, ...]
    """The values of a categorical covariate. Each but the first has an indicator. A numeric one has none."""
    means: tuple[float, ...]
    """Of its number or indicators, among those who have a value. They stand in for a blank."""
    marks_blanks: bool

    @classmethod
    def of(cls, column: pd.Series) -> "Covariate":
        name, known = str(column.name), column.dropna()
        if known.empty:
            raise DataError(f"The covariate {name} is blank for everyone. Leave it out.")
        if pd.api.types.is_numeric_dtype(known):
            return cls(name, (), (float(known.mean()),), column.hasnans)
        shares = known.astype("category").cat.remove_unused_categories().value_counts(True, sort=False)
        return cls(name, tuple(map(str, shares.index)), tuple(shares.tolist()[1:]), column.hasnans)

    @property
    def predictors(self) -> tuple[str, ...]:
        own = [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]
        return (*own, *[f"{self.name} is blank"] * self.marks_blanks)

    def numbers(self, column: pd.Series) -> Floats:
        """Return (person, predictor)."""
        blank = column.isna().to_numpy()[:, None]
        if self.levels:
            values = 1.0 * (self._places(column)[:, None] == np.arange(1, len(self.levels)))
        elif pd.api.types.is_numeric_dtype(column) or blank.all():
            values = column.astype(float).to_numpy()[:, None]
        else:
            raise DataError(f"The covariate {self.name} is text here, and was a number in the fit.")
        return np.hstack([np.where(blank, self.means, values), *[blank] * self.marks_blanks])

    def _places(self, column: pd.Series) -> Floats:
        places = {to_label(level): place for place, level in enumerate(self.levels)}
        places |= {level: place for place, level in enumerate(self.levels)}
        codes, values = pd.factorize(column)
        found = [places.get(str(value), places.get(to_label(value), -1)) for value in values]
        if unknown := [value for value, place in zip(values, found, strict=True) if place < 0]:
            raise DataError(
                f"The covariate {self.name} has the value {listing(unknown)}, and the fit knows only "
                f"{listing(self.levels)}. Correct it, or leave it blank."
            )
        return np.array([*found, -1.0])[codes]


def covariates_of(table: pd.DataFrame | None) -> tuple[Covariate, ...]:
    return () if table is None else tuple(Covariate.of(column) for _, column in table.items())


def predictor_names(covariates: tuple[Covariate, ...]) -> Iterator[str]:
    return (name for covariate in covariates for name in covariate.predictors)


def as_numbers(covariates: tuple[Covariate, ...], table: pd.DataFrame | None, n_persons: int) -> Floats:
    """Return (person, predictor) for the persons in `table`."""
    columns = {} if table is None else {str(name): column for name, column in table.items()}
    if lacking := [each.name for each in covariates if each.name not in columns]:
        raise DataError(f"These persons need the covariates of the fit, and lack {listing(lacking)}.")
    return np.hstack([np.empty((n_persons, 0)), *(each.numbers(columns[each.name]) for each in covariates)])
