"""The SecOps gate's rules: what a change introduces, and what of that blocks."""
