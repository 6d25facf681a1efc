"""Bringing a file's rows and labels into the workspace, all or nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cleaning.cleaner import Note
from app.files.columns.vocabulary import is_missing
from app.files.exports.own_columns import DETAILS, EXCLUDED, TARGET_SEPARATOR
from app.files.records import Record
from app.services.corpus import scope
from app.services.corpus.targets import clean_name, ensure_all
from app.services.imports import answer_matching
from app.services.imports.audit_import import FileAudit
from app.services.imports.file_answers import FileAnswers
from app.services.imports.file_labels import FileLabels
from app.services.imports.import_plan import Plan, Predictions, plan, routed_records
from app.services.imports.recognising import Recognised, recognise
from app.storage import corpus
from app.storage.workspace import Workspace
from app.terminal import many
from db.corpus import groups, imports, rows, targets
from db.corpus.rows import GROUP, NewRow, StoredRow
from db.engine.batches import batches_by_length
from stance_engine.progress import Progress, part
from stance_engine.text.language import language_of

__all__ = ["Outcome", "Plan", "Predictions", "plan", "routed_records", "run"]

# How much of the work on the rows is done once they are stored, and once their copies are found. Grouping
# them is the rest. Labels come last, and each takes about as long as a row.
_STORED, _COMPARED = 0.6, 0.85
_BATCH_ROWS, _BATCH_CHARACTERS = 2000, 20_000_000  # one text may have a million

PLACEHOLDERS = "with only a placeholder, such as “[deleted]” or “See attached”"

_Routed = tuple[Record, NewRow]
_Placed = list[tuple[Record, StoredRow]]


@dataclass
class Outcome:
    target_ids: list[int]
    number: int = 0
    recognised: Recognised = field(default_factory=Recognised)
    rows: int = 0
    known_rows: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    audits: list[str] = field(default_factory=list)
    remark: str = ""
    groups: int = 0  # of several rows, in the first target as it is now
    grouped_rows: int = 0
    excluded: int = 0  # how many more rows are out of scope
    dry_run: bool = False
    answers: int = 0
    about_answers: list[str] = field(default_factory=list)
    about_cleaning: list[str] = field(default_factory=list)
    placeholders: int = 0  # of the newly excluded rows
    as_before: int = 0  # known rows that this import would have read otherwise

    def __str__(self) -> str:
        verb = "Would add" if self.dry_run else "Added"
        stances = many(self.answers, "prediction") if self.answers else many(self.labels["added"], "label")
        parts = [f"{verb} {many(self.rows, 'row')} and {stances}"]
        parts[0] += f" to {len(self.target_ids):,} targets." if len(self.target_ids) > 1 else "."
        if self.known_rows and not self.answers:
            same = "text" if self.recognised.rows else "id and text"
            parts.append(f"Already there, with the same {same}: {many(self.known_rows, 'row')}.")
        if self.as_before:
            parts.append(
                f"Still read as when they first came: {many(self.as_before, 'row')}. They keep their texts, "
                "as labels may rest on those. To read them anew, take their imports back first."
            )
        parts += [self.recognised.about_rows, self.recognised.about_labels, *self.about_cleaning]
        if self.groups and self.rows:
            parts.append(
                f"Copies of each other: {many(self.grouped_rows, 'row')}, in {many(self.groups, 'group')}."
            )
        if self.placeholders:
            parts.append(
                f"Excluded: {many(self.placeholders, 'row')} {PLACEHOLDERS}. "
                "`stancelab exclude` lists that rule, and can undo it."
            )
        if (excluded := self.excluded - self.placeholders) > 0:
            parts.append(f"Excluded by the scope: {many(excluded, 'row')}.")
        elif excluded:
            parts.append(f"Back in scope, with another group or cell: {many(-excluded, 'row')}.")
        if replaced := self.labels["replaced"]:
            parts.append(f"Replaced with another stance: {many(replaced, 'earlier label')}.")
        if kept := self.labels["kept"]:
            parts.append(f"Left as they were since changed in the app: {many(kept, 'label')}.")
        if audited := self.labels["audited"]:
            parts.append(
                f"Left as the audit has them: {many(audited, 'label')}. Only --audit replaces those."
            )
        if (disputed := self.labels["disputed"]) > 0:
            parts.append(f"With labels that disagree, to settle on the Label page: {many(disputed, 'text')}.")
        return " ".join(filter(None, [*parts, self.remark, *self.audits, *self.about_answers]))


class _DryRunError(Exception):
    """Ends a transaction that must store nothing."""


def run(
    workspace: Workspace,
    plan: Plan,
    analyst: str | None,
    progress: Progress = lambda _: None,
    *,
    dry_run: bool = False,
) -> Outcome:
    """`analyst` made the labels for which the file names nobody, and is None if that is not known."""
    with suppress(_DryRunError), workspace.db.write_rows() as session:
        name = clean_name(analyst or workspace.config.analyst, "An analyst")
        outcome = (
            _run_by_id(session, plan, name)
            if plan.mapping.by_id
            else _run(session, plan, analyst, name, progress)
        )
        if dry_run:
            outcome.dry_run = True
            raise _DryRunError
    return outcome


def _run_by_id(session: Session, plan: Plan, name: str) -> Outcome:
    this = imports.add(session, plan.table.name, name)
    outcome, answers = Outcome([], this.id), FileAnswers(session, plan, this.id)
    for target_id, placed in answer_matching.by_id(session, plan):
        answers.add(target_id, placed)
        outcome.target_ids.append(target_id)
    if not answers.count:
        raise UserError(
            f"No answer in {plan.table.name} has the id of a row. Import the texts first or, if the file "
            "has them, name their column with --text-column."
        )
    outcome.remark = "The file has no texts, so its rows were found by their ids."
    if unknown := plan.total(plan.survey.answers) - answers.count:
        outcome.remark += f" Left out, as no row has the id: {many(unknown, 'answer')}."
    outcome.answers, outcome.about_answers = answers.count, answers.finish()
    return outcome


def _run(session: Session, plan: Plan, analyst: str | None, name: str, progress: Progress) -> Outcome:
    survey = plan.survey
    this = imports.add(session, plan.table.name, name)
    this.audit = plan.audit
    wanted = [target for names in plan.routes.values() for target in names]
    before, ids = targets.all_named(session, wanted), ensure_all(session, wanted)
    this.made_targets = [n for target, n in ids.items() if plan.names_targets and target not in before]
    renamed = _former_names(session, plan, ids)
    columns = {renamed.get(column, column) for column in survey.columns - set(DETAILS)}
    this.columns = sorted(columns) + [GROUP] * bool(plan.mapping.group)
    this.aliases = {alias: name for alias, name in plan.table.aliases.items() if name in columns} | renamed
    digest = survey.rows_digest + f":{this.id}" * plan.all_rows
    collection = rows.collection(session, digest, plan.table.name, survey.rows.total())
    audits = {n: FileAudit(session, plan, n, this.id) for n in ids.values()} if plan.audit else {}
    known = recognise(session, plan, ids, collection.first_number, analyst, audits)
    this.digest = digest if known.earlier else ""
    outcome = Outcome(list(ids.values()), this.id, known, remark=plan.remarks)
    labels = FileLabels(session, plan, this.id, name, named=bool(analyst), twin=known.twin)
    scopes, answers = _ScopeUpdate(), plan.predictions and FileAnswers(session, plan, this.id)
    if answers:
        answer_matching.refuse_other_texts(session, plan, ids)
    else:
        answer_matching.refuse_as_labels(session, plan)
    routed = _routed(plan, ids, collection.first_number, known.ids, renamed)
    total = plan.total(survey.rows)
    labelling = total / (total + plan.total(survey.labels))
    of_rows = part(progress, 0, labelling)
    for batch in batches_by_length(routed, _BATCH_ROWS, _BATCH_CHARACTERS, lambda one: len(one[0].text)):
        for target_id, placed in _store(session, this.id, collection.id, batch).items():
            outcome.rows += sum(row.added for _, row in placed)
            outcome.known_rows += sum(not row.added and not record.again for record, row in placed)
            outcome.as_before += sum(row.as_before and not record.again for record, row in placed)
            labels.add(target_id, placed)
            scopes.add(target_id, placed)
            if answers:
                answers.add(target_id, [(record, row.text_id) for record, row in placed])
            if audits:
                audits[target_id].add(placed)
        part(of_rows, 0, _STORED)((outcome.rows + outcome.known_rows) / total)
    copied = corpus.find_copies(
        session, lambda read: part(of_rows, _STORED, _COMPARED)(read / collection.size)
    )
    excluded_before = targets.excluded_count(session, *outcome.target_ids)
    scopes.finish(session, copied, plan.table.name, name, part(of_rows, _COMPARED, 1))
    outcome.excluded = targets.excluded_count(session, *outcome.target_ids) - excluded_before
    outcome.placeholders, outcome.about_cleaning = (
        scopes.placeholders,
        plan.about_cleaning * bool(outcome.rows),
    )
    if plan.is_export or plan.audit or plan.predictions:  # such a file is about the rows as they are
        outcome.as_before = 0
    outcome.groups, outcome.grouped_rows = groups.count(session, outcome.target_ids[0])
    for audit in audits.values():
        audit.check()
    outcome.labels = labels.finish(part(progress, labelling, 1))
    if answers:
        outcome.answers, outcome.about_answers = answers.count, answers.finish()
    for target, target_id in ids.items() if audits else ():
        said = audits[target_id].finish(name)
        outcome.audits.append(f"“{target}”: {said}" if len(ids) > 1 else said)
    skips = [label_id for audit in audits.values() for label_id in audit.skipped_before]
    imports.hold_labels(session, this.id, labels.known + skips)
    return outcome


def _former_names(session: Session, plan: Plan, ids: dict[str, int]) -> dict[str, str]:
    """A survey's column keeps its code as its name if the targets have it so, as their rules may name it."""
    if not plan.table.aliases:
        return {}
    theirs = {n for sizes in imports.sizes_of_all(session, ids.values()).values() for n in sizes}
    held = {column for one in imports.every(session) if one.id in theirs for column in one.columns}
    return {
        name: alias
        for alias, name in plan.table.aliases.items()
        if alias in held and name not in held and alias not in plan.survey.columns
    }


