"""Stored signatures, and which texts they show to be near copies."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from db.engine.batches import batches
from db.models import Target, TargetText, Text
from db.models.groups import Copy, Sketch

_TEXTS, _CHARACTERS = 5000, 20_000_000


def unsketched(session: Session, scheme: str) -> Iterator[list[tuple[int, str, str, str]]]:
    """The id, body, context and language of the texts that have no signature of this scheme, in runs."""
    session.execute(delete(Sketch).where(Sketch.scheme != scheme))
    last = session.scalar(select(func.max(Sketch.last_text_id))) or 0
    query = select(Text.id, Text.body, Text.context, Text.language).where(Text.body != "").order_by(Text.id)
    while True:
        run, characters = [], 0
        page = query.where(Text.id > last).limit(_TEXTS).execution_options(yield_per=100)
        with session.execute(page) as found:
            for last, body, context, language in found:
                run.append((last, body, context, language))
                if (characters := characters + len(body) + len(context)) > _CHARACTERS:
                    break
        if not run:
            return
        yield run


def add_sketch(session: Session, last_text_id: int, scheme: str, packed: bytes) -> None:
    session.execute(insert(Sketch).values(last_text_id=last_text_id, scheme=scheme, packed=packed))


def sketches(session: Session) -> Iterator[bytes]:
    query = select(Sketch.packed).order_by(Sketch.last_text_id)
    return iter(session.scalars(query.execution_options(yield_per=10)))


def rewrite_sketches(session: Session, change: Callable[[bytes], bytes]) -> None:
    for last_text_id in session.scalars(select(Sketch.last_text_id)).all():
        its = Sketch.last_text_id == last_text_id
        packed = session.scalars(select(Sketch.packed).where(its)).one()
        if (changed := change(packed)) != packed:
            session.connection().execute(update(Sketch).where(its).values(packed=changed))


def set_languages(session: Session, languages: Mapping[int, str]) -> None:
    if languages:
        statement = update(Text).where(Text.id == bindparam("text")).values(language=bindparam("code"))
        session.connection().execute(statement, [{"text": n, "code": code} for n, code in languages.items()])


def name_empty(session: Session, language: str) -> None:
    """An empty text has no signature, so `unsketched` never offers it."""
    session.connection().execute(update(Text).where(Text.body == "").values(language=language))


def replace(session: Session, first_ids: Mapping[int, int]) -> set[int]:
    """Store each copy's first text, and return the texts for which that is news."""
    held = dict(session.execute(select(Copy.text_id, Copy.first_id)).all())
    changed = {n for n in held.keys() | first_ids if held.get(n) != first_ids.get(n)}
    for batch in batches(changed & held.keys()):
        session.execute(delete(Copy).where(Copy.text_id.in_(batch)))
    for batch in batches(sorted(changed & first_ids.keys()), 10_000):
        session.connection().execute(insert(Copy), [{"text_id": n, "first_id": first_ids[n]} for n in batch])
    return changed


def targets_of(session: Session, text_ids: Iterable[int]) -> set[int]:
    query = select(TargetText.target_id).distinct()
    return {
        target_id
        for batch in batches(text_ids)
        for target_id in session.scalars(query.where(TargetText.text_id.in_(batch)))
    }


def never_grouped(session: Session) -> list[int]:
    """The targets that a workspace had in an older format."""
    return list(session.scalars(select(Target.id).where(Target.corpus_version.is_(None))))
