"""Which column holds what, and which label means which stance."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest

from app.errors import UserError
from app.files.cells import listed, quoted
from app.files.columns import answers, beside_text
from app.files.columns.guessing import are_stances, groups_copies, guess_other, guess_text, is_prose, only
from app.files.columns.labels import LabelReader, parse_label_map
from app.files.columns.vocabulary import (
    name_key,
    role_of,
)
from app.files.exports.history import refuse_labels
from app.files.exports.own_columns import ANSWER, TEXT
from app.files.exports.own_export import OwnExport, recognise
from app.files.source import Annotated
from app.files.table import Table

__all__ = ["ROLES", "Mapping", "guess", "label_values", "parse_label_map", "unknown_labels"]

ROLES = ("text", "label", "id", "target", "context", "group", "analyst", "parent")
MOST_LABEL_VALUES = 50


@dataclass(frozen=True)
class Mapping:
    """Each role holds a column's name, None to have it guessed, or "" for no column."""

    text: str | None = None
    label: str | None = None
    id: str | None = None
    target: str | None = None
    context: str | None = None
    group: str | None = None
    analyst: str | None = None
    labels: dict[str, str | None] = field(default_factory=dict)  # a stance, or the name of a class
    answers: bool = False  # the stances are a model's, and ids may then stand in for the texts
    parent: str | None = None  # the ids of the rows that the texts answer
    joined: tuple[str, ...] | None = None  # the columns that are read before the text, such as its title
    clean: bool = True  # False: the texts are read as the file has them, with no title or parent guessed

    @property
    def by_id(self) -> bool:
        """The file has answers and no texts, so it is about rows that the targets have."""
        return self.answers and not self.text


def guess(table: Table, given: Mapping) -> Mapping:
    """`given`, with every role resolved to one of the table's columns or to ""."""
    chosen = {role: _find(table, name) for role in ROLES if (name := getattr(given, role)) is not None}
    if chosen.get("text") == "" and not given.answers:
        raise UserError(f"Choose the column of {table.name} that holds the texts: {listed(table.columns)}.")
    if chosen.get("label") != "":
        refuse_labels(table)
    own = recognise(table)
    ours = (
        {table.columns[place] for answer in own.answers for place in answer.places.values()} if own else set()
    )
    if table.annotated:
        ours |= table.annotated.columns
        chosen = _tool_roles(table, table.annotated, chosen.get("label")) | chosen
    if given.answers and given.label is None:
        chosen |= _answer_role(table, own)
    if own:
        chosen = _own_roles(table, own) | chosen
    if given.answers and "text" not in chosen and _has_only_ids(table, chosen):
        chosen["text"] = ""
    for role in ("text", "target", "label", "id", "context", "group"):
        if role not in chosen:
            taken = ours | set(chosen.values()) | {_find(table, name) for name in given.joined or ()}
            free = {
                column: [cells[place] for cells in table.sample if cells[place]]
                for place, column in enumerate(table.columns)
                if column not in taken
            }
            chosen[role] = guess_text(table, free) if role == "text" else guess_other(table, role, free)
    if given.answers:
        _check_answers(table, own, chosen)
    guessed_group = given.group is None and chosen["group"]
    if guessed_group and not (chosen["text"] and groups_copies(table, chosen["text"], chosen["group"])):
        chosen["group"] = ""
    # Never guessed: an `analyst` or a `rater` may as well be the author of the text.
    chosen.setdefault("analyst", "")
    free_columns = [column for column in table.columns if column not in ours | set(chosen.values())]
    joined = _joined(table, given, chosen, free_columns)
    if "parent" not in chosen:
        wanted = given.clean and chosen["text"] and given.context is None and not chosen["context"]
        chosen["parent"] = (
            beside_text.parent(table, chosen["text"], chosen["id"], free_columns) if wanted else ""
        )
    if chosen["parent"] and beside_text.own_ids(table, chosen["parent"], chosen["id"]) in (
        "",
        chosen["parent"],
    ):
        raise UserError(
            f"To find the parents that {quoted(chosen['parent'])} names, {table.name} needs another column, "
            "with each row's own id. If it has one, name it with --id-column."
        )
    for one, other in (("text", "label"), ("text", "analyst"), ("label", "analyst")):
        if chosen[one] and chosen[one] == chosen[other]:
            raise UserError(f"{quoted(chosen[one])} cannot hold both the {one}s and the {other}s.")
    return replace(given, joined=joined, **chosen)  # type: ignore[arg-type]


def label_values(table: Table, mapping: Mapping) -> dict[str, tuple[int, str | None]]:
    """The label column's first 50 distinct values, commonest first, each with its count and its stance.

    Empty cells and an export's predictions are left out. A value that is not understood has no stance:
    `unknown_labels` tells it from one that means "unlabelled". A class name that means different stances for
    the targets of its rows is left out too, as each row is read by its own.
    """
    mapping = guess(table, mapping)
    counts: Counter[str] = Counter()
    meanings: dict[str, set[tuple[bool, str | None]]] = defaultdict(set)
    read = lru_cache(maxsize=256)(LabelReader(mapping.labels, table.classes).read)
    if mapping.label:
        place = table.columns.index(mapping.label)
        target_place = table.columns.index(mapping.target) if mapping.target else None
        own = recognise(table)
        ours = own.answers_in(table, place) if own else []
        for line, cells in table.rows():
            values = [
                answers.word(cells, place, one)
                if mapping.answers
                else one.label(table, line, cells, place)[0]
                for one in ours
            ]
            target = "" if target_place is None else cells[target_place]
            for value, one in zip_longest(values or [cells[place]], ours):
                if value and (value in counts or len(counts) < MOST_LABEL_VALUES):
                    counts[value] += 1
                    meanings[value].add(read(value, (one and one.target) or target))
    return {
        value: (count, None if (False, None) in meanings[value] else meanings[value].pop()[1])
        for value, count in counts.most_common()
        if len(meanings[value]) == 1 or (False, None) in meanings[value]
    }


