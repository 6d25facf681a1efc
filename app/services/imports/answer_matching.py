"""Finding the rows that a file's answers are about, and refusing a file that would be misread."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cells import listed, quoted
from app.files.records import Record, read_records
from app.models import external
from app.services.imports.import_plan import Plan, routed_records
from app.storage.workspace import Workspace
from db.corpus import rows, targets


def by_id(session: Session, plan: Plan) -> Iterator[tuple[int, list[tuple[Record, int]]]]:
    """For a file with no texts: each target's id, with the records whose ids it has, and their texts' ids."""
    wanted: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in read_records(plan.table, plan.mapping):
        for name in plan.routes.get(targets.fold(record.target), ()):
            wanted[name][record.id].append(record)
    owners: dict[str, str] = {}
    for name, records in wanted.items():
        named = targets.named(session, name) if name else None
        if name and not named:
            raise UserError(f"There is no target “{name}”, and {plan.table.name} has no texts to make it of.")
        for target in [named] if named else targets.every(session):
            found: dict[str, int] = {}
            for file_id, text_id in rows.file_ids(session, target.id):
                if file_id not in records:
                    continue
                first = records[file_id][0]
                if file_id in found:
                    raise _ambiguous(plan, first, "two texts. Add a column of texts to the file.")
                if not name and owners.setdefault(file_id, target.name) != target.name:
                    both = listed([owners[file_id], target.name])
                    raise _ambiguous(plan, first, f"the targets {both}. Name one with --target.")
                found[file_id] = text_id
            if found:
                yield target.id, [(one, n) for file_id, n in found.items() for one in records[file_id]]


def _ambiguous(plan: Plan, record: Record, owners: str) -> UserError:
    return UserError(f"{plan.table.where(record.line)}: the id {quoted(record.id)} belongs to {owners}")


def known_by_id(workspace: Workspace, plan: Plan) -> int:
    """How many of the file's answers have the id of a row."""
    with workspace.db.read() as session:
        return sum(bool(record.answer) for _, placed in by_id(session, plan) for record, _ in placed)


def refuse_other_texts(session: Session, plan: Plan, ids: Mapping[str, int]) -> None:
    """Known ids with unknown texts would come in as new rows, and every share would count them twice."""
    given: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for _, record, names in routed_records(plan):
        for name in names if record.id else ():
            given[name][record.id] = hash(record.text), hash(record.original)
    for name, bodies in given.items():
        held: set[str] = set()
        known: set[int] = set()
        for row in rows.as_imported(session, ids[name]):
            held.add(row.file_id)
            known.update(hash(body) for body in (row.body, row.original) if body is not None)
        if changed := sorted(
            file_id for file_id in held & bodies.keys() if known.isdisjoint(bodies[file_id])
        ):
            raise UserError(
                f"{plan.table.name} gives other texts than “{name}” has to the ids {listed(changed, 3)}. To "
                'match its rows by their ids alone, choose no text column (--text-column ""). If they are '
                "new rows, import them first, with no label column."
            )


def refuse_as_labels(session: Session, plan: Plan) -> None:
    """An export that has lost its source column still names the external model that gave its stances."""
    columns = [column.casefold() for column in plan.table.columns]
    if plan.is_export or str(plan.mapping.label).casefold() != "stance" or "model" not in columns:
        return
    named = {cells[columns.index("model")] for cells in plan.table.sample}
    if theirs := sorted(named & external.names(session)):
        raise UserError(
            f"The stances in {plan.table.name} seem to be those of {theirs[0]}, and no person's labels. "
            "Import them as a model's predictions (--predictions NAME), or remove the column “model”."
        )
