"""From what a platform exported to the text that the analyst and the model read."""
