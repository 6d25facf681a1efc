"""The Stancelab application. Its interface is the `stancelab` command; every name in here is private."""

__all__: list[str] = []
