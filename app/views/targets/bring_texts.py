"""The ways to give a target its texts: a file, documents, a paste, or another target's."""

from dataclasses import replace
from itertools import islice

import streamlit as st

from app.components import plain, widgets
from app.files.cleaning.cleaner import Note
from app.files.columns.mapping import Mapping
from app.files.table import Table
from app.models.llm.replies import Reply
from app.services.corpus import deleting, languages, targets
from app.services.imports import answer_matching, importing, recognising
from app.services.imports.import_plan import Plan
from app.services.imports.importing import PLACEHOLDERS
from app.services.labels import suggestions
from app.services.models import estimates
from app.storage.workspace import Workspace
from app.terminal import many
from app.views.shared import backbone, visit
from app.views.shared.visit import Visit, explaining
from app.views.targets.draft import (
    Draft,
    choose_cleaning,
    choose_columns,
    choose_labels,
    draft_of,
    open_draft,
)
from stance_engine.question import STANCES

WORDING = "Word it to finish the sentence “The author of this text supports …”."


def from_file(workspace: Workspace, chosen: Visit | None) -> None:
    upload = st.file_uploader(
        "CSV, TSV, Excel, JSON, Parquet, Stata, SPSS, one text a line, or a labelling tool's export",
        help="ODS is read too. The file may be compressed, or be a zip of documents.",
        key=f"upload-{_imports()}",
    )
    if upload:
        with explaining():
            _preview(workspace, chosen, draft_of("uploaded", upload.file_id, upload.name, upload.getvalue))
    _news(chosen)


def from_documents(chosen: Visit) -> None:
    uploads = st.file_uploader(
        "TXT, DOCX or PDF: each document becomes one row",
        accept_multiple_files=True,
        key=f"documents-{_imports()}",
    )
    if uploads:
        with explaining():
            identity = str(hash(tuple(one.file_id for one in uploads)))
            draft = draft_of(
                "documents",
                identity,
                "The documents",
                lambda: [(one.name, one.getvalue()) for one in uploads],
            )
            _preview(chosen.workspace, chosen, draft)
    _news(chosen)


def from_paste(chosen: Visit) -> None:
    with st.form(f"paste-{_imports()}", border=False):
        pasted = st.text_area("One text a line, or cells from a spreadsheet", height=160)
        st.form_submit_button("Preview")
    if pasted.strip():
        with explaining():
            draft = draft_of("pasted", str(hash(pasted)), "The pasted text", pasted.encode)
            _preview(chosen.workspace, chosen, draft)
    _news(chosen)


def _news(chosen: Visit | None) -> None:
    if chosen:
        visit.news("import")


def from_target(chosen: Visit) -> None:
    workspace = chosen.workspace
    others = targets.names(workspace) | targets.names(workspace, archived=True)
    others.pop(chosen.target_id, None)
    if not others:
        plain.aside("Once there is another target, this one can be asked about the same texts.")
        return
    source = st.selectbox("Ask about the texts of", list(others), format_func=others.__getitem__)
    plain.aside(f"Its labels stay with it. To read the texts: {estimates.for_target(workspace, source)}")
    excluded = targets.counts(workspace, source).excluded
    every = bool(excluded) and st.checkbox(
        f"Also the {many(excluded, 'row')} that its scope excludes",
        key=f"excluded-{chosen.target_id}-{source}",
    )
    if st.button("Use these texts", type="primary"):
        with explaining():
            added = targets.reuse_texts(
                workspace, chosen.target_id, source, chosen.analyst, excluded_too=every
            )
            suggestions.read_ahead(workspace, chosen.target_id)
            left = f" Left out, as its scope excludes them: {excluded:,}." if excluded and not every else ""
            visit.announce(f"Added {added:,} of its rows.{left}", "import")
    _news(chosen)


