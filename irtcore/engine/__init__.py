"""Marginal maximum likelihood for one general item model. Knows no model's name."""
