"""The Shares tab of Results: each stance's corrected share, beside the raw count."""

import streamlit as st

from app.components import charts, estimate_charts, plain, widgets
from app.services import activity
from app.services.models import scoring
from app.services.results import findings, ppi_model, shares
from app.services.results.raw_count import SOURCES
from app.services.results.shares import Shares
from app.views.shared import visit, waiting
from app.views.shared.visit import Visit
from stance_engine.prevalence.shares import Estimate
from stance_engine.question import STANCES


def show(chosen: Visit, coverage: scoring.Coverage) -> None:
    found = shares.of(chosen.workspace, chosen.target_id)
    on_topic = leave_out_off_topic(found)
    if on_topic and found.corrected(on_topic=True) is None:
        plain.notice("info", "Every audited row is off-topic, so nothing can be said of the others yet.")
        return
    if found.grouped:
        plain.heading("Per row")
    _figures(found, on_topic)
    if found.corrected() is None:
        words = "Go on with the audit" if found.audit else "Audit a random sample"
        visit.next_step("label", words, tab="Audit")
    for caution in findings.cautions(found):
        plain.notice("info", caution)
    if found.grouped:
        plain.heading("Per campaign")
        plain.aside(f"{findings.grouping(found)} Here each counts once, however many rows it has.")
        _figures(found.by_group, on_topic, explained=found.corrected() is not None)
    if found.corrected():
        _stand_in(chosen, found, coverage)
        more = (
            "Extend the audit to the new rows" if found.later_rows else "Audit more, for narrower intervals"
        )
        visit.next_step("label", more, tab="Audit")
    if found.raw and not on_topic:
        _sources(found)


def _figures(found: Shares, on_topic: bool, *, explained: bool = True) -> None:
    corrected = found.corrected(on_topic=on_topic)
    # No model tells off-topic from none, so there is no raw count of the on-topic rows.
    raw = None if on_topic else found.raw
    if corrected is None and on_topic:
        plain.notice("info", "Too few of the audited rows are on topic to say.")
    elif corrected is None and explained:
        plain.notice("warning", findings.basis(found))
    if corrected or raw:
        _headline(corrected, found if raw else None)
        figure = estimate_charts.shares(corrected.shares if corrected else None, raw)
        alt = "Each stance's share per campaign" if found.per_group else "Each stance's share"
        charts.show(figure, alt, 210, key=f"shares-{found.per_group}")
    if corrected:
        plain.aside(findings.basis(found))


def leave_out_off_topic(found: Shares) -> bool:
    if not found.off_topic:
        return False
    return st.toggle(
        f"Leave out off-topic rows ({found.off_topic:,} in the audit)",
        key="on-topic",
        help="The shares are then of the rows that are about the target.",
    )


def _headline(corrected: Estimate | None, counted: Shares | None) -> None:
    for n, (stance, column) in enumerate(zip(STANCES, st.columns(3), strict=True)):
        with column.container(border=True, gap=None):
            if corrected:
                st.metric(stance.title(), findings.percent(corrected.shares[n].value))
                plain.aside(f"95% interval: {findings.span(corrected.shares[n])}")
                if counted:
                    plain.aside(f"Raw count: {findings.raw(counted, n)}")
            elif counted and counted.raw:
                st.metric(f"{stance.title()}, uncorrected", findings.percent(counted.raw[n]))
                if expected := counted.count.expected:
                    plain.aside(f"Once all is read: {findings.span(expected[n])}")


def _stand_in(chosen: Visit, found: Shares, coverage: scoring.Coverage) -> None:
    wanted = ppi_model.stand_in(chosen.workspace, found.predictor, coverage) if coverage.complete else None
    if wanted is None:
        return
    job = activity.find(chosen.workspace, wanted.key)
    if job and job.status != "done":
        waiting.is_done(chosen.workspace, job, "stand-in")
        return
    plain.aside(
        f"The instant model could narrow the intervals once it has scored every row. {wanted.estimate}"
    )
    if st.button("Score with the instant model"):
        scoring.request(chosen.workspace, wanted, again=True)
        st.rerun()


def _sources(found: Shares) -> None:
    rows = [
        {"Stance": stance, "Rows": found.counts[n]}
        | {source.title(): found.tally[stance, source] for source in SOURCES}
        for n, stance in enumerate(STANCES)
    ]
    with st.expander("Where the raw count comes from"):
        widgets.table(rows, "Rows by stance and source")
