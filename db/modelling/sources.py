"""The labels of other targets, which a target can learn from."""

from collections import Counter
from collections.abc import Collection
from typing import Any
from zlib import crc32

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from db import facts
from db.corpus import texts
from db.corpus.texts import COPIES_THAT_COUNT, Item
from db.engine.connection import Query
from db.labelling.resolution import GROUP
from db.models import Definition, Label, Target, TargetText
from db.models.groups import Copy


def _labelled(*columns: object) -> Query:
    """Settled labels of targets that are not archived. A group's label counts once."""
    active = select(Target.id).where(Target.archived.is_(False))
    query = select(*columns)  # type: ignore[call-overload]
    spread = exists().where(Label.id == TargetText.label_id, Label.picked == GROUP)
    once = ~TargetText.behind | ~spread
    return query.where(TargetText.target_id.in_(active), TargetText.state == "labelled", once)


def counts(session: Session) -> dict[int, int]:
    """Labelled texts, for each target that has any."""
    query = _labelled(TargetText.target_id, func.count()).group_by(TargetText.target_id)
    return dict(session.execute(query.order_by(TargetText.target_id)).all())


def _refusals(target_id: int) -> str:
    return f"not sources of {target_id}"


def refused(session: Session, target_id: int) -> list[int]:
    """The targets that the analyst does not want this one to learn from."""
    return list(facts.get(session, _refusals(target_id), []))


def refuse(session: Session, target_id: int, others: Collection[int]) -> None:
    facts.put(session, _refusals(target_id), sorted(others))


def usable(session: Session, target_id: int) -> set[int]:
    return counts(session).keys() - {target_id, *refused(session, target_id)}


def at_least(session: Session, count: int, *, besides: int) -> bool:
    """Whether a target's sources have so many labels together."""
    others = TargetText.target_id.not_in([besides, *refused(session, besides)])
    return len(session.scalars(_labelled(TargetText.text_id).where(others).limit(count)).all()) == count


def having(session: Session, count: int, target_ids: Collection[int]) -> set[int]:
    """Those of the targets for which `at_least` holds."""
    doubtful = set(target_ids)
    if len(doubtful) > count:
        # Any such labels settle it for every target that neither owns one of them nor refuses a source.
        owners = session.scalars(_labelled(TargetText.target_id).limit(count)).all()
        if len(owners) < count:
            return set()
        refusing = facts.get_all(session, map(_refusals, target_ids))
        doubtful = {n for n in target_ids if n in owners or _refusals(n) in refusing}
    return {n for n in target_ids if n not in doubtful or at_least(session, count, besides=n)}


def version(session: Session, *, besides: int, sets: int | None = None) -> tuple[int, ...]:
    """Changes whenever the other targets' labels, scope or hypotheses, or the choice of them, may have.

    With a number of `sets`, the others are those whose ids leave another remainder than this target's.
    """

    def is_other(target_id: Any) -> ColumnElement[bool]:
        return target_id % sets != besides % sets if sets else target_id != besides

    newest = select(Label.id).where(is_other(Label.target_id), Label.action != "skip")
    definition = select(func.max(Definition.id)).where(is_other(Definition.target_id))
    archived = select(Target.id).where(Target.archived.is_(True))
    label_id = session.scalar(newest.order_by(Label.id.desc()).limit(1))
    left_out = sorted({*session.scalars(archived), *refused(session, besides)})
    labelled = select(Target.id, Target.corpus_version).where(exists().where(Label.target_id == Target.id))
    corpora = session.execute(
        labelled.where(is_other(Target.id), Target.id.not_in(left_out)).order_by(Target.id)
    )
    scopes = crc32(str([tuple(corpus) for corpus in corpora]).encode())
    return label_id or 0, session.scalar(definition) or 0, scopes, *left_out


def sample(session: Session, target_ids: Collection[int], limit: int) -> dict[int, list[Item]]:
    """Labelled texts by target: as many from each as the limit allows, in each one's fixed random order."""
    turn = func.row_number().over(partition_by=TargetText.target_id, order_by=TargetText.shuffle)
    query = _labelled(TargetText.target_id, TargetText.text_id, Copy.first_id)
    query = query.outerjoin(Copy, Copy.text_id == TargetText.text_id).order_by(turn, TargetText.shuffle)
    copies: Counter[tuple[int, int]] = Counter()
    wanted, chosen, size = set(target_ids), dict[int, list[int]](), 0
    for target_id, text_id, first_id in session.execute(query.order_by(TargetText.target_id)):
        if target_id in wanted and size < limit:
            copies[target_id, first_id or text_id] += 1
            if copies[target_id, first_id or text_id] > COPIES_THAT_COUNT:
                continue
            chosen.setdefault(target_id, []).append(text_id)
            size += 1
    return texts.all_in_order(session, dict(sorted(chosen.items())))
