"""Label events. `record` is the only way in, and keeps the derived columns in step."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db import facts
from db.corpus.statements import Pair, insert_all, select_in, select_pairs, update_all
from db.engine import ids
from db.engine.batches import batches
from db.engine.connection import hold_labels
from db.labelling.resolution import EXCLUDED, GROUP, Past, Resolution, agreed, in_share, person, resolve
from db.models import Label, Target, TargetRow, TargetText

# The prefixes of the keys of events that come from a key press and from a file.
CARD, FILE = "card:", "import:"
OUTDATED = "outdated texts"


@dataclass(frozen=True, kw_only=True)
class Event:
    key: str  # an event whose key is already stored is not stored again
    target_id: int
    definition_id: int
    text_id: int
    action: str
    analyst: str
    picked: str
    stance: str | None = None
    source: str = "analyst"
    row_id: int | None = None
    off_topic: bool = False
    note: str = ""
    suggestion: str | None = None
    run_id: int | None = None
    batch: str | None = None  # shared by all that one action writes; an undo has none
    undoes_id: int | None = None
    independent: bool = False


def record(
    session: Session, events: Iterable[Event], progress: Callable[[float], object] = lambda _: None
) -> int:
    """Store the events that are new, and return how many were. `progress` follows their texts' resolution."""
    added, touched = 0, set[Pair]()
    for batch in batches(events):
        hold_labels(session)
        known = set(session.scalars(select(Label.key).where(Label.key.in_([e.key for e in batch]))))
        fresh = {event.key: event for event in batch if event.key not in known}
        numbered = zip(fresh.values(), ids.unused(session, Label) if fresh else (), strict=False)
        insert_all(session, Label, (vars(event) | {"id": n} for event, n in numbered))
        added += len(fresh)
        touched.update((event.target_id, event.text_id) for event in fresh.values())
    refresh_pairs(session, touched, progress)
    return added


def undo(session: Session, analyst: str, events: Iterable[Label]) -> None:
    undos = (
        Event(
            key=f"undo:{label.key}",
            target_id=label.target_id,
            definition_id=label.definition_id,
            text_id=label.text_id,
            action="undo",
            analyst=analyst,
            picked=label.picked,
            undoes_id=label.id,
        )
        for label in events
    )
    record(session, undos)


def refresh(session: Session, target_id: int, text_ids: Collection[int]) -> None:
    """Resolve the texts' events, and store the resulting label and state of each text and row."""
    refresh_pairs(session, {(target_id, text_id) for text_id in text_ids})


def refresh_pairs(
    session: Session, pairs: Collection[Pair], progress: Callable[[float], object] = lambda _: None
) -> None:
    """The same for texts of any targets."""
    done = 0
    for batch in batches(sorted(pairs)):
        hold_labels(session)
        found = histories_of_pairs(session, batch)
        _store_resolved(session, {pair: resolve(found.get(pair, [])) for pair in batch})
        progress((done := done + len(batch)) / len(pairs))


def _store_resolved(session: Session, by_text: dict[Pair, Resolution]) -> None:
    of_rows = select(TargetRow.target_id, TargetRow.text_id)
    counted = of_rows.add_columns(func.count(), func.count(TargetRow.label_id))
    counted = counted.group_by(TargetRow.target_id, TargetRow.text_id)
    sizes = {row[:2]: row[2:] for row in select_pairs(session, counted, by_text)}
    own_labels = of_rows.add_columns(TargetRow.row_id, TargetRow.label_id).where(
        TargetRow.label_id.is_not(None)
    )
    found = select_pairs(session, own_labels, (pair for pair, (_, labelled) in sizes.items() if labelled))
    held = {(target_id, row_id): label_id for target_id, _, row_id, label_id in found}
    places = select(TargetText.target_id, TargetText.text_id, TargetText.shuffle, TargetText.state)
    asked = {row[:2]: row[2:] for row in select_pairs(session, places, by_text)}
    doubled = select(Target.id, Target.double_percent).where(Target.id.in_({n for n, _ in by_text}))
    percents = dict(session.execute(doubled).all())
    texts, rows = [], dict.fromkeys(held)
    for pair, resolved in by_text.items():
        own = {row_id: agreed(labels) for row_id, labels in resolved.own.items()}
        rows |= {(pair[0], row_id): label.id for row_id, label in own.items() if label}
        if pair not in asked:  # rows with no text keep their own labels and share none
            continue
        (size, _), (shuffle, state) = sizes[pair], asked[pair]
        label = agreed(resolved.labels(size))
        if label is None and all(own.values()):  # or a row that analysts dispute would fall back on it
            label = agreed(resolved.shared)
        if state != EXCLUDED:
            state = resolved.state(size, in_share(shuffle, percents[pair[0]]))
        texts.append((*pair, state, bool(resolved.audited), resolved.rejected, label.id if label else None))
    changes = ((*key, label_id) for key, label_id in rows.items() if label_id != held.get(key))
    update_all(session, TargetRow, ["label_id"], changes)
    update_all(session, TargetText, ["state", "audit", "rejected", "label_id"], texts)


