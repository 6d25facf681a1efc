"""Texts that are longer than the backbone's window."""
