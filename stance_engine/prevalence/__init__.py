"""Estimating what share of a corpus holds each stance."""
