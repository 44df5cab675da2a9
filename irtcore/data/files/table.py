"""A file's columns before they have a meaning.

A column is stored as its distinct values and a small integer for each row. Whatever is decided about a
value is decided once, and a cell takes one byte.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Ints
from irtcore.caching import cached_property
from irtcore.data.files.codes import Code, lists_choices, to_code, to_text
from irtcore.errors import DataError
from irtcore.wording import listing

_SLAB_CELLS = 2_000_000
_FEW = 200
"""Up to this many values, a loop is quicker than a call to pandas."""


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values, as the file stores them."""

    values: pd.Index

    @cached_property
    def codes(self) -> list[Code]:
        values = self.values.tolist()
        if self.several:
            return [text if "," in (text := to_text(value)) else to_code(value) for value in values]
        return [to_code(value) for value in values]

    @cached_property
    def several(self) -> bool:
        """Whether cells list several choices, so that 1,3 is text and not the number 1.3."""
        return self.values.dtype.kind == "O" and lists_choices(map(to_text, self.values[:_FEW].tolist()))

    @cached_property
    def texts(self) -> pd.Index:
        if self.values.dtype == "str" and len(self.values) > _FEW:
            return self.values.fillna("").str.strip().str.strip("\xa0\u200b\ufeff\x1a")
        return pd.Index([to_text(value) for value in self.values.tolist()], dtype="str")

    def equal(self, text: str) -> Bools:
        if len(self.values) > _FEW:
            return np.asarray(self.texts == text)
        return np.array([to_text(value) == text for value in self.values.tolist()], bool)


# The levels shared by all columns of small whole numbers: a byte stands for itself, and -128 for a blank.
_BYTES = Levels(pd.Index([*range(128), np.nan, *range(-127, 0)]))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    index: Ints
    """(row,): the position of the row's value among the levels."""
    levels: Levels
    labels: Mapping[Code, str] = field(default_factory=dict)
    flagged: frozenset[Code] = frozenset()
    """The codes that the file itself marks as missing."""

    @classmethod
    def of(cls, name: str, values: Any) -> "Column":
        """Make a column from a Series or an array."""
        try:
            index, levels = pd.factorize(values, use_na_sentinel=False)
        except (TypeError, NotImplementedError):  # Cells that hold lists.
            index, levels = pd.factorize(np.array([str(value) for value in values], dtype=object))
        if isinstance(levels.dtype, pd.CategoricalDtype):
            levels = np.asarray(levels)
        return cls(name, index.astype(np.min_scalar_type(len(levels))), Levels(pd.Index(levels)))

    @cached_property
    def used(self) -> dict[int, int]:
        """The number of rows at each level that has any."""
        sizes = np.bincount(self.index)
        (positions,) = sizes.nonzero()
        return dict(zip(positions.tolist(), sizes[positions].tolist(), strict=True))

    @cached_property
    def n_values(self) -> int:
        """The number of levels in use. For a column of weights, `used` would take 100 bytes a row."""
        many = len(self.levels.values) > len(_BYTES.values)
        return int(np.count_nonzero(np.bincount(self.index))) if many else len(self.used)

    @cached_property
    def counts(self) -> dict[Code, int]:
        codes = self.levels.codes
        counts: dict[Code, int] = {}
        for position, size in self.used.items():
            counts[codes[position]] = counts.get(codes[position], 0) + size
        return counts

    def spelling(self, code: Code) -> str:
        """Return a code as the file spells it."""
        return to_text(self.levels.values[self.levels.codes.index(code)] if isinstance(code, str) else code)

    def text(self, row: int) -> str:
        return to_text(self.levels.values[self.index[row]])

    def examples(self, most: int = 5) -> str:
        """Return a few values, for a person to recognise the column by."""
        (levels,) = np.bincount(self.index).nonzero()
        shown = [to_text(self.levels.values[level])[:30] or "blank" for level in levels[:most]]
        return ", ".join(shown) + (", …" if len(levels) > most else "")

    def filled(self) -> Bools:
        return (~self.levels.equal(""))[self.index]

    def rows(self, which: Any = slice(None)) -> "Column":
        """Return some rows, with only the levels that these use."""
        index = self.index[which]
        used = np.bincount(index, minlength=len(self.levels.values)) > 0
        renumbered = (used.cumsum() - 1).astype(index.dtype)
        return replace(self, index=renumbered[index], levels=Levels(self.levels.values[used]))


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    layout: tuple[str, ...] = ()
    """What was passed over to find the table: title lines, blank rows, other sheets."""
    sheets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.columns or not self.n_rows:
            raise DataError("The data have no rows of answers.")
        if len(self.by_name) < len(self.columns):
            repeated = [name for name, count in Counter(self.names).items() if count > 1]
            if all(not isinstance(to_code(name), str) for name in repeated):
                raise DataError(
                    f"The first row has duplicate names ({listing(repeated)}) and looks like answers. "
                    "Add a first row that names the columns."
                )
            raise DataError(f"The column names {listing(repeated)} are duplicated. Give each its own name.")

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].index)

    def head(self, n_rows: int = 5) -> pd.DataFrame:
        """Return the first rows as text."""
        rows = range(min(n_rows, self.n_rows))
        return pd.DataFrame({column.name: [column.text(row) for row in rows] for column in self.columns})


def unnamed(position: int) -> str:
    return f"(column {position + 1})"


def column_names(header: Iterable[object]) -> list[str]:
    return [to_text(name) or unnamed(position) for position, name in enumerate(header)]


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """Convert a DataFrame, taking its columns of small whole numbers many at a time."""
    names = column_names(np.asarray(frame.columns, object))
    numeric = [i for i, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind in "biuf"]
    width = max(1, _SLAB_CELLS // max(1, len(frame)))
    small: dict[int, Ints] = {}
    for start in range(0, len(numeric) if len(frame) else 0, width):
        positions = numeric[start : start + width]
        slab = frame if len(positions) == len(names) else frame.iloc[:, positions]
        filled = np.ascontiguousarray(slab.to_numpy(float, copy=True).T)
        too_low = (filled <= -128).any(axis=1)
        np.fmax(filled, -128.0, out=filled)
        with np.errstate(invalid="ignore"):
            index = filled.astype(np.int8)
        fits = (index == filled).all(axis=1) & ~too_low
        small |= {i: row for i, row, ok in zip(positions, index.view(np.uint8), fits, strict=True) if ok}
    return [
        Column(name, small[i], _BYTES) if i in small else Column.of(name, frame.iloc[:, i])
        for i, name in enumerate(names)
    ]


def stack(parts: Sequence[Column]) -> Column:
    """Join the pieces of a column that was read in chunks."""
    if all(part.levels is parts[0].levels for part in parts):
        return replace(parts[0], index=np.concatenate([part.index for part in parts]))
    values = [part.levels.values for part in parts]
    if len({levels.dtype for levels in values}) > 1:  # Long whole numbers must not become floats.
        values = [levels.astype(object) for levels in values]
    merged = Column.of(parts[0].name, values[0].append(values[1:]))
    renumbered = np.split(merged.index, np.cumsum([len(levels) for levels in values[:-1]]))
    index = np.concatenate([new[part.index] for new, part in zip(renumbered, parts, strict=True)])
    return replace(merged, index=index)


def stack_chunks(chunks: Iterable[Sequence[Column]]) -> list[Column]:
    pieces = list(zip(*chunks, strict=True))[::-1]
    return [stack(pieces.pop()) for _ in range(len(pieces))]  # Popping frees the pieces as it goes.
