"""Errors, and the one line that the pages and the command line show for them."""

from stance_engine.errors import EngineError, is_out_of_memory


class UserError(Exception):
    """Something that the analyst can put right. The message is one line that names the cause."""


class NoWorkspaceError(UserError):
    """There is none yet, and this command makes none."""


EXPECTED = (UserError, EngineError)

_TROUBLES = {
    "busy": "The workspace is busy with a long import or restore. Try again when it ends.",
    "full": "The disk is full, or the workspace is read-only. What was saved before is safe. "
    "Free some space or allow writing, then try again.",
    "changed": "Another process wrote to the workspace while it was being read, so what was read cannot be "
    "trusted. Try again.",
    "away": "The connection to the database server is lost. What was saved before is safe. "
    "Try again when the server is back.",
    "crowded": "The database server has no connection to spare. Try again, or raise its max_connections.",
    "damaged": "The database {name} is damaged. Bring back a backup with `stancelab restore FILE --replace`. "
    "An old backup lacks the labels given since, so first see whether `stancelab backup` can make a new one.",
    "rebuilt": "A file of the workspace that holds no labels was damaged, and is made again by itself. "
    "What was saved before is safe. Try again.",
    "gone": "A target, a text or a model that this needs has been deleted meanwhile, so it was not done.",
}


def lacks_memory(error: BaseException | None) -> bool:
    """Loading a model wraps the cause in an error of its own."""
    if not isinstance(error, Exception):
        return False
    # Under a limit, loading torch itself or starting its threads may be what fails.
    starved = any(words in str(error) for words in ("failed to map segment", "start new thread", "bad_alloc"))
    return starved or is_out_of_memory(error) or lacks_memory(error.__cause__)


def describe(error: BaseException) -> str:
    if isinstance(error, EXPECTED):
        return " ".join(str(error).splitlines())
    if lacks_memory(error):
        return "There is too little memory. Close other programs, and try again."
    from db.engine.errors import DamagedError, trouble

    if kind := trouble(error):
        return _TROUBLES[kind].format(name=error if isinstance(error, DamagedError) else "on the server")
    # SQLAlchemy's own message lists the statement's values, which are the user's texts.
    cause = getattr(error, "orig", None) or error
    detail = getattr(cause, "strerror", None) or str(cause).partition("\n")[0][:300]
    return f"Stancelab could not finish: {type(cause).__name__}{f': {detail}' if detail else ''}."