def _routed(
    plan: Plan,
    ids: dict[str, int],
    first_number: int,
    known: dict[int, dict[int, str]],
    renamed: dict[str, str],
) -> Iterator[_Routed]:
    joined = [renamed.get(column, column) for column in plan.mapping.joined or ()]
    for place, record, names in routed_records(plan):
        group = "" if is_missing(record.group) or record.group.casefold() == "none" else record.group
        extra = record.extra
        if renamed or not extra.keys().isdisjoint(DETAILS):  # an export's details are worked out afresh
            extra = {renamed.get(name, name): cell for name, cell in extra.items() if name not in DETAILS}
        original = None if record.original == record.text else record.original
        # A parent may have been edited since, so it tells rows apart only where their ids could be anyone's.
        is_counted = record.id.isdecimal() and len(record.id) < 7
        as_given = original, record.original_context or (None if is_counted else ""), joined
        for name in names:
            file_id = known.get(ids[name], {}).get(place) or record.id or str(first_number + place)
            yield record, NewRow(ids[name], file_id, record.text, record.context, group, extra, *as_given)


def _store(session: Session, import_id: int, collection_id: int, batch: list[_Routed]) -> dict[int, _Placed]:
    """Store the rows, and return each target's with their records."""
    stored = rows.store(session, collection_id, [row for _, row in batch], language_of)
    by_target: dict[int, _Placed] = defaultdict(list)
    for (record, new), row in zip(batch, stored, strict=True):
        by_target[new.target_id].append((record, row))
    imports.hold_rows(session, import_id, {n: [row for _, row in placed] for n, placed in by_target.items()})
    return by_target


