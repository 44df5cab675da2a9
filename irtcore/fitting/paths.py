"""Fits of one model to the same data, along values of a fixed parameter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.data.responses import Responses
from irtcore.engine.boundary import off_the_boundary
from irtcore.engine.estimation import Progress, estimate
from irtcore.engine.threads import numerics
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit, specify
from irtcore.fitting.slope_starts import slope_changes
from irtcore.models.catalogue import CATALOGUE

_MOST_KNOTS = 4
_MOST_MAGNIFICATION = 16.0
"""Of the earlier estimates' errors, by an extrapolation."""


class Station(NamedTuple):
    place: float
    """On a scale along which the estimates change smoothly."""
    options: Mapping[str, Any]
    """Those of all stations must differ only in fixed numbers, and give the same free parameters."""
    progress: Progress | None


@numerics
def fit_along(
    data: Responses, model: str, stations: Sequence[Station], first: Fit | None = None
) -> list[Fit]:
    """Go on from each fit to the next. If either end has several maxima, every fit makes its own search.

    `first` is a fit of a model that the first station's is equal to, parameter by parameter.
    """

    def alone(station: Station) -> Fit:
        return fit(data, model, progress=station.progress, **station.options)

    def as_known(station: Station, known: Fit) -> Fit:
        entry = CATALOGUE[model]
        given, _, specification = specify(entry, data, station.options, station.progress)
        return Fit(entry, given, data, specification, known.estimate)

    fits = [alone(stations[0]) if first is None else as_known(stations[0], first)]
    places = np.array([station.place for station in stations])
    for station in stations[1:]:
        last = fits[-1]
        if fits[0].estimate.has_rival or not last.converged:
            fits.append(alone(station))
            continue
        given, _, specification = specify(last.model, data, station.options, station.progress)
        if specification.structure.n_items == last.specification.structure.n_items:
            # They are equal, and large data should be held only once.
            specification = replace(specification, observations=last.specification.observations)
        structure, plain = specification.structure, specification.structure.parameters.start
        weights = _extrapolation(places[: len(fits)], station.place)
        start = plain + weights @ [_from_plain_start(each) for each in fits[-len(weights) :]]
        inside = off_the_boundary(structure.parameters, start)
        found = estimate(
            structure,
            specification.observations,
            [start if inside is None else inside],
            station.progress,
            changes=slope_changes(specification) if station is stations[-1] else (),
            earlier=last.estimate,
        )
        if found.has_rival:
            return [fits[0], *map(alone, stations[1:])]
        fits.append(Fit(last.model, given, data, specification, found) if found.converged else alone(station))
    return fits


def _from_plain_start(earlier: Fit) -> Floats:
    """What the fixed parameter does to the margins shows in the plain starts already."""
    return earlier.estimate.free - earlier.specification.structure.parameters.start


def _extrapolation(places: Floats, at: float) -> Floats:
    """Return Lagrange's weights for as many of the last places as magnify errors little."""
    for n in range(min(len(places), _MOST_KNOTS), 1, -1):
        weights = ((at - places[-n:]) / (places[-n:, None] - places[-n:])).prod(
            axis=1, where=~np.eye(n, dtype=bool)
        )
        if abs(weights).sum() <= _MOST_MAGNIFICATION:
            return weights
    return np.ones(1)
