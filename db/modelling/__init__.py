"""Queries about runs and their predictions."""
