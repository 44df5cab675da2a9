"""Other persons' responses laid out as those of a fit were, so that the fit can score them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.files.codes import to_label
from irtcore.data.responses import NOT_ADMINISTERED, Responses
from irtcore.errors import DataError
from irtcore.wording import listing


def check_item_names(given: tuple[str, ...], items: tuple[str, ...]) -> None:
    """Refuse names that leave none of a fit's `items`, or that would lose one by its spelling."""
    spelled = {item.casefold(): item for item in set(items).difference(given)}
    for name in given:
        if name.casefold() in spelled and name not in items:
            raise DataError(
                f"These responses have the item {name}, which the fit calls {spelled[name.casefold()]}. "
                "Spell the names alike."
            )
    if set(items).isdisjoint(given):
        raise DataError(
            f"These responses have none of the fit's items. They have {listing(given, 3)}, and the fit has "
            f"{listing(items, 3)}."
        )


def aligned(data: Responses, test: Responses) -> Responses:
    """Return the persons of `data` with the items and codes of `test`. What they lack is not administered."""
    groups = _spelled_alike(data.groups, test.groups)
    if (data.items, data.categories) == (test.items, test.categories):
        return data if groups is data.groups else replace(data, groups=groups)
    check_item_names(data.items, test.items)
    return replace(
        data,
        values=_recoded(data.values, data, test),
        complete=None if data.complete is None else _recoded(data.complete, data, test),
        items=test.items,
        categories=test.categories,
        groups=groups,
    )


def _recoded(values: Ints, data: Responses, test: Responses) -> Ints:
    columns = {item: column for column, item in enumerate(data.items)}
    recoded = np.full((test.n_items, len(values)), NOT_ADMINISTERED, np.int8)
    for row, item, codes in zip(recoded, test.items, test.categories, strict=True):
        if item in columns:
            given, own = values[:, columns[item]], data.categories[columns[item]]
            for category, code in enumerate(own):
                if code not in codes and (given == category).any():
                    raise DataError(
                        f"Item {item} has the value {code} here, and the fit knows only "
                        f"{listing(codes, 12)}. Code these answers as those of the fit were."
                    )
            places = [codes.index(code) if code in codes else 0 for code in own]
            row[:] = np.where(given >= 0, np.take(places, given.clip(0)), given)
    return np.ascontiguousarray(recoded.T)


def _spelled_alike(groups: pd.Categorical | None, known: pd.Categorical | None) -> pd.Categorical | None:
    """A label such as 1 is a number in one file, and text in one that also has other labels."""
    if groups is None or known is None or groups.categories.isin(known.categories).all():
        return groups
    names = {to_label(name): name for name in known.categories}
    return groups.rename_categories(
        [name if name in known.categories else names.get(to_label(name), name) for name in groups.categories]
    )
