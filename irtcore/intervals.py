"""The width of a confidence interval."""

from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)
"""A 95% interval reaches this many standard errors to each side."""
