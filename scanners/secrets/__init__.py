"""Finds secrets, and masks them."""
