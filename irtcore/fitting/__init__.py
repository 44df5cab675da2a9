"""Fitting one model, and what a fit reports: tables, scores and standard errors."""
