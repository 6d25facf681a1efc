"""The live workers: where each is, and what it is doing."""

import streamlit as st

from app.components import plain
from app.services import crew
from app.workspace import Workspace

_STARTED_BY = {"server": "the app", "worker": "“stancelab worker”", "command": "a command"}


def show(workspace: Workspace) -> None:
    plain.heading("Workers")
    _list(workspace)


@st.fragment(run_every=3)
def _list(workspace: Workspace) -> None:
    members = crew.members(workspace)
    if not members:
        plain.notice(
            "warning", crew.trouble(workspace) or "No worker is running. Jobs wait until one starts."
        )
    for number, one in enumerate(members):
        with st.container(border=True, gap=None, key=f"worker-{number}"):
            where, what = st.columns(2)
            with where:
                st.text(f"{one.host}: {one.device}" if one.device else one.host)
                plain.aside(f"Started by {_STARTED_BY[one.role]}, as process {one.pid}.")
            what.text("\n".join(one.doing) or "Free")
            if one.trouble:
                plain.notice("warning", one.trouble)
