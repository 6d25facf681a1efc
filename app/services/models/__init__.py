"""Training models, scoring texts with them, and inspecting them."""
