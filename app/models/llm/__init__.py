"""A language model behind an OpenAI-compatible server: its prompt, its client, and what a run keeps."""
