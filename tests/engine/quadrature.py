"""How far a fit is from the one that plain integration gives.

The model's numbers come from the fit, and the tests of the formulas hold them to each model's equation. The
probabilities, nodes and sums are written out here. Up to two dimensions all persons share one even grid, wide
enough to have no mass at its edge. Above that, each gets an importance sample.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import expit, log_softmax, logsumexp

from irtcore.engine.checking import posterior_moments
from irtcore.engine.steepness import penalty
from irtcore.engine.structure import FRACTION, UNSEEN


class Errors(NamedTuple):
    loglik: float
    parameters: float
    """Of item parameters and the groups' means and SDs. One whose standard error is over 0.5 is divided by
    twice that, since the likelihood hardly determines it."""
    eaps: float
    eap_errors: float
    """As a share."""


TOLERANCES = Errors(0.05, 0.01, 0.02, 0.05)
SAMPLED_TOLERANCES = Errors(0.7, 0.1, 0.05, 0.1)


def with_guessing(logits, possible):
    wrong, logs = expit(-logits[0]) * expit(-logits[1]), np.full(logits.shape, -1e6)
    logs[:2] = np.log([wrong, 1 - wrong])
    return logs


def graded(logits, possible):
    """Each difference of two curves is taken on the side where both are small."""
    steps = np.diff(logits[possible], axis=0) / np.diff(np.flatnonzero(possible))[:, None]
    steps, logs = np.pad(steps, [(1, 1), (0, 0)], constant_values=(1e4, -1e4)), np.full(logits.shape, -1e6)
    chances = np.where(steps[1:] > 0, np.diff(expit(-steps), axis=0), -np.diff(expit(steps), axis=0))
    logs[possible] = np.log(chances.clip(1e-300))
    return logs


class Table:
    """The log probability of every outcome at some points. An item's last outcome is an unseen answer."""

    def __init__(self, structure, values, latent_class, z):
        self.structure, self.slopes, self.features = structure, values.slopes, z.copy()
        self.features[structure.exponentiated,] = np.exp(z[structure.exponentiated,])
        intercepts = np.where(structure.possible, values.intercepts[latent_class], -np.inf)
        logits = values.slopes @ self.features + intercepts[..., None]
        seen = log_softmax(logits, axis=1).clip(-1e6)
        self.curves = dict.fromkeys(structure.guessed, with_guessing) | dict.fromkeys(
            structure.graded, graded
        )
        self.logits = np.where(structure.possible[..., None], logits, 0)
        for item, curve in self.curves.items():
            seen[item] = curve(self.logits[item], structure.possible[item])
        self.logs = np.pad(seen, [(0, 0), (0, 1), (0, 0)])
        if structure.unseen:
            items, gates = structure.unseen
            hidden = seen[items] + seen[gates, 0]
            self.logs[items, -1] = logsumexp(hidden, axis=1)
            self.hidden = np.exp(hidden - self.logs[items, -1:])

    def gradient(self, counts):
        """Return the gradients of Σ counts · logs by slopes, intercepts and z."""
        seen = counts[:, :-1].copy()
        if self.structure.unseen:
            items, gates = self.structure.unseen
            hidden = counts[items, -1:] * self.hidden
            seen[items] += hidden
            for category in range(gates.shape[1]):
                seen[gates[:, category], 0] += hidden[:, category]
        residuals = seen - seen.sum(axis=1, keepdims=True) * np.exp(self.logs[:, :-1])
        for item, curve in self.curves.items():
            for k, step in enumerate(1e-6 * np.eye(seen.shape[1])[..., None]):
                up, down = (
                    curve(self.logits[item] + move, self.structure.possible[item]) for move in (step, -step)
                )
                residuals[item, k] = (seen[item] * (up - down)).sum(axis=0) / 2e-6
        by_z = np.tensordot(self.slopes, residuals, ([0, 1], [0, 1]))
        by_z[self.structure.exponentiated,] *= self.features[self.structure.exponentiated,]
        return residuals @ self.features.T, residuals.sum(axis=2), by_z


def outcomes(structure, observations):
    """Return (person, item and outcome): how much each counts."""
    answers = observations.answers
    chosen = 1.0 * (answers[..., None] == [*range(structure.possible.shape[1]), UNSEEN])
    if observations.credit is not None:
        chosen[..., 0] += (answers == FRACTION) * (1 - observations.credit)
        chosen[:, np.arange(answers.shape[1]), observations.top] += (
            answers == FRACTION
        ) * observations.credit
    return chosen.reshape(len(answers), -1)


def even_grid(structure, slopes, root, reach):
    """Return standard normal nodes and log weights, closer together than any posterior SD can be small."""
    slopes = slopes.copy()
    slopes[..., structure.exponentiated] *= 2
    most_information = (np.ptp(slopes @ root, axis=1) ** 2).sum(axis=0) / 4
    axes = [np.linspace(-reach, reach, int(2 * reach * np.sqrt(6 + most)) + 1) for most in most_information]
    u = np.reshape(np.meshgrid(*axes), (len(axes), -1))
    u = u[:, np.linalg.norm(u, axis=0) <= reach]
    return u, log_softmax(-0.5 * (u**2).sum(axis=0))


def importance_sample(mean, covariance, root, n_draws, seed):
    """Return draws of u from a t distribution about a rough posterior of root · u, and their log weights."""
    # The ridge gives the prior back in directions that have no variance.
    inverse = root.T @ np.linalg.inv(root @ root.T + 1e-6 * np.eye(len(root)))
    spread = np.linalg.cholesky(
        1.2 * inverse @ covariance @ inverse.T + 1.001 * np.eye(len(root)) - inverse @ root
    )
    uniform = stats.qmc.Sobol(len(root), seed=seed).random(n_draws).T.clip(1e-9, 1 - 1e-9)
    x = stats.logistic.ppf(uniform, scale=0.6)
    u = (inverse @ mean)[:, None] + spread @ x
    log_weights = (stats.norm.logpdf(u) - stats.logistic.logpdf(x, scale=0.6)).sum(axis=0)
    return u, log_weights + np.log(spread.diagonal()).sum() - np.log(n_draws)


