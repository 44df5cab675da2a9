"""Persons' scores at given parameters. Results have persons first, in the order of the observations."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import numbers_per_point
from irtcore.engine.cumulants import cumulants, rough_roots
from irtcore.engine.general_scores import highest_peaks, warm_terms
from irtcore.engine.integration import Normal, normal_of
from irtcore.engine.kernel import Kernel
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.persons import Persons, find_mode
from irtcore.engine.structure import Structure
from irtcore.engine.threads import numerics
from irtcore.engine.weighted_peaks import log_weighted_likelihood, rival_peaks

_NUMBERS_AT_ONCE = 400_000
_MOST_ITERATIONS = 60
_LAST_STEP, _LAST_CUBIC_STEP = 2e-4, 5e-3
_LEAST_VARIANCE = 1e-14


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
) -> Iterator[tuple[Ints, Ints, Persons, Normal]]:
    """Yield persons of one class, their places among some answers, these, and the class's distribution.

    With `distinct`, merged persons share a place.
    """
    structure, column = likelihood.structure, likelihood.chunks.column
    values = structure.parameters.values(free)
    kernels = [Kernel(structure, values, c, None) for c in range(structure.n_classes)]
    size = max(8, _NUMBERS_AT_ONCE // (n_points * numbers_per_point(structure)))
    order, offset = np.argsort(column, kind="stable"), 0
    for population, chunks in enumerate(likelihood.chunks.by_population):
        for chunk in chunks:
            inside = order[slice(*np.searchsorted(column, [offset, offset + len(chunk)], sorter=order))]
            for kernel in kernels:
                prior = normal_of(values, population, kernel.latent_class)
                persons = inside[classes[inside] == kernel.latent_class]
                columns = column[persons] - offset
                place = np.arange(len(persons))
                if distinct:
                    is_new = np.diff(columns, prepend=-1) > 0
                    columns, place = columns[is_new], is_new.cumsum() - 1
                everyone = distinct and len(columns) == len(chunk)
                for start in range(0, len(columns), size):
                    checkpoint()
                    piece, own = (
                        slice(*np.searchsorted(place, [start, start + size])),
                        slice(start, start + size),
                    )
                    answers = Persons(kernel, chunk[own if everyone else columns[own]])
                    yield persons[piece], place[piece] - start, answers, prior
            offset += len(chunk)


@numerics
def posterior_modes(likelihood: Likelihood, free: Floats, classes: Ints, z: Floats) -> tuple[Floats, Floats]:
    """Return each person's mode in the class given, and the inverse of the curvature there.

    `z` (person, dimension) lies near the modes.
    """
    d = z.shape[1]
    alone = d == 1 and _has_cumulants(likelihood.structure)
    modes, covariances = np.empty(z.shape), np.empty((len(z), d, d))
    for persons, place, answers, prior in _by_class(likelihood, free, classes, 1 if alone else d + 1):
        means, start = prior.means(answers.chunk), np.empty((d, len(answers)))
        start[:, place] = z[persons].T
        if alone:
            precision = 1 / max(prior.root.item() ** 2, _LEAST_VARIANCE)
            mode, curvature = _solve(answers, start, 0, precision * means[0], precision=precision)
            modes[persons, 0], covariances[persons, 0, 0] = mode[place], 1 / curvature[place]
            continue
        centre, spread = find_mode(answers, prior, np.linalg.pinv(prior.root, 1e-4) @ (start - means), 1e-3)
        spread = prior.root @ spread
        modes[persons] = (means + prior.root @ centre).T[place]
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
    for persons, place, answers, _ in _by_class(likelihood, free, classes, 1):
        kernel, chunk = answers.kernel, answers.chunk
        slopes = np.where(possible, kernel.slopes[..., dimension], np.nan)
        ends = np.array([np.fmin.reduce(slopes, axis=1), np.fmax.reduce(slopes, axis=1)])
        lowest, highest = ends @ answers.mask[: len(slopes)]
        score = kernel.slopes[..., dimension].ravel()[chunk.cells] @ chunk.scored
        extreme = (score > highest - 1e-9).astype(np.intp) - (score < lowest + 1e-9)
        informed = highest - lowest > 1e-9
        offset = -extreme * np.minimum(0.0 if weighted else inward, (highest - lowest) / 2)
        solvable = informed & ((extreme == 0) | weighted | (inward > 0))

        start = np.empty((z.shape[1], len(chunk)))
        start[:, place] = z[persons].T
        estimate, information = np.where(informed, extreme * np.inf, np.nan), np.zeros(len(chunk))
        at = np.flatnonzero(solvable)
        steepest, within = np.fmax.reduce(abs(np.diff(slopes)), None, initial=0), np.full(len(chunk), np.inf)
        if (general := bool(kernel.structure.forms)) and len(at):
            scan = partial(highest_peaks, dimension=dimension, steepest=steepest, weighted=weighted)
            peaks = scan(answers[at], start[:, at], offset[at])
            side = peaks.endless * (extreme[at] == 0) * (not weighted)
            if len(endless := at[side != 0]):
                extreme[endless], estimate[endless] = 2 * side[side != 0], np.inf * side[side != 0]
                offset[endless] = -side[side != 0] * np.minimum(inward, (highest - lowest)[endless] / 2)
                peaks = scan(answers[at], start[:, at], offset[at]) if inward > 0 else peaks
            start[dimension, at], within[at] = peaks.place, peaks.within
            at = at[(side == 0) | (inward > 0)]
        start[dimension, at], information[at] = _solve(
            answers[at], start[:, at], dimension, offset[at], weighted=weighted, within=within[at]
        )
        # Two peaks need a convex stretch between them, which more information than this rules out.
        if weighted and not general and len(unsure := at[information[at] < steepest**2]):
            start[dimension, unsure], information[unsure] = _highest_peak(
                answers[unsure], start[:, unsure], information[unsure], dimension, steepest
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
    for persons, _, answers, _ in _by_class(likelihood, free, classes, 1, distinct=False):
        information[persons] = _derivatives(answers, z[persons].T, dimension)[1]
    return information


def _has_cumulants(structure: Structure) -> bool:
    """Whether the log-likelihood's derivatives are the cumulants of the answers seen."""
    return structure.unseen is None and not structure.forms


