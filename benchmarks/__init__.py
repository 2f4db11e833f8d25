"""Measures prgate beside its peers."""
