"""The Model quality tab of Results."""

import streamlit as st

from app.components import charts, estimate_charts, plain
from app.services import quality, refilling, score_tables, scoring
from app.services.quality import Quality
from app.views import audit
from app.views.visit import Visit


def show(chosen: Visit) -> None:
    found = {one.model: one for one in quality.of_models(chosen.workspace, chosen.target_id)}
    active = scoring.chosen(chosen.workspace, chosen.target_id)
    scored = {name: one for name, one in found.items() if one.scores.count}
    # Results has said so above, and more labels would be no remedy.
    unread = refilling.needed(chosen.workspace, chosen.target_id)
    if active not in scored and not (unread and active == "instant"):
        plain.notice("info", f"There is no label yet that {active} has scored without seeing it.")
    if scored:
        plain.aside(score_tables.judged_on(found[active]))
        st.dataframe(score_tables.of_models(scored.values()), hide_index=True, alt="Scores of each model")
    if not found[active].judges.audit:
        audit.offer("Audit a random sample, for scores that hold")
    if not scored:
        return
    names = list(scored)
    _one_model(
        scored[
            st.selectbox("A closer look at", names, names.index(active) if active in names else 0, width=300)
        ]
    )

    curve = quality.curve(chosen.workspace, chosen.target_id)
    if unread and not curve:
        return
    plain.heading("Should I label more?")
    plain.notice("info", quality.advice(curve))
    if curve:
        charts.show(estimate_charts.learning(curve.points), "Accuracy by the number of labels", 280)


def _one_model(shown: Quality) -> None:
    if shown.doubts:
        plain.notice("warning", shown.warning)
    left, right = st.columns(2, gap="large")
    with left:
        plain.heading("What does it get wrong?")
        charts.show(
            charts.confusion(shown.scores.confusion.round().astype(int)), "Labels against predictions", 280
        )
        st.dataframe(score_tables.of_stances(shown), hide_index=True, alt="Scores of each stance")
    with right:
        plain.heading("Is it as sure as it should be?")
        charts.show(estimate_charts.reliability(shown.reliability), "Accuracy by confidence", 340)
        plain.aside(shown.sureness)
    if languages := score_tables.of_languages(shown):
        plain.heading("Does it do as well in every language?")
        st.dataframe(languages, hide_index=True, alt="Scores in each language")
