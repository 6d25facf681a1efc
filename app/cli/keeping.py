"""The commands that copy a workspace, and bring it back."""

import typer

app = typer.Typer()
