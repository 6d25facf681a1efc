"""Results: the counts, how far to trust the model, and the export."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from app.components import charts, plain
from app.services import activity, exporting, quality, scoring, targets
from app.views import visit, waiting
from app.views.visit import Visit, explaining
from stance_engine.stances import STANCES

_MODELS = {"instant": "instant: follows your labels", "zero-shot": "zero-shot: uses no labels"}
_SOURCES = ("analyst", "reviewed", "model")
# Scoring that is quicker than this starts by itself.
_QUICK_SECONDS = 30


def show() -> None:
    chosen = visit.begin("Results", "What the texts say about {target}, and how far to trust it.")
    if chosen is None:
        return
    if not targets.counts(chosen.workspace, chosen.target_id).texts:
        visit.next_step("targets", "Bring some texts first")
        return
    active = _active_model(chosen)
    _counts(chosen)
    _quality(chosen, active)
    _export(chosen)


def _active_model(chosen: Visit) -> str:
    workspace, target_id = chosen.workspace, chosen.target_id
    options, active = scoring.choices(workspace, target_id), scoring.chosen(workspace, target_id)
    key = f"active-{target_id}-{active}"
    st.selectbox(
        "Active model",
        options,
        options.index(active),
        format_func=lambda name: _MODELS.get(name, name),
        key=key,
        on_change=lambda: scoring.choose(workspace, target_id, st.session_state[key]),
        help="It gives a stance to every row that has no label, here and in exports.",
        width=400,
    )
    coverage = scoring.coverage(workspace, target_id)
    with st.container():
        if not coverage.complete:
            _catch_up(chosen, coverage)
    return coverage.models.trained.name if coverage.models.trained else coverage.models.method


def _catch_up(chosen: Visit, coverage: scoring.Coverage) -> None:
    job = activity.find(chosen.workspace, coverage.key)
    if job is None and coverage.estimate.seconds < _QUICK_SECONDS and not coverage.estimate.download:
        job = scoring.request(chosen.workspace, coverage)
    if job and job.status != "done":
        waiting.is_done(chosen.workspace, job)
        return
    state = "has not seen your newest labels" if coverage.stale else "has not scored every text"
    plain.notice("warning", f"The active model {state}. {coverage.estimate}")
    if st.button("Score every text", type="primary"):
        scoring.request(chosen.workspace, coverage, again=True)
        st.rerun()


def _counts(chosen: Visit) -> None:
    plain.heading("Counts")
    tally = exporting.tally(chosen.workspace, chosen.target_id)
    by_source = {source: [tally[stance, source] for stance in STANCES] for source in _SOURCES}
    totals = [sum(sizes) for sizes in zip(*by_source.values(), strict=True)]
    rows = [
        {"Stance": stance, "Rows": totals[n], "Share": f"{totals[n] / max(sum(totals), 1):.0%}"}
        | {source.title(): sizes[n] for source, sizes in by_source.items()}
        for n, stance in enumerate(STANCES)
    ]
    table, chart = st.columns(2, gap="medium")
    with table:
        st.dataframe(rows, hide_index=True, alt="Rows by stance and source")
        missing = f" Rows with no stance: {tally[None, None]:,}." if tally[None, None] else ""
        plain.aside(f"A raw count, not corrected for the model's errors, which can skew it a lot.{missing}")
    with chart:
        charts.show(charts.counts(by_source), "Rows by stance and source", 220)


def _quality(chosen: Visit, active: str) -> None:
    plain.heading("How good is the model?")
    plain.aside("Each model is scored only on analysts' labels that it never saw, so the labels may differ.")
    found = {one.model: one for one in quality.of_models(chosen.workspace, chosen.target_id)}
    if not found[active].scores.count:
        plain.notice(
            "info",
            f"There is no label yet that {active} has not seen. Label a few more texts, "
            "or keep some labels back when you train.",
        )
    scored = {name: one for name, one in found.items() if one.scores.count}
    if not scored:
        return
    rows = [
        {
            "Model": name,
            "Labels": one.scores.count,
            "Accuracy": f"{one.scores.accuracy:.0%}",
            "F1, all three": f"{100 * one.scores.f3:.0f}",
            "F1, favor and against": f"{100 * one.scores.favg:.0f}",
            "Trust": "rough" if one.doubts else "sound",
        }
        for name, one in scored.items()
    ]
    table, chart = st.columns([3, 2], gap="medium")
    with table:
        st.dataframe(rows, hide_index=True, alt="Scores of each model")
        names = list(scored)
        shown = scored[
            st.selectbox("Confusion matrix of", names, names.index(active) if active in names else 0)
        ]
        if shown.doubts:
            plain.notice("warning", f"The scores of {shown.model} are rough: {'; '.join(shown.doubts)}.")
    with chart:
        charts.show(charts.confusion(shown.scores.confusion), "Labels against predictions", 280)


def _export(chosen: Visit) -> None:
    plain.heading("Export")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        format = st.radio("Format", ["csv", "xlsx", "jsonl"], format_func=str.upper, horizontal=True)
        every = st.checkbox("All targets")
        wide = st.checkbox("A set of columns for each target", disabled=not every) and every
    if not st.button("Prepare the file", type="primary"):
        return
    wanted = targets.names(chosen.workspace) if every else {chosen.target_id: chosen.target}
    stem = "" if every else "-".join(re.findall(r"\w+", chosen.target.lower()))[:60]
    with explaining(), st.spinner("Writing"), TemporaryDirectory() as folder:
        path = Path(folder, f"export.{format}")
        done = exporting.export(chosen.workspace, path, wanted, wide=wide)
        name = f"{stem or 'stancelab'}.{format}"
        st.download_button(f"Download {done.rows:,} rows", path.read_bytes(), name, on_click="ignore")
