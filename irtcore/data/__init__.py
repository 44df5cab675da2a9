"""Responses, and the reading and describing of files."""
