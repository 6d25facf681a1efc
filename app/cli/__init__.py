"""The `stancelab` command. Each command imports what it needs, so that none waits for another's libraries."""

import sys
from io import TextIOWrapper

import typer

from app.cli import (
    accounts,
    backups,
    charts,
    exporting,
    figures,
    importing,
    llm,
    modelling,
    reasons,
    scope,
    serving,
    targets,
)
from app.errors import describe
from app.terminal import say

__all__ = ["main"]

_app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
_app.callback(invoke_without_command=True)(serving.stancelab)
for _module in (
    serving,
    targets,
    importing,
    scope,
    modelling,
    llm,
    exporting,
    figures,
    reasons,
    charts,
    backups,
    accounts,
):
    _app.add_typer(_module.app)


def main() -> None:
    # Windows writes to a file or a pipe in a code page, which lacks most of the characters in users' texts.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        # On Windows, Typer would take the ?, ~, $ and % in a target's name for patterns and variables.
        sys.exit(_app(prog_name="stancelab", standalone_mode=False, windows_expand_args=False))
    except typer.TyperException as error:
        say(" ".join(error.format_message().split()))
        sys.exit(error.exit_code)
    except Exception as error:
        say(describe(error))
        sys.exit(1)
