"""Inside a FECL run: the topic words, a masked text, the fusion attention, and the contrastive space."""

import streamlit as st

from app.components import charts, heatmap, plain, widgets
from app.models.methods import METHODS
from app.services.models import exploring, training
from app.views.explore import heatmaps
from app.views.shared import visit
from app.views.shared.visit import Visit
from db.models import Run


def show(chosen: Visit) -> None:
    runs = exploring.trained_runs(chosen.workspace, chosen.target_id)
    runs = {name: run for name, run in runs.items() if METHODS[run.method].has_topics}
    if not runs:
        plain.notice(
            "info", "Topics come from FECL, which learns from other targets. This one has had no such run."
        )
        visit.next_step("train", "Go to Train")
        return
    run = runs[st.selectbox("Run", list(runs))]
    _words(chosen, run)
    _text(chosen, run)
    _space(chosen, run)


def _words(chosen: Visit, run: Run) -> None:
    plain.heading("Topic words")
    topics = exploring.topics(chosen.workspace, run)
    if topics.at_random:
        plain.aside("This run had topic masking off, and hid words at random.")
        return
    plain.aside(
        "FECL hides these in a second reading of each text, to learn how stances are put on any subject."
    )
    name = exploring.name_in(chosen.workspace, run, chosen.target_id)
    groups = {name: topics.of(name), **topics.own}
    if name not in topics.own:
        plain.aside("This target has too few texts for topics of its own, and shares a pooled model's.")
    shown = st.selectbox("Words of", list(groups))
    rows = [{"Topic": number, "Words": ", ".join(words)} for number, words in enumerate(groups[shown], 1)]
    widgets.table(rows, "Topic words", column_config={"Topic": {"width": 60}, "Words": {"width": 900}})


def _text(chosen: Visit, run: Run) -> None:
    plain.heading("One text")
    item = heatmaps.choose_text(chosen)
    found = item and heatmaps.explanation(chosen, item.text_id, run, masked=False)
    if not found:
        return
    masked, fused = st.columns(2, border=True)
    with masked:
        st.write("**With its topic words hidden**")
        plain.passage(found["hidden"])
    with fused:
        st.write("**Fusion attention**")
        if found["fusion"]:
            heatmap.attention(found["words"], found["fusion"])
            plain.aside(f"The words that the masked reading draws on. The prediction is {found['stance']}.")
        else:
            plain.aside("This run had attention fusion off.")


def _space(chosen: Visit, run: Run) -> None:
    points = [loss.terms for loss in training.losses(chosen.workspace, run.id) if "alignment" in loss.terms]
    if points:
        plain.heading("Alignment and uniformity")
        figure = charts.alignment_path([p["uniformity"] for p in points], [p["alignment"] for p in points])
        charts.show(figure, "Alignment against uniformity, as training went on", 340)
        plain.aside(
            "Lower alignment: two readings of one masked text lie closer. Lower uniformity: different texts "
            "spread more evenly. The contrastive loss should move the path left, without lifting it much."
        )
    plain.aside(
        f"On the Map tab, {run.name} puts the masked texts of this target and its sources on one map."
    )
