"""The choice between the English model and the multilingual one."""

import streamlit as st

from app.components import plain
from app.services.corpus import languages
from app.services.models import estimates
from app.storage.workspace import Workspace


def choose(workspace: Workspace, place: str = "") -> None:
    offered, current = languages.offered_backbones(workspace), workspace.backbone
    key = f"backbone-{current}{place}"

    def switch() -> None:
        if st.session_state[key] != current:
            languages.choose_backbone(workspace, st.session_state[key])

    st.selectbox(
        "The model that reads this workspace's texts",
        list(offered),
        list(offered).index(current),
        format_func=offered.__getitem__,
        key=key,
        on_change=switch,
        help="It holds for every target. Labels and trained runs stay as they are; the texts are read again. "
        "The multilingual model is the weaker one on English, and takes the two hypotheses in English too.",
    )
    if note := estimates.download_note(current):
        plain.aside(note)
