"""Audits: the rows that each was drawn from, the order of its draw, and what analysts made of those rows.

An audit is drawn from the rows in scope. One that is excluded later keeps its place, and is passed over.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, case, delete, exists, func, null, select, update
from sqlalchemy.orm import Session

from db.corpus import targets
from db.corpus.row_cells import ROW_LANGUAGE
from db.corpus.statements import insert_all, select_in
from db.corpus.targets import IN_SCOPE
from db.labelling import labels
from db.labelling.resolution import EXCLUDED, Resolution, agreed
from db.modelling.text_weights import ITS_GROUP, ROW_PART, Size
from db.models import Audit, Draw, Label, Row, TargetRow, TargetText
from db.models.groups import Group
from db.models.imports import Import

_PAGE = 500


class Drawn(NamedTuple):
    place: int
    row_id: int
    text_id: int
    group_id: int | None
    part: float  # the row's part of its group
    time: float | None
    parts: list[float] | None
    state: str = "open"  # labelled, skipped, disputed, or open: not yet answered
    stance: str | None = None
    off_topic: bool = False
    label_id: int | None = None
    settled: bool = False  # its stance is that of a settlement between analysts
    changed_from: str | None = None  # the stance that the audit gave, if somebody has changed or removed it


class Timed(NamedTuple):
    time: float
    row_id: int
    parts: list[float]


def current(session: Session, target_id: int) -> Audit | None:
    """The newest audit, which is the one that counts."""
    query = select(Audit).where(Audit.target_id == target_id)
    return session.scalar(query.order_by(Audit.id.desc()).limit(1))


def having(session: Session, target_ids: Iterable[int]) -> set[int]:
    """Those of the targets that have an audit."""
    return set(session.scalars(select(Audit.target_id))).intersection(target_ids)


def first_without_file(session: Session, target_id: int, going: int) -> int | None:
    """The id of the first audit whose import is being taken back, or has been already."""
    staying = select(Import.id).where(Import.id != going)
    query = select(func.min(Audit.id)).where(Audit.target_id == target_id, Audit.import_id.is_not(None))
    return session.scalar(query.where(Audit.import_id.not_in(staying)))


def covers(audit: Audit) -> ColumnElement[bool]:
    """Selects the rows in `target_rows` that the audit was drawn from."""
    return (TargetRow.target_id == audit.target_id) & (TargetRow.first_audit_id <= audit.id)


def covers_any(session: Session, audit: Audit, collection_id: int) -> bool:
    query = select(Row.id).join(TargetRow).where(covers(audit), Row.collection_id == collection_id)
    return session.scalar(query.limit(1)) is not None


def _uncovered(target_id: int, without: Collection[int] = ()) -> list[ColumnElement[bool]]:
    """Rows in scope that no audit was drawn from. A row with no text has no stance, and is never drawn."""
    has_text = exists().where(TargetText.target_id == target_id, TargetText.text_id == TargetRow.text_id)
    which = [TargetRow.target_id == target_id, TargetRow.first_audit_id.is_(None), IN_SCOPE, has_text]
    if without:
        which.append(~exists().where(Row.id == TargetRow.row_id, Row.collection_id.in_(without)))
    return which


def _covers_all(session: Session, target_id: int) -> bool:
    """Whether the audit is known to cover every row in scope, which spares a search for others."""
    audit = current(session, target_id)
    return audit is not None and audit.whole_at == targets.corpus_version(session, target_id)


def later_rows(session: Session, target_id: int, without: Collection[int] = ()) -> int:
    """How many rows in scope the current audit was not drawn from, leaving out those of some collections."""
    if _covers_all(session, target_id):
        return 0
    query = select(func.count()).select_from(TargetRow).where(*_uncovered(target_id, without))
    return session.scalar(query) or 0


def has_later_rows(session: Session, target_id: int) -> bool:
    query = select(TargetRow.row_id).where(*_uncovered(target_id)).limit(1)
    return not _covers_all(session, target_id) and session.scalar(query) is not None


def later_texts(session: Session, target_id: int) -> dict[int, Size]:
    """The rows and groups that the current audit was not drawn from, counted for each text."""
    if _covers_all(session, target_id):
        return {}
    query = select(TargetRow.text_id, func.count(), func.sum(ROW_PART)).outerjoin(Group, ITS_GROUP)
    found = session.execute(query.where(*_uncovered(target_id)).group_by(TargetRow.text_id))
    return {text_id: Size(rows, groups) for text_id, rows, groups in found}


def in_scope(session: Session, target_id: int, row_ids: Collection[int]) -> set[int]:
    query = select(TargetRow.row_id).where(TargetRow.target_id == target_id, IN_SCOPE)
    return {row.row_id for row in select_in(session, query, TargetRow.row_id, row_ids)}


def uncover_excluded(session: Session, audit: Audit) -> None:
    """Take the excluded rows out of the audit, as an imported sample may not have been drawn from them."""
    change = update(TargetRow).where(covers(audit), ~IN_SCOPE).values(first_audit_id=None)
    audit.rows -= session.connection().execute(change).rowcount


def add(session: Session, target_id: int, seed: int, analyst: str, without: Collection[int] = ()) -> Audit:
    """A new audit of the target's rows, except those of some collections. Nothing is drawn yet."""
    earlier = current(session, target_id)
    audit = Audit(target_id=target_id, seed=seed, analyst=analyst, rows=0)
    audit.whole_at = None if without else targets.corpus_version(session, target_id)
    session.add(audit)
    session.flush()
    mark = update(TargetRow).where(*_uncovered(target_id, without)).values(first_audit_id=audit.id)
    audit.rows = session.connection().execute(mark).rowcount + (earlier.rows if earlier else 0)
    return audit


