"""Decides. Facts and policy in, verdict out, with no I/O and no clock."""
