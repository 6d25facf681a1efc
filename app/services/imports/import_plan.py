"""Checking a whole file, and settling where its rows go, before anything is stored."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from app.errors import UserError
from app.files.cells import listed
from app.files.cleaning.cleaner import Note
from app.files.columns.mapping import Mapping, guess
from app.files.exports.own_export import recognise
from app.files.records import Record, read_records
from app.files.table import Table
from app.models import external
from app.services.corpus.targets import clean_name
from app.terminal import many
from db.corpus import targets
from db.labelling.resolution import person

_TEXTS_SAMPLED, _CHARACTERS_SAMPLED = 1000, 1500
_EXAMPLES = 5


@dataclass
class Survey:
    """What a first pass over the file found. Targets are counted by folded name, with "" for none."""

    rows: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    answers: Counter[str] = field(default_factory=Counter)
    spellings: dict[str, str] = field(default_factory=dict)
    first_without_target: int = 0
    rows_digest: str = ""
    repeats: int = 0
    without_id: int = 0
    columns: set[str] = field(default_factory=set)  # the names of the records' extra cells
    analysts: set[str] = field(default_factory=set)
    first_reviewed: int = 0
    beginnings: list[str] = field(default_factory=list)  # of a random sample of the texts
    notes: dict[Note, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    examples: dict[tuple[Note, str], Record] = field(default_factory=dict)  # the first row with each note


@dataclass(frozen=True)
class Predictions:
    """The model whose answers a file holds."""

    name: str
    tuned: bool | None = None  # on the audit's rows. None: nobody has said.


@dataclass(frozen=True)
class Plan:
    """`routes` gives, for each target in the file, the names of the targets that get its rows."""

    table: Table
    mapping: Mapping
    survey: Survey
    routes: dict[str, list[str]]
    remark: str = ""
    names_targets: bool = False  # the file chose the targets, and not the analyst
    audit: bool = False
    all_rows: bool = False  # rows without ids are new, even where the file has come before
    second_analyst: bool = False  # the labels are this analyst's, even if they came before as another's
    predictions: Predictions | None = None

    @property
    def is_export(self) -> bool:
        """The labels are in the stance column of one of our own exports."""
        own, label = recognise(self.table), self.mapping.label
        return bool(own and label and own.answers_in(self.table, self.table.columns.index(label)))

    @property
    def remarks(self) -> str:
        repeats = (
            f"With the id and text of an earlier row, and so not added: {many(self.survey.repeats, 'row')}. "
            'To keep such rows, import with no id column (--id-column "").'
        )
        return f"{self.remark} {repeats if self.survey.repeats and not self.mapping.by_id else ''}".strip()

    @property
    def about_cleaning(self) -> list[str]:
        """How the texts differ from the file's, a sentence for each way."""
        said = {
            Note.MARKUP: "With HTML or entities, read as plain text",
            Note.WHOLE: "Reposts or long posts, read whole",
            Note.STILL_CUT: "Cut short, with no whole text in the file",
            Note.JOINED: f"Read with {listed(self.mapping.joined or (), 5)} before the text",
            Note.PARENT: "Replies that get their parent as context",
            Note.NO_PARENT: "Replies with no parent's text in the file",
        }
        counts = {note: self.noted(note) for note in said}
        return [f"{words}: {many(counts[note], 'row')}." for note, words in said.items() if counts[note]]

    @property
    def cleaned_examples(self) -> list[Record]:
        """The first row whose text was changed in each way."""
        found = {one.line: one for (_, folded), one in self.survey.examples.items() if folded in self.routes}
        return [one for one in found.values() if one.text != one.original][:_EXAMPLES]

    def noted(self, note: Note) -> int:
        return sum(self.survey.notes[note][folded] for folded in self.routes)

    def total(self, counted: Counter[str]) -> int:
        return sum(counted[folded] * len(names) for folded, names in self.routes.items())


def plan(
    table: Table,
    mapping: Mapping,
    names: Sequence[str],
    *,
    audit: bool = False,
    predictions: Predictions | None = None,
) -> Plan:
    """`audit` says that the file's labels are a blind random sample of the targets' rows, and `predictions`
    that they are a model's answers."""
    if predictions:
        if audit:
            raise UserError("An audit holds people's labels, so a model's predictions cannot be one.")
        return _plan_answers(table, guess(table, replace(mapping, answers=True)), names, predictions)
    found = _route(table, mapping, names)
    if audit and not found.total(found.survey.labels):
        raise UserError(f"{table.name} has no analyst's label for this target, so it cannot be an audit.")
    if audit and found.survey.first_reviewed:
        raise UserError(
            f"{table.where(found.survey.first_reviewed)} has a reviewed pseudo-label. An audit's labels are "
            "given with no suggestion in sight."
        )
    return replace(found, audit=audit)


def _plan_answers(table: Table, mapping: Mapping, names: Sequence[str], model: Predictions) -> Plan:
    model = replace(model, name=clean_name(model.name, "A model"))
    external.check_name(model.name)
    found = _route(table, mapping, names)
    if not found.total(found.survey.answers):
        raise UserError(f"{table.name} has no answer of {model.name} for this target.")
    return replace(found, predictions=model)