def catch_up(session: Session) -> None:
    """Resolve again the texts that a migration has marked, because their events now mean something else."""
    refresh_pairs(session, {(target_id, text_id) for target_id, text_id in facts.get(session, OUTDATED, [])})
    facts.forget(session, OUTDATED)


def histories(session: Session, target_id: int, text_ids: Collection[int]) -> dict[int, list[Past]]:
    """The events of those texts that have any, oldest first."""
    found = histories_of_pairs(session, {(target_id, text_id) for text_id in text_ids})
    return defaultdict(list, {text_id: events for (_, text_id), events in found.items()})


def histories_of_pairs(session: Session, pairs: Iterable[Pair]) -> dict[Pair, list[Past]]:
    """The same for texts of any targets."""
    found: dict[Pair, list[Past]] = defaultdict(list)
    query = select(Label.target_id, Label.text_id, *(getattr(Label, name) for name in Past._fields))
    for row in select_pairs(session, query.order_by(Label.target_id, Label.text_id, Label.id), pairs):
        found[row[:2]].append(Past._make(row[2:]))
    return found


def touched_among(session: Session, pairs: Iterable[Pair]) -> set[Pair]:
    """Those of the texts that have any event."""
    return {
        row[:2] for row in select_pairs(session, select(Label.target_id, Label.text_id).distinct(), pairs)
    }


def resolutions(session: Session, target_id: int, text_ids: Collection[int]) -> dict[int, Resolution]:
    """The resolved labels of each text, whether or not it has any event."""
    found = histories(session, target_id, text_ids)
    return {text_id: resolve(found.get(text_id, [])) for text_id in text_ids}


def notes(session: Session, target_id: int, text_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    """Each text's notes, by person.

    Every press on a card stores the note as it then reads, so a note outlasts an undo or a new label.
    """
    query = select(Label.text_id, Label.analyst, Label.note).where(Label.target_id == target_id)
    query = query.where(Label.key.startswith(CARD)).order_by(Label.text_id, Label.id)
    presses = select_in(session, query, Label.text_id, text_ids)
    last = {(text_id, person(analyst)): note for text_id, analyst, note in presses}
    found: dict[int, dict[str, str]] = {}
    for (text_id, who), note in last.items():
        if note:
            found.setdefault(text_id, {})[who] = note
    return found


def labelled_as_group(session: Session, target_id: int) -> int:
    """How many texts in scope have no label but their group's."""
    query = select(func.count()).select_from(TargetText).join(Label, Label.id == TargetText.label_id)
    which = TargetText.target_id == target_id, TargetText.state == "labelled", Label.picked == GROUP
    return session.scalar(query.where(*which)) or 0


def newest_id(session: Session, target_id: int) -> int:
    """Changes whenever the target's labels may have."""
    query = select(Label.id).where(Label.target_id == target_id, Label.action != "skip")
    return session.scalar(query.order_by(Label.id.desc()).limit(1)) or 0


def newest_texts(session: Session, target_id: int, limit: int) -> list[int]:
    query = select(Label.text_id).where(Label.target_id == target_id)
    return list(session.scalars(query.order_by(Label.id.desc()).limit(limit)))


def touched(session: Session, target_id: int) -> list[int]:
    """The texts that have any event."""
    return list(session.scalars(select(Label.text_id).where(Label.target_id == target_id).distinct()))
