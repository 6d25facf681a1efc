"""What an analyst can take away: the rows, the label history, the model and the report."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from app.components import plain
from app.files.exports.export import MODEL
from app.files.formats.known import DOWNLOADS
from app.files.tools.known import TOOLS
from app.services.corpus import columns, targets
from app.services.models import estimates, model_files
from app.services.results import choices, exporting, reporting
from app.terminal import many
from app.views.shared import use_model
from app.views.shared.visit import Visit, explaining

_TABLES = DOWNLOADS
_ADVICE = {
    "label-studio": "Labels become annotations, and the model's guesses become predictions.",
    "prodigy": "Labels become accepted answers. The model's guesses go into each task's meta.",
    "argilla": "Labels become responses, and the model's guesses become suggestions.",
    "doccano": "It takes only settled labels: it has no place for the model's guesses or a disagreement.",
}


def export(chosen: Visit) -> None:
    _rows(chosen)
    _history(chosen)
    _model(chosen)
    use_model.show(chosen)


def report(chosen: Visit) -> None:
    workspace, target_id = chosen.workspace, chosen.target_id
    plain.aside(
        "One HTML file with the shares, differences, reasons, the model's quality and the methods. It opens "
        "in any browser with no network, and prints to PDF. Each chart also has a download of its own."
    )
    every, names = columns.available(workspace, target_id), targets.names(workspace)
    offered = [column.name for column in every]
    made = choices.breakdowns(workspace, target_id)
    picked = [name for name, by in made.items() if by.groups and name in offered]
    left, right = st.columns(2)
    by, others = [], []
    if every:
        by = left.multiselect("Compare by", offered, list(dict.fromkeys(picked + reporting.usual(every))))
    if names.keys() - {target_id}:
        others = (right if every else left).multiselect(
            "Other targets to include and compare",
            [other for other in names if other != target_id],
            format_func=names.__getitem__,
            max_selections=columns.MOST_GROUPS - 1,
        )
    stored, key = choices.quotes(workspace, target_id), f"quotes-{target_id}"

    def keep() -> None:
        if st.session_state[key] != stored:
            choices.set_quotes(workspace, target_id, st.session_state[key])

    advice = "Leave them out if the texts are confidential."
    quotes = st.checkbox("Quote example texts", stored, key=key, on_change=keep, help=advice)
    contents = reporting.Contents(reporting.as_on_results(workspace, target_id, by), quotes)
    _write_report(chosen, others, contents)
    _methods(chosen, others, contents)


# Each is a fragment, so that its button leaves the other's result in place.
@st.fragment
def _write_report(chosen: Visit, others: list[int], contents: reporting.Contents) -> None:
    def write(path: Path) -> str:
        path.write_text(reporting.html(chosen.workspace, [chosen.target_id, *others], contents), "utf-8")
        return "Download the report"

    if st.button("Write the report", type="primary"):
        _offer(f"{_stem(chosen, False)}-report.html", write)


@st.fragment
def _methods(chosen: Visit, others: list[int], contents: reporting.Contents) -> None:
    plain.heading("Methods paragraph")
    plain.aside("What was done, with the coders, the scores and the references, to paste into a paper.")
    if not st.button("Write the methods paragraph"):
        return
    with explaining(), st.spinner("Writing"):
        methods = reporting.part(chosen.workspace, chosen.target_id, contents, bool(others)).methods
        for text in filter(None, (methods.paragraph, "\n\n".join(methods.references))):
            st.code(text, language=None, wrap_lines=True)
        plain.aside(
            "The button at the top right of each box copies it. The report's appendix has the settings."
        )


def _rows(chosen: Visit) -> None:
    plain.heading("Rows")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        format = st.radio("Format", [*_TABLES, *TOOLS], format_func=_title, horizontal=True)
        every = st.checkbox("All targets")
        can_be_wide = every and format in _TABLES
        wide = st.checkbox("A set of columns for each target", disabled=not can_be_wide) and can_be_wide
        details = st.checkbox(
            "With details, for analysis elsewhere",
            help="Each row's group, language and status, and what a corrected regression needs of the audit.",
        )
    plain.aside(
        _ADVICE.get(
            format, "Every row, with its stance if it has one, and whether a person or the model gave it."
        )
    )

    def write(path: Path) -> str:
        wanted = _wanted(chosen, every)
        done = exporting.export(chosen.workspace, path, wanted, wide=wide, format=format, details=details)
        for caution in done.cautions:
            plain.notice("warning", caution)
        return f"Download {many(done.rows, 'row')}"

    ending = f"-{format}.{TOOLS[format].extension}" if format in TOOLS else f".{format}"
    if st.button("Prepare the file", type="primary"):
        _offer(_stem(chosen, every) + ending, write)


def _history(chosen: Visit) -> None:
    plain.heading("Label history")
    plain.aside("Every label, skip, undo and settlement: who, when, and whether a suggestion was showing.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        format = st.selectbox("Save the history as", _TABLES, format_func=_title, width=160)
        every = st.checkbox("Of every target")

    def write(path: Path) -> str:
        events = exporting.export_history(chosen.workspace, path, _wanted(chosen, every))
        return f"Download {many(events, 'event')}"

    if st.button("Prepare the history"):
        _offer(f"{_stem(chosen, every)}-history.{format}", write)


def _model(chosen: Visit) -> None:
    plain.heading("Trained model")
    runs = {run.name: run for run in model_files.trained(chosen.workspace, chosen.target_id)}
    if not runs:
        plain.aside("Once you have trained a model for this target, you can download it here.")
        return
    plain.aside("One file with what the model learned, and none of your texts. Any workspace can use it.")
    run = runs[st.selectbox("Model to download", list(runs), width=160)]

    def write(path: Path) -> str:
        model_files.save(chosen.workspace, run, path)
        return "Download the model"

    if st.button("Prepare the model"):
        _offer(f"{_stem(chosen, False)}-{run.name}.{MODEL}", write)


def _title(format: str) -> str:
    return TOOLS[format].name if format in TOOLS else "Parquet" if format == "parquet" else format.upper()


def _wanted(chosen: Visit, every: bool) -> dict[int, str]:
    return targets.names(chosen.workspace) if every else {chosen.target_id: chosen.target}


def _stem(chosen: Visit, every: bool) -> str:
    return ("" if every else "-".join(re.findall(r"\w+", chosen.target.lower()))[:60]) or "stancelab"


def _offer(name: str, write: Callable[[Path], str]) -> None:
    """`write` makes the file, and returns the words for its button."""
    with explaining(), st.spinner("Writing"), TemporaryDirectory() as folder:
        path = Path(folder, f"export{Path(name).suffix}")
        words = write(path)
        words += f" ({estimates.size(path.stat().st_size)})"
        st.download_button(words, path.read_bytes(), name, on_click="ignore")