def _preview(workspace: Workspace, chosen: Visit | None, draft: Draft) -> None:
    names = [chosen.target] if chosen else []
    table, opened = open_draft(draft, targets.class_names(workspace, names))
    kinds = ["people's labels", "a model's predictions"]
    by_model = st.radio("Any stances in it are", kinds, horizontal=True, key=f"{opened}-whose") == kinds[1]
    mapping = choose_columns(draft, table, opened, answers=by_model)
    # The rows of a file with a column of targets may be about targets that call their classes otherwise.
    classes = chosen.classes if chosen and not mapping.target else {stance: stance for stance in STANCES}
    if mapping.label:
        mapping = choose_labels(draft, table, mapping, opened, classes)
    if not chosen and not mapping.target:
        name = st.text_input(
            "What are these texts for or against?", key=f"{draft.identity}-target", help=WORDING
        )
        if not name.strip():
            plain.notice("info", "Name the target to go on, or choose the column that names each row's.")
            return
        names = [targets.clean_name(name)]
    if chosen and mapping.target:
        routes = ["only to this target", "each to the target that it names"]
        names = names if st.radio("Give the rows", routes, key=f"{opened}-route") == routes[0] else []
    if by_model:
        _predictions(workspace, chosen, draft, table, mapping, names, opened)
        return
    if chosen and names and not mapping.label:
        names += _further_targets(workspace, chosen, opened)
    audit = bool(mapping.label) and st.checkbox(
        "These labels are an audit: rows drawn at random, and labelled with no suggestion in sight",
        key=f"{opened}-audit",
    )
    choices = opened, mapping, names, audit
    plan = draft.remember("plan", choices, lambda: importing.plan(table, mapping, names, audit=audit))
    _sample(workspace, plan)
    _cleaning(draft, plan, opened)
    _languages(workspace, draft, plan, opened)
    rows, labels = plan.total(plan.survey.rows), plan.total(plan.survey.labels)
    estimate = estimates.for_reading(workspace, rows, plan.total(plan.survey.characters), importing=True)
    given = f"{labels:,} with a label"
    if analysts := len(plan.survey.analysts):
        given = f"with {many(labels, 'label')} by {many(analysts, 'analyst')}"
    over = f" over {len(names)} targets" if len(names) > 1 else ""
    plain.notice("info", f"{rows:,} rows{over}, {given}. {plan.remarks}")
    plan = _recognised(workspace, draft, plan, choices)
    plain.aside(f"You can start labelling at once. The model reads them all in the background. {estimate}")
    _import(workspace, chosen, plan, opened)


def _predictions(
    workspace: Workspace,
    chosen: Visit | None,
    draft: Draft,
    table: Table,
    mapping: Mapping,
    names: list[str],
    opened: str,
) -> None:
    left, right = st.columns(2, gap="medium")
    name = left.text_input(
        "The model's name", placeholder="as the report should give it", key=f"{opened}-name"
    )
    tuned = right.radio(
        "Was it, or its prompt, tuned on the audit's rows?",
        [False, True],
        None,
        lambda yes: "Yes" if yes else "No, or there is no audit yet",
        horizontal=True,
        help="If it was, it would flatter the audit, and so it is not used to correct the shares.",
        key=f"{opened}-tuned",
    )
    if not name.strip():
        plain.notice("info", "Name the model to go on.")
        return
    model = importing.Predictions(name)
    plan = draft.remember(
        "plan",
        (opened, mapping, names, name),
        lambda: importing.plan(table, mapping, names, predictions=model),
    )
    assert plan.predictions
    _sample(workspace, plan)
    _cleaning(draft, plan, opened)
    rows, answers = plan.total(plan.survey.rows), plan.total(plan.survey.answers)
    matched = ""
    if plan.mapping.by_id:
        stamp = opened, mapping, names, deleting.numbers(workspace)
        known = draft.remember("known", stamp, lambda: answer_matching.known_by_id(workspace, plan))
        matched = f" The file has only ids, and the target has {known:,} of those with an answer."
    plain.notice(
        "info",
        f"{many(rows, 'row')}, {answers:,} with an answer. They will be stored as predictions of "
        f"{plan.predictions.name}, and never as labels.{matched} {plan.remarks}",
    )
    if tuned is None:
        plain.aside("Say whether it was tuned to go on.")
    else:
        _import(workspace, chosen, replace(plan, predictions=replace(plan.predictions, tuned=tuned)), opened)


def _import(workspace: Workspace, chosen: Visit | None, plan: Plan, opened: str) -> None:
    if not st.button("Import", type="primary", key=f"{opened}-import"):
        return
    with st.spinner("Importing", show_time=True):
        outcome = importing.run(workspace, plan, st.session_state["analyst_name"])
        st.session_state["imports"] = _imports() + 1
    filled = outcome.target_ids
    first = chosen.target_id if chosen and chosen.target_id in filled else filled[0]
    if not plan.predictions:
        suggestions.read_ahead(workspace, first)
    visit.choose(first)
    visit.announce(str(outcome), "import")


