"""A table of texts, of which some can be ticked and given a label together."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from app.components import plain
from app.services import labelling
from app.views import visit
from app.views.visit import Visit
from db.texts import Item
from stance_engine.stances import STANCES


def ticked(rows: list[dict[str, Any]], text_ids: Sequence[int], place: str, **columns: Any) -> list[int]:
    """The indexes of the ticked rows.

    Streamlit keeps ticks by position, so a table with other texts, or in another order, must be a new table.
    """
    event = st.dataframe(
        rows,
        key=f"{place}-{hash(tuple(text_ids))}-{st.session_state.get('batches', 0)}",
        hide_index=True,
        on_select="rerun",
        selection_mode="multi-row",
        column_config={"Text": {"width": "large"}, **columns},
        alt="Texts to choose from",
    )
    return event.selection.rows


def done(news: str) -> None:
    st.session_state["batches"] = st.session_state.get("batches", 0) + 1
    visit.announce(news)


def undo_button(chosen: Visit, picked: str) -> None:
    who = (chosen.workspace, chosen.target_id, chosen.analyst, picked)
    if st.button("Undo the last change", disabled=not labelling.can_undo(*who), key=f"undo-{picked}"):
        done(f"Undone, for {labelling.undo_batch(*who):,} of the texts.")


def table(chosen: Visit, items: Sequence[Item], picked: str, *, all_unless_ticked: bool = False) -> None:
    ids = [item.text_id for item in items]
    rows = [
        {
            "Text": plain.shorten(item.body),
            "Label": "none (off-topic)" if item.off_topic else item.stance or "",
            "By": f"{item.analyst} (reviewed)" if item.source == "reviewed" else item.analyst or "",
            "Note": item.note or "",
        }
        for item in items
    ]
    marked = [items[index] for index in ticked(rows, ids, picked)] if rows else []
    if len(marked) == 1:
        plain.passage(marked[0].body)
    wanted = [item.text_id for item in marked] or (ids if all_unless_ticked else [])
    if not rows:
        plain.notice("info", "No text matches.")
    else:
        plain.aside(f"Label these {len(wanted):,} as:" if wanted else "Tick texts to change their labels.")
    with st.container(horizontal=True):
        for stance in (*STANCES, None):
            # The key names the texts, so that a click meant for other texts than these does nothing.
            key = f"{picked}-{stance}-{hash(tuple(wanted))}"
            if st.button(stance.title() if stance else "No label", disabled=not wanted, key=key):
                with st.spinner("Saving. If an import is being stored, this waits for it."):
                    saved = labelling.relabel(
                        chosen.workspace, chosen.target_id, wanted, stance, chosen.analyst, picked
                    )
                news, kept = (
                    f"Saved, for {saved:,} of the texts: {stance or 'no label'}.",
                    len(wanted) - saved,
                )
                done(f"{news} Left alone, as audited or being double coded: {kept:,}." if kept else news)
        undo_button(chosen, picked)
