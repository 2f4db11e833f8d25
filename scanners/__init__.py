"""Looks at code and returns facts."""
