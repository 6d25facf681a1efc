"""Queries about labels, teams and audits."""
