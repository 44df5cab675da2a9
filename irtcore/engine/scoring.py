"""Persons' scores at given parameters. Results have persons first, in the order of the observations."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import numbers_per_point
from irtcore.engine.chunks import Chunk
from irtcore.engine.general_scores import highest_peaks, warm_terms
from irtcore.engine.integration import Normal
from irtcore.engine.kernel import Kernel
from irtcore.engine.likelihood import Likelihood, normal_of
from irtcore.engine.persons import Persons, find_mode
from irtcore.engine.threads import numerics
from irtcore.engine.weighted_peaks import log_weighted_likelihood, rival_peaks

_NUMBERS_AT_ONCE = 400_000
_STEP = 1e-3
_MOST_ITERATIONS = 60


@numerics
def posterior_total(
    likelihood: Likelihood, free: Floats, total: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Return each person's posterior mean and SD of `total(z)`: see `Posterior.total_moments`."""
    moments = np.empty((2, len(likelihood.plan.rungs)))
    for visit in likelihood.fork().visits(likelihood.structure.parameters.values(free)):
        by_class = np.array([posterior.total_moments(total) for posterior in visit.posteriors])
        moments[:, visit.columns] = (visit.class_probabilities[:, None] * by_class).sum(axis=0)
    mean, square = moments.take(likelihood.chunks.column, axis=1)
    return mean, np.sqrt((square - mean**2).clip(0))