def integrals(structure, observations, free, rough=None, n_draws=8192):
    """Return the log-likelihood, the objective's gradient, and the persons' moments of (class, z)."""
    mapping, n, d = structure.parameters, len(observations.weights), structure.n_dimensions
    values, gradient, chosen = mapping.values(free), mapping.zeros(), outcomes(structure, observations)
    shares, means = np.empty((n, structure.n_classes)), np.empty((n, structure.n_classes, d))
    covariances, loglik = np.empty((*means.shape, d)), 0.0
    penalty(structure, values, gradient)
    if prior := structure.guessing_prior:
        guessing = expit(values.intercepts[0, prior.items, 0])
        gradient.intercepts[0, prior.items, 0] += (prior.alpha - 1) * (1 - guessing) - (
            prior.beta - 1
        ) * guessing
    alike = np.column_stack([observations.population, observations.covariates, np.arange(n) * (d > 2)])
    kind = np.unique(alike.round(10), axis=0, return_inverse=True)[1]

    def posteriors(persons, reach):
        first = int(persons[0])
        p = observations.population[first]
        for c, root in enumerate(values.roots[p]):
            centre = values.means[p, c] + values.regression[p] @ observations.covariates[first]
            if d <= 2:
                u, log_weights = even_grid(structure, values.slopes, root, reach)
            else:
                mean, covariance = rough.means[first, c] - centre, rough.covariances[first, c]
                u, log_weights = importance_sample(mean, covariance, root, n_draws, first)
            z = centre[:, None] + root @ u
            table = Table(structure, values, c, z)
            logs = chosen[persons] @ table.logs.reshape(chosen.shape[1], -1) + log_weights
            peak = logs.max(axis=1)
            mass = np.exp((logs - peak[:, None]).clip(-100))
            total = mass.sum(axis=1)
            yield u, z, table, mass / total[:, None], peak + np.log(total * values.class_shares[p, c])

    for persons in (np.flatnonzero(kind == each) for each in range(kind.max() + 1)):
        for reach in (7, 10, 15, 22):
            found = list(posteriors(persons, reach))
            marginal = logsumexp([each[-1] for each in found], axis=0)
            shares[persons] = np.exp([each[-1] - marginal for each in found]).T
            at_edge = [mass @ (np.linalg.norm(u, axis=0) > reach - 0.5) for u, _, _, mass, _ in found]
            if d > 2 or (shares[persons].T * at_edge).max() < 1e-4:
                break
        p, weights = observations.population[persons[0]], observations.weights[persons]
        loglik += weights @ marginal
        gradient.class_logits[p] += weights @ (shares[persons] - values.class_shares[p])
        for c, (u, z, table, mass, _) in enumerate(found):
            means[persons, c] = mean = mass @ z.T
            covariances[persons, c] = ((z[:, None] * z) @ mass.T).T - mean[:, None] * mean[..., None]
            counts = (chosen[persons].T * weights * shares[persons, c]) @ mass
            by_slopes, by_intercepts, by_z = table.gradient(counts.reshape(table.logs.shape))
            gradient.slopes[:] += by_slopes
            gradient.intercepts[c] += by_intercepts
            gradient.means[p, c] += by_z.sum(axis=1)
            gradient.roots[p, c] += by_z @ u.T
            gradient.regression[p] += np.outer(by_z.sum(axis=1), observations.covariates[persons[0]])
    return loglik, mapping.pull_back(free, gradient), (shares, means, covariances)


def reported_scores(fit, shares, means, covariances):
    """Return the EAPs and their standard errors, on the dimensions that are integrated."""
    d, solution = means.shape[2], fit._solution
    mean = np.einsum("nc,ncd->nd", shares, means)
    apart = means - mean[:, None]
    covariance = np.einsum("nc,ncde->nde", shares, covariances + apart[:, :, None] * apart[..., None])
    transform = solution.transform[:d, :d]
    variances = np.einsum("de,nef,df->nd", transform, covariance, transform)
    return (mean - solution.origin[:d]) @ transform.T, np.sqrt(variances.clip(0))


def errors_of(fit, n_draws=8192):
    """The right estimates are one Newton step away, by the gradient that is found here."""
    structure, observations, estimate = (
        fit.specification.structure,
        fit.specification.observations,
        fit.estimate,
    )
    rough = posterior_moments(estimate.likelihood, estimate.free) if structure.n_dimensions > 2 else None
    loglik, gradient, moments = integrals(structure, observations, estimate.free, rough, n_draws)

    step = fit.sampling._root.T @ (fit.sampling._root @ gradient)
    right = replace(fit, estimate=replace(estimate, free=estimate.free + step))
    moves = [
        np.ravel(abs(ours - theirs) / np.maximum(1, 2 * errors))
        for ours, theirs, errors in [
            (fit.items, right.items, fit.item_errors),
            *((fit.groups_on(d), right.groups_on(d), fit.group_errors_on(d)) for d in fit.dimensions),
        ]
    ]
    eaps, errors = reported_scores(fit, *moments)
    scores, names = fit.scores(), list(fit.dimensions[: eaps.shape[1]])
    return Errors(
        abs(fit.loglik - loglik),
        float(np.nanmax(np.concatenate(moves))),
        float(np.nanmax(abs(scores[names] - eaps))),
        float(np.nanmax(abs(scores[[f"{name}_se" for name in names]] - errors) / errors.clip(0.02))),
    )
