"""Targets, and what their texts turn out to be."""
