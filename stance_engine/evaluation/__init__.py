"""Scoring models and labels, and looking inside a model."""
