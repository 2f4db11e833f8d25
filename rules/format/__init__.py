"""The format gate's rules: titles, bodies and commits."""
