"""Explore: how the model sees the texts, and what it looks at in one."""

import streamlit as st

from app.components import plain
from app.services.corpus import scope, targets
from app.views.explore import heatmaps, maps, topics
from app.views.shared import visit


def show() -> None:
    chosen = visit.begin(
        "Explore", "See how the model arranges the texts on {target}, and which words move it."
    )
    if chosen is None:
        return
    if excluded := scope.nothing_left(chosen.workspace, chosen.target_id):
        plain.notice("warning", excluded)
        return
    if not targets.counts(chosen.workspace, chosen.target_id).texts:
        visit.next_step("targets", "Bring some texts first")
        return
    tabs = st.tabs(["Map", "Attention", "Topics"], on_change="rerun")
    for tab, view in zip(tabs, (maps, heatmaps, topics), strict=True):
        if tab.open:
            with tab:
                view.show(chosen)
    visit.next_step("results", "Next: results and export")
