"""Which models a target has, and how each is built from the workspace."""
