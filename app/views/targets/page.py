"""Targets: name the question, and bring the texts."""

import streamlit as st

from app.components import plain, widgets
from app.components.widgets import Draw
from app.services import overview
from app.services.corpus import groups, languages, targets
from app.services.corpus.scope import nothing_left
from app.services.overview import Step
from app.storage.workspace import Workspace
from app.views.shared import backbone, steps, use_model, visit
from app.views.shared.visit import Visit, explaining
from app.views.targets import bring_texts, corpus, deleting, hypotheses, scope

PURPOSE = "A target is what people are for or against: a person, a policy, a claim."
_HYPOTHESES = "Hypotheses and guidelines"
_STANCES = {"favor": "For the target", "against": "Against it", "none": "Neither"}


def show() -> None:
    st.title("Targets", anchor=False)
    plain.aside(PURPOSE)
    workspace, chosen = visit.open_workspace(), visit.current()
    if chosen is None:
        start(workspace)
        return
    with st.expander("Add another target"):
        _add(workspace)
    _one(chosen)
    _archive(workspace)


def start(workspace: Workspace) -> None:
    """The ways to begin while no target is chosen."""
    _add(workspace)
    with st.expander("Or start from a file"):
        bring_texts.from_file(workspace, None)
    with st.expander("Or start from a downloaded model"):
        use_model.form(workspace, None)
    _archive(workspace)


def _add(workspace: Workspace) -> None:
    with st.form("add", clear_on_submit=True, border=False):
        name = st.text_input(
            "New target",
            placeholder="the new parking fees",
            help=bring_texts.WORDING,
        )
        if st.form_submit_button("Add target"):
            with explaining():
                visit.choose(targets.add(workspace, name))
                visit.announce("Added. Now bring its texts.", "target", "targets")


def _one(chosen: Visit) -> None:
    workspace, target_id = chosen.workspace, chosen.target_id
    plain.heading(chosen.target)
    visit.news("target")
    with st.container():
        if said := nothing_left(workspace, target_id):
            plain.notice("warning", said)
        elif (step := overview.standing(workspace, target_id).step) is not Step.BRING_TEXTS:
            steps.link(step, target_id)
    tabs: dict[str, Draw | dict[str, Draw]] = {
        "Add texts": {
            "Upload a file": lambda chosen: bring_texts.from_file(workspace, chosen),
            "Upload documents": bring_texts.from_documents,
            "Paste texts": bring_texts.from_paste,
            "Reuse texts": bring_texts.from_target,
        },
        _HYPOTHESES: hypotheses.show,
        "Class names": _classes,
        "Manage texts": {
            "Scope": scope.show,
            "Imports": deleting.imports,
            "Groups": corpus.campaigns,
            "Languages": corpus.spoken,
        },
        "Settings": _settings,
    }
    only_if = {
        "Reuse texts": lambda: len(targets.names(workspace) | targets.names(workspace, archived=True)) > 1,
        "Groups": lambda: (
            groups.exist(workspace, target_id) or groups.grouping(workspace, target_id) != "file"
        ),
        "Languages": lambda: languages.matter(workspace, scope.kept(chosen, languages.of_target)),
    }
    widgets.tabs(tabs, chosen, only_if=only_if, kept=["Add texts", _HYPOTHESES])


def _classes(chosen: Visit) -> None:
    plain.aside(
        "Call the three classes what your study calls them, such as supportive, critical and neutral. Cards, "
        "charts and reports then use your names, and a file may use them as labels. No label changes."
    )
    classes = chosen.classes
    with st.form(f"classes-{chosen.target_id}-{list(classes.values())}", border=False):
        names = [
            column.text_input(words, classes[stance], placeholder=stance).strip() or stance
            for column, (stance, words) in zip(st.columns(3), _STANCES.items(), strict=True)
        ]
        if st.form_submit_button("Save the names", type="primary"):
            with explaining():
                targets.name_classes(chosen.workspace, chosen.target_id, names)
                visit.announce("Saved.", "classes")
    visit.news("classes")


def _settings(chosen: Visit) -> None:
    with st.form(f"rename-{chosen.target_id}", border=False):
        name = st.text_input("Name", chosen.target)
        plain.aside("The name is part of the hypotheses, so the texts will be read again. Labels stay.")
        if st.form_submit_button("Rename"):
            with explaining():
                targets.rename(chosen.workspace, chosen.target_id, name)
                visit.announce("Renamed.", "rename")
    visit.news("rename")
    st.divider()
    backbone.choose(chosen.workspace, "-settings")
    visit.next_step("label", "Have two analysts label the same texts", tab="Double coding")
    visit.next_step("targets", "Choose how form letters and reposts are grouped", tab="Groups")
    st.divider()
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
                visit.announce(f"“{archived[target_id]}” is back.", "target")
