"""Who may sign in, and who holds which text."""
