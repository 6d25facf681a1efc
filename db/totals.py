"""Running totals of a run's predictions over the rows in scope, so that Results need not read them all.

Whatever writes predictions must keep them in step. An import outdates them, and they are summed again.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, case, func, select
from sqlalchemy.orm import Session

from db import facts, targets
from db.models import Prediction, RunTarget, TargetRow

_CHANCES = (Prediction.p_favor, Prediction.p_against, Prediction.p_none)
_SUMS: tuple[ColumnElement[Any], ...] = (
    func.count(Prediction.text_id.distinct()),
    *(func.count(case((Prediction.stance == stance, 1))) for stance in ("favor", "against", "none")),
    *(func.coalesce(func.sum(p), 0.0) for p in _CHANCES),
    *(func.coalesce(func.sum(p * q), 0.0) for p, q in product(_CHANCES, repeat=2)),
)


class Totals(NamedTuple):
    """A repeated text counts once in `texts`, and once for each of its rows in the rest."""

    texts: int
    guesses: Sequence[int]  # rows, by predicted stance
    sums: Sequence[float]
    products: Sequence[float]  # three by three

    @classmethod
    def of(cls, flat: Sequence[Any]) -> "Totals":
        return cls(flat[0], tuple(flat[1:4]), tuple(flat[4:7]), tuple(flat[7:]))


def _summed(session: Session, run_id: int, target_id: int, *which: ColumnElement[bool]) -> list[float]:
    predicted = and_(
        Prediction.run_id == run_id,
        Prediction.target_id == target_id,
        Prediction.text_id == TargetRow.text_id,
    )
    # An outer join makes the database start from the chosen rows, and not from every prediction.
    query = select(*_SUMS).select_from(TargetRow).outerjoin(Prediction, predicted)
    return list(
        session.execute(query.where(TargetRow.target_id == target_id, targets.IN_SCOPE, *which)).one()
    )


def over(session: Session, run_id: int, target_id: int, *which: ColumnElement[bool]) -> Totals:
    """Summed now, for the rows that match."""
    return Totals.of(_summed(session, run_id, target_id, *which))


def _name(run_id: int, target_id: int) -> str:
    return f"totals:{run_id}:{target_id}"


def stored(session: Session, run_id: int, target_id: int, rows: int) -> Totals | None:
    """For all of the target's rows, of which there are `rows` now. None: there are none that still hold."""
    kept = facts.get(session, _name(run_id, target_id))
    return Totals.of(kept["sums"]) if kept and kept["rows"] == rows else None


def scored(session: Session, run_id: int, target_id: int) -> int | None:
    """How many texts in scope have a prediction. None: there are no totals."""
    kept = facts.get(session, _name(run_id, target_id))
    return Totals.of(kept["sums"]).texts if kept else None


def store(session: Session, run_id: int, target_id: int) -> Totals:
    kept: dict[str, Any] = {
        "rows": targets.row_count(session, target_id),
        "sums": _summed(session, run_id, target_id),
    }
    facts.put(session, _name(run_id, target_id), kept)
    return Totals.of(kept["sums"])


def sum_again(session: Session, target_id: int) -> None:
    """After a change of scope, which may leave as many rows as there were."""
    for run_id in session.scalars(select(RunTarget.run_id).where(RunTarget.target_id == target_id)).all():
        if facts.get(session, _name(run_id, target_id)):
            store(session, run_id, target_id)


@contextmanager
def following(session: Session, run_id: int, target_id: int, text_ids: Sequence[int]) -> Iterator[None]:
    """Around a change to these texts' predictions."""
    kept, which = facts.get(session, _name(run_id, target_id)), TargetRow.text_id.in_(text_ids)
    if kept is None:
        yield
        store(session, run_id, target_id)
        return
    before = _summed(session, run_id, target_id, which)
    yield
    after = _summed(session, run_id, target_id, which)
    sums = [total - old + new for total, old, new in zip(kept["sums"], before, after, strict=True)]
    facts.put(session, _name(run_id, target_id), kept | {"sums": sums})
