"""Tables, select boxes and tabs, as every page uses them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st


def table(rows: Sequence[Mapping[str, object]], alt: str, **options: Any) -> Any:
    """A column named "Text" is wide, unless `column_config` is given."""
    options.setdefault("column_config", {"Text": {"width": "large"}})
    return st.dataframe(rows, hide_index=True, alt=alt, **options)


def select(label: str, choices: Mapping[Any, str], current: object = None, **options: Any) -> Any:
    """`choices` maps each value to its words. The box starts empty unless `current` is one of the values."""
    index = list(choices).index(current) if current in choices else None
    return st.selectbox(label, list(choices), index, format_func=choices.__getitem__, **options)


def setting(
    label: str, choices: Mapping[Any, str], current: object, save: Callable, key: str, **options: Any
) -> None:
    """A select box for a stored value, which calls `save` with a new one."""

    def changed() -> None:
        # Streamlit also calls this for a box that nobody touched, which would undo a change made elsewhere.
        if st.session_state[key] != current:
            save(st.session_state[key])

    select(label, choices, current, key=key, on_change=changed, **options)


def tabs(
    contents: Mapping[str, Callable[..., None]],
    *arguments: object,
    on_change: Callable[[], None] = lambda: None,
    **options: Any,
) -> None:
    """Calls the function of the open tab with `arguments`. The others are skipped, as some read every row."""

    def changed() -> None:
        on_change()
        # A click just after a card has asked for texts travels with that request, which draws only the card.
        st.rerun()

    for tab, draw in zip(
        st.tabs(list(contents), on_change=changed, **options), contents.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw(*arguments)
