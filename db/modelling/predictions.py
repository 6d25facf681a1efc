"""Models' predictions. They live apart from labels, and never change one."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, case, delete, func, insert, select
from sqlalchemy.orm import Session

from db.corpus import targets
from db.corpus.statements import select_pairs
from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED
from db.modelling import totals
from db.models import Label, Prediction, Row, Run, TargetRow, TargetText, Text

_STANCES = ("favor", "against", "none")
_TRIED_IN_TURN, _FEW_TEXTS = 32, 200


def scored(run_id: int, target_id: int, text_id: int, probabilities: Iterable[float]) -> dict[str, Any]:
    """The columns that predictions and pseudo-labels share."""
    probabilities = [float(p) for p in probabilities]
    return {
        "run_id": run_id,
        "target_id": target_id,
        "text_id": text_id,
        "stance": _STANCES[probabilities.index(max(probabilities))],
        "confidence": max(probabilities),
        **{f"p_{stance}": p for stance, p in zip(_STANCES, probabilities, strict=True)},
    }


def put(
    session: Session,
    run_id: int,
    target_id: int,
    text_ids: Sequence[int],
    probabilities: Iterable[Iterable[float]],
    answered_by: str | None = None,
) -> None:
    mine = (Prediction.run_id == run_id, Prediction.target_id == target_id)
    for batch in batches(zip(text_ids, probabilities, strict=True)):
        ids = [text_id for text_id, _ in batch]
        rows = [scored(run_id, target_id, *one) | {"answered_by": answered_by} for one in batch]
        with totals.following(session, run_id, target_id, ids):
            session.connection().execute(delete(Prediction).where(*mine, Prediction.text_id.in_(ids)))
            session.connection().execute(insert(Prediction), rows)


def adopt(session: Session, pseudo_labels: Iterable[dict[str, Any]]) -> None:
    """Store a finished run's last pseudo-labels as its predictions, which spares scoring them again."""
    columns = [name for name in Prediction.__table__.columns.keys() if name != "answered_by"]  # noqa: SIM118
    changed = set()
    for batch in batches(pseudo_labels):
        session.connection().execute(insert(Prediction), [{c: row[c] for c in columns} for row in batch])
        changed |= {(row["run_id"], row["target_id"]) for row in batch}
    for run_id, target_id in changed:
        totals.store(session, run_id, target_id)


def get(session: Session, run_id: int, target_id: int, text_ids: Iterable[int]) -> dict[int, list[float]]:
    query = select(Prediction.text_id, Prediction.p_favor, Prediction.p_against, Prediction.p_none).where(
        Prediction.run_id == run_id, Prediction.target_id == target_id
    )
    return {
        text_id: probabilities
        for batch in batches(text_ids)
        for text_id, *probabilities in session.execute(query.where(Prediction.text_id.in_(batch)))
    }


def get_all(
    session: Session, wanted: Mapping[tuple[int, int], Collection[int]]
) -> dict[tuple[int, int], dict[int, list[float]]]:
    """The same for the texts of each run and target. Small targets are read whole, and many at a time."""
    sizes = targets.text_counts(session, {target_id for _, target_id in wanted})
    small = {pair for pair in wanted if sizes[pair[1]] <= _FEW_TEXTS}
    found = {pair: {} if pair in small else get(session, *pair, wanted[pair]) for pair in wanted}
    query = select(Prediction.run_id, Prediction.target_id, Prediction.text_id)
    query = query.add_columns(Prediction.p_favor, Prediction.p_against, Prediction.p_none)
    for run_id, target_id, text_id, *probabilities in select_pairs(session, query, small):
        if text_id in wanted[run_id, target_id]:
            found[run_id, target_id][text_id] = probabilities
    return found


def count(session: Session, run_id: int, target_id: int) -> int:
    return counts(session, [(run_id, target_id)])[run_id, target_id]


