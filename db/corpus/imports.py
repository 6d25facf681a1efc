"""Which rows and labels each import holds. Each stays in the workspace for as long as any import holds it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, insert, literal, select
from sqlalchemy.orm import Session, aliased

from db.corpus.rows import GROUP, StoredRow, compare_cells
from db.corpus.statements import insert_all, select_in, select_pairs
from db.engine import ids
from db.engine.batches import batches
from db.labelling.labels import FILE
from db.labelling.teams import IN_FORCE
from db.models import Label, Row, Target, TargetRow, TargetText, Text
from db.models.imports import Import, ImportLabel, ImportRow

_Other = aliased(TargetRow)
_Columns = dict[int, set[str]]  # the columns of each import's file


def add(session: Session, name: str, analyst: str) -> Import:
    made = Import(id=next(ids.unused(session, Import)), name=name, analyst=analyst)
    session.add(made)
    session.flush()
    return made


def batch_of(import_id: int) -> str:
    """The batch of the labels that this import was the first to bring."""
    return f"{FILE}{import_id}"


def hold_rows(session: Session, import_id: int, stored: Mapping[int, Sequence[StoredRow]]) -> None:
    """`stored` has the rows by target."""
    # A file may give a row twice, and the first time counts.
    fresh = {(target_id, row.row_id): row for target_id, rows in stored.items() for row in reversed(rows)}
    held = select(ImportRow.target_id, ImportRow.row_id).where(ImportRow.import_id == import_id)
    for row in list(select_pairs(session, held, (pair for pair, row in fresh.items() if not row.added))):
        del fresh[row[:]]
    rows = [
        {"target_id": target_id, "import_id": import_id, "row_id": row_id}
        | {"replaced": row.replaced or None, "differing": row.differing or None}
        for (target_id, row_id), row in sorted(fresh.items())
    ]
    insert_all(session, ImportRow, rows)


def hold_shared(session: Session, import_id: int, target_id: int, *which: ColumnElement[bool]) -> None:
    """Have the import hold, for its own target, the chosen rows of another target."""
    rows = select(literal(target_id), literal(import_id), TargetRow.row_id).where(*which)
    session.execute(insert(ImportRow).from_select(["target_id", "import_id", "row_id"], rows))


def hold_labels(session: Session, import_id: int, known: Iterable[int]) -> None:
    """Have the import hold its own batch of labels, and the `known` ones that earlier files gave too."""
    query = select(literal(import_id), Label.id)
    again = (Label.id.in_(batch) & Label.key.startswith(FILE) for batch in batches(set(known)))
    for which in (Label.batch == batch_of(import_id), *again):
        session.execute(insert(ImportLabel).from_select(["import_id", "label_id"], query.where(which)))


def skips(session: Session, target_id: int) -> dict[int, int]:
    """For each row that an audit's file left blank, the id of the skip that was stored."""
    its = Label.target_id == target_id, Label.action == "skip", Label.row_id.is_not(None), IN_FORCE
    return {row_id: n for row_id, n in session.execute(select(Label.row_id, Label.id).where(*its)) if row_id}


def recognised_for(session: Session, digest: str) -> int | None:
    """A target for which the file with this digest was imported, and took the ids of earlier rows."""
    number = session.scalar(select(func.max(Import.id)).where(Import.digest == digest))
    return targets_of(session, number)[0] if number else None


def every(session: Session) -> list[Import]:
    return list(session.scalars(select(Import).order_by(Import.id)))


def sizes(session: Session, target_id: int) -> dict[int, int]:
    """How many of the target's rows each import holds, the newest first."""
    return sizes_of_all(session, [target_id])[target_id]


