"""Saved fits. docs/saved-fits.md describes the file."""