def _by_class(
    likelihood: Likelihood, free: Floats, classes: Ints, n_points: int, *, distinct: bool = True
) -> Iterator[tuple[Ints, Ints, Kernel, Chunk, Normal]]:
    """Yield persons of one class, their places in a chunk that holds them, and the class's model.

    With `distinct`, merged persons share a place.
    """
    structure, column = likelihood.structure, likelihood.chunks.column
    values = structure.parameters.values(free)
    size = max(8, _NUMBERS_AT_ONCE // (n_points * numbers_per_point(structure)))
    order, offset = np.argsort(column, kind="stable"), 0
    for population, chunks in enumerate(likelihood.chunks.by_population):
        for chunk in chunks:
            inside = order[slice(*np.searchsorted(column, [offset, offset + len(chunk)], sorter=order))]
            for latent_class in range(structure.n_classes):
                kernel, prior = (
                    Kernel(structure, values, latent_class, None),
                    normal_of(values, population, latent_class),
                )
                persons = inside[classes[inside] == latent_class]
                columns = column[persons] - offset
                place = np.arange(len(persons))
                if distinct:
                    columns, place = np.unique(columns, return_inverse=True)
                for start in range(0, len(columns), size):
                    checkpoint()
                    piece = slice(*np.searchsorted(place, [start, start + size]))
                    yield (
                        persons[piece],
                        place[piece] - start,
                        kernel,
                        chunk[columns[start : start + size]],
                        prior,
                    )
            offset += len(chunk)


@numerics
def posterior_modes(likelihood: Likelihood, free: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """Return each person's mode in the class given, and the inverse of the curvature there."""
    d = likelihood.structure.n_dimensions
    modes, covariances = np.empty((len(classes), d)), np.empty((len(classes), d, d))
    for persons, place, kernel, chunk, prior in _by_class(likelihood, free, classes, d + 1):
        mode = find_mode(Persons(kernel, chunk), prior, np.zeros((d, len(chunk))), 1e-3)
        spread = prior.root @ mode.spread
        modes[persons] = (prior.means(chunk) + prior.root @ mode.centre).T[place]
        covariances[persons] = (spread @ spread.mT)[place]
    return modes, covariances


class PointEstimates(NamedTuple):
    estimate: Floats
    information: Floats
    extreme: Ints
    """+1 for the highest possible score on the dimension, -1 for the lowest, and else 0. It is ±2 for another
    score whose likelihood has no peak, as happens with guessing."""


@numerics
def point_estimates(
    likelihood: Likelihood,
    free: Floats,
    classes: Ints,
    z: Floats,
    dimension: int,
    *,
    weighted: bool,
    inward: float,
) -> PointEstimates:
    """Maximise each person's likelihood along one dimension, with the others held at z: (person, dimension).

    `weighted` gives Warm's estimate, which adds J / (2 · information) to the log-likelihood's slope. The
    plain estimate is infinite for extreme scores, unless they are moved `inward`. With no information it is
    NaN.
    """
    result = PointEstimates(np.empty(len(z)), np.empty(len(z)), np.empty(len(z), np.intp))
    possible = likelihood.structure.possible
    for persons, place, kernel, chunk, _ in _by_class(likelihood, free, classes, 3):
        answers = Persons(kernel, chunk)
        slopes = np.where(possible, kernel.slopes[..., dimension], np.nan)
        lowest, highest = (
            np.array([np.nanmin(slopes, axis=1), np.nanmax(slopes, axis=1)]) @ answers.mask[: len(slopes)]
        )
        score = kernel.slopes[..., dimension].ravel()[chunk.cells] @ chunk.scored
        extreme = (score > highest - 1e-9).astype(np.intp) - (score < lowest + 1e-9)
        informed = highest - lowest > 1e-9
        offset = -extreme * np.minimum(0.0 if weighted else inward, (highest - lowest) / 2)
        solvable = informed & ((extreme == 0) | weighted | (inward > 0))

        start = np.empty((z.shape[1], len(chunk)))
        start[:, place] = z[persons].T
        estimate, information = np.where(informed, extreme * np.inf, np.nan), np.zeros(len(chunk))
        at = np.flatnonzero(solvable)
        steepest, within = np.nan_to_num(abs(np.diff(slopes))).max(), np.full(len(chunk), np.inf)
        if (general := bool(kernel.structure.forms)) and len(at):
            scan = partial(highest_peaks, kernel, dimension=dimension, steepest=steepest, weighted=weighted)
            peaks = scan(chunk[at], start[:, at], offset=offset[at])
            side = peaks.endless * (extreme[at] == 0) * (not weighted)
            if len(endless := at[side != 0]):
                extreme[endless], estimate[endless] = 2 * side[side != 0], np.inf * side[side != 0]
                offset[endless] = -side[side != 0] * np.minimum(inward, (highest - lowest)[endless] / 2)
                peaks = scan(chunk[at], start[:, at], offset=offset[at]) if inward > 0 else peaks
            start[dimension, at], within[at] = peaks.place, peaks.within
            at = at[(side == 0) | (inward > 0)]
        start[dimension, at], information[at] = _solve(
            kernel, chunk[at], start[:, at], dimension, offset[at], weighted, within[at]
        )
        # Two peaks need a convex stretch between them, which more information than this rules out.
        if weighted and not general and len(unsure := at[information[at] < steepest**2]):
            start[dimension, unsure], information[unsure] = _highest_peak(
                kernel, chunk[unsure], start[:, unsure], information[unsure], dimension, steepest
            )
        estimate[at] = start[dimension, at]
        for whole, part in zip(result, (estimate, information, extreme), strict=True):
            whole[persons] = part[place]
    return result


@numerics
def person_information(
    likelihood: Likelihood, free: Floats, classes: Ints, z: Floats, dimension: int
) -> Floats:
    """Return the information of each person's items along one dimension, at z: (person, dimension)."""
    information = np.empty(len(z))
    for persons, _, kernel, chunk, _ in _by_class(likelihood, free, classes, 3, distinct=False):
        information[persons] = _derivatives(kernel, chunk, z[persons].T, dimension, thrice=False)[1]
    return information


def _derivatives(
    kernel: Kernel, chunk: Chunk, z: Floats, dimension: int, *, thrice: bool
) -> tuple[Floats, ...]:
    """Return the log-likelihood's slope, the information of the answers seen and, if `thrice`, Warm's J."""
    answers = Persons(kernel, chunk)
    if kernel.structure.forms:
        features = kernel.structure.features(z)[:, None]
        terms = (
            answers.gradient(features, answers.costs(features))[dimension],
            *warm_terms(answers, features, dimension),
        )
        return tuple(term[0] for term in terms[: 2 + thrice])
    steps = np.array([0.0, _STEP, -_STEP] if thrice else [0.0, _STEP / 100])
    features = np.repeat(kernel.structure.features(z)[:, None], len(steps), axis=1)
    features[dimension] += steps[:, None]
    seen = slopes = answers.gradient(features, answers.costs(features))[dimension]
    if kernel.structure.unseen is not None:
        answers.mask[kernel.structure.n_items :] = 0
        seen = answers.gradient(features, answers.costs(features))[dimension]
    if not thrice:
        return slopes[0], (seen[0] - seen[1]) / steps[1]
    return slopes[0], (seen[2] - seen[1]) / (2 * _STEP), (2 * seen[0] - seen[1] - seen[2]) / _STEP**2


def _highest_peak(
    kernel: Kernel, chunk: Chunk, z: Floats, information: Floats, dimension: int, steepest: float
) -> tuple[Floats, Floats]:
    """Return Warm's estimate and the information there, given one peak at z."""
    rivals, within = rival_peaks(kernel, chunk, z, dimension, steepest)
    if len(at := np.flatnonzero(np.isfinite(rivals))):
        persons, other = chunk[at], z[:, at]
        other[dimension] = rivals[at]
        other[dimension], known = _solve(kernel, persons, other, dimension, np.zeros(len(at)), True, within)
        higher = log_weighted_likelihood(kernel, persons, other, known) > log_weighted_likelihood(
            kernel, persons, z[:, at], information[at]
        )
        z[dimension, at[higher]], information[at[higher]] = other[dimension, higher], known[higher]
    return z[dimension], information


def _solve(
    kernel: Kernel,
    chunk: Chunk,
    z: Floats,
    dimension: int,
    offset: Floats,
    weighted: bool,
    within: Floats | float = np.inf,
) -> tuple[Floats, Floats]:
    """Find the root of the estimating equation by Newton and secant steps, kept within a bracket."""
    information, active = np.zeros(len(chunk)), np.arange(len(chunk))
    low, high = z[dimension] - within, z[dimension] + within
    last_at, last_value = np.full((2, len(chunk)), np.nan)
    for _ in range(_MOST_ITERATIONS):
        checkpoint()
        if not len(active):
            break
        value, known, *third = _derivatives(kernel, chunk[active], z[:, active], dimension, thrice=weighted)
        known = information[active] = np.maximum(known, 1e-12)
        value = value + offset[active] + (third[0] / (2 * known) if weighted else 0)
        at = z[dimension, active]
        secant = (last_value[active] - value) / (at - last_at[active])
        # The information is not the equation's slope under Warm's term, with unseen answers, or other links.
        exact = not weighted and kernel.structure.unseen is None and not kernel.structure.forms
        slope = known if exact else np.where(secant > 0, secant, known)
        low[active], high[active] = (
            np.where(value > 0, at, low[active]),
            np.where(value < 0, at, high[active]),
        )
        step = np.clip(value / slope, -1 - abs(at) / 2, 1 + abs(at) / 2)
        inside = (at + step >= low[active]) & (at + step <= high[active])
        z[dimension, active] = np.where(inside, at + step, (low[active] + high[active]) / 2)
        last_at[active], last_value[active] = at, value
        active = active[abs(z[dimension, active] - at) > 2e-4]
    return z[dimension], information
