"""Shares, model quality, reports and exports."""
