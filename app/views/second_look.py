"""The Second look tab of Results: analysts' labels that may be slips."""

from functools import partial

import streamlit as st

from app.components import plain
from app.services import second_look
from app.services.import_plan import many
from app.views import bulk
from app.views.visit import Visit
from stance_engine.stances import STANCES

_MOST_ROWS = 200


def show(chosen: Visit) -> None:
    found = second_look.suspects(chosen.workspace, chosen.target_id)
    if found is None:
        fewest = second_look.FEWEST_LABELS
        plain.notice("info", f"A second look takes {fewest} labelled texts that the model has read.")
        return
    plain.aside(
        "A model fitted on all the other labels doubts these, the most doubtful first. Often the label is "
        "right and the model wrong. Audit labels are left out, so that the model cannot sway them."
    )
    found = found[:_MOST_ROWS]
    rows = [
        {
            "Text": plain.shorten(item.body),
            "Label": item.stance,
            "By": item.analyst,
            "The model says": f"{stance}, {confidence:.0%} sure",
        }
        for item, stance, confidence in found
    ]
    ids = [suspect.item.text_id for suspect in found]
    marked = [found[n] for n in bulk.ticked(rows, ids, "second-look")] if found else []
    if not found:
        plain.notice("success", "No label needs a second look.")
    elif len(marked) == 1:
        plain.passage("\n\nIn reply to: ".join(filter(None, [marked[0].item.body, marked[0].item.context])))
    elif not marked:
        plain.aside("Tick a text to read all of it, and to keep or change its label.")
    choices = {"Keep the label": None} | {f"Change to {stance}": stance for stance in STANCES}

    def save(words: str) -> str:
        saved = second_look.decide(chosen.workspace, chosen.target_id, chosen.analyst, marked, choices[words])
        return saved.said(words.lower())

    if marked:
        plain.aside(f"A change replaces {many(len(marked), 'label')} of “{chosen.target}”.")
    with st.container(horizontal=True):
        for words in choices:
            bulk.button(words, tuple(one.item for one in marked), partial(save, words), enabled=bool(marked))
    bulk.undo(chosen, second_look.PICKED)
