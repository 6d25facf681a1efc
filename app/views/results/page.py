"""Results: the active model, and a tab for each thing that an analyst asks at the end."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from app.components import plain, widgets
from app.models.methods import METHODS
from app.services import activity
from app.services.models import refilling, scoring
from app.services.results import ppi_model
from app.views.results import agreement, breakdowns, downloads, quality, shares
from app.views.shared import visit, waiting
from app.views.shared.visit import Visit
from db.engine.errors import is_passing

# Scoring that is quicker than this starts by itself.
_QUICK_SECONDS = 30
_WAIT_SECONDS = 0.2


def show() -> None:
    purpose = "What the texts say about {target}, and how far to trust it."
    chosen = visit.begin("Results", purpose, way_back="Bring rows back")
    if chosen is None:
        return
    coverage = scoring.coverage(chosen.workspace, chosen.target_id)
    if not coverage.texts:
        visit.next_step("targets", "Bring some texts first")
        return
    _active_model(chosen)
    with st.container():
        if not coverage.complete:
            _catch_up(chosen, coverage)
        elif coverage.scored < coverage.texts:
            answered = f"{coverage.scored:,} of the {coverage.texts:,} texts"
            plain.notice("warning", f"{coverage.models.name} has answered only {answered}.")
            visit.next_step("train", "Train a model on its answers, to label the rest")
    tabs: dict[str, Callable[[Visit], None]] = {
        "Shares": partial(shares.show, coverage=coverage),
        "Campaigns": breakdowns.largest_campaigns,
        "By group": breakdowns.by_group,
        "Over time": breakdowns.over_time,
        "Model quality": partial(_with_cache, quality.show),
        # Its rows would move under the analyst's ticks when the reading ends.
        "Second look": partial(_with_cache, quality.second_look, meanwhile=False),
        "Agreement": agreement.show,
        "Report": partial(_with_cache, downloads.report),
        "Export": downloads.show,
    }
    widgets.tabs(tabs, chosen, key="results")


def _active_model(chosen: Visit) -> None:
    workspace, target_id = chosen.workspace, chosen.target_id
    names, active = scoring.choices(workspace, target_id), scoring.chosen(workspace, target_id)
    hints = {name: method.hint for name, method in METHODS.items() if method.hint}
    widgets.setting(
        "Active model",
        {name: f"{name}: {hints[name]}" if name in hints else name for name in names},
        active,
        partial(scoring.choose, workspace, target_id),
        key=f"active-{target_id}-{active}",
        help="It gives a stance to every row that has no label, here and in exports.",
        width=400,
    )


def _with_cache(draw: Callable[[Visit], None], chosen: Visit, *, meanwhile: bool = True) -> None:
    """Draws a tab that fits the instant model, after asking for the texts that the cache lacks."""
    busy = False
    try:
        with st.container():
            busy = _refill(chosen)
    except Exception as error:
        if not is_passing(error):  # during an import, or on a full disk, the next visit asks again
            raise
    if meanwhile or not busy:
        draw(chosen)


def _refill(chosen: Visit) -> bool:
    """Whether texts are being read."""
    workspace = chosen.workspace
    refills = refilling.needed(workspace, chosen.target_id)
    if not refills:
        return False
    plain.notice("warning", refilling.caution(refills))
    jobs = [refill.request(workspace, wait=_WAIT_SECONDS) for refill in refills]
    if job := next((job for job in jobs if job.status != "done"), None):
        waiting.is_done(workspace, job)
        return job.status in activity.ACTIVE
    plain.aside(
        "They were read, and the cache did not keep them. Raise STANCELAB_CACHE_GB, or free some disk."
    )
    if st.button("Read them again"):
        for refill in refills:
            refill.request(workspace, again=True)
        st.rerun()
    return False


def _catch_up(chosen: Visit, coverage: scoring.Coverage) -> None:
    student = ppi_model.student_at_work(chosen.workspace, chosen.target_id)
    job = student or activity.find(chosen.workspace, coverage.key)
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
