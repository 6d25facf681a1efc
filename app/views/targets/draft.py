"""A file that is about to be imported, and the choices of how to read it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.components import plain, widgets
from app.errors import EXPECTED, UserError, describe
from app.files.columns.labels import ClassNames
from app.files.columns.mapping import ROLES, Mapping, guess, label_values, unknown_labels
from app.files.table import Table, open_table
from app.wording import for_page

_Result = TypeVar("_Result")
_LAYOUTS = {"automatic": None, "a table": "table", "one text a line": "lines"}
_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac_roman", "shift_jis", "gb18030"]
_PER_LINE = 3
_Content = bytes | list[tuple[str, bytes]]  # a file, or documents with their names
_ABOUT = {
    "id": "Each row's own id, such as that of a post.",
    "target": "For a file about several targets: what each row is about.",
    "context": "The post that the text replies to. It is shown above the text.",
    "group": "Rows with the same value are one form letter. Regions, parties and the like need no choosing: "
    "every other column is kept, to compare by.",
    "analyst": "Who gave each label.",
    "parent": "The id of the post that the text replies to. If that post is in the file, it is the context.",
}


class Draft:
    """What has been uploaded or pasted, and the choices made about it, until it is imported."""

    def __init__(self, identity: str, name: str, content: _Content) -> None:
        self.identity, self.name = identity, name
        self._folder = TemporaryDirectory()
        self.path = Path(self._folder.name, "upload")
        if isinstance(content, bytes):
            self.path.write_bytes(content)
        else:
            _save_documents(self.path, content)
        self.columns: dict[str, Any] = {}
        self.warned = False
        self._results: dict[str, tuple[str, Any]] = {}

    def remember(self, step: str, inputs: object, work: Callable[[], _Result]) -> _Result:
        """A pass over the file is made again only when its inputs change."""
        if self._results.get(step, ("",))[0] != repr(inputs):
            self._results[step] = repr(inputs), work()
        return self._results[step][1]


def _save_documents(folder: Path, documents: list[tuple[str, bytes]]) -> None:
    """A browser gives the names, so they may repeat, or be unfit for this system."""
    folder.mkdir()
    for name, content in documents:
        path = fit = folder / (re.sub(r'[\0-\x1f<>:"/\\|?*]', "_", name).lstrip(". ")[-120:] or "document")
        for copy in count(2):
            if not path.exists():
                break
            path = fit.with_stem(f"{fit.stem} ({copy})")
        path.write_bytes(content)


def draft_of(place: str, identity: str, name: str, content: Callable[[], _Content]) -> Draft:
    draft = st.session_state.get(place)
    if draft is None or draft.identity != identity:
        draft = st.session_state[place] = Draft(identity, name, content())
    return draft


def open_draft(draft: Draft, classes: ClassNames) -> tuple[Table, str]:
    """The table, and a key that changes with how it was opened."""
    shape, characters, sheets = st.columns(_PER_LINE)
    layout = shape.selectbox("Read it as", list(_LAYOUTS), key=f"{draft.identity}-layout")
    encoding = characters.selectbox(
        "Encoding", _ENCODINGS, None, placeholder="automatic", key=f"{draft.identity}-encoding"
    )
    sheet = st.session_state.get(f"{draft.identity}-sheet")
    how: dict[str, Any] = {"name": draft.name, "encoding": encoding, "layout": _LAYOUTS[layout]}
    how["classes"] = classes
    table = draft.remember("table", (how, sheet), lambda: open_table(draft.path, sheet=sheet, **how))
    opened = f"{draft.identity}-{layout}-{encoding}-{sheet}-{hash(repr(classes))}"
    # A labelling tool's flat file may not show which column holds the answers until the user picks it.
    label = draft.columns.get(f"{opened}-False", {}).get("label")
    if table.annotated and label is not None and label not in table.annotated.questions:
        table = draft.remember(
            "answers", (opened, label), lambda: open_table(draft.path, sheet=sheet, label_column=label, **how)
        )
    if len(table.sheets) > 1:
        sheets.selectbox("Sheet", table.sheets, None, placeholder=table.sheet, key=f"{draft.identity}-sheet")
    plain.aside(for_page(" ".join([f"Read as {table.description}.", *table.notes])))
    return table, opened


def choose_columns(draft: Draft, table: Table, opened: str, *, answers: bool = False) -> Mapping:
    given = draft.columns.setdefault(f"{opened}-{answers}", {})
    try:
        mapping, trouble = guess(table, Mapping(**given, answers=answers)), None
    except EXPECTED as error:
        mapping, trouble = Mapping(**given), error

    def keep(role: str, key: str) -> None:
        given[role] = tuple(value) if isinstance(value := st.session_state[key], list) else value

    places = _places()
    for role, column in zip(ROLES, places, strict=False):
        options, picked = (
            [*table.columns, *([] if role == "text" and not answers else [""])],
            getattr(mapping, role),
        )
        key = f"{opened}-{answers}-{role}-{picked}"
        column.selectbox(
            f"{role.title()} column",
            options,
            None if picked is None else options.index(picked),
            format_func=lambda name: name or "(no column)",
            placeholder="automatic",
            help=_ABOUT.get(role),
            key=key,
            on_change=keep,
            args=(role, key),
        )
        if role == "text":
            key = f"{opened}-{answers}-joined-{mapping.text}-{mapping.joined}"
            next(places).multiselect(
                "Read before the text",
                others := [name for name in table.columns if name != mapping.text],
                [name for name in mapping.joined or () if name in others],
                placeholder="(no column)",
                help="Columns to join to the text, such as its title, or the answers to other questions.",
                key=key,
                on_change=keep,
                args=("joined", key),
            )
    if trouble:
        raise UserError(describe(trouble))
    return mapping


def choose_cleaning(draft: Draft, mapping: Mapping, opened: str) -> None:
    """The box stands beside what cleaning did, which is known only after `choose_columns` has used it."""
    given, key = draft.columns[f"{opened}-{mapping.answers}"], f"{opened}-{mapping.answers}-clean"
    st.checkbox(
        "Clean the texts",
        mapping.clean,
        help="Read HTML as plain text and reposts whole, add titles and parents, and exclude placeholders. "
        "Either way, an export gives each text as the file had it.",
        key=key,
        on_change=lambda: given.update(clean=st.session_state[key]),
    )


def _places() -> Iterator[DeltaGenerator]:
    """Columns that are wide enough for a long name, on as many lines as it takes."""
    while True:
        yield from st.columns(_PER_LINE)


def choose_labels(
    draft: Draft, table: Table, mapping: Mapping, opened: str, classes: dict[str, str]
) -> Mapping:
    inputs = opened, mapping.label, mapping.target, mapping.answers
    values = draft.remember("labels", inputs, lambda: label_values(table, mapping))
    unknown, meanings = unknown_labels(values, mapping), {}
    for number, ((value, (rows, stance)), place) in enumerate(zip(values.items(), _places(), strict=False)):
        with place.container(gap="xxsmall"):
            plain.aside(f"“{plain.shorten(value, 60)}” ({rows:,}) means")
            meaning = widgets.select(
                f"Meaning of label value {number + 1}",
                classes | {"": "no label"},
                None if value in unknown else stance or "",
                label_visibility="collapsed",
                key=f"{opened}-{mapping.label}-{mapping.target}-{value}",
            )
        if meaning is not None:
            meanings[value] = meaning or None
    if len(meanings) < len(values):
        raise UserError("Say what each label means, or choose no label column.")
    changed = {v: stance for v, stance in meanings.items() if v in unknown or stance != values[v][1]}
    return replace(mapping, labels=changed)
