"""Comparing texts and telling their language, without a model."""
