"""Listing the imports, taking one back, and deleting a target. A deletion is final, so it is shown first."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.errors import UserError
from app.models import external
from app.services.corpus import scope
from app.services.imports import file_answers
from app.storage import corpus
from app.storage.workspace import Workspace
from app.terminal import many
from db.corpus import deletion, imports, matching, targets, texts
from db.corpus.deletion import Part
from db.corpus.extents import Extent
from db.labelling import audits
from db.labelling.labels import FILE
from db.modelling import answers, runs, totals
from db.models import Target
from db.models.imports import Import

_LISTED = 200


class Imported(NamedTuple):
    number: int
    created_at: datetime
    name: str
    analyst: str
    targets: list[str]
    rows: int
    labels: int
    model: str = ""  # whose answers it brought


class Lost(NamedTuple):
    target: str
    text: str
    stance: str
    analyst: str
    from_file: bool


@dataclass(frozen=True)
class Deletion:
    """What would go. `number` is that of the import, and None if the target of `target_id` is to go."""

    number: int | None
    target_id: int | None
    name: str
    rows: int
    staying: int  # rows that other imports hold too
    elsewhere: int  # of the rows that go, those that other targets keep
    old_format: bool  # the import is from before format 0004, which did not record what later files held
    labels: Counter[tuple[str, bool]]  # by analyst, and by whether a file brought them
    listed: list[Lost]  # some of them, those from the app first
    models: list[str]
    shared_models: list[str]  # those of them that go on serving other targets
    audits: list[str]  # the targets that lose theirs
    targets: list[str]
    label_ids: frozenset[int]
    answers_of: tuple[str, ...] = ()  # the external models that lose some or all of theirs

    @property
    def needs_consent(self) -> bool:
        return bool(self.labels or self.models)

    def said(self, verb: str) -> list[str]:
        lines = [f"{verb} {many(self.rows, 'row')} and {many(self.labels.total(), 'label')}, of {self.name}."]
        lines += [
            f"{many(count, 'label')} by {analyst}, {'from a file' if from_file else 'given in the app'}."
            for (analyst, from_file), count in sorted(self.labels.items(), key=lambda one: one[0][1])
        ]
        if self.staying:
            lines.append(
                f"Kept, as another import holds them too: {many(self.staying, 'row')}. They go with that."
            )
        if self.elsewhere:
            lines.append(f"Still in the workspace, for other targets: {many(self.elsewhere, 'row')}.")
        if self.old_format:
            lines.append(
                "An older Stancelab made this import, so its rows go even if a later file held them too."
            )
        apart = {*self.shared_models, *self.answers_of}
        for what, names in (
            ("The models that were trained on them", [name for name in self.models if name not in apart]),
            ("The answers of", self.answers_of),
            ("The models that go on serving other targets only", self.shared_models),
            ("The audit that the file began, of", self.audits),
            ("The targets that the file named, and that are left empty", self.targets),
        ):
            if names:
                lines.append(f"{what}: {', '.join(names[:10])}{' and more' * (len(names) > 10)}.")
        return lines


def every_import(workspace: Workspace) -> list[Imported]:
    with workspace.db.read() as session:
        every, labels = imports.every(session), imports.label_counts(session)
        held: dict[int, Counter[str]] = {one.id: Counter() for one in every}
        models = dict.fromkeys(held, "")
        stored, served = (
            [*targets.every(session), *targets.every(session, archived=True)],
            runs.served(session),
        )
        sizes = imports.sizes_of_all(session, [target.id for target in stored])
        for target in stored:
            for number, size in sizes[target.id].items():
                held[number][target.name] = size
            for run in external.every(session, target.id) if target.id in served else ():
                for number in held.keys() & map(int, run.settings.get("files", ())):
                    models[number] = run.name
                    # A file with only ids holds no rows.
                    held[number][target.name] += 0
    return [
        Imported(n, one.created_at, one.name, one.analyst, list(rows), rows.total(), labels[n], models[n])
        for one, (n, rows) in zip(every, held.items(), strict=True)
    ]


def numbers(workspace: Workspace) -> list[int]:
    with workspace.db.read() as session:
        return [one.id for one in imports.every(session)]


def of_import(workspace: Workspace, number: int | None) -> Deletion:
    """What taking the import back would delete. With no number, the last import is meant."""
    if not (known := numbers(workspace)):
        raise UserError("This workspace has no import to take back.")
    with workspace.db.read() as session:
        return _survey(session, known[-1] if number is None else number, None)[0]


def of_target(workspace: Workspace, target_id: int) -> Deletion:
    with workspace.db.read() as session:
        return _survey(session, None, target_id)[0]


def _survey(session: Session, number: int | None, target_id: int | None) -> tuple[Deletion, list[Part]]:
    if number is not None:
        if (one := session.get(Import, number)) is None:
            raise UserError(f"There is no import {number}, or it was taken back already.")
        name, parts = f"import {number}, {one.name}", _parts_of_import(session, one)
        sizes = imports.sizes_of_all(session, [part.target_id for part in parts])
        held, old = sum(its.get(number, 0) for its in sizes.values()), not one.analyst
    else:
        if (target := session.get(Target, target_id)) is None:
            raise UserError("This target has been deleted already.")
        [everything] = deletion.parts(session, {target.id: matching.every(session, Extent([target.id]))})
        everything.whole = True
        name, parts, held, old = f"“{target.name}”", [everything], len(everything.rows), False
    served = runs.served(session)
    with_runs = [part for part in parts if part.target_id in served]
    for part in with_runs:
        if part.whole:
            part.runs = deletion.runs_of(session, part.target_id)
    names = {n: one.name for n, one in targets.by_id(session, [part.target_id for part in parts]).items()}
    labels = [(part.target_id, label, label.key.startswith(FILE)) for part in parts for label in part.labels]
    first = sorted(labels, key=lambda one: one[2])[:_LISTED]
    starts = texts.beginnings(session, [label.text_id for _, label, _ in first])
    rows = sum(len(part.rows) for part in parts)
    brought = [
        run
        for part in with_runs
        if number and (run := file_answers.brought_by(session, number, part.target_id))
    ]
    trained = {run.name: run for part in parts for run in part.runs if run.job_id and run not in brought}
    losing = {
        run.name
        for part in with_runs
        for run in external.every(session, part.target_id)
        if run in brought
        or run in part.runs
        or part.texts & answers.text_ids(session, run.id, part.target_id)
    }
    losers = {name: [part.target_id for part in parts if run in part.runs] for name, run in trained.items()}
    found = Deletion(
        number=number,
        target_id=target_id,
        name=name,
        rows=rows,
        staying=held - rows,
        elsewhere=deletion.kept_elsewhere(session, parts),
        old_format=old,
        labels=Counter((label.analyst, from_file) for _, label, from_file in labels),
        listed=[
            Lost(names[target], starts[label.text_id], label.stance, label.analyst, filed)
            for target, label, filed in first
        ],
        models=sorted(trained),
        shared_models=sorted(
            name for name, run in trained.items() if deletion.goes_on(session, run, losers[name])
        ),
        audits=[f"“{names[part.target_id]}”" for part in parts if part.first_audit_id and not part.whole],
        targets=[f"“{names[part.target_id]}”" for part in parts if part.whole and number is not None],
        label_ids=frozenset(label.id for _, label, _ in labels),
        answers_of=tuple(sorted(losing)),
    )
    return found, parts


def _parts_of_import(session: Session, one: Import) -> list[Part]:
    label_ids, audited = (
        imports.only_labels_of(session, one.id),
        imports.only_audit_labels_of(session, one.id),
    )
    served, made = runs.served(session), set(one.made_targets)
    brought = {n: run for n in served if (run := file_answers.brought_by(session, one.id, n))}
    ids = sorted({*imports.targets_of(session, one.id), *brought})
    parts = deletion.parts(session, imports.only_rows_of(session, ids, one.id), label_ids, audited)
    definitions, sizes = targets.definitions(session, ids), imports.sizes_of_all(session, ids)
    for part in parts:
        target_id = part.target_id
        if part.demoted or any(label.id in audited for label in part.labels):
            part.first_audit_id = audits.first_without_file(session, target_id, one.id)
        for run in external.every(session, target_id) if target_id in served else ():
            only_file = run is brought.get(target_id) and len(run.settings["files"]) == 1
            emptied = part.texts and answers.text_ids(session, run.id, target_id) <= part.texts
            if (only_file or emptied) and run not in part.runs:
                part.runs.append(run)
        part.whole = target_id in made and definitions[target_id].version == 1 and len(sizes[target_id]) == 1
    return parts


def carry_out(workspace: Workspace, shown: Deletion, analyst: str) -> list[str]:
    """Delete all or nothing. Nothing is deleted if a label or a model would go that was not shown."""
    with workspace.db.write() as session:
        found, parts = _survey(session, shown.number, shown.target_id)
        if not (found.label_ids <= shown.label_ids and set(found.models) <= set(shown.models)):
            raise UserError(
                "Nothing was deleted: more labels or models would go than were shown. Look again."
            )
        with deletion.deleting(session):
            regrouped = imports.let_go(session, found.number) if found.number else set()
            runs.retire_names(session)
            served = runs.served(session)
            for part in parts:
                if found.number and part.target_id in served:
                    file_answers.take_back(session, found.number, part.target_id)
                if not part.whole:
                    scope.forget_rows(session, part.target_id, part.rows)
            gone = deletion.remove(session, parts, analyst)
            copied = corpus.forget(session, deletion.sweep(session, parts))
        changed = [part.target_id for part in parts if not part.whole]
        scope.take_in(session, dict.fromkeys(changed), copied | regrouped)
        for target_id in changed:
            totals.sum_again(session, target_id)
    for name in gone:
        workspace.model_path(name).unlink(missing_ok=True)
    lingering = "The database could not be compacted, so its file may still hold pieces of the texts."
    return [*found.said("Deleted"), *[lingering] * (not workspace.db.compact())]
