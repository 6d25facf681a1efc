"""The Campaigns tab of Results: the largest groups of form letters and reposts."""

import streamlit as st

from app.components import plain
from app.services import campaigns, findings, shares
from app.views.visit import Visit


def show(chosen: Visit) -> None:
    found = shares.of(chosen.workspace, chosen.target_id)
    largest = campaigns.largest(chosen.workspace, found)
    if not largest:
        plain.notice("info", "There are no campaigns: no row is a copy of another, or shares its group.")
        return
    plain.aside(f"{findings.grouping(found)} {findings.LARGEST_CAMPAIGNS}")
    st.dataframe(
        campaigns.table(largest, found),
        hide_index=True,
        height="content",
        column_config={"Campaign": st.column_config.TextColumn(width="large")},
        alt="The largest campaigns",
    )
