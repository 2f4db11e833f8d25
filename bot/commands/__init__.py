"""Slash commands: `/gate ...` in a comment."""
