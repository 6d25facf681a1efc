"""The engine's one expected error."""


class EngineError(Exception):
    """A model cannot be found, loaded or trained. The message is one line that names the cause."""
