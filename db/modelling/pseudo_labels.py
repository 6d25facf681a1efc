"""A run's pseudo-labels, and the verdicts on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import and_, delete, insert, or_, select
from sqlalchemy.orm import Session

from db.corpus.texts import containing
from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling import teams
from db.labelling.resolution import EXCLUDED
from db.models import Label, PseudoLabel, TargetText, Text

_PROBABILITIES = (PseudoLabel.p_favor, PseudoLabel.p_against, PseudoLabel.p_none)


@dataclass(frozen=True)
class Filter:
    stances: Sequence[str] = ()  # none: any
    confidence: tuple[float, float] = (0.0, 1.0)  # calibrated, so the database knows nothing of it
    rounds: Sequence[int] = ()
    disagreement: bool = False
    masking: bool = False
    words: str = ""
    languages: Sequence[str] = ()
    reviewed: bool = False  # True: only those that have a verdict
    surest_first: bool = False


def replace(session: Session, run_id: int, rows: Sequence[dict[str, Any]]) -> None:
    """Write these over the run's earlier word on the same texts."""
    for batch in batches(rows):
        for target_id in {row["target_id"] for row in batch}:
            ids = [row["text_id"] for row in batch if row["target_id"] == target_id]
            session.connection().execute(
                delete(PseudoLabel).where(*_of(run_id, target_id), PseudoLabel.text_id.in_(ids))
            )
        session.connection().execute(insert(PseudoLabel), batch)


def _of(run_id: int, target_id: int) -> tuple[Any, ...]:
    return PseudoLabel.run_id == run_id, PseudoLabel.target_id == target_id


def by_text(session: Session, run_id: int, target_id: int) -> dict[int, PseudoLabel]:
    return {p.text_id: p for p in session.scalars(select(PseudoLabel).where(*_of(run_id, target_id)))}


def languages(session: Session, run_id: int, target_id: int) -> list[str]:
    query = (
        select(Text.language).join(PseudoLabel, PseudoLabel.text_id == Text.id).where(*_of(run_id, target_id))
    )
    return list(session.scalars(query.distinct().order_by(Text.language)))


def get(session: Session, run_id: int, target_id: int, text_ids: Iterable[int]) -> dict[int, list[float]]:
    query = select(PseudoLabel.text_id, *_PROBABILITIES).where(*_of(run_id, target_id))
    return {
        text_id: probabilities
        for batch in batches(text_ids)
        for text_id, *probabilities in session.execute(query.where(PseudoLabel.text_id.in_(batch)))
    }


def _filtered(query: Query, run_id: int, target_id: int, wanted: Filter) -> Query:
    unlabelled = TargetText.state.in_(["open", "skipped", "rejected"])
    has_verdict = or_(Label.source == "reviewed", and_(unlabelled, TargetText.rejected.is_not(None)))
    # A text for two analysts must reach them with no suggestion.
    waits = and_(unlabelled, TargetText.rejected.is_(None), ~teams.in_share(target_id), ~TargetText.behind)
    query = (
        query.select_from(PseudoLabel)
        .join(TargetText, (TargetText.target_id == target_id) & (TargetText.text_id == PseudoLabel.text_id))
        .join(Text, Text.id == PseudoLabel.text_id)
        .outerjoin(Label, Label.id == TargetText.label_id)
        .where(*_of(run_id, target_id), TargetText.state != EXCLUDED)
        .where(has_verdict if wanted.reviewed else waits)
    )
    if wanted.stances:
        query = query.where(PseudoLabel.stance.in_(wanted.stances))
    if wanted.languages:
        query = query.where(Text.language.in_(wanted.languages))
    if wanted.rounds:
        query = query.where(PseudoLabel.round.in_(wanted.rounds))
    if wanted.disagreement:
        query = query.where(
            or_(
                PseudoLabel.stance != PseudoLabel.zero_shot_stance,
                PseudoLabel.stance != PseudoLabel.teacher_stance,
            )
        )
    if wanted.masking:
        query = query.where(PseudoLabel.stance != PseudoLabel.masked_stance)
    return query.where(containing(wanted.words)) if wanted.words.strip() else query


def matching(session: Session, run_id: int, target_id: int, wanted: Filter) -> dict[int, list[float]]:
    """The probabilities of the pseudo-labels that pass every filter but the confidence, by text."""
    query = _filtered(select(PseudoLabel.text_id, *_PROBABILITIES), run_id, target_id, wanted)
    return {
        text_id: probabilities
        for text_id, *probabilities in session.execute(query.order_by(PseudoLabel.text_id))
    }


def described(
    session: Session, run_id: int, target_id: int, text_ids: Iterable[int]
) -> dict[int, tuple[PseudoLabel, str | None]]:
    """Each pseudo-label with the stance that a verdict gave it."""
    its_text = (TargetText.target_id == target_id) & (TargetText.text_id == PseudoLabel.text_id)
    # Outer joins make SQLite start from the chosen pseudo-labels, and not from every open text.
    query = select(PseudoLabel, Label.stance).select_from(PseudoLabel).outerjoin(TargetText, its_text)
    query = query.outerjoin(Label, Label.id == TargetText.label_id).where(*_of(run_id, target_id))
    return {
        pseudo.text_id: (pseudo, stance)
        for batch in batches(text_ids)
        for pseudo, stance in session.execute(query.where(PseudoLabel.text_id.in_(batch)))
    }
