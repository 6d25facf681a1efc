"""Asking a language model about a target's texts."""