def _route(table: Table, mapping: Mapping, names: Sequence[str]) -> Plan:
    given = {targets.fold(name): name for name in map(clean_name, names)}
    survey = _survey(table, mapping)
    named = [folded for folded in survey.rows if folded]
    # Merged or filled-down cells in a spreadsheet leave such rows, which could be about any of the targets.
    if "" in survey.rows and set(named) - set(given) and (not given or set(named) & set(given)):
        raise UserError(f"{table.where(survey.first_without_target)} names no target.")
    if not given:
        if not named and mapping.by_id:
            return Plan(table, mapping, survey, {"": [""]})  # whichever target has the id
        if not named:
            raise UserError(f"{table.name} does not say what its texts are about. Name one with --target.")
        own = {folded: [survey.spellings[folded]] for folded in named}
        return Plan(table, mapping, survey, own, names_targets=True)

    missing = [name for folded, name in given.items() if folded not in survey.rows]
    if named and len(missing) == len(given):
        return _plan_other_question(table, mapping, survey, missing)
    if named and missing:
        raise UserError(f"No row of {table.name} is about “{missing[0]}”. Import that target on its own.")
    if survey.answers[""] and len(given) > 1:
        raise UserError(f"The answers in {table.name} can be about only one target. Name just that one.")
    if survey.labels[""] and len(given) > 1:
        raise UserError(
            f"The labels in {table.name} can be about only one target. Import it for that one first, "
            'then for the others with --label-column "".'
        )
    routes = {"": list(given.values())} if "" in survey.rows else {}
    routes |= {folded: [name] for folded, name in given.items() if folded in survey.rows}
    others = sum(count for folded, count in survey.rows.items() if folded not in routes)
    remark = f"Left out, as about other targets: {many(others, 'row')}." if others else ""
    return Plan(table, mapping, survey, routes, remark)


def _plan_other_question(table: Table, mapping: Mapping, survey: Survey, names: list[str]) -> Plan:
    """The file is about other targets: its texts serve, but its labels answer another question."""
    if mapping.answers:
        raise UserError(
            f"The answers in {table.name} are about {listed(list(survey.spellings.values()), 3)}, not "
            f'“{names[0]}”. If those mean the same, choose no target column (--target-column "").'
        )
    if len(survey.spellings) == 1 and survey.labels.total():
        [theirs] = survey.spellings.values()
        raise UserError(
            f"The labels in {table.name} are about “{theirs}”, not “{names[0]}”. If those mean the same, "
            'choose no target column (--target-column ""); if not, no label column (--label-column "").'
        )
    remark = "The file's labels are about other targets, and were not used." if survey.labels.total() else ""
    mapping = replace(mapping, target="", label="", analyst="")
    survey = _survey(table, mapping)
    return Plan(table, mapping, survey, dict.fromkeys(survey.rows, names), remark)


def _survey(table: Table, mapping: Mapping) -> Survey:
    survey, of_rows = Survey(), hashlib.blake2b()
    seen: set[int] = set()
    draw, count = random.Random(0), 0
    for record in read_records(table, mapping):
        folded = targets.fold(record.target)
        if folded not in survey.rows:
            if folded:
                survey.spellings[folded] = _name(table, record, record.target, "A target")
            else:
                survey.first_without_target = record.line
        survey.labels[folded] += record.stance is not None
        survey.answers[folded] += record.answer is not None
        survey.first_reviewed = survey.first_reviewed or record.line * record.reviewed
        if record.stance and record.analyst.strip():
            survey.analysts.add(person(_name(table, record, record.analyst, "An analyst")))
        if record.again:
            continue
        survey.rows[folded] += 1
        survey.without_id += not record.id
        survey.columns.update(record.extra)
        count += 1
        # A reservoir sample, as a file may be sorted by language.
        if (place := count - 1 if count <= _TEXTS_SAMPLED else int(draw.random() * count)) < _TEXTS_SAMPLED:
            survey.beginnings[place : place + 1] = [record.text[:_CHARACTERS_SAMPLED]]
        survey.characters[folded] += len(record.text)
        for note in record.notes:
            survey.notes[note][folded] += 1
            survey.examples.setdefault((note, folded), record)
        # The digest is of rows, not bytes, so that another format, labels or cleaning do not change it.
        of_rows.update(f"{record.id}\0{record.original}\0{record.original_context}\0".encode())
        if record.id:
            identity = hash((folded, record.id, record.text, record.context))
            survey.repeats += identity in seen
            seen.add(identity)
    if not survey.characters.total() and not mapping.by_id:
        raise UserError(f"{table.name} holds no texts.")
    survey.rows_digest = of_rows.hexdigest()[:32]
    return survey


def _name(table: Table, record: Record, name: str, of: str) -> str:
    try:
        return clean_name(name, of)
    except UserError as error:
        raise UserError(f"{table.where(record.line)}: {error}") from error


def routed_records(plan: Plan) -> Iterator[tuple[int, Record, list[str]]]:
    """The records that the plan takes, each with its place in the file and the names of its targets."""
    for record in read_records(plan.table, plan.mapping):
        if names := plan.routes.get(targets.fold(record.target)):
            yield record.place, record, names
