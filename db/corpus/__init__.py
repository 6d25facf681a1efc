"""Queries about targets, and the rows and texts that they ask about."""
