"""Results as labelled tables, in a terminal and in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats

_LOOK: dict[str, Any] = {"float_format": "{:z.3f}".format, "na_rep": "", "max_rows": 60}


class Displayed:
    """A result that prints as its sentences and titled tables."""

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            part if isinstance(part, str) else f"{part[0]}\n{part[1].to_string(**_LOOK)}"
            for part in self._shown()
        )

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(part)}</p>"
            if isinstance(part, str)
            else f"<h4>{escape(part[0])}</h4>{part[1].to_html(**_LOOK)}"
            for part in self._shown()
        )


class LabelledArray(np.ndarray):
    """An array that a notebook shows as its `table`. Whatever is computed from it is a plain array."""

    _axes: Mapping[str, Sequence[Any]] | None = None

    @classmethod
    def of(cls, values: Floats, **axes: Sequence[Any]) -> "LabelledArray":
        array = values.view(cls)
        array._axes = axes
        return array

    @property
    def table(self) -> pd.DataFrame:
        """The last axis as columns, and the others as rows."""
        if self._axes is None:
            raise AttributeError("Only the whole array has labels.")
        *rows, columns = (pd.Index(labels, name=name) for name, labels in self._axes.items())
        index = pd.MultiIndex.from_product(rows) if len(rows) > 1 else rows[0]
        return pd.DataFrame(np.asarray(self).reshape(len(index), len(columns)), index, columns)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def _repr_html_(self) -> str | None:
        return None if self._axes is None else self.table.to_html(**_LOOK, max_cols=20)
