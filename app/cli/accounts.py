"""The commands that say who may sign in."""

import typer

app = typer.Typer()
