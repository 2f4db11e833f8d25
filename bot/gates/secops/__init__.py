"""The SecOps gate. Nothing is imported here, so that `start` loads quickly."""
