"""The live workers: where each is, and what it is doing."""

import streamlit as st

from app.components import plain
from app.services import crew
from app.workspace import Workspace

_STARTED_BY = {"server": "the app", "worker": "stancelab worker", "command": "a command"}


def show(workspace: Workspace) -> None:
    plain.heading("Workers")
    _list(workspace)


@st.fragment(run_every=3)
def _list(workspace: Workspace) -> None:
    members = crew.members(workspace)
    if not members:
        plain.notice("warning", "No worker is running. Jobs wait until one starts.")
        return
    rows = [
        {
            "Machine": one.host,
            "Process": str(one.pid),
            "Started by": _STARTED_BY[one.role],
            "Device": one.device or "not used yet",
            "Doing": "; ".join(one.doing) or "Free",
        }
        for one in members
    ]
    st.dataframe(rows, hide_index=True, alt="Workers")
    for one in members:
        if one.trouble:
            plain.notice("warning", f"The worker on {one.host} is waiting. {one.trouble}")
