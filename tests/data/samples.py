"""Small response tables, drawn without the project's generator."""

import numpy as np
import pandas as pd

import irtcore
from irtcore.data.files.source import Upload


def answers(n_persons=300, n_items=8, n_categories=2, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    latent = 1.3 * rng.normal(size=(n_persons, 1)) + rng.logistic(size=(n_persons, n_items))
    cuts = np.linspace(-2.5, 2.5, n_categories + 1)[1:-1]
    values = np.digitize(latent - np.linspace(-0.7, 0.7, n_items), cuts).astype(float)
    values[rng.random(values.shape) < 2 * missing * rng.random((n_persons, 1))] = np.nan
    return pd.DataFrame(values, columns=[f"q{i + 1}" for i in range(n_items)])


def read_text(text, encoded="utf-8", **options):
    return irtcore.read_responses(Upload("answers.csv", text.encode(encoded)), **options)


def assert_same_fit(first, second):
    assert abs(first.loglik - second.loglik) < 1e-3
    np.testing.assert_allclose(first.items, second.items.loc[first.items.index], atol=5e-3)
