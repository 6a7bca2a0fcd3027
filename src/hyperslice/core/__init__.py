"""Errors, events, settings and URL identity."""
