"""A run's pseudo-labels, and the verdicts on them. Those of an external model are its predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import and_, delete, insert, or_, select
from sqlalchemy.orm import Session, aliased

from db.corpus.texts import containing
from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling import teams
from db.labelling.resolution import EXCLUDED
from db.models import Label, Prediction, PseudoLabel, TargetText, Text

# An external model may have answered a whole corpus, which would be too much to rank at every key press.
MOST_RANKED = 5000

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


@dataclass(frozen=True)
class Subject:
    """What is under review."""

    run_id: int
    target_id: int
    is_external: bool = False
    rival_id: int | None = None  # the run whose predictions it is compared with

    @property
    def table(self) -> Any:
        return Prediction if self.is_external else PseudoLabel

    @property
    def rows(self) -> tuple[Any, ...]:
        return self.table.run_id == self.run_id, self.table.target_id == self.target_id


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


def languages(session: Session, subject: Subject) -> list[str]:
    query = select(Text.language).join(subject.table, subject.table.text_id == Text.id).where(*subject.rows)
    return list(session.scalars(query.distinct().order_by(Text.language)))


def get(session: Session, run_id: int, target_id: int, text_ids: Iterable[int]) -> dict[int, list[float]]:
    query = select(PseudoLabel.text_id, *_PROBABILITIES).where(*_of(run_id, target_id))
    return {
        text_id: probabilities
        for batch in batches(text_ids)
        for text_id, *probabilities in session.execute(query.where(PseudoLabel.text_id.in_(batch)))
    }


def _filtered(query: Query, subject: Subject, wanted: Filter) -> Query:
    table, target_id = subject.table, subject.target_id
    unlabelled = TargetText.state.in_(["open", "skipped", "rejected"])
    has_verdict = or_(Label.source == "reviewed", and_(unlabelled, TargetText.rejected.is_not(None)))
    # A text for two analysts must reach them with no suggestion.
    waits = and_(unlabelled, TargetText.rejected.is_(None), ~teams.in_share(target_id), ~TargetText.behind)
    query = (
        query.select_from(table)
        .join(TargetText, (TargetText.target_id == target_id) & (TargetText.text_id == table.text_id))
        .join(Text, Text.id == table.text_id)
        .outerjoin(Label, Label.id == TargetText.label_id)
        .where(*subject.rows, TargetText.state != EXCLUDED)
        .where(has_verdict if wanted.reviewed else waits)
    )
    if wanted.stances:
        query = query.where(table.stance.in_(wanted.stances))
    if wanted.languages:
        query = query.where(Text.language.in_(wanted.languages))
    if wanted.rounds:
        query = query.where(PseudoLabel.round.in_(wanted.rounds))
    if wanted.disagreement:
        rival = aliased(Prediction)
        same_text = (
            rival.run_id == subject.rival_id,
            rival.target_id == target_id,
            rival.text_id == table.text_id,
        )
        own = [] if subject.is_external else [PseudoLabel.zero_shot_stance, PseudoLabel.teacher_stance]
        query = query.outerjoin(rival, and_(*same_text))
        query = query.where(or_(*(table.stance != other for other in (rival.stance, *own))))
    if wanted.masking:
        query = query.where(PseudoLabel.stance != PseudoLabel.masked_stance)
    return query.where(containing(wanted.words)) if wanted.words.strip() else query


def matching(session: Session, subject: Subject, wanted: Filter) -> dict[int, list[float]]:
    """The probabilities of the pseudo-labels that pass every filter but the confidence, by text."""
    table = subject.table
    query = _filtered(select(table.text_id, table.p_favor, table.p_against, table.p_none), subject, wanted)
    if subject.is_external:
        query = query.order_by(TargetText.shuffle).limit(MOST_RANKED)
    return {
        text_id: probabilities for text_id, *probabilities in session.execute(query.order_by(table.text_id))
    }


def described(
    session: Session, subject: Subject, text_ids: Iterable[int]
) -> dict[int, tuple[PseudoLabel, str | None]]:
    """Each pseudo-label with the stance that a verdict gave it."""
    table = subject.table
    its_text = (TargetText.target_id == subject.target_id) & (TargetText.text_id == table.text_id)
    # Outer joins make SQLite start from the chosen pseudo-labels, and not from every open text.
    query = select(table, Label.stance).select_from(table).outerjoin(TargetText, its_text)
    query = query.outerjoin(Label, Label.id == TargetText.label_id).where(*subject.rows)
    return {
        one.text_id: (
            PseudoLabel(text_id=one.text_id, stance=one.stance) if subject.is_external else one,
            stance,
        )
        for batch in batches(text_ids)
        for one, stance in session.execute(query.where(table.text_id.in_(batch)))
    }
