"""Fits, scores, exact curves, recovery measures and comparisons."""
