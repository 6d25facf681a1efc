"""Which rows and labels each import holds. One stays in the workspace for as long as any import holds it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, insert, literal, select
from sqlalchemy.orm import Session

from db import ids
from db.batches import batches
from db.labels import FILE
from db.models import Label, Row, Target, TargetRow, Text
from db.models.imports import Import, ImportLabel, ImportRow
from db.rows import GROUP, StoredRow
from db.teams import IN_FORCE


def add(session: Session, name: str, analyst: str) -> Import:
    made = Import(id=next(ids.unused(session, Import)), name=name, analyst=analyst)
    session.add(made)
    session.flush()
    return made


def batch_of(import_id: int) -> str:
    """That of the labels which the import was the first to bring."""
    return f"{FILE}{import_id}"


def of(target_id: int, import_id: int) -> ColumnElement[bool]:
    return (ImportRow.target_id == target_id) & (ImportRow.import_id == import_id)


def hold_rows(session: Session, import_id: int, target_id: int, stored: Sequence[StoredRow]) -> None:
    # A file may give a row twice.
    query = select(ImportRow.row_id).where(of(target_id, import_id))
    held = set(session.scalars(query.where(ImportRow.row_id.in_([r.row_id for r in stored if not r.added]))))
    fresh = {row.row_id: row for row in reversed(stored) if row.row_id not in held}
    key = {"target_id": target_id, "import_id": import_id}
    rows = [key | {"row_id": n, "replaced": fresh[n].replaced or None} for n in sorted(fresh)]
    if rows:
        session.connection().execute(insert(ImportRow), rows)


def hold_shared(session: Session, import_id: int, target_id: int, *which: ColumnElement[bool]) -> None:
    """Those of `target_rows`, which are another target's."""
    rows = select(literal(target_id), literal(import_id), TargetRow.row_id).where(*which)
    session.execute(insert(ImportRow).from_select(["target_id", "import_id", "row_id"], rows))


def hold_labels(session: Session, import_id: int, known: Iterable[int]) -> None:
    """The import's own batch, and the labels of earlier files that it gives again."""
    query = select(literal(import_id), Label.id).where(Label.action == "label")
    own = [Label.batch == batch_of(import_id)]
    again = (Label.id.in_(batch) & Label.key.startswith(FILE) for batch in batches(set(known)))
    for which in (*own, *again):
        session.execute(insert(ImportLabel).from_select(["import_id", "label_id"], query.where(which)))


def every(session: Session) -> list[Import]:
    return list(session.scalars(select(Import).order_by(Import.id)))


def sizes(session: Session, target_id: int) -> dict[int, int]:
    """How many of the target's rows each import holds, the newest first."""
    query = select(ImportRow.import_id, func.count()).where(ImportRow.target_id == target_id)
    return dict(
        session.execute(query.group_by(ImportRow.import_id).order_by(ImportRow.import_id.desc())).all()
    )


def targets_of(session: Session, import_id: int) -> list[int]:
    holds = exists().where(ImportRow.target_id == Target.id, ImportRow.import_id == import_id)
    return list(session.scalars(select(Target.id).where(holds).order_by(Target.id)))


def label_counts(session: Session) -> Counter[int]:
    query = select(ImportLabel.import_id, func.count()).group_by(ImportLabel.import_id)
    return Counter(dict(session.execute(query).all()))


def rows_of(session: Session, target_id: int, import_id: int) -> set[int]:
    return set(session.scalars(select(ImportRow.row_id).where(of(target_id, import_id))))


def only_rows_of(session: Session, target_id: int, import_id: int) -> set[int]:
    """Those that no other import holds."""
    others = select(ImportRow.row_id).where(
        ImportRow.target_id == target_id, ImportRow.import_id != import_id
    )
    return rows_of(session, target_id, import_id).difference(session.scalars(others))


def only_labels_of(session: Session, import_id: int) -> set[int]:
    held = select(ImportLabel.label_id)
    own = set(session.scalars(held.where(ImportLabel.import_id == import_id)))
    return own and own.difference(session.scalars(held.where(ImportLabel.import_id != import_id)))


def labels_given(session: Session, target_id: int) -> Iterator[Any]:
    """Each import's labels for the target, with the digests of their texts."""
    query = (
        select(ImportLabel.import_id, Label.analyst, Text.digest, Label.stance)
        .join(Label, Label.id == ImportLabel.label_id)
        .join(Text, Text.id == Label.text_id)
        .where(Label.target_id == target_id, IN_FORCE)
    )
    return iter(session.execute(query.execution_options(yield_per=5000)))


def let_go(session: Session, import_id: int) -> set[int]:
    """Forget what the import holds, and put back the cells that it changed. Returns the regrouped texts.

    A later import that gives the row the same column takes the change over, and so keeps it.
    """
    later = {one.id: set(one.columns) for one in every(session) if one.id > import_id}
    regrouped = set()
    for target_id in targets_of(session, import_id):
        query = select(ImportRow.row_id, ImportRow.replaced).where(of(target_id, import_id))
        for batch in batches(session.execute(query.where(ImportRow.replaced.is_not(None))).all()):
            row_ids = [row_id for row_id, _ in batch]
            holders = select(ImportRow).where(
                ImportRow.target_id == target_id, ImportRow.import_id.in_(later)
            )
            heirs = {
                (h.import_id, h.row_id): h
                for h in session.scalars(holders.where(ImportRow.row_id.in_(row_ids)))
            }
            held = (
                select(TargetRow, Row).join(Row).where(TargetRow.target_id == target_id, Row.id.in_(row_ids))
            )
            rows = {row.id: (cells, row) for cells, row in session.execute(held)}
            for row_id, replaced in batch:
                cells, row = rows[row_id]
                for column, before in (replaced or {}).items():
                    giving = (heirs.get((n, row_id)) for n, columns in later.items() if column in columns)
                    if heir := next(filter(None, giving), None):
                        heir.replaced = (heir.replaced or {}) | {column: before}
                    elif column == GROUP:
                        row.group_name = str(before)
                        regrouped.add(row.text_id)
                    else:
                        cells.extra = {name: cell for name, cell in cells.extra.items() if name != column}
            session.flush()
        session.connection().execute(delete(ImportRow).where(of(target_id, import_id)))
    return regrouped