def sizes_of_all(session: Session, target_ids: Iterable[int]) -> dict[int, dict[int, int]]:
    """The same for each of several targets."""
    found: dict[int, dict[int, int]] = {target_id: {} for target_id in target_ids}
    query = select(ImportRow.target_id, ImportRow.import_id, func.count())
    query = query.group_by(ImportRow.target_id, ImportRow.import_id)
    for target_id, import_id, size in sorted(
        select_in(session, query, ImportRow.target_id, found), reverse=True
    ):
        found[target_id][import_id] = size
    return found


def with_rows(session: Session, target_ids: Iterable[int]) -> set[int]:
    """Those of the targets for which any import holds a row."""
    query = select(Target.id).where(exists().where(ImportRow.target_id == Target.id))
    return {target_id for (target_id,) in select_in(session, query, Target.id, target_ids)}


def has_texts(session: Session, target_id: int, import_id: int, count: int) -> bool:
    """Whether the import holds at least so many rows of the target that have a text."""
    its_row = TargetRow.target_id == target_id, TargetRow.row_id == ImportRow.row_id
    its_text = TargetText.target_id == target_id, TargetText.text_id == TargetRow.text_id
    # Subqueries make the database start from the import's rows, and stop once it has enough.
    worded = exists().where(*its_row, exists().where(*its_text).correlate(TargetRow))
    query = select(ImportRow.row_id).where(ImportRow.target_id == target_id, ImportRow.import_id == import_id)
    return session.scalar(query.where(worded).offset(count - 1).limit(1)) is not None


def targets_of(session: Session, import_id: int) -> list[int]:
    holds = exists().where(ImportRow.target_id == Target.id, ImportRow.import_id == import_id)
    return list(session.scalars(select(Target.id).where(holds).order_by(Target.id)))


def label_counts(session: Session) -> Counter[int]:
    query = select(ImportLabel.import_id, func.count()).join(Label, Label.id == ImportLabel.label_id)
    query = query.where(Label.action == "label").group_by(ImportLabel.import_id)
    return Counter(dict(session.execute(query).all()))


def rows_of(session: Session, target_id: int, import_id: int) -> set[int]:
    return _rows_held(session, target_id, ImportRow.import_id == import_id)


def only_rows_of(session: Session, target_ids: Iterable[int], import_id: int) -> dict[int, set[int]]:
    """For each target, the import's rows that no other import holds."""
    found: dict[int, set[int]] = {target_id: set() for target_id in target_ids}
    held = select(ImportRow.target_id, ImportRow.row_id).execution_options(yield_per=5000)
    for target_id, row_id in select_in(
        session, held.where(ImportRow.import_id == import_id), ImportRow.target_id, found
    ):
        found[target_id].add(row_id)
    for target_id, row_id in select_in(
        session, held.where(ImportRow.import_id != import_id), ImportRow.target_id, found
    ):
        found[target_id].discard(row_id)
    return found


def only_labels_of(session: Session, import_id: int) -> set[int]:
    held = select(ImportLabel.label_id)
    own = set(session.scalars(held.where(ImportLabel.import_id == import_id)))
    return own and own.difference(session.scalars(held.where(ImportLabel.import_id != import_id)))


def only_audit_labels_of(session: Session, import_id: int) -> set[int]:
    """The import's audit labels that no other audit's file holds."""
    held = select(ImportLabel.label_id).join(Import, Import.id == ImportLabel.import_id).where(Import.audit)
    own = held.join(Label, Label.id == ImportLabel.label_id).where(Label.picked == "audit")
    others = session.scalars(held.where(Import.id != import_id))
    return set(session.scalars(own.where(Import.id == import_id))).difference(others)


def labels_given(session: Session, target_id: int) -> Iterator[Any]:
    """Each import's labels for the target, with the digests of their texts."""
    query = (
        select(ImportLabel.import_id, Label.analyst, Text.id, Text.digest, Label.stance)
        .join(Label, Label.id == ImportLabel.label_id)
        .join(Text, Text.id == Label.text_id)
        .where(Label.target_id == target_id, Label.action == "label", IN_FORCE)
    )
    return iter(session.execute(query.execution_options(yield_per=5000)))


