"""The repository's policy: its model, and how its file is read."""
