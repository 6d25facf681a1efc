"""Running totals of a run's predictions over the rows in scope, so that Results need not read them all.

Whatever writes predictions must keep them in step. A change to the rows, groups or scope outdates them,
and they are summed again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, bindparam, case, func, literal, select
from sqlalchemy.orm import Session

from db import facts
from db.corpus import targets
from db.corpus.statements import select_in
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.modelling.text_weights import ITS_GROUP, ROW_PART
from db.models import Prediction, RunTarget, TargetRow, TargetText
from db.models.groups import Group

_PROBABILITIES = (Prediction.p_favor, Prediction.p_against, Prediction.p_none)


def _sums(size: Any) -> list[ColumnElement[Any]]:
    terms = (
        *(case((Prediction.stance == stance, size)) for stance in ("favor", "against", "none")),
        *(p * size for p in _PROBABILITIES),
        *(p * q * size for p, q in product(_PROBABILITIES, repeat=2)),
    )
    return [func.coalesce(func.sum(term), 0) for term in terms]


class Sums(NamedTuple):
    counts: Sequence[float]  # by predicted stance
    sums: Sequence[float]
    products: Sequence[float]  # three by three


class Totals(NamedTuple):
    texts: int
    units: tuple[Sums, ...]  # per row, and per group

    @classmethod
    def of(cls, flat: Sequence[Any]) -> "Totals":
        halves = tuple(flat[1:16]), tuple(flat[16:])
        return cls(flat[0], tuple(Sums(half[:3], half[3:6], half[6:]) for half in halves))


@cache
def _summing(*, of_some: bool) -> Query:
    """Kept, as building its thirty sums takes longer than summing a chunk of texts."""
    its_run = Prediction.run_id == bindparam("run")
    its_text = Prediction.target_id == TargetText.target_id, Prediction.text_id == TargetText.text_id
    # An outer join makes the database start from the chosen texts, and not from every prediction.
    query = (
        select(func.count(Prediction.text_id), *_sums(TargetText.repeats), *_sums(TargetText.part))
        .select_from(TargetText)
        .outerjoin(Prediction, and_(its_run, *its_text))
        .where(TargetText.target_id == bindparam("target"), TargetText.state != EXCLUDED)
    )
    return query.where(TargetText.text_id.in_(bindparam("texts"))) if of_some else query


def _summed(
    session: Session, run_id: int, target_id: int, text_ids: Sequence[int] | None = None
) -> list[float]:
    values = {"run": run_id, "target": target_id, "texts": text_ids}
    return list(session.execute(_summing(of_some=text_ids is not None), values).one())


def uncovered(session: Session, run_id: int, target_id: int) -> Totals:
    """Summed now, for the rows that no audit covers. `texts` counts each of them."""
    theirs = (
        Prediction.run_id == run_id,
        Prediction.target_id == target_id,
        Prediction.text_id == TargetRow.text_id,
    )
    query = (
        select(func.count(Prediction.text_id), *_sums(literal(1)), *_sums(ROW_PART))
        .select_from(TargetRow)
        .outerjoin(Group, ITS_GROUP)
        .outerjoin(Prediction, and_(*theirs))
        .where(TargetRow.target_id == target_id, TargetRow.first_audit_id.is_(None), targets.IN_SCOPE)
    )
    return Totals.of(session.execute(query).one())


def _name(run_id: int, target_id: int) -> str:
    return f"totals:{run_id}:{target_id}"


def _kept(session: Session, run_id: int, target_id: int) -> list[float] | None:
    kept = facts.get(session, _name(run_id, target_id))
    return (
        kept["sums"] if kept and kept.get("version") == targets.corpus_version(session, target_id) else None
    )


def _keep(session: Session, run_id: int, target_id: int, sums: list[float]) -> None:
    facts.put(
        session,
        _name(run_id, target_id),
        {"version": targets.corpus_version(session, target_id), "sums": sums},
    )


def stored(session: Session, run_id: int, target_id: int) -> Totals | None:
    """None: there are none that still hold."""
    kept = _kept(session, run_id, target_id)
    return Totals.of(kept) if kept else None


def current(session: Session, run_id: int, target_id: int) -> Totals:
    """Summed now, if need be."""
    return Totals.of(_kept(session, run_id, target_id) or _summed(session, run_id, target_id))


def scored(session: Session, pairs: Iterable[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """For those of the runs and targets that have totals, how many texts in scope have a prediction."""
    names = {_name(*pair): pair for pair in pairs}
    return {names[name]: kept["sums"][0] for name, kept in facts.get_all(session, names).items()}


def store(session: Session, run_id: int, target_id: int) -> None:
    _keep(session, run_id, target_id, _summed(session, run_id, target_id))


def sum_again(session: Session, target_id: int, text_ids: Collection[int] | None = None) -> None:
    """After texts have left the scope or come back, which changes how many are scored if any of them is."""
    for run_id in session.scalars(select(RunTarget.run_id).where(RunTarget.target_id == target_id)).all():
        own = select(Prediction.text_id).where(Prediction.run_id == run_id, Prediction.target_id == target_id)
        if facts.get(session, _name(run_id, target_id)) and (
            text_ids is None or any(select_in(session, own.limit(1), Prediction.text_id, text_ids))
        ):
            store(session, run_id, target_id)


@contextmanager
def following(session: Session, run_id: int, target_id: int, text_ids: Sequence[int]) -> Iterator[None]:
    """Around a change to these texts' predictions."""
    kept = _kept(session, run_id, target_id)
    if kept is None:
        yield
        store(session, run_id, target_id)
        return
    before = _summed(session, run_id, target_id, text_ids)
    yield
    after = _summed(session, run_id, target_id, text_ids)
    _keep(
        session,
        run_id,
        target_id,
        [all_ - old + new for all_, old, new in zip(kept, before, after, strict=True)],
    )
