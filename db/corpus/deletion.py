"""Deleting rows and targets for good, with all that refers to them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, select, text, update
from sqlalchemy.orm import Session

from db import chunks, facts, jobs
from db.corpus import theme_names
from db.corpus.statements import select_in
from db.engine import ids
from db.engine.batches import batches
from db.labelling import audits, labels
from db.modelling import runs
from db.models import (
    Answer,
    Audit,
    Base,
    Definition,
    Draw,
    Fact,
    Job,
    Label,
    Loss,
    Prediction,
    PseudoLabel,
    Row,
    Run,
    RunLabel,
    RunTarget,
    Target,
    TargetRow,
    TargetText,
    Text,
)
from db.models import Collection as File
from db.models.groups import Copy, Exclusion, Group
from db.models.imports import Import, ImportLabel, ImportRow

# The tables with a target's own rows, each before those that it refers to.
_OF_TARGETS = (
    Answer,
    Prediction,
    PseudoLabel,
    TargetText,
    TargetRow,
    Label,
    Audit,
    Group,
    Exclusion,
    ImportRow,
    Definition,
)
_FACT_OF_TARGET = re.compile(r"(?:not sources of |date order:|results:)(\d+)")


@dataclass
class Part:
    """What a deletion takes from one target."""

    target_id: int
    rows: set[int]
    texts: set[int] = field(default_factory=set)  # texts that are in none of the remaining rows
    deleted: list[Any] = field(default_factory=list)  # the events on those rows and texts
    withdrawn: list[Any] = field(default_factory=list)  # labels that are undone, on rows that stay
    demoted: set[int] = field(default_factory=set)  # an audit's labels that stay as ordinary ones
    runs: list[Run] = field(default_factory=list)  # runs that learned from the deleted events
    first_audit_id: int | None = None  # this audit is deleted, and so is every later one
    whole: bool = False  # the target itself is deleted

    @property
    def labels(self) -> list[Any]:
        """The last label that each analyst gave each row or text, unless it was undone."""
        undone = {event.undoes_id for event in self.deleted}
        given = (e for e in sorted(self.deleted + self.withdrawn) if e.stance and e.id not in undone)
        return list({(e.text_id, e.row_id, e.analyst): e for e in given}.values())


def parts(
    session: Session,
    rows: Mapping[int, set[int]],
    label_ids: Collection[int] = (),
    audit_label_ids: Collection[int] = (),
) -> list[Part]:
    """Work out what each target loses with its `rows`, and these labels and audit labels. Nothing changes."""
    found = {target_id: Part(target_id, its) for target_id, its in rows.items()}
    held = select(TargetRow.target_id, TargetRow.row_id, TargetRow.text_id).order_by(TargetRow.target_id)
    every = select_in(session, held.execution_options(yield_per=5000), TargetRow.target_id, found)
    for target_id, own in groupby(every, itemgetter(0)):
        lost, staying = found[target_id], set[int]()
        for _, row_id, text_id in own:
            (lost.texts if row_id in lost.rows else staying).add(text_id)
        lost.texts -= staying
    names = ("id", "target_id", "text_id", "row_id", "undoes_id", "stance", "analyst", "key")
    query = select(*(getattr(Label, name) for name in names)).order_by(Label.target_id, Label.id)
    served = runs.served(session)
    for target_id, events in groupby(
        select_in(session, query, Label.target_id, found), attrgetter("target_id")
    ):
        lost, deleted, withdrawn = found[target_id], set[int](), dict[int, Any]()
        for event in events:
            withdrawn.pop(event.undoes_id, None)
            if event.text_id in lost.texts or event.row_id in lost.rows or event.undoes_id in deleted:
                deleted.add(event.id)
                lost.deleted.append(event)
            elif event.id in label_ids:
                withdrawn[event.id] = event
            elif event.id in audit_label_ids:
                lost.demoted.add(event.id)
        lost.withdrawn = list(withdrawn.values())
        # If such a run were kept and the texts came again, it would seem never to have seen their labels.
        lost.runs = [
            run
            for run in (runs_of(session, target_id) if target_id in served else ())
            if not deleted.isdisjoint(
                session.scalars(select(RunLabel.label_id).where(RunLabel.run_id == run.id))
            )
        ]
    return list(found.values())


def kept_elsewhere(session: Session, parts: Collection[Part]) -> int:
    """How many of the rows to be deleted are also held by a target that keeps them."""
    going = {lost.target_id: lost.rows for lost in parts}
    rows = sorted(set[int]().union(*going.values()))
    held = select_in(session, select(TargetRow.target_id, TargetRow.row_id), TargetRow.row_id, rows)
    return len({row_id for target_id, row_id in held if row_id not in going.get(target_id, ())})


def runs_of(session: Session, target_id: int) -> list[Run]:
    return list(session.scalars(select(Run).join(RunTarget).where(RunTarget.target_id == target_id)))


@contextmanager
def deleting(session: Session) -> Iterator[None]:
    """Wraps the calls of `remove` and `sweep`: retires the ids in use, and adds temporary indexes."""
    for table in (Import, Target, Definition, Text, Row, Label, Run):
        ids.retire(session, table)
    # For each deleted row the database looks for others that refer to it, by a scan if there is no index.
    # The indexes are temporary, because keeping them would slow every import.
    unindexed = {
        f"deleting_{table.name}_{key.parent.name}": f'"{table.name}" ({key.parent.name})'
        for table in Base.metadata.tables.values()
        for key in table.foreign_keys
        if key.column.table.name in ("texts", "rows", "labels")
        and key.parent not in {table.primary_key.columns[0], *(index.columns[0] for index in table.indexes)}
    }
    for name, column in unindexed.items():
        session.execute(text(f"CREATE INDEX {name} ON {column}"))
    yield
    session.flush()
    for name in unindexed:
        session.execute(text(f"DROP INDEX {name}"))


def _delete(session: Session, column: Any, values: Iterable[int], *which: ColumnElement[bool]) -> None:
    # The newest first, as an undo refers to an earlier event.
    for batch in batches(sorted(values, reverse=True)):
        session.connection().execute(delete(column.class_).where(column.in_(batch), *which))


def remove(session: Session, parts: Collection[Part], analyst: str) -> list[str]:
    """Take each part from its target. Returns the names of the runs whose files are to go."""
    gone = []
    for lost in parts:
        gone += [name for run in lost.runs for name in _detach_run(session, run, lost.target_id)]
        if not lost.whole:
            _remove_some(session, lost, analyst)
    _remove_targets(session, {lost.target_id for lost in parts if lost.whole})
    return gone


def _remove_some(session: Session, lost: Part, analyst: str) -> None:
    target_id, events = lost.target_id, [event.id for event in lost.deleted]
    relabelled = {event.text_id for event in lost.deleted} - lost.texts
    for batch in batches(lost.demoted):
        demote = update(Label).where(Label.id.in_(batch)).values(picked="import")
        relabelled.update(session.scalars(demote.returning(Label.text_id)))
    for batch in batches(relabelled):
        its = TargetText.target_id == target_id, TargetText.text_id.in_(batch)
        session.connection().execute(update(TargetText).where(*its).values(label_id=None))
    for table in (Answer, Prediction, PseudoLabel, TargetText):
        _delete(session, table.text_id, lost.texts, table.target_id == target_id)
    _delete(session, TargetRow.row_id, lost.rows, TargetRow.target_id == target_id)
    for column in (RunLabel.label_id, Label.id):
        _delete(session, column, events)
    for batch in batches(event.id for event in lost.withdrawn):
        labels.undo(session, analyst, session.scalars(select(Label).where(Label.id.in_(batch))).all())
    labels.refresh(session, target_id, relabelled)
    _shrink_audits(session, lost)
    theme_names.forget_texts(session, target_id, lost.texts)


def goes_on(session: Session, run: Run, without: Collection[int]) -> bool:
    """Whether the run outlives these targets. A finished run goes on serving its other ones."""
    left = runs.definitions(session, run.id).keys() - without
    return bool(left) and not (run.job and run.job.status != "done")


def forget_run(session: Session, run: Run, target_id: int) -> None:
    """For one that has no file and no student."""
    ids.retire(session, Run)
    _detach_run(session, run, target_id)


def _detach_run(session: Session, run: Run, target_id: int) -> list[str]:
    """Take the target from the run and its students. Returns the names of those whose files are to go."""
    if target_id not in (served := runs.definitions(session, run.id)):  # it was deleted with its teacher
        return []
    whole, gone = not goes_on(session, run, [target_id]), []
    for leaving in served if whole else {target_id}:
        for student in runs_of(session, leaving):
            if student.settings.get("teacher_runs", {}).get(str(leaving)) == run.id:
                gone += _detach_run(session, student, leaving)
        for table in (Answer, Prediction, PseudoLabel, RunTarget):
            session.execute(delete(table).where(table.run_id == run.id, table.target_id == leaving))
        its = Target.id == leaving, Target.active_run_id == run.id
        session.execute(update(Target).where(*its).values(active_run_id=None))
        facts.forget(session, f"totals:{run.id}:{leaving}")
    if whole:
        session.execute(update(Label).where(Label.run_id == run.id).values(run_id=None))
        for column in (RunLabel.run_id, Loss.run_id, Run.id):
            _delete(session, column, [run.id])
        _delete(session, Job.id, [run.job_id] if run.job_id else [])
    return gone + [run.name] * (whole and bool(run.backbone))


def _shrink_audits(session: Session, lost: Part) -> None:
    """Take the deleted rows out of the audits. What is left of a random order is still random."""
    if lost.first_audit_id:
        later = TargetRow.target_id == lost.target_id, TargetRow.first_audit_id >= lost.first_audit_id
        session.connection().execute(update(TargetRow).where(*later).values(first_audit_id=None))
    for audit in session.scalars(select(Audit).where(Audit.target_id == lost.target_id)).all():
        audit.rows = session.scalar(select(func.count()).where(audits.covers(audit))) or 0
        if not audit.rows or (lost.first_audit_id and audit.id >= lost.first_audit_id):
            _delete(session, Draw.audit_id, [audit.id])
            session.delete(audit)
        else:
            drawn = lost.rows.intersection(audits.order(session, audit))
            _delete(session, Draw.row_id, drawn, Draw.audit_id == audit.id)
    session.flush()


def _remove_targets(session: Session, target_ids: set[int]) -> None:
    """With all that they hold. Their runs must have been detached."""
    if not target_ids:
        return
    session.flush()
    for batch in batches(target_ids):
        for column, owner in ((Draw.audit_id, Audit), (RunLabel.label_id, Label)):
            theirs = select(owner.id).where(owner.target_id.in_(batch))
            session.connection().execute(delete(column.class_).where(column.in_(theirs)))
        for table in _OF_TARGETS:
            session.connection().execute(delete(table).where(table.target_id.in_(batch)))
        session.execute(delete(Target).where(Target.id.in_(batch)))
    named = ((name, _FACT_OF_TARGET.match(name)) for name in session.scalars(select(Fact.name)).all())
    for names in batches(name for name, found in named if found and int(found[1]) in target_ids):
        session.execute(delete(Fact).where(Fact.name.in_(names)))
    for job in session.scalars(select(Job).where(Job.kind == "train")):
        if not target_ids.isdisjoint(taught := job.params.get("distil", [])):
            job.params = job.params | {"distil": [other for other in taught if other not in target_ids]}


def sweep(session: Session, parts: Collection[Part]) -> set[int]:
    """Delete what no target asks about any more. Returns the ids of the deleted texts."""
    rows = {row_id for lost in parts for row_id in lost.rows}
    _delete(session, Row.id, rows, ~exists().where(TargetRow.row_id == Row.id))
    unheld = select(Text.id).where(~exists().where(Row.text_id == Text.id))
    candidates = {text_id for lost in parts for text_id in lost.texts}
    texts = {n for batch in batches(candidates) for n in session.scalars(unheld.where(Text.id.in_(batch)))}
    for column in (Copy.text_id, Text.id):
        _delete(session, column, texts)
    answering = select(Answer.batch).join(Run).join(Job).where(Job.kind == "import").distinct()
    empty = Import.id.not_in(select(ImportRow.import_id).distinct()) & Import.id.not_in(answering)
    for statement in (
        delete(File).where(~exists().where(Row.collection_id == File.id)),
        delete(Import).where(empty),
        delete(ImportLabel).where(
            ~exists().where(Import.id == ImportLabel.import_id)
            | ~exists().where(Label.id == ImportLabel.label_id)
        ),
    ):
        session.connection().execute(statement)
    _interrupt(session, {lost.target_id for lost in parts})
    return texts


def _interrupt(session: Session, target_ids: set[int]) -> None:
    """Jobs hold the ids of texts, and their results hold texts. A run goes on from its checkpoint."""
    theirs = select(Run.job_id).join(RunTarget).where(RunTarget.target_id.in_(target_ids))
    of_a_run, training = exists().where(Run.job_id == Job.id), set(session.scalars(theirs))
    training |= {
        job.id for job in jobs.active(session, "train") if target_ids & {*job.params.get("sources", ())}
    }
    its = ~of_a_run & (Job.target_id.is_(None) | Job.target_id.in_(target_ids))
    left = set(session.scalars(select(Target.id).where(Target.id.in_(target_ids))))
    for job in session.scalars(select(Job).where(its | Job.id.in_(training - {None}))).all():
        chunks.end(session, job)
        active = job.status in jobs.ACTIVE
        if job.id in training:
            if active:
                jobs.queue(job, job.owner)
        elif active and job.kind != "help" and job.target_id in left and _has_its_run(session, job):
            # Reading and scoring start again, as a command may be waiting for them.
            job.state = {}
            jobs.queue(job, job.owner)
        else:
            session.delete(job)


def _has_its_run(session: Session, job: Job) -> bool:
    run_id = job.params.get("run")
    return not run_id or session.get(RunTarget, (run_id, job.target_id)) is not None
