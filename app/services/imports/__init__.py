"""Bringing a file's rows and labels into the workspace."""
