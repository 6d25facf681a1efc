"""Targets and the versions of their definitions."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from db.corpus.statements import insert_all, select_in
from db.engine import ids
from db.models import Definition, Label, Target, TargetRow, TargetText

IN_SCOPE = TargetRow.exclusion_id.is_(None)
_TOUCHED = ("skipped", "rejected", "labelled", "disputed", "waiting")
_versions = Definition.__table__.alias()
_NEWEST = select(func.max(_versions.c.version)).where(_versions.c.target_id == Definition.target_id)
_CURRENT = select(Definition).where(Definition.version == _NEWEST.scalar_subquery())


def fold(name: str) -> str:
    """Names that differ only in case or spacing are one target."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def named(session: Session, name: str) -> Target | None:
    return session.scalar(select(Target).where(Target.folded_name == fold(name)))


def all_named(session: Session, names: Iterable[str]) -> dict[str, int]:
    """The ids of those targets that exist, by the names as they are given."""
    folded = {name: fold(name) for name in names}
    query = select(Target.folded_name, Target.id)
    found = dict(select_in(session, query, Target.folded_name, set(folded.values())))
    return {name: found[key] for name, key in folded.items() if key in found}


def name_of(session: Session, target_id: int) -> str:
    return session.scalar(select(Target.name).where(Target.id == target_id)) or "a deleted target"


def class_names(session: Session, target_id: int) -> list[str]:
    return session.scalar(select(Target.class_names).where(Target.id == target_id)) or []


def every(session: Session, *, archived: bool = False) -> list[Target]:
    return list(session.scalars(select(Target).where(Target.archived == archived).order_by(Target.id)))


def names(session: Session, *, archived: bool = False) -> dict[int, str]:
    """Of the same targets as `every`, and many times as fast. Each page asks for them."""
    query = select(Target.id, Target.name).where(Target.archived == archived)
    return dict(session.execute(query.order_by(Target.id)).all())


def by_id(session: Session, target_ids: Iterable[int]) -> dict[int, Target]:
    return {target.id: target for (target,) in select_in(session, select(Target), Target.id, target_ids)}


def add(session: Session, name: str, favor: str, against: str) -> Target:
    add_all(session, [(name, favor, against)])
    return session.scalars(select(Target).where(Target.folded_name == fold(name))).one()


def add_all(session: Session, questions: Sequence[tuple[str, str, str]]) -> None:
    """Each is a new target's name and its two hypotheses."""
    session.flush()
    made = list(zip(questions, ids.unused(session, Target), ids.unused(session, Definition), strict=False))
    insert_all(
        session, Target, ({"id": n, "name": name, "folded_name": fold(name)} for (name, *_), n, _ in made)
    )
    first = {"version": 1, "guidelines": ""}
    versions = (
        first | {"id": own_id, "target_id": n, "name": name, "favor": favor, "against": against}
        for (name, favor, against), n, own_id in made
    )
    insert_all(session, Definition, versions)


def add_definition(session: Session, target_id: int, version: int, **fields: Any) -> Definition:
    definition_id = next(ids.unused(session, Definition))
    made = Definition(id=definition_id, target_id=target_id, version=version, **fields)
    session.add(made)
    session.flush()
    return made


def definition(session: Session, target_id: int) -> Definition:
    """The current version."""
    query = select(Definition).where(Definition.target_id == target_id)
    return session.scalars(query.order_by(Definition.version.desc()).limit(1)).one()


def definitions(session: Session, target_ids: Iterable[int]) -> dict[int, Definition]:
    """The current version of each."""
    return {one.target_id: one for (one,) in select_in(session, _CURRENT, Definition.target_id, target_ids)}


def redefine(session: Session, target_id: int, **changes: Any) -> None:
    current = definition(session, target_id)
    before = {field: getattr(current, field) for field in ("name", "favor", "against", "guidelines", "pairs")}
    after = before | changes
    if after == before:
        return
    add_definition(session, target_id, current.version + 1, **after)
    target = session.get_one(Target, target_id)
    target.name, target.folded_name = after["name"], fold(after["name"])


def add_model_question(session: Session, target_id: int, name: str, favor: str, against: str) -> Definition:
    """Store a model file's question for its run. Its version is below 1, so it never is the current one."""
    lowest = session.scalar(select(func.min(Definition.version)).where(Definition.target_id == target_id))
    fields = {"name": name, "favor": favor, "against": against, "guidelines": ""}
    return add_definition(session, target_id, (lowest or 0) - 1, **fields)


def row_count(session: Session, target_id: int) -> int:
    """Rows in scope."""
    return session.scalar(select(Target.rows).where(Target.id == target_id)) or 0


def text_counts(session: Session, target_ids: Iterable[int]) -> Counter[int]:
    """Each one's distinct texts in scope."""
    return Counter(dict(select_in(session, select(Target.id, Target.texts), Target.id, target_ids)))


def excluded_count(session: Session, *target_ids: int) -> int:
    """Of these targets together."""
    return sum(count for (count,) in select_in(session, select(Target.excluded_rows), Target.id, target_ids))


def disputed_count(session: Session, target_ids: Iterable[int]) -> int:
    """Texts in scope whose labels disagree, of these targets together."""
    query = select(func.count()).where(TargetText.state == "disputed")
    return sum(count for (count,) in select_in(session, query, TargetText.target_id, target_ids))


def with_labels(session: Session, target_ids: Iterable[int]) -> set[int]:
    """Those of the targets that have a labelled text in scope."""
    query = select(Target.id).where(
        exists().where(TargetText.target_id == Target.id, TargetText.state == "labelled")
    )
    return {target_id for (target_id,) in select_in(session, query, Target.id, target_ids)}


def corpus_version(session: Session, target_id: int) -> int:
    """Changes whenever the target's rows, their groups or its scope do, even if no count does."""
    return session.scalar(select(Target.corpus_version).where(Target.id == target_id)) or 0


def state_counts(session: Session, target_id: int) -> dict[str, int]:
    """Texts in scope, by state. The open ones may be a million, so they are counted by subtraction."""
    query = select(TargetText.state, func.count())
    query = query.where(TargetText.target_id == target_id, TargetText.state.in_(_TOUCHED))
    counts = dict(session.execute(query.group_by(TargetText.state)).all())
    rest = (session.scalar(select(Target.texts).where(Target.id == target_id)) or 0) - sum(counts.values())
    return counts | ({"open": rest} if rest > 0 else {})


def stance_counts(session: Session, target_id: int) -> dict[str | None, int]:
    """Labelled texts by stance."""
    query = (
        select(Label.stance, func.count())
        .join(TargetText, TargetText.label_id == Label.id)
        .where(TargetText.target_id == target_id, TargetText.state == "labelled")
        .group_by(Label.stance)
    )
    return dict(session.execute(query).all())
