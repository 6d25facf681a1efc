"""Stored signatures, and which texts they show to be near copies."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from db.corpus.statements import insert_all, select_in
from db.engine.batches import batches
from db.models import Target, TargetText, Text
from db.models.groups import Copy, Sketch

_TEXTS, _CHARACTERS = 5000, 20_000_000


def unsketched(session: Session, scheme: str) -> Iterator[list[tuple[int, str, str, str]]]:
    """The id, body, context and language of the texts that have no signature of this scheme, in batches."""
    session.execute(delete(Sketch).where(Sketch.scheme != scheme))
    last = session.scalar(select(func.max(Sketch.last_text_id))) or 0
    query = select(Text.id, Text.body, Text.context, Text.language).where(Text.body != "").order_by(Text.id)
    while True:
        batch, characters = [], 0
        page = query.where(Text.id > last).limit(_TEXTS).execution_options(yield_per=100)
        with session.execute(page) as found:
            for last, body, context, language in found:
                batch.append((last, body, context, language))
                if (characters := characters + len(body) + len(context)) > _CHARACTERS:
                    break
        if not batch:
            return
        yield batch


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
    session.execute(update(Text), [{"id": text_id, "language": code} for text_id, code in languages.items()])


def set_language_of_empty(session: Session, language: str) -> None:
    """An empty text has no signature, so `unsketched` never offers it."""
    session.connection().execute(update(Text).where(Text.body == "").values(language=language))


def replace(session: Session, first_ids: Mapping[int, int]) -> set[int]:
    """Store the first text of each copy's cluster. Returns the texts for which that has changed."""
    held = dict(session.connection().execute(select(Copy.text_id, Copy.first_id)).all())
    changed = {text_id for text_id, _ in held.items() ^ first_ids.items()}
    for batch in batches(changed & held.keys()):
        session.execute(delete(Copy).where(Copy.text_id.in_(batch)))
    new = sorted(changed & first_ids.keys())
    insert_all(session, Copy, ({"text_id": text_id, "first_id": first_ids[text_id]} for text_id in new))
    return changed


def holders(session: Session, text_ids: Iterable[int]) -> dict[int, set[int]]:
    """The targets that ask about any of the texts, each with those that it does."""
    found: dict[int, set[int]] = {}
    query = select(TargetText.target_id, TargetText.text_id)
    for target_id, text_id in select_in(session, query, TargetText.text_id, text_ids):
        found.setdefault(target_id, set()).add(text_id)
    return found


def never_grouped(session: Session) -> list[int]:
    """The targets that come from an older format, and whose rows have yet to be grouped."""
    return list(session.scalars(select(Target.id).where(Target.corpus_version.is_(None))))
