from app.files.formats.known import WRITERS

__all__ = ["WRITERS"]
