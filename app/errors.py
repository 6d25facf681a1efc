"""The one error that the pages and the command line show as it is."""


class UserError(Exception):
    """Something that the analyst can put right. The message is one line that names the cause."""
