"""Targets: name the question, and bring the texts."""

import streamlit as st

from app.components import plain, widgets
from app.services.corpus import targets
from app.services.corpus.scope import nothing_left
from app.services.imports import demo
from app.services.labels import suggestions
from app.storage.workspace import Workspace
from app.views.shared import use_model, visit
from app.views.shared.visit import Visit, explaining
from app.views.targets import bring_texts, corpus, deleting, hypotheses, scope

_MOST_LISTED = 100


def show() -> None:
    st.title("Targets", anchor=False)
    plain.aside("A target is what people are for or against: a person, a policy, a claim.")
    workspace, chosen = visit.open_workspace(), visit.current()
    visit.show_news()
    names = targets.names(workspace)
    if names:
        _overview(workspace, names)
    else:
        _welcome(workspace)
    with st.container() if chosen is None else st.expander("Add another target"):
        _add(workspace)
    if chosen:
        _one(chosen)
    else:
        with st.expander("Or start from a file that has a column of targets"):
            bring_texts.from_file(workspace, None)
        with st.expander("Or start from a downloaded model"):
            use_model.form(workspace, None)
    _archive(workspace)


def _welcome(workspace: Workspace) -> None:
    with st.container(border=True):
        st.write(
            "**New here?** The demo has about 150 invented texts on a car-free city centre. "
            "A few come with labels, which are model-labelled, so every page has something to show."
        )
        if st.button("Load the demo", type="primary"):
            target_id = demo.add(workspace)
            suggestions.read_ahead(workspace, target_id)
            visit.choose(target_id)
            visit.announce("The demo is loaded. Go on to Label.")


def _overview(workspace: Workspace, names: dict[int, str]) -> None:
    rows = []
    for target_id, name in list(names.items())[:_MOST_LISTED]:
        counts = targets.counts(workspace, target_id)
        stances = {stance.title(): count for stance, count in counts.stances.items()}
        sizes = {"Target": name, "Rows": counts.rows, "Distinct texts": counts.texts}
        rest = {"Disputed": counts.disputed, "Excluded rows": counts.excluded}
        rows.append(sizes | {"Labelled": counts.labelled} | stances | rest)
    shown = [name for name in rows[0] if name != "Excluded rows" or any(row[name] for row in rows)]
    widgets.table(rows, "Counts per target", column_order=shown)
    if len(names) > _MOST_LISTED:
        plain.aside(f"The first {_MOST_LISTED} of {len(names):,} targets. The sidebar has them all.")


def _add(workspace: Workspace) -> None:
    with st.form("add", clear_on_submit=True, border=False):
        name = st.text_input(
            "New target",
            placeholder="the new parking fees",
            help="Word it to finish the sentence “The author of this text supports …”.",
        )
        if st.form_submit_button("Add target"):
            with explaining():
                visit.choose(targets.add(workspace, name))
                visit.announce("Added. Now bring its texts.")


def _one(chosen: Visit) -> None:
    plain.heading(chosen.target)
    with st.container():
        if targets.counts(chosen.workspace, chosen.target_id).texts:
            visit.next_step("label", "Next: label a few texts")
        elif said := nothing_left(chosen.workspace, chosen.target_id):
            plain.notice("warning", said)
    bringing = ["Upload a file", "Paste texts", "Reuse texts"]
    surveys = {
        "Imports": deleting.imports,
        "Groups": corpus.campaigns,
        "Languages": corpus.spoken,
        "Scope": scope.show,
    }
    titles = [*bringing, *surveys, "Hypotheses and guidelines", "Rename or delete"]
    upload, paste, reuse, *survey_tabs, define, manage = st.tabs(titles, on_change="rerun", key="target-tabs")
    # These read every row, so they are drawn only while open. The others keep their uploads and drafts.
    for tab, draw in zip(survey_tabs, surveys.values(), strict=True):
        if tab.open:
            with tab:
                draw(chosen)
    with upload:
        bring_texts.from_file(chosen.workspace, chosen)
    with paste:
        bring_texts.from_paste(chosen)
    with reuse:
        bring_texts.from_target(chosen)
    with define:
        hypotheses.show(chosen)
    with manage:
        _manage(chosen)


def _manage(chosen: Visit) -> None:
    with st.form(f"rename-{chosen.target_id}", border=False):
        name = st.text_input("Name", chosen.target)
        plain.aside("The name is part of the hypotheses, so the texts will be read again. Labels stay.")
        if st.form_submit_button("Rename"):
            with explaining():
                targets.rename(chosen.workspace, chosen.target_id, name)
                visit.announce("Renamed.")
    if st.button("Archive this target", help="Hides it. Nothing is deleted."):
        targets.archive(chosen.workspace, chosen.target_id)
        visit.choose(None)
        visit.announce(f"“{chosen.target}” is in the archive, at the foot of this page.")
    deleting.target(chosen)


def _archive(workspace: Workspace) -> None:
    if archived := targets.names(workspace, archived=True):
        with st.expander("Archive"):
            target_id = st.selectbox("Archived target", list(archived), format_func=archived.__getitem__)
            if st.button("Bring back"):
                targets.archive(workspace, target_id, False)
                visit.choose(target_id)
                visit.announce(f"“{archived[target_id]}” is back.")
