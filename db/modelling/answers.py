"""What external models have answered. A text's newest usable answer is also its prediction."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from sqlalchemy import ColumnElement, delete, exists, func, select
from sqlalchemy.orm import Session

from db.corpus.statements import insert_all, select_in
from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.modelling import predictions, totals
from db.modelling.text_weights import out_of_turn, predicted
from db.models import Answer, Prediction, TargetText

# The three probabilities, or None for a reply that was of no use.
Given = Mapping[int, Sequence[float] | None]

_PROBABILITIES = (Answer.p_favor, Answer.p_against, Answer.p_none)


def _of(run_id: int, target_id: int) -> tuple[ColumnElement[bool], ...]:
    return Answer.run_id == run_id, Answer.target_id == target_id


def keep(session: Session, run_id: int, target_id: int, given: Given, batch: int = 0) -> None:
    """For a run that is to learn from these. They are not its predictions."""
    key, names = {"run_id": run_id, "target_id": target_id, "batch": batch}, [p.key for p in _PROBABILITIES]
    rows = (
        key | {"text_id": text_id} | dict(zip_longest(names, said or ())) for text_id, said in given.items()
    )
    insert_all(session, Answer, rows)


def add(session: Session, run_id: int, target_id: int, given: Given, batch: int) -> None:
    keep(session, run_id, target_id, given, batch)
    usable = {text_id: said for text_id, said in given.items() if said}
    predictions.put(session, run_id, target_id, list(usable), usable.values())


def kept(session: Session, run_id: int, target_id: int) -> dict[int, list[float]]:
    """But for the texts on which a person has rejected a pseudo-label since."""
    its_text = (TargetText.target_id == target_id) & (TargetText.text_id == Answer.text_id)
    query: Query = select(Answer.text_id, *_PROBABILITIES).join(TargetText, its_text)
    query = query.where(*_of(run_id, target_id), TargetText.rejected.is_(None))
    return {text_id: said for text_id, *said in session.execute(query)}


def withdraw(session: Session, run_id: int, target_id: int, batch: int) -> None:
    """Its texts get back the answers that they had before."""
    its = *_of(run_id, target_id), Answer.batch == batch
    changed = list(session.scalars(select(Answer.text_id).where(*its)))
    session.connection().execute(delete(Answer).where(*its))
    for some in batches(changed):
        theirs = Prediction.run_id == run_id, Prediction.target_id == target_id, Prediction.text_id.in_(some)
        session.connection().execute(delete(Prediction).where(*theirs))
    totals.store(session, run_id, target_id)
    query = select(Answer.text_id, *_PROBABILITIES).where(*_of(run_id, target_id)).order_by(Answer.batch)
    earlier = {text_id: said for text_id, *said in select_in(session, query, Answer.text_id, changed)}
    predictions.put(session, run_id, target_id, list(earlier), earlier.values())


def standing(session: Session, run_id: int, target_id: int) -> set[int]:
    """The batches that have some text's newest answer."""
    query = select(func.max(Answer.batch)).where(*_of(run_id, target_id)).group_by(Answer.text_id)
    return set(session.scalars(query))


def text_ids(session: Session, run_id: int, target_id: int) -> set[int]:
    return set(session.scalars(select(Answer.text_id).where(*_of(run_id, target_id))))


def _asked(run_id: int, *which: ColumnElement[bool]) -> ColumnElement[bool]:
    same = Answer.target_id == TargetText.target_id, Answer.text_id == TargetText.text_id
    return exists().where(Answer.run_id == run_id, *same, *which)


def _in_scope(target_id: int) -> tuple[ColumnElement[bool], ...]:
    return TargetText.target_id == target_id, TargetText.state != EXCLUDED


def unusable(session: Session, run_id: int, target_id: int) -> set[int]:
    """The texts in scope that the model was asked about, and has no answer for."""
    failed = select(Answer.text_id).where(*_of(run_id, target_id), Answer.p_favor.is_(None))
    query = select(TargetText.text_id).where(*_in_scope(target_id), TargetText.text_id.in_(failed))
    return set(session.scalars(query.where(~exists().where(predicted(run_id)))))


def due(session: Session, run_id: int, target_id: int, batch: int, fewest_rows: int, limit: int) -> list[int]:
    """The next texts to ask about, in the fixed random order: audited ones, those with so many rows, the
    others, and last those on which an earlier batch failed."""
    audited, large = out_of_turn(target_id, fewest_rows)
    new, again = ~_asked(run_id), ~exists().where(predicted(run_id)) & ~_asked(run_id, Answer.batch == batch)
    found: dict[int, None] = {}
    for kind in (new & audited, new & large, new, again):
        if len(found) < limit:
            query = select(TargetText.text_id).where(*_in_scope(target_id), kind)
            found |= dict.fromkeys(session.scalars(query.order_by(TargetText.shuffle).limit(limit)))
    return list(found)[:limit]


def first(session: Session, run_id: int, target_id: int, limit: int, *, audited: bool) -> list[int]:
    """Answered texts that are audited, or that are not, in the fixed random order. Near copies come last."""
    query = select(TargetText.text_id).where(*_in_scope(target_id), TargetText.audit == audited)
    query = query.where(exists().where(predicted(run_id))).order_by(TargetText.behind, TargetText.shuffle)
    return list(session.scalars(query.limit(limit)))


def audited_count(session: Session, target_id: int) -> int:
    return session.scalar(select(func.count()).where(*_in_scope(target_id), TargetText.audit)) or 0


def batch_size(session: Session, run_id: int, target_id: int, batch: int) -> tuple[int, int]:
    """How many replies the batch has, and how many of them are usable."""
    query = select(func.count(), func.count(Answer.p_favor)).where(
        *_of(run_id, target_id), Answer.batch == batch
    )
    replies, usable = session.execute(query).one()
    return replies, usable
