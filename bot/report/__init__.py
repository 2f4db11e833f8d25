"""Turns a standing into text: for a terminal, as JSON, as check runs and as comments."""
