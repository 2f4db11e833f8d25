"""Finds business rules and tests in a commit, and pairs the tests with a report's cases."""
