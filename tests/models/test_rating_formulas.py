"""Each rating model's equation, written out here and integrated at the parameters that its fit reports."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import log_expit

import irtcore
from irtcore import RATING_MODELS, StyleDesign
from tests.models import brute_force
from tests.models.brute_force import adjacent_categories, cumulative_categories, of_answers, thresholds


class Terms:
    """The symbols of the equations, with the axes (node, item, step)."""

    def __init__(self, fit, z, part):
        self.fit, self.part, items, data = fit, part, fit.items, fit.data
        scales = data.scales or {"trait": data.items}
        trait = [next(t for t, own in enumerate(scales.values()) if item in own) for item in items.index]
        keying = np.where(items.index.isin(data.reverse), -1, 1)
        self.theta = (z[:, trait] * keying)[..., None]
        self.eta = z[:, len(scales) :]
        self.alpha, self.b = items[["discrimination"]].to_numpy(), thresholds(items)
        self.beta = items[["difficulty"]].to_numpy()

    def shifts(self, weights):
        return (self.eta @ np.diff(np.atleast_2d(weights)))[:, None]

    def plain(self):
        return self.alpha * (self.theta - self.b)

    def style(self, name):
        return self.eta[:, self.fit.dimensions.index(name) - len(self.fit.abilities), None, None]


def by_class(t):
    return t.alpha * t.theta - t.fit.class_thresholds.loc[t.part].to_numpy()


def preferences(t):
    every = np.column_stack([-t.eta.sum(axis=1), t.eta])
    return t.plain() + np.diff(every)[:, None]


def named_styles(t):
    return [t.style(name) * np.diff(WEIGHTS[name]) for name in t.fit.styles]


def generalised_nominal(t):
    slopes = t.fit.items.filter(like="discrimination_").to_numpy().T[..., None]
    return t.plain() + sum(slope * shift for slope, shift in zip(slopes, named_styles(t), strict=True))


def one_slope_on_morren(t):
    slope = t.fit.scoring_weights.iloc[0, 1] / -2.5
    return t.plain() + slope * t.shifts(WEIGHTS["morren"])


WEIGHTS = {"ers": [1, 0, 0, 0, 1], "mrs": [0, 0, 1, 0, 0], "ars": [0, 0, 0, 1, 1]}
WEIGHTS |= {"morren": [1.5, -1, -1, -1, 1.5], "own": [2, 1, 0, 0, 1]}

STEP_LOGITS = {
    "rsm": lambda t: t.theta - t.b,
    "pcm": Terms.plain,
    "gpcm": Terms.plain,
    "nrm": lambda t: thresholds(t.fit.items, "discrimination") * (t.theta - t.b),
    "random-threshold": lambda t: t.plain() + t.eta[:, None],
    "generalized-random-threshold": lambda t: t.alpha * (t.theta - t.b + t.eta[:, None]),
    "mixture": by_class,
    "constrained-mixture": by_class,
    "latent-class-factor": lambda t: t.plain() + t.shifts(t.fit.scoring_weights),
    "latent-class-factor-fixed": one_slope_on_morren,
    "mnrm": lambda t: t.plain() + t.shifts(t.fit.scoring_weights),
    "category-preference": preferences,
    "threshold-dispersion": lambda t: (
        t.alpha * (t.theta - t.beta - np.exp(t.style("dispersion")) * (t.b - t.beta))
    ),
    "mpcm": lambda t: t.plain() + sum(named_styles(t)),
    "gnrm": generalised_nominal,
}


CUMULATIVE_LOGITS = {"grm": Terms.plain, "graded-dispersion": STEP_LOGITS["threshold-dispersion"]}


def tree(t):
    items, n_categories = t.fit.items, len(t.fit.data.categories[0])

    def node(name):
        slope = items[[f"{name}_slope"]].to_numpy()
        return adjacent_categories(slope * (t.style(name) - thresholds(items, f"{name}_step")))

    agree = t.alpha * (t.theta - t.beta)
    extremity = node("ers") if n_categories > 3 else 0
    low, high = (log_expit(-agree) + extremity)[..., ::-1], log_expit(agree) + extremity
    if n_categories % 2 == 0:
        return np.concatenate([low, high], axis=2)
    away, midpoint = np.split(node("mrs"), 2, axis=2)
    return np.concatenate([away + low, midpoint, away + high], axis=2)


def log_probabilities(fit, z, part):
    terms = Terms(fit, z, part)
    if fit.model.name in CUMULATIVE_LOGITS:
        return cumulative_categories(CUMULATIVE_LOGITS[fit.model.name](terms))
    return (
        tree(terms) if fit.model.name == "irtree" else adjacent_categories(STEP_LOGITS[fit.model.name](terms))
    )


@cache
def fitted(model, case):
    """Every case has reversed items and missing cells."""
    per_threshold = RATING_MODELS[model].shifts in ("threshold", "preference")
    settings = {"n_persons": 400, "items_per_trait": 6, "n_categories": 4 if per_threshold else 5}
    options = {}
    if case == "groups":
        settings |= {"n_persons": 600, "trait_gap": 0.5, "style_gap": 0.3}
    elif case == "two traits":
        settings |= {"n_traits": 2, "items_per_trait": 4, "n_categories": 3 if per_threshold else 5}
        options["slopes"] = "free" if RATING_MODELS[model].slopes == "choice" else None
    elif isinstance(case, int):
        settings["n_categories"] = case
    elif isinstance(case, tuple):
        options[case[0]] = {name: WEIGHTS[name] for name in case[1:]} if case[0] == "styles" else case[1]
    if "n_classes" in RATING_MODELS[model].options and case != "two traits":
        settings["style_sd"] = 2  # Classes that barely differ leave the likelihood without a finite maximum.
    design = StyleDesign(model=model, threshold_spread=0.8, reversed_share=0.4, missing=0.1, **settings)
    data = design.simulate(1).responses
    if case == "groups":
        data = replace(data, weights=np.random.default_rng(1).uniform(1, 5, data.n_persons))
    return irtcore.fit(data, model, **options)


CASES = [(model, case) for model in RATING_MODELS for case in ("plain", "groups", "two traits")]
CASES += [("irtree", 3), ("irtree", 4), ("irtree", 7), ("rsm", 7), ("mnrm", ("n_styles", 2))]
CASES += [
    ("mpcm", ("styles", "ers", "mrs", "ars")),
    ("mpcm", ("styles", "own")),
    ("gnrm", ("styles", "ers", "mrs")),
]
CASES += [("mixture", ("n_classes", 3)), ("constrained-mixture", ("n_classes", 3))]


@pytest.mark.parametrize(("model", "case"), CASES, ids=str)
def test_the_likelihood_is_that_of_the_equation(model, case):
    fit = fitted(model, case)
    assert fit.converged
    assert fit.data.reverse
    assert (fit.data.values < 0).any()

    def conditional(persons, z, part):
        return of_answers(fit.data.values[persons], log_probabilities(fit, z, part))

    n_dimensions = len(fit.dimensions)
    expected = brute_force.loglik(fit, conditional, {1: 121, 2: 71, 3: 41, 4: 23}[n_dimensions])
    assert fit.loglik == pytest.approx(expected, abs=0.05 if n_dimensions < 3 else 0.2)


# Six items of five categories have 24 thresholds, and those of four have 18.
N_PARAMETERS = {
    "rsm": 6 + 3 + 1,
    "pcm": 24 + 1,
    "gpcm": 24 + 6,
    "grm": 24 + 6,
    "graded-dispersion": 24 + 6 + 1,
    "nrm": 24 + 24,
    "random-threshold": 18 + 1 + 3,
    "generalized-random-threshold": 18 + 6 + 3,
    "mixture": 2 * (24 + 1) + 1,
    "constrained-mixture": 24 + 2 + 2 + 1,
    "latent-class-factor": 24 + 1 + 4 + 2,
    "latent-class-factor-fixed": 24 + 1 + 1 + 2 + 2,
    "mnrm": 24 + 1 + 4,
    "category-preference": 18 + 10,
    "threshold-dispersion": 24 + 2,
    "mpcm": 24 + 3,
    "gnrm": 24 + 12 + 1,
    "irtree": 18 + 6,
}


@pytest.mark.parametrize("model", RATING_MODELS)
def test_parameters_are_counted(model):
    fit = fitted(model, "plain")
    assert fit.n_parameters == N_PARAMETERS[model]
    assert fit.aic == pytest.approx(2 * N_PARAMETERS[model] - 2 * fit.loglik)
    assert fit.bic == pytest.approx(np.log(400) * N_PARAMETERS[model] - 2 * fit.loglik)


@pytest.mark.parametrize("model", RATING_MODELS)
def test_the_first_group_sets_the_scale(model):
    fit = fitted(model, "groups")
    assert len(fit.groups) == 2
    assert fit.groups["mean"].iloc[0] == pytest.approx(0, abs=1e-9)
    free = fitted(model, "two traits")
    if np.ptp(free.items["discrimination"]) > 1e-9:
        np.testing.assert_allclose(np.diag(free.covariance)[:2], 1)


def test_the_rating_scale_model_mirrors_its_steps():
    items = fitted("rsm", "plain").items
    steps = thresholds(items) - items[["difficulty"]].to_numpy()
    expected = np.where(items.index.str.endswith("r")[:, None], -steps[0, ::-1], steps[0])
    np.testing.assert_allclose(steps, expected, atol=1e-9)


@pytest.mark.parametrize(
    "model", ["random-threshold", "generalized-random-threshold", "threshold-dispersion", "mnrm"]
)
def test_independent_styles_leave_the_traits_correlated(model):
    covariance = fitted(model, "two traits").covariance.to_numpy()
    assert abs(covariance[0, 1]) > 0.05
    np.testing.assert_allclose(np.triu(covariance, 1)[:, 2:], 0, atol=1e-12)


def test_the_constrained_mixture_shares_locations_and_scales_distances():
    by_class = fitted("constrained-mixture", "plain").class_thresholds
    first, second = by_class.loc[1].to_numpy(), by_class.loc[2].to_numpy()
    np.testing.assert_allclose(first.mean(axis=1), second.mean(axis=1), atol=1e-9)
    assert abs(np.corrcoef(np.diff(first).ravel(), np.diff(second).ravel())[0, 1]) == pytest.approx(1)
    assert np.diff(first).mean() < np.diff(second).mean()


def test_estimated_styles_start_with_shifts_of_zero_and_point_to_the_extremes():
    fit = fitted("mnrm", ("n_styles", 2))
    weights = fit.scoring_weights.to_numpy()
    assert weights[:, 0].tolist() == [0, 0]
    assert weights[1, 1] == 0
    assert (weights[:, [0, -1]].mean(axis=1) > weights[:, 1:-1].mean(axis=1)).all()
    np.testing.assert_allclose(fit.covariance.iloc[1:, 1:], np.eye(2), atol=1e-9)


@pytest.mark.parametrize(
    "model", ["mpcm", "mixture", "latent-class-factor-fixed", "threshold-dispersion", "irtree"]
)
def test_scores_are_the_posteriors_moments(model):
    fit, joints, points = fitted(model, "plain"), [], []
    for (_, part), table in fit.distribution.groupby(["group", "part"]):
        z, log_weights = brute_force.normal_nodes(table["mean"], table[list(fit.dimensions)].to_numpy(), 35)
        logs = of_answers(fit.data.values, log_probabilities(fit, z, part)) + log_weights
        joints.append(table["share"].iloc[0] * np.exp(logs))
        points.append(z)
    posterior, z = np.hstack(joints), np.vstack(points)
    total = posterior.sum(axis=1, keepdims=True)
    means, scores = posterior @ z / total, fit.scores()
    np.testing.assert_allclose(scores[list(fit.dimensions)], means, atol=0.01)
    np.testing.assert_allclose(
        scores.filter(like="_se"), np.sqrt(posterior @ z**2 / total - means**2), atol=0.01
    )
    in_class = np.column_stack([joint.sum(axis=1) for joint in joints]) / total
    np.testing.assert_allclose(fit.class_probabilities(), in_class, atol=0.005)
