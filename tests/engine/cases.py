"""Small models that between them use every part of the engine."""

from dataclasses import replace
from functools import cache

import numpy as np

from irtcore import CATALOGUE, RATING_MODELS, StyleDesign
from irtcore.engine.likelihood import Likelihood
from irtcore.models.options import Options
from irtcore.models.ratings.specify import specify_rating_model
from irtcore.models.treatments.specify import specify_treatment
from tests.models.samples import MIXED

RATINGS = (
    StyleDesign(
        n_persons=200, items_per_trait=5, n_categories=4, threshold_spread=0.7, missing=0.1, trait_gap=0.5
    )
    .simulate(1)
    .responses
)

CASES = {
    "one grid": ("ignore", "free"),
    "fractions": ("person-mean", "free"),
    "two blocks": ("between", "free"),
    "two blocks with covariates": ("joint", "equal"),
    "covariates": ("latent-regression", "free"),
    "strata": ("strata", "equal"),
    "shared items": ("within-relaxed", "free"),
    "unseen answers": ("mislevy-wu", "free"),
    "classes": ("mixture", "free"),
    "products of parameters": ("constrained-mixture", "equal"),
    "levels": ("latent-class-factor", "equal"),
    "families of items": ("mpcm", "equal"),
    "an exponentiated dimension": ("threshold-dispersion", "free"),
    "guessing beside partial credit": ("ignore", "free", "estimated"),
    "guessing with fractions": ("partial", "equal", 0.2),
    "guessing with unseen answers": ("mislevy-wu", "free", "estimated"),
    "cumulative logits": ("grm", "free"),
    "stretched cumulative logits": ("graded-dispersion", "free"),
}


@cache
def specified(model, slopes, guessing=None):
    """Return a structure, observations, and a point that is neither the start nor the optimum."""
    specify, data = (specify_rating_model, RATINGS) if model in RATING_MODELS else (specify_treatment, MIXED)
    data = replace(data, weights=np.linspace(1, 3, data.n_persons))
    made = specify(CATALOGUE[model], data, Options(slopes=slopes, guessing=guessing))
    start = made.structure.parameters.start
    return made.structure, made.observations, start + np.random.default_rng(1).normal(0, 0.1, len(start))


class OnCentredNodes(Likelihood):
    def __init__(self, structure, *arguments):
        super().__init__(structure, *arguments)
        self.plan = replace(self.plan, gridless=frozenset(range(structure.n_populations)))
