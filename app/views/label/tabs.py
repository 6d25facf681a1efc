"""The Label page's tabs. The open one is kept in the address, so that a refresh does not end an audit."""

from collections.abc import Callable

import streamlit as st

from app.views.shared.visit import Visit

PARAMETER = "tab"


def show(chosen: Visit, tabs: dict[str, Callable[[Visit], None]]) -> None:
    asked = st.query_params.get(PARAMETER)
    if asked in tabs and asked != st.session_state.get("label-tab"):
        st.session_state["label-tab"] = asked
    for tab, draw in zip(
        st.tabs(list(tabs), key="label-tab", on_change=_remember), tabs.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw(chosen)


def _remember() -> None:
    st.query_params[PARAMETER] = st.session_state["label-tab"]


def link(tab: str, words: str) -> None:
    """`words` are read as Markdown, and so hold no user's text."""
    address = st.query_params.to_dict() | {PARAMETER: tab}
    st.page_link(st.session_state["pages"]["label"], label=f"**{words} →**", query_params=address)
