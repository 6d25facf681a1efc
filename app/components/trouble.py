"""What a page shows in place of what it could not draw."""

import logging
import time
from contextlib import suppress

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from app.components import plain
from app.errors import EXPECTED, describe
from db.engine.errors import is_passing

_RETRY_SECONDS = 3


def show(error: Exception) -> bool:
    """Returns True, which tells Streamlit to show nothing of its own."""
    _forget_undrawn_fragments()
    plain.notice("error", describe(error))
    if is_passing(error):
        st.session_state["trouble"] = describe(error)
        _retry(time.monotonic())
    return True


def _forget_undrawn_fragments() -> None:
    """Streamlit does this only after a page without errors. A fragment whose timer has just gone off would
    draw in a place that is gone, after which the browser draws nothing more."""
    with suppress(AttributeError, TypeError):  # not a public interface, and the error must still be shown
        if (context := get_script_run_ctx()) and not context.fragment_ids_this_run:
            context.fragment_storage.clear(context.shared.new_fragment_ids.snapshot())


def is_news(record: logging.LogRecord) -> bool:
    """Streamlit logs every error before `show` has it. Those that `show` explains need no traceback."""
    error = record.exc_info[1] if record.exc_info else None
    return not (error and (isinstance(error, EXPECTED) or is_passing(error)))


def recall() -> None:
    """Once a page has come back by itself, says that what was asked of it was not done."""
    with st.container():
        if said := st.session_state.pop("trouble", None):
            plain.notice("warning", f"The last click may have had no effect. A moment ago: {said}")


@st.fragment(run_every=_RETRY_SECONDS)
def _retry(failed_at: float) -> None:
    plain.aside("This page comes back by itself once that is over.")
    if time.monotonic() - failed_at > 1:
        st.rerun()
