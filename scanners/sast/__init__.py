"""Finds weaknesses in code."""
