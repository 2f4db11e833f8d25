"""Talks to the world: GitHub, the store, the command line and the browser."""
