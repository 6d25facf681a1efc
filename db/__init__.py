"""The workspace's database. Every name in here is private."""

__all__: list[str] = []
