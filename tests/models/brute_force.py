"""Marginal likelihoods by plain summation over a product rule. It shares no code with the library."""

import numpy as np
from scipy.special import expit, log_softmax, logsumexp


def normal_nodes(mean, covariance, n_nodes):
    """Return points (node, dimension) and their log weights. Directions with no variance get one point."""
    variances, axes = np.linalg.eigh(np.atleast_2d(covariance))
    root = (axes * np.sqrt(variances.clip(0)))[:, variances > 1e-10]
    nodes, weights = np.polynomial.hermite_e.hermegauss(n_nodes)
    if root.shape[1] == 1:
        nodes = np.linspace(-7, 7, 4 * n_nodes)  # An even grid is the safer where the variance is large.
        weights = np.exp(-(nodes**2) / 2)
    places = np.indices([len(nodes)] * root.shape[1]).reshape(root.shape[1], -1).T
    log_weights = np.log(weights / weights.sum())[places].sum(axis=1)
    matter = log_weights > -22
    return np.asarray(mean) + nodes[places[matter]] @ root.T, log_weights[matter]


def adjacent_categories(step_logits):
    """Return log probabilities from the logits of k against k − 1: (..., step) -> (..., category)."""
    step_logits = np.where(np.isnan(step_logits), -np.inf, step_logits)  # The item has no such step.
    return log_softmax(np.cumulative_sum(step_logits, axis=-1, include_initial=True), axis=-1)


def cumulative_categories(step_logits):
    """The same from the logits of k or more against less."""
    at_least = np.pad(np.nan_to_num(expit(step_logits)), [(0, 0), (0, 0), (1, 1)], constant_values=(1, 0))
    return np.log((-np.diff(at_least)).clip(1e-300))


def of_answers(values, log_probabilities):
    """Sum over the answered cells: (person, item), (node, item, category) -> (person, node)."""
    chosen = values[..., None] == np.arange(log_probabilities.shape[2])
    table = np.maximum(log_probabilities, -1e6).reshape(len(log_probabilities), -1)
    return chosen.reshape(len(values), -1).astype(float) @ table.T


def person_logliks(fit, conditional, n_nodes):
    """Integrate `conditional(persons, z, part) -> (person, node)` over a fit's reported distribution."""
    data, result = fit.data, np.full(fit.data.n_persons, -np.inf)
    groups = np.full(data.n_persons, "all") if data.groups is None else np.asarray(data.groups)
    for (group, part), table in fit.distribution.groupby(["group", "part"]):
        z, log_weights = normal_nodes(table["mean"], table[list(fit.dimensions)].to_numpy(), n_nodes)
        persons = groups == group
        within = logsumexp(conditional(persons, z, part) + log_weights, axis=1)
        result[persons] = np.logaddexp(result[persons], np.log(table["share"].iloc[0]) + within)
    return result


def loglik(fit, conditional, n_nodes):
    weights = np.ones(fit.data.n_persons) if fit.data.weights is None else fit.data.weights
    return weights / weights.mean() @ person_logliks(fit, conditional, n_nodes)


def thresholds(items, prefix="threshold"):
    """Return (item, step)."""
    columns = items.filter(regex=rf"^{prefix}_\d+$")
    return (columns if columns.shape[1] else items[["difficulty"]]).to_numpy()
