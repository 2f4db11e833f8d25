"""Receives GitHub's deliveries and turns each into a job."""
