"""Designs and the samples that they generate."""