def counts(session: Session, pairs: Collection[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """For each run and target, how many texts in scope have a prediction."""
    known = totals.scored(session, pairs)
    return {pair: known[pair] if pair in known else _counted(session, *pair) for pair in pairs}


def _counted(session: Session, run_id: int, target_id: int) -> int:
    query = select(func.count()).where(Prediction.run_id == run_id, Prediction.target_id == target_id)
    if targets.excluded_count(session, target_id):
        query = query.where(
            TargetText.target_id == target_id,
            TargetText.text_id == Prediction.text_id,
            TargetText.state != EXCLUDED,
        )
    return session.scalar(query) or 0


def joined(query: Query, run_of: Mapping[int, int | None]) -> Query:
    """Each of the targets' rows in scope, with its label and the prediction of that target's run.

    For pages, and so without a label that waits for a second analyst, who may be the one looking.
    """
    return _with_excluded(query, run_of, TargetText.state.is_distinct_from("waiting")).where(targets.IN_SCOPE)


def _with_excluded(query: Query, run_of: Mapping[int, int | None], *shown: ColumnElement[bool]) -> Query:
    """An excluded row keeps its label. It is no longer scored, so an old prediction is left out."""
    runs = {target_id: run_id for target_id, run_id in run_of.items() if run_id is not None}
    # No run has the id 0. On a plain `false`, SQLite would go through every prediction for each row.
    same_run = Prediction.run_id == (_run_of_row(sorted(runs.items())) if runs else 0)
    return (
        query.select_from(TargetRow)
        .outerjoin(
            TargetText,
            and_(TargetText.target_id == TargetRow.target_id, TargetText.text_id == TargetRow.text_id),
        )
        .outerjoin(Label, and_(Label.id == func.coalesce(TargetRow.label_id, TargetText.label_id), *shown))
        .outerjoin(
            Prediction,
            and_(
                same_run,
                targets.IN_SCOPE,
                Prediction.target_id == TargetRow.target_id,
                Prediction.text_id == TargetRow.text_id,
            ),
        )
        .where(TargetRow.target_id.in_(run_of))
    )


def _run_of_row(runs: Sequence[tuple[int, int]]) -> ColumnElement[Any]:
    """By halving the targets' ids, as the database would try thousands of them in turn for every row."""
    if len(runs) <= _TRIED_IN_TURN:
        return case(dict(runs), value=TargetRow.target_id)
    low, high = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    return case((TargetRow.target_id < high[0][0], _run_of_row(low)), else_=_run_of_row(high))


# A prediction that a person rejected is no longer offered as the row's stance.
_OFFERED = func.nullif(Prediction.stance, TargetText.rejected)
STANCE = func.coalesce(Label.stance, _OFFERED).label("stance")
_SOURCE = func.coalesce(Label.source, case((_OFFERED.is_not(None), "model"))).label("source")


def outcomes(session: Session, run_of: Mapping[int, int | None]) -> Iterator[Any]:
    """Every row of the targets with its stance and where that came from, in the order of import."""
    columns = select(
        TargetRow.row_id,
        TargetRow.target_id,
        TargetRow.text_id,
        TargetRow.first_audit_id,
        TargetRow.extra,
        TargetRow.exclusion_id,
        TargetRow.group_id,
        Row.group_name,
        Text.language,
        TargetText.state,
        TargetText.rejected,
        Label.off_topic,
        Row.file_id,
        Text.body,
        Row.original,
        STANCE,
        _SOURCE,
        Prediction.p_favor,
        Prediction.p_against,
        Prediction.p_none,
        func.coalesce(Prediction.answered_by, Run.name).label("model"),
    )
    query = (
        _with_excluded(columns, run_of)
        .join(Row, Row.id == TargetRow.row_id)
        .join(Text, Text.id == TargetRow.text_id)
        .outerjoin(Run, Run.id == Prediction.run_id)
        .order_by(TargetRow.row_id, TargetRow.target_id)
    )
    return iter(session.execute(query.execution_options(yield_per=500)))
