"""Which of a target's rows are in scope, and what follows from that."""

from collections.abc import Mapping

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from db.corpus import groups
from db.corpus.statements import update_all
from db.corpus.targets import IN_SCOPE
from db.labelling import labels
from db.labelling.resolution import EXCLUDED
from db.modelling import totals
from db.models import Target, TargetRow, TargetText
from db.models.groups import Exclusion


def rules(session: Session, target_id: int) -> list[Exclusion]:
    query = select(Exclusion).where(Exclusion.target_id == target_id)
    return list(session.scalars(query.order_by(Exclusion.id)))


def mark(session: Session, target_id: int, excluded: Mapping[int, int]) -> None:
    """Exclude these rows and no others. `excluded` gives the id of the rule that excludes each."""
    query = select(TargetRow.row_id, TargetRow.exclusion_id)
    query = query.where(TargetRow.target_id == target_id, TargetRow.exclusion_id.is_not(None))
    held = dict(session.execute(query).all())
    changes = [(n, excluded.get(n)) for n in sorted(held.keys() | excluded) if held.get(n) != excluded.get(n)]
    update_all(session, TargetRow, ["exclusion_id"], ((target_id, *one) for one in changes))


def settle(session: Session, target_id: int) -> None:
    """Bring all that is derived from a target's rows, groups and scope up to date."""
    target = session.get_one(Target, target_id)
    counts = select(func.count(), func.count(TargetRow.exclusion_id)).where(TargetRow.target_id == target_id)
    rows, excluded = session.execute(counts).one()
    scoped = bool(excluded or target.excluded_rows)
    if scoped:
        _settle_texts(session, target_id)
    surplus = groups.summarise(session, target_id)
    characters, repeats = (func.coalesce(func.sum(n), 0) for n in (TargetText.length, TargetText.repeats))
    sizes = select(func.count(), characters, repeats)
    target.texts, target.characters, target.text_rows = session.execute(
        sizes.where(TargetText.target_id == target_id, TargetText.state != EXCLUDED)
    ).one()
    target.groups = target.texts + surplus
    target.rows, target.excluded_rows = rows - excluded, excluded
    target.corpus_version = (target.corpus_version or 0) + 1
    if scoped:
        totals.sum_again(session, target_id)


def _settle_texts(session: Session, target_id: int) -> None:
    """A text stays in scope while any of its rows does."""
    its_rows = exists().where(TargetRow.target_id == target_id, TargetRow.text_id == TargetText.text_id)
    wanted = its_rows.where(IN_SCOPE)
    change = update(TargetText).where(TargetText.target_id == target_id)
    session.connection().execute(change.where(TargetText.state != EXCLUDED, ~wanted).values(state=EXCLUDED))
    back = change.where(TargetText.state == EXCLUDED, wanted).values(state="open")
    returned = set(session.connection().scalars(back.returning(TargetText.text_id)))
    labels.refresh(session, target_id, returned.intersection(labels.touched(session, target_id)))
