"""The models that give stance probabilities, and their files."""
