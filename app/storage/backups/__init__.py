"""Copies of a whole workspace: the archive's format, writing one, and bringing one back."""