def _recognised(workspace: Workspace, draft: Draft, plan: Plan, choices: tuple[object, ...]) -> Plan:
    """Says what the file has in common with earlier imports, and whose its labels will be."""
    analyst = st.session_state["analyst_name"]
    stamp = choices, analyst, deleting.numbers(workspace)
    found = draft.remember("recognised", stamp, lambda: recognising.preview(workspace, plan, analyst))
    key, all_rows, second = f"{choices[0]}-{hash(repr(stamp))}", False, False
    if found.earlier:
        plain.notice("warning", f"{found.about_rows} Already there: {many(found.rows, 'row')}.")
        all_rows = st.checkbox("Add them all: they are other people's rows", key=f"{key}-all")
    if found.twin:
        plain.notice("warning", str(found.twin))
        second = st.checkbox("A second analyst gave the same labels", key=f"{key}-second")
    if found.twin and not second:
        others = f" The others will be stored as those of {analyst}." * bool(found.twin.others)
        plain.notice("info", f"They stay those of {found.twin.analyst}.{others}")
    elif plan.total(plan.survey.labels):
        which = "Labels for which the file names nobody" if plan.mapping.analyst else "The labels"
        plain.notice("info", f"{which} will be stored as those of {analyst}.")
    return replace(plan, all_rows=all_rows, second_analyst=second)


def _further_targets(workspace: Workspace, chosen: Visit, opened: str) -> list[str]:
    """A file's labels answer one question, so only a file without any can serve several targets."""
    others = [name for name in targets.names(workspace).values() if name != chosen.target]
    return st.multiselect(
        "Also ask these targets about the same rows",
        others,
        accept_new_options=True,
        placeholder="Choose targets, or type a new one",
        key=f"{opened}-{chosen.target_id}-further",
    )


def _cleaning(draft: Draft, plan: Plan, opened: str) -> None:
    said = plan.about_cleaning
    if placeholders := plan.noted(Note.PLACEHOLDER):
        said.append(
            f"To be excluded, by a rule that you can undo: {many(placeholders, 'row')} {PLACEHOLDERS}."
        )
    with st.container():
        if said:
            plain.notice("info", " ".join(said))
        if examples := plan.cleaned_examples:
            with st.expander("Examples"):
                rows = [
                    {"In the file": plain.line(one.original), "Read as": plain.line(one.text)}
                    for one in examples
                ]
                widgets.table(rows, "Texts before and after cleaning")
        if said or not plan.mapping.clean:
            choose_cleaning(draft, plan.mapping, opened)


def _languages(workspace: Workspace, draft: Draft, plan: Plan, opened: str) -> None:
    counts = draft.remember(
        "languages", plan.survey.rows_digest, lambda: languages.among(plan.survey.beginnings)
    )
    warning = languages.warning(workspace, counts)
    draft.warned |= bool(warning)
    with st.container():
        if warning:
            plain.notice(
                "warning", f"{warning} Choose another model, or leave them out afterwards under Scope."
            )
        if draft.warned:  # the choice stays in sight once it has been made, so that it can be taken back
            backbone.choose(workspace, opened)


def _sample(workspace: Workspace, plan: Plan) -> None:
    records = list(islice(importing.routed_records(plan), 5))
    ids = {name: target_id for target_id, name in targets.names(workspace).items()}
    classes = {name: targets.classes(workspace, ids[name]) for *_, (name, *_) in records if name in ids}
    rows = [
        {
            "Id": record.id,
            "Target": names[0],
        }
        | ({} if plan.mapping.by_id else {"Text": plain.line(record.text)})
        | ({"Prediction": _answer(record.answer, named)} if plan.predictions else {"Label": label})
        | ({"Context": plain.line(record.context)} if plan.mapping.context or plan.mapping.parent else {})
        | ({"Group": record.group} if plan.mapping.group else {})
        | ({"Analyst": record.analyst} if plan.mapping.analyst else {})
        for _, record, names in records
        for named in [classes.get(names[0], {})]
        for label in [named.get(record.stance or "", record.stance or "")]
    ]
    widgets.table(widgets.filled(rows), "The first rows")


def _answer(said: list[float] | None, classes: dict[str, str]) -> str:
    return Reply(said, "").described(classes) if said else ""


def _imports() -> int:
    """This count is part of the inputs' keys, so that they are emptied after an import."""
    return st.session_state.get("imports", 0)
