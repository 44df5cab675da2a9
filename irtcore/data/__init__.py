"""Responses, and describing them."""
