"""Errors, and the one line that the pages and the command line show for them."""

from stance_engine.errors import EngineError


class UserError(Exception):
    """Something that the analyst can put right. The message is one line that names the cause."""


EXPECTED = (UserError, EngineError)


def describe(error: BaseException) -> str:
    if isinstance(error, EXPECTED):
        return " ".join(str(error).splitlines())
    # SQLAlchemy's own message lists the statement's values, which are the user's texts.
    cause = getattr(error, "orig", None) or error
    detail = getattr(cause, "strerror", None) or str(cause).partition("\n")[0][:300]
    return f"Stancelab could not finish: {type(cause).__name__}{f': {detail}' if detail else ''}."