def let_go(session: Session, import_id: int) -> set[int]:
    """Forget what the import holds, and take its cells from rows that stay. Returns the regrouped texts."""
    columns = {one.id: set(one.columns) for one in every(session)}
    regrouped, holding = set(), sizes_of_all(session, targets_of(session, import_id))
    for target_id in (target_id for target_id, its in holding.items() if len(its) > 1):
        # Naming every import lets the database look each row up by its key.
        its = ImportRow.target_id == target_id, ImportRow.import_id.in_(holding[target_id])
        for batch in batches(sorted(_staying_with_cells(session, target_id, import_id))):
            holders: dict[int, list[ImportRow]] = defaultdict(list)
            query = select(ImportRow).where(*its, ImportRow.row_id.in_(batch)).order_by(ImportRow.import_id)
            for holder in session.scalars(query):
                holders[holder.row_id].append(holder)
            shared = exists().where(_Other.row_id == Row.id, _Other.target_id != target_id)
            held = select(TargetRow, Row, shared).join(Row, Row.id == TargetRow.row_id)
            held = held.where(TargetRow.target_id == target_id, Row.id.in_(batch))
            for cells, row, elsewhere in session.execute(held):
                group = row.group_name
                _restore_cells(import_id, holders[row.id], columns, cells)
                _restore_group(import_id, holders[row.id], columns, row, elsewhere)
                if row.group_name != group:
                    regrouped.add(row.text_id)
            session.flush()
    for batch in batches(holding):
        own = ImportRow.target_id.in_(batch), ImportRow.import_id == import_id
        session.connection().execute(delete(ImportRow).where(*own))
    return regrouped


def _staying_with_cells(session: Session, target_id: int, import_id: int) -> set[int]:
    """The rows that another import holds too, and that this one has brought or changed."""
    earlier = _rows_held(session, target_id, ImportRow.import_id < import_id)
    later = _rows_held(session, target_id, ImportRow.import_id > import_id)
    own = ImportRow.import_id == import_id
    changed = _rows_held(session, target_id, own, ImportRow.replaced.is_not(None))
    return (changed & earlier) | ((later - earlier) & _rows_held(session, target_id, own))


def _restore_cells(going: int, holders: list[ImportRow], columns: _Columns, row: TargetRow) -> None:
    """Work out the row's cells again from the imports that stay, in the order in which they came."""
    added = {name for holder in holders[1:] for name in holder.replaced or ()}
    extra: dict[str, str] | None = None
    for holder in (one for one in holders if one.import_id != going):
        its = row.extra.keys() - added if holder is holders[0] else columns[holder.import_id]
        cells = {name: cell for name, cell in (row.extra | (holder.differing or {})).items() if name in its}
        extra = cells if extra is None else extra
        news, differing = compare_cells(extra, cells)
        group = {name: before for name, before in (holder.replaced or {}).items() if name == GROUP}
        holder.replaced, holder.differing = dict.fromkeys(news) | group or None, differing or None
        extra = extra | news
    row.extra = extra or {}


def _restore_group(going: int, holders: list[ImportRow], columns: _Columns, row: Row, shared: bool) -> None:
    """The row goes back to the group that it had before, unless a later import has groups too."""
    place = [holder.import_id for holder in holders].index(going)
    first = "" if not place and GROUP in columns[going] and not shared else None
    if (before := (holders[place].replaced or {}).get(GROUP, first)) is None:
        return
    if heir := next((one for one in holders[place + 1 :] if GROUP in columns[one.import_id]), None):
        heir.replaced = (heir.replaced or {}) | {GROUP: before}
    else:
        row.group_name = before


def _rows_held(session: Session, target_id: int, *which: ColumnElement[bool]) -> set[int]:
    return set(session.scalars(select(ImportRow.row_id).where(ImportRow.target_id == target_id, *which)))
