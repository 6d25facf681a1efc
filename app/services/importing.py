"""Bringing a file's rows and labels into the workspace, all or nothing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.mapping import Mapping
from app.files.records import Record, read_records
from app.files.table import Table
from app.services.file_labels import FileLabels
from app.services.targets import clean_name, ensure
from app.workspace import Workspace
from db import rows, targets
from db.batches import batches


@dataclass
class Survey:
    """What a first pass over the file found. Targets are counted by folded name, with "" for none."""

    rows: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    spellings: dict[str, str] = field(default_factory=dict)
    first_without_target: int = 0
    rows_digest: str = ""
    repeats: int = 0


@dataclass(frozen=True)
class Plan:
    """`routes` gives, for each target in the file, the names of the targets that get its rows."""

    table: Table
    mapping: Mapping
    survey: Survey
    routes: dict[str, list[str]]
    remark: str = ""

    @property
    def remarks(self) -> str:
        repeats = (
            f"With the id and text of an earlier row, and so not added: {_many(self.survey.repeats, 'row')}. "
            'To keep such rows, import with no id column (--id-column "").'
        )
        return f"{self.remark} {repeats if self.survey.repeats else ''}".strip()

    def total(self, counted: Counter[str]) -> int:
        return sum(counted[folded] * len(names) for folded, names in self.routes.items())


@dataclass
class Outcome:
    target_ids: list[int]
    rows: int = 0
    known_rows: int = 0
    labels: int = 0
    replaced_labels: int = 0
    kept_labels: int = 0
    remark: str = ""

    def __str__(self) -> str:
        parts = [f"Added {_many(self.rows, 'row')} and {_many(self.labels, 'label')}"]
        parts[0] += f" to {len(self.target_ids):,} targets." if len(self.target_ids) > 1 else "."
        if self.known_rows:
            parts.append(f"Already there, with the same id and text: {_many(self.known_rows, 'row')}.")
        if self.replaced_labels:
            parts.append(f"Replaced with another stance: {_many(self.replaced_labels, 'earlier label')}.")
        if self.kept_labels:
            parts.append(f"Left as they were since changed in the app: {_many(self.kept_labels, 'label')}.")
        return " ".join(filter(None, [*parts, self.remark]))


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plan(table: Table, mapping: Mapping, names: Sequence[str]) -> Plan:
    """Check the whole file, and settle where its rows go. Changes nothing."""
    given = {targets.fold(name): name for name in map(clean_name, names)}
    survey = _survey(table, mapping)
    named = [folded for folded in survey.rows if folded]
    # Merged or filled-down cells in a spreadsheet leave such rows, which could be about any of the targets.
    if "" in survey.rows and set(named) - set(given) and (not given or set(named) & set(given)):
        raise UserError(f"{table.where(survey.first_without_target)} names no target.")
    if not given:
        if not named:
            raise UserError(f"{table.name} does not say what its texts are about. Name one with --target.")
        return Plan(table, mapping, survey, {folded: [survey.spellings[folded]] for folded in named})

    missing = [name for folded, name in given.items() if folded not in survey.rows]
    if named and len(missing) == len(given):
        return _plan_other_question(table, mapping, survey, missing)
    if named and missing:
        raise UserError(f"No row of {table.name} is about “{missing[0]}”. Import that target on its own.")
    if survey.labels[""] and len(given) > 1:
        raise UserError(
            f"The labels in {table.name} can be about only one target. Import it for that one first, "
            'then for the others with --label-column "".'
        )
    routes = {"": list(given.values())} if "" in survey.rows else {}
    routes |= {folded: [name] for folded, name in given.items() if folded in survey.rows}
    others = sum(count for folded, count in survey.rows.items() if folded not in routes)
    remark = f"Left out, as about other targets: {_many(others, 'row')}." if others else ""
    return Plan(table, mapping, survey, routes, remark)


def _plan_other_question(table: Table, mapping: Mapping, survey: Survey, names: list[str]) -> Plan:
    """The file is about other targets: its texts serve, but its labels answer another question."""
    if len(survey.spellings) == 1 and survey.labels.total():
        [theirs] = survey.spellings.values()
        raise UserError(
            f"The labels in {table.name} are about “{theirs}”, not “{names[0]}”. If those mean the same, "
            'choose no target column (--target-column ""); if not, no label column (--label-column "").'
        )
    remark = "The file's labels are about other targets, and were not used." if survey.labels.total() else ""
    mapping = replace(mapping, target="", label="")
    survey = _survey(table, mapping)
    return Plan(table, mapping, survey, dict.fromkeys(survey.rows, names), remark)


def _survey(table: Table, mapping: Mapping) -> Survey:
    survey, of_rows = Survey(), hashlib.blake2b()
    seen: set[int] = set()
    for record in read_records(table, mapping):
        folded = targets.fold(record.target)
        if folded not in survey.rows:
            if folded:
                survey.spellings[folded] = _target_name(table, record)
            else:
                survey.first_without_target = record.line
        survey.rows[folded] += 1
        survey.labels[folded] += record.stance is not None
        survey.characters[folded] += len(record.text)
        # Not of the bytes: the same rows saved in another format, or with labels added, are the same rows.
        of_rows.update(f"{record.id}\0{record.text}\0{record.context}\0".encode())
        if record.id:
            identity = hash((folded, record.id, record.text, record.context))
            survey.repeats += identity in seen
            seen.add(identity)
    if not survey.characters.total():
        raise UserError(f"{table.name} holds no texts.")
    survey.rows_digest = of_rows.hexdigest()[:32]
    return survey


def _target_name(table: Table, record: Record) -> str:
    try:
        return clean_name(record.target)
    except UserError as error:
        raise UserError(f"{table.where(record.line)}: {error}") from error


def run(workspace: Workspace, plan: Plan, analyst: str, progress: Callable[[float], object] = id) -> Outcome:
    analyst = clean_name(analyst, "An analyst")
    with workspace.db.write() as session:
        ids = {name: ensure(session, name).id for names in plan.routes.values() for name in names}
        outcome = Outcome(list(ids.values()), remark=plan.remarks)
        survey = plan.survey
        collection = rows.collection(session, survey.rows_digest, plan.table.name, survey.rows.total())
        labels = FileLabels(session, plan.table, analyst)
        for batch in _batches(_routed(plan, ids, collection.first_number)):
            _store(session, collection.id, batch, labels, outcome)
            progress((outcome.rows + outcome.known_rows) / plan.total(survey.rows))
        tally = labels.finish()
    outcome.labels, outcome.replaced_labels, outcome.kept_labels = (
        tally["added"],
        tally["replaced"],
        tally["kept"],
    )
    return outcome


_Routed = tuple[Record, rows.NewRow]


def routed_records(plan: Plan) -> Iterator[tuple[int, Record, list[str]]]:
    """The records that the plan takes, each with its place in the file and the names of its targets."""
    for place, record in enumerate(read_records(plan.table, plan.mapping)):
        if names := plan.routes.get(targets.fold(record.target)):
            yield place, record, names


def _routed(plan: Plan, ids: dict[str, int], first_number: int) -> Iterator[_Routed]:
    for place, record, names in routed_records(plan):
        file_id = record.id or str(first_number + place)
        for name in names:
            yield (
                record,
                rows.NewRow(ids[name], file_id, record.text, record.context, record.group, record.extra),
            )


def _batches(routed: Iterator[_Routed]) -> Iterator[list[_Routed]]:
    """Bounded in characters too, as a text may be a million long."""
    batch: list[_Routed] = []
    characters = 0
    for some in batches(routed, 20):
        batch += some
        characters += sum(len(record.text) for record, _ in some)
        if len(batch) >= 2000 or characters > 20_000_000:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _store(
    session: Session, collection_id: int, batch: list[_Routed], labels: FileLabels, outcome: Outcome
) -> None:
    stored = rows.store(session, collection_id, [row for _, row in batch])
    by_target: dict[int, list[tuple[Record, rows.StoredRow]]] = defaultdict(list)
    for (record, row), place in zip(batch, stored, strict=True):
        by_target[row.target_id].append((record, place))
        outcome.rows += place.added
        outcome.known_rows += not place.added
    for target_id, placed in by_target.items():
        labels.add(target_id, placed)
