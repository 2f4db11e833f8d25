"""prgate's own code rules, one file for each language."""
