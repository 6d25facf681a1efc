"""Bringing a file's rows and labels into the workspace, all or nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy.orm import Session

from app import corpus
from app.files.own_columns import DETAILS
from app.files.records import Record
from app.files.vocabulary import is_missing
from app.services.arrivals import Arrivals
from app.services.audit_import import FileAudit
from app.services.file_labels import FileLabels
from app.services.import_plan import Plan, many, plan, routed_records
from app.services.row_matching import Matcher
from app.services.targets import clean_name, ensure
from app.workspace import Workspace
from db import groups, rows, targets
from db.batches import batches
from stance_engine.detection import language_of

__all__ = ["Outcome", "Plan", "plan", "routed_records", "run"]

# The part of an import's time that storing its rows takes. Finding the copies takes the rest.
_STORING = 0.7

_Routed = tuple[Record, rows.NewRow]
# For each target, the id that it has for a row of the file, by the row's place there.
_KnownIds = dict[int, dict[int, str]]


@dataclass
class Outcome:
    target_ids: list[int]
    rows: int = 0
    known_rows: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    audits: list[str] = field(default_factory=list)
    remark: str = ""
    groups: int = 0  # of several rows, in the first target as it is now
    grouped_rows: int = 0
    excluded: int = 0  # how many more rows are out of scope

    def __str__(self) -> str:
        parts = [f"Added {many(self.rows, 'row')} and {many(self.labels['added'], 'label')}"]
        parts[0] += f" to {len(self.target_ids):,} targets." if len(self.target_ids) > 1 else "."
        if self.known_rows:
            parts.append(f"Already there, with the same id and text: {many(self.known_rows, 'row')}.")
        if self.groups and self.rows:
            parts.append(
                f"Copies of each other: {many(self.grouped_rows, 'row')}, in {many(self.groups, 'group')}."
            )
        if self.excluded > 0:
            parts.append(f"Excluded by the scope: {many(self.excluded, 'row')}.")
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
        return " ".join(filter(None, [*parts, self.remark, *self.audits]))


def run(
    workspace: Workspace,
    plan: Plan,
    analyst: str | None,
    progress: Callable[[float], object] = id,
) -> Outcome:
    """`analyst` made the labels for which the file names nobody. None: not known."""
    name = clean_name(analyst or workspace.config.analyst, "An analyst")
    with workspace.db.write_rows() as session:
        ids = {name: ensure(session, name).id for names in plan.routes.values() for name in names}
        outcome = Outcome(list(ids.values()), remark=plan.remarks)
        survey = plan.survey
        collection = rows.collection(session, survey.rows_digest, plan.table.name, survey.rows.total())
        labels = FileLabels(session, plan, name, named=bool(analyst))
        audits = {n: FileAudit(session, plan, n) for n in ids.values()} if plan.audit else {}
        routed = partial(_routed, plan, ids, collection.first_number)
        # Each analyst's own copy of some rows, with no ids to say so.
        copy = not plan.mapping.id and plan.mapping.label and (analyst or plan.mapping.analyst)
        matching = audits or (copy and any(_holds_rows(session, n) for n in ids.values()))
        known = _known_ids(session, routed({}), audits) if matching else {}
        if not plan.mapping.id and not audits:
            known = _sampled_ids(session, routed({}), outcome.target_ids, collection.id) | known
        arrivals = Arrivals(outcome.target_ids)
        for batch in _batches(routed(known)):
            for target_id, placed in _store(session, collection.id, batch, outcome).items():
                labels.add(target_id, placed)
                arrivals.add(target_id, placed)
                if audits:
                    audits[target_id].add(placed)
            progress(_STORING * (outcome.rows + outcome.known_rows) / plan.total(survey.rows))
        copied = corpus.find_copies(
            session, lambda read: progress(min(_STORING + (1 - _STORING) * read / collection.size, 1))
        )
        outcome.excluded = arrivals.settle(session, copied, plan.table.name, name)
        outcome.groups, outcome.grouped_rows = groups.count(session, outcome.target_ids[0])
        for audit in audits.values():
            audit.check()
        outcome.labels = labels.finish()
        for target, target_id in ids.items() if audits else ():
            outcome.audits += [f"{f'“{target}”: ' if len(ids) > 1 else ''}{audits[target_id].finish(name)}"]
    return outcome


def _holds_rows(session: Session, target_id: int) -> bool:
    return bool(targets.row_count(session, target_id) or targets.excluded_count(session, target_id))


def _sampled_ids(
    session: Session, routed: Iterator[_Routed], target_ids: list[int], source: int
) -> _KnownIds:
    """If an audit came first, and this file without ids holds all of its rows, they are the same rows."""
    samples = {
        n: sample for n in target_ids if (sample := rows.lone_sample(session, n)) not in (None, source)
    }
    matchers = {target_id: Matcher() for target_id in samples}
    for record, row in routed if samples else ():
        if row.target_id in matchers:
            matchers[row.target_id].note(record, row.file_id)
    for target_id, matcher in matchers.items():
        matcher.match(session, target_id, samples[target_id])
    return {n: matcher.found for n, matcher in matchers.items() if len(matcher.found) == matcher.held}


def _known_ids(session: Session, routed: Iterator[_Routed], audits: dict[int, FileAudit]) -> _KnownIds:
    """Outside an audit, rows are matched by text only if all have labels and the target has them all."""
    matchers: dict[int, Matcher] = defaultdict(Matcher)
    for record, row in routed:
        if record.text and not record.stance and not audits:
            return {}
        matchers[row.target_id].note(record, row.file_id)
    known: _KnownIds = {}
    for target_id, matcher in matchers.items():
        matcher.match(session, target_id)
        if audits:
            known[target_id] = audits[target_id].place(matcher)
        elif len(matcher.found) == len(matcher.given):
            known[target_id] = matcher.found
    return known


def _routed(plan: Plan, ids: dict[str, int], first_number: int, known: _KnownIds) -> Iterator[_Routed]:
    for place, record, names in routed_records(plan):
        group = "" if is_missing(record.group) or record.group.casefold() == "none" else record.group
        extra = record.extra
        if not extra.keys().isdisjoint(DETAILS):  # an export's, which are worked out afresh
            extra = {column: cell for column, cell in extra.items() if column not in DETAILS}
        for name in names:
            file_id = known.get(ids[name], {}).get(place) or record.id or str(first_number + place)
            yield (
                record,
                rows.NewRow(ids[name], file_id, record.text, record.context, group, extra),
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
    session: Session, collection_id: int, batch: list[_Routed], outcome: Outcome
) -> dict[int, list[tuple[Record, rows.StoredRow]]]:
    stored = rows.store(session, collection_id, [row for _, row in batch], language_of)
    by_target: dict[int, list[tuple[Record, rows.StoredRow]]] = defaultdict(list)
    for (record, row), place in zip(batch, stored, strict=True):
        by_target[row.target_id].append((record, place))
        outcome.rows += place.added
        outcome.known_rows += not place.added and not record.again
    return by_target
