"""Runs a suite on a commit, in the sandbox or directly, and reads its reports."""
