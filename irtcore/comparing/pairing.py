"""What every paired comparison of fits begins with."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.comparing.common_scale import fixed_items_of
from irtcore.comparing.comparison import Comparison, keeping_items_of
from irtcore.errors import ModelError
from irtcore.fitting.estimates import Estimates
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit as refit
from irtcore.parallel import side_by_side
from irtcore.wording import listing

EVERYONE = "all"
_WITH_FIXED_ITEMS: WeakKeyDictionary[Fit, Fit] = WeakKeyDictionary()
"""Each is kept as long as its fit, so that its standard errors are found once."""


def paired_fits(fits: Comparison | Mapping[str, Fit], reference: str | None) -> tuple[Mapping[str, Fit], str]:
    """Return fits of the same persons and groups, and the reference, which is by default the first."""
    fits = fits.fits if isinstance(fits, Comparison) else fits
    if not fits:
        raise ModelError("There is no fit whose groups could be compared.")
    reference = next(iter(fits)) if reference is None else reference
    if reference not in fits:
        raise ModelError(f"The reference {reference!r} is not among the fits: {listing(fits)}.")
    n_persons, groups = fits[reference].data.n_persons, fits[reference].groups.index
    if any(fit.data.n_persons != n_persons or not fit.groups.index.equals(groups) for fit in fits.values()):
        raise ModelError("Groups can be compared only across fits of the same persons and groups.")
    return fits, reference


def given_its_items(fit: Fit, dimension: str | None) -> Fit:
    """Return a fit with its items fixed, as they are in the fits that took them from it."""
    if len(fixed_items_of(fit, dimension)):
        return fit
    if fit not in _WITH_FIXED_ITEMS:
        _WITH_FIXED_ITEMS[fit] = refit(fit.data, fit.model, **keeping_items_of(fit, fit.options))
    return _WITH_FIXED_ITEMS[fit]


def paired_groups(
    fits: Sequence[Fit], dimension: str | None, shared: bool
) -> AbstractContextManager[Iterator[tuple[Fit, Estimates]]]:
    """Find the paired estimates of each fit's groups, side by side.

    They come with their fit, which on a `shared` scale is `given_its_items`.
    """

    def estimated(fit: Fit) -> tuple[Fit, Estimates]:
        given = given_its_items(fit, dimension) if shared else fit
        return given, given.group_estimates(dimension, paired=True)

    return side_by_side([partial(estimated, fit) for fit in fits], fits[0].data.values.size)


def paired_method(fit: Fit, shared: bool) -> str:
    source = fit.sampling.units.label
    sentences = [f"Standard errors are from {source}, the same for every model, so differences are paired."]
    if fit.data.replicates is None and fit.data.clusters is None:
        sentences.append("They ignore any clustering, such as of pupils in schools, and are then too small.")
    if shared:
        sentences.append("The fixed items are taken as known.")
    return " ".join(sentences)


def paired_notes(fits: Mapping[str, Fit], reference: str) -> tuple[str, ...]:
    unsure = [label for label, fit in fits.items() if not fit.converged or fit.at_boundary]
    rough = f"Standard errors are rough for {listing(unsure)}, at a boundary or not converged."
    return (*[rough] * bool(unsure), *fits[reference].sampling.units.notes)


def row_names(fit: Fit, *totals: str) -> pd.Index:
    """Return the `totals` and then the groups, or only the first total if there is one group."""
    groups = [f"{name} (group)" if name in totals else name for name in fit.groups.index]
    return pd.Index([*totals, *groups] if len(groups) > 1 else totals[:1], name="group")


def row_factors(first: Fit, other: Fit, n_totals: int) -> tuple[Floats, Floats]:
    """Return by what the rows' errors are multiplied, and those of their changes. NaN gives a row none."""
    unvaried = first.sampling.unvaried_groups
    known = np.where(np.append([unvaried.all()] * n_totals, unvaried), np.nan, 1.0)
    small = np.maximum(first.sampling.small_group_factors, other.sampling.small_group_factors)
    return known, known * np.append([first.sampling.shares.values @ small] * n_totals, small)
