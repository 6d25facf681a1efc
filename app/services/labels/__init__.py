"""Giving, suggesting and reviewing labels."""
