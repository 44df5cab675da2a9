"""A generator and estimators whose sampling distributions are known in closed form."""

import time

import numpy as np

import irtcore


def normal_sample(seed, n=25, mean=0.0, pause=0.0):
    time.sleep(pause)
    return {"x": np.random.default_rng(seed).normal(mean, 1, n), "mean": mean}


def sample_mean(sample):
    x = sample["x"]
    return {"mean": irtcore.Estimate(x.mean(), sample["mean"], 1 / np.sqrt(len(x)))}


def shifted_mean(sample):
    return {"mean": irtcore.Estimate(sample["x"].mean() + 0.5, sample["mean"])}


def fragile(sample):
    first = sample["x"][0] - sample["mean"]
    if first > 1:
        raise ArithmeticError(f"The first value is {first:.3f}.")
    return {"first": first, "converged": first > -1}


def toy_study(**changes):
    usual = {"design": normal_sample, "models": [sample_mean, shifted_mean], "factors": {"n": [4, 25]}}
    return irtcore.Study(**{**usual, "replications": 20, **changes})


def stop_after(n_samples):
    def progress(state):
        if state.done >= n_samples:
            raise irtcore.Cancelled

    return progress
