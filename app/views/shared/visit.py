"""Who is looking at which target, and what every page does in the same way."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from app.components import plain
from app.config import load_config
from app.errors import EXPECTED, describe
from app.storage.workspace import Workspace


@dataclass(frozen=True)
class Visit:
    workspace: Workspace
    target_id: int
    target: str
    analyst: str


@st.cache_resource(show_spinner=False)
def open_workspace() -> Workspace:
    return Workspace(load_config())


def current() -> Visit | None:
    return st.session_state.get("visit")


def begin(title: str, purpose: str) -> Visit | None:
    """The top of a page about one target. None, with a pointer, if no target is chosen."""
    st.title(title, anchor=False)
    visit = current()
    if visit is None:
        show_news()
        plain.notice("info", "Choose a target in the sidebar, or add one.")
        next_step("targets", "Go to Targets")
        return None
    plain.aside(purpose.format(target=f"“{visit.target}”"))
    show_news()
    return visit


def next_step(page: str, words: str) -> None:
    address = st.query_params.to_dict()
    st.page_link(st.session_state["pages"][page], label=f"**{words} →**", query_params=address)


def choose(target_id: int | None) -> None:
    """Takes effect when the page is next drawn."""
    st.session_state["wanted_target"] = target_id


def announce(news: str) -> None:
    """Draw the page again, with this at its top."""
    st.session_state["news"] = news
    st.rerun()


def show_news() -> None:
    plain.news(st.session_state.pop("news", ""))


@contextmanager
def explaining() -> Iterator[None]:
    """Shows an expected error where it happened, and lets the rest of the page be drawn."""
    try:
        yield
    except EXPECTED as error:
        plain.notice("error", describe(error))