def frame(session: Session, audit: Audit, *, only_new: bool = False) -> Iterator[tuple[int, str]]:
    """The id and stem of each row that the audit covers, or that no earlier audit did."""
    query = select(Row.id, Row.stem).join(TargetRow).where(covers(audit))
    if only_new:
        query = query.where(TargetRow.first_audit_id == audit.id)
    return iter(session.execute(query.execution_options(yield_per=5000)))


def draw_candidates(session: Session, audit: Audit, *, columns: bool, languages: bool) -> Iterator[Any]:
    """Each row that the audit covers, with what oversampling may ask of it."""
    # The rows of a campaign that is wholly excluded must not pass for lone texts.
    part = case((Group.rows == 0, 0.0), else_=ROW_PART)
    query = (
        select(TargetRow.row_id, TargetRow.first_audit_id, IN_SCOPE.label("in_scope"), TargetRow.group_id)
        .add_columns(part.label("part"), (TargetRow.extra if columns else null()).label("extra"))
        .add_columns((ROW_LANGUAGE if languages else null()).label("language"))
        .select_from(TargetRow)
        .outerjoin(Group, ITS_GROUP)
        .where(covers(audit))
    )
    return iter(session.execute(query.order_by(TargetRow.row_id).execution_options(yield_per=5000)))


def draw(session: Session, audit: Audit, row_ids: Sequence[int]) -> None:
    draws = ({"audit_id": audit.id, "place": place, "row_id": row_id} for place, row_id in enumerate(row_ids))
    insert_all(session, Draw, draws)


def replace_draws(session: Session, audit: Audit, order: Iterable[Timed]) -> None:
    session.execute(delete(Draw).where(Draw.audit_id == audit.id))
    draws = ({"audit_id": audit.id, "place": place, **one._asdict()} for place, one in enumerate(order))
    insert_all(session, Draw, draws)


def order(session: Session, audit: Audit) -> list[int]:
    return list(session.scalars(select(Draw.row_id).where(Draw.audit_id == audit.id).order_by(Draw.place)))


def stored_draws(session: Session, audit: Audit) -> Sequence[Any]:
    """The audit's draws in their order, in scope or not. A simple random order has no times or parts."""
    query = select(Draw.time, Draw.row_id, Draw.parts).where(Draw.audit_id == audit.id)
    return session.execute(query.order_by(Draw.place)).all()


def places(session: Session, audit: Audit, after: int, limit: int = _PAGE) -> list[Drawn]:
    """The next drawn rows in scope, without their answers."""
    its_row = and_(TargetRow.target_id == audit.target_id, TargetRow.row_id == Draw.row_id)
    query = (
        select(Draw.place, Draw.row_id, TargetRow.text_id, TargetRow.group_id, ROW_PART)
        .add_columns(Draw.time, Draw.parts)
        .select_from(Draw)
        # An outer join makes the database start from the draws, and not from every row.
        .outerjoin(TargetRow, its_row)
        .outerjoin(Group, ITS_GROUP)
        .where(Draw.audit_id == audit.id, Draw.place > after, IN_SCOPE)
    )
    return [Drawn(*row) for row in session.execute(query.order_by(Draw.place).limit(limit))]


def drawn(session: Session, audit: Audit) -> Iterator[Drawn]:
    """Every drawn row in scope in its order, fetched only as far as it is read."""
    after = -1
    while page := places(session, audit, after):
        resolved = labels.resolutions(session, audit.target_id, {row.text_id for row in page})
        for row in page:
            yield _answered(row, resolved[row.text_id])
        after = page[-1].place


def sample(session: Session, audit: Audit) -> list[Drawn]:
    """The rows that count: all before the first unanswered one, so that nobody chose which they are."""
    return list(takewhile(lambda row: row.state != "open", drawn(session, audit)))


def _answered(row: Drawn, resolved: Resolution) -> Drawn:
    """The row with its answer. A label from outside the audit is none, as a suggestion may have swayed it."""
    firsts = [resolved.audited[row_id] for row_id in (None, row.row_id) if row_id in resolved.audited]
    if not firsts:
        return row._replace(state="skipped" if resolved.audit_skipped else "open")
    first, given = min(firsts).stance, resolved.of_row(row.row_id)
    if not any(label.source == "analyst" for label in given):
        return row._replace(state="skipped", changed_from=first)
    if (label := agreed(given)) is None:
        return row._replace(state="disputed")
    settled = label.picked == "settle"
    return row._replace(
        state="labelled",
        stance=label.stance,
        off_topic=label.off_topic,
        label_id=label.id,
        settled=settled,
        changed_from=None if settled or label.stance == first else first,
    )


def labelled_texts(session: Session, target_id: int) -> set[int]:
    """The texts in scope that any audit has labelled."""
    picked = select(Label.text_id).where(Label.target_id == target_id, Label.picked == "audit")
    query = select(TargetText.text_id).where(TargetText.target_id == target_id, TargetText.audit)
    return set(session.scalars(query.where(TargetText.text_id.in_(picked), TargetText.state != EXCLUDED)))