class _ScopeUpdate:
    """Notes what an import's rows change, and then brings each target's groups and scope up to date."""

    def __init__(self) -> None:
        self._changed: dict[int, set[int]] = defaultdict(set)  # texts, by target
        self._regrouped: set[int] = set()
        self._marked: dict[int, list[str]] = defaultdict(list)
        self._placeholders: dict[int, list[str]] = defaultdict(list)

    @property
    def placeholders(self) -> int:
        return sum(map(len, self._placeholders.values()))

    def add(self, target_id: int, placed: _Placed) -> None:
        for record, row in placed:
            if row.added or row.replaced:
                self._changed[target_id].add(row.text_id)
            if GROUP in row.replaced:
                self._regrouped.add(row.text_id)
            # Only new rows, or an old export would exclude again what has been brought back since.
            if row.added and Note.PLACEHOLDER in record.notes:
                self._placeholders[target_id].append(str(row.row_id))
            elif row.added and _is_marked(record):
                self._marked[target_id].append(str(row.row_id))

    def finish(self, session: Session, copied: set[int], file: str, analyst: str, progress: Progress) -> None:
        """`copied` are the texts whose near copies have changed."""
        for found, words in (
            (self._placeholders, PLACEHOLDERS),
            (self._marked, f"marked as excluded in {file}"),
        ):
            for target_id, row_ids in found.items():
                scope.add_rows(session, target_id, row_ids, words, analyst)
        scope.take_in(session, self._changed, copied | self._regrouped, progress)


def _is_marked(record: Record) -> bool:
    """A long export says yes, and a wide one names the targets that exclude the row."""
    if not (cell := record.extra.get(EXCLUDED)):
        return False
    named = f"{TARGET_SEPARATOR}{record.target}{TARGET_SEPARATOR}"
    return cell.casefold() == "yes" or named in f"{TARGET_SEPARATOR}{cell}{TARGET_SEPARATOR}"
