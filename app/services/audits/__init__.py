"""Random samples that analysts label without any suggestion."""