def unknown_labels(values: dict[str, tuple[int, str | None]], mapping: Mapping) -> list[str]:
    """Those of `label_values` that an import would refuse."""
    reader = LabelReader(mapping.labels)
    return [value for value, (_, stance) in values.items() if not stance and not reader.read(value)[0]]


def _find(table: Table, name: str) -> str:
    if not name or name in table.columns:
        return name
    names = [*zip(table.columns, table.columns, strict=True), *table.aliases.items()]
    for key in (str, lambda text: text.strip().casefold(), name_key):
        if key(name) and (found := [column for one, column in names if key(one) == key(name)]):
            return found[0]
    # Where Argilla and Prodigy keep the answers, which is what a user sees in the file.
    if table.annotated and (name.endswith(".responses") or name == "accept"):
        asked = "label" if name == "accept" else name.removesuffix(".responses")
        if found := [one for one in table.annotated.questions if one in (asked, f"annotation.{asked}")]:
            return found[0]
    if table.annotated and name.startswith(("data.", "meta.", "fields.", "metadata.")):
        return _find(table, name.partition(".")[2])
    raise UserError(f"{table.name} has no column {quoted(name)}. Its columns are {listed(table.columns)}.")


def _joined(table: Table, given: Mapping, chosen: dict[str, str], free: list[str]) -> tuple[str, ...]:
    """A user who names the text's column gets that column alone, as does a file that says what was read."""
    if given.joined is None:
        was_read = TEXT in table.columns or (table.annotated and table.annotated.reserved)
        wanted = given.clean and given.text is None and chosen["text"] and not was_read
        return beside_text.titles(table, chosen["text"], free) if wanted else ()
    joined = dict.fromkeys(_find(table, name) for name in given.joined if name and chosen["text"])
    joined.pop(chosen["text"], None)
    for role in ("label", "id", "target", "analyst"):
        if chosen[role] in joined:
            raise UserError(f"{quoted(chosen[role])} cannot hold both the {role}s and a part of the texts.")
    return tuple(joined)


def _own_roles(table: Table, own: OwnExport) -> dict[str, str]:
    by_key = {column.casefold(): column for column in reversed(table.columns)}
    names = {"text": "text", "id": "id", "target": "targets" if own.is_wide else "target"}
    roles = {role: by_key[name] for role, name in names.items() if name in by_key}
    stances = [answer.places[ANSWER[0]] for answer in own.answers if ANSWER[0] in answer.places]
    return roles | ({"label": table.columns[stances[0]]} if stances else {})


def _answer_role(table: Table, own: OwnExport | None) -> dict[str, str]:
    """Beside a model's stances or probabilities, a file often has the labels that it was tested on."""
    by_people = table.annotated.columns if table.annotated else set()
    sample = {
        column: [cells[place] for cells in table.sample]
        for place, column in enumerate(table.columns)
        if column not in by_people
        and not column.startswith("stancelab_")
        and not (own and own.is_wide and column.casefold().endswith("_stance"))
    }
    if label := only(table, "label", answers.machine_made(sample, table.likely_stance), sample):
        return {"label": label}
    if table.annotated:
        raise UserError(
            f"{table.name} holds a labelling tool's annotations, which are people's labels. If a model gave "
            "those of some question or column, name it with --label-column."
        )
    if own and answers.has_probabilities(own):
        label = _own_roles(table, own).get("label", "")
        return {"label": label if label and answers.agree(table, label, own) else ""}
    label = only(
        table, "label", [column for column, cells in sample.items() if are_stances(table, cells)], sample
    )
    return {"label": label} if label else {}


def _has_only_ids(table: Table, chosen: dict[str, str]) -> bool:
    """Beside ids, a file of answers may have the model's reasons, which are no texts."""
    free = {
        column: [cells[place] for cells in table.sample if cells[place]]
        for place, column in enumerate(table.columns)
        if column not in chosen.values() and role_of(column) != "label" and not answers.REASONS.search(column)
    }
    texts = (role_of(name.rpartition(".")[2]) == "text" or is_prose(cells) for name, cells in free.items())
    return bool(chosen.get("id", "id" in map(role_of, free))) and not any(texts)


def _check_answers(table: Table, own: OwnExport | None, chosen: dict[str, str]) -> None:
    if not chosen["text"] and not chosen["id"]:
        raise UserError(f"Choose the column of {table.name} that holds the texts or the ids.")
    if not chosen["label"] and not answers.has_probabilities(own):
        raise UserError(
            f"{table.name} has no column of stances, and no p_favor, p_against and p_none. Its columns are "
            f"{listed(table.columns)}. If one of them holds the answers, name it with --label-column."
        )


def _tool_roles(table: Table, annotated: Annotated, label: str | None) -> dict[str, str]:
    """Only annotations are labels. A column of the tasks' own data could hold anybody's guesses."""
    if label is None:
        if len(annotated.likeliest) > 1:
            raise UserError(
                f"{table.name} has several questions that could be about stance:"
                f" {listed(annotated.likeliest)}. Choose one with --label-column."
            )
        label = next(iter(annotated.likeliest), "")
    roles = {"label": label, "analyst": annotated.analyst if label in annotated.questions else ""}
    return roles | {
        role: role for role in ("text", "id", "target") if annotated.reserved and role in table.columns
    }