def _derivatives(answers: Persons, z: Floats, dimension: int) -> tuple[Floats, Floats, Floats]:
    """Return the log-likelihood's slope, the information of the answers seen, and Warm's J."""
    structure = answers.kernel.structure
    features = structure.features(z)[:, None]
    if structure.forms:
        (information,), (third,) = warm_terms(answers, features, dimension)
    else:
        expected, information, third = cumulants(answers, features[:, 0], dimension)
    if _has_cumulants(structure):
        return answers.statistics[dimension] - expected, information, third
    return answers.gradient(features, answers.costs(features))[dimension, 0], information, third


def _highest_peak(
    answers: Persons, z: Floats, information: Floats, dimension: int, steepest: float
) -> tuple[Floats, Floats]:
    """Return Warm's estimate and the information there, given one peak at z."""
    rivals, within = rival_peaks(answers, z, dimension, steepest)
    if len(at := np.flatnonzero(np.isfinite(rivals))):
        persons, other = answers[at], z[:, at]
        other[dimension] = rivals[at]
        other[dimension], known = _solve(
            persons, other, dimension, np.zeros(len(at)), weighted=True, within=within
        )
        higher = log_weighted_likelihood(persons, other, known) > log_weighted_likelihood(
            persons, z[:, at], information[at]
        )
        z[dimension, at[higher]], information[at[higher]] = other[dimension, higher], known[higher]
    return z[dimension], information


def _solve(
    answers: Persons,
    z: Floats,
    dimension: int,
    offset: Floats,
    *,
    weighted: bool = False,
    precision: float = 0.0,
    within: Floats | float = np.inf,
) -> tuple[Floats, Floats]:
    """Return the root of the estimating equation plus `offset − precision · z`, and the curvature there.

    The steps are Halley's where the equation's derivatives are known and else the secant's, within a bracket.
    """
    information, active = np.zeros(len(answers)), np.arange(len(answers))
    low, high = z[dimension] - within, z[dimension] + within
    last_at, last_value = np.full((2, len(answers)), np.nan)
    exponential = _has_cumulants(structure := answers.kernel.structure)
    if (cubic := exponential and not weighted) and len(answers) and structure.stands_alone(dimension):
        z[dimension] = rough_roots(answers, z, dimension, offset, precision)
    for _ in range(_MOST_ITERATIONS):
        checkpoint()
        if not len(active):
            break
        value, known, third = _derivatives(answers[active], z[:, active], dimension)
        at, known = z[dimension, active], np.maximum(known + precision, 1e-12)
        value = value + offset[active] - precision * at + (third / (2 * known) if weighted else 0)
        if cubic:
            slope = (known + third * value / (2 * known)).clip(known / 2, 2 * known)
        else:
            secant = (last_value[active] - value) / (at - last_at[active])
            slope = np.where(secant > 0, secant, known)
            last_at[active], last_value[active] = at, value
        below = low[active] = np.where(value > 0, at, low[active])
        above = high[active] = np.where(value < 0, at, high[active])
        reached = at + np.clip(value / slope, -1 - abs(at) / 2, 1 + abs(at) / 2)
        inside = (reached >= below) & (reached <= above)
        reached = z[dimension, active] = np.where(inside, reached, (below + above) / 2)
        information[active] = np.maximum(known + exponential * third * (reached - at), 1e-12)
        active = active[abs(reached - at) > np.where(cubic & inside, _LAST_CUBIC_STEP, _LAST_STEP)]
    return z[dimension], information
