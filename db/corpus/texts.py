"""Looking up a target's texts, with their labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, select
from sqlalchemy.orm import Session

from db.corpus.statements import select_in, select_pairs
from db.engine.batches import batches
from db.engine.connection import Query
from db.labelling.resolution import EXCLUDED, GROUP
from db.models import Label, Prediction, RunLabel, Target, TargetText, Text
from db.models.groups import Copy, Group

# Where a file gives one stance to many near copies, only this many count as labelled texts.
COPIES_THAT_COUNT = 5


class Item(NamedTuple):
    """A text as one target sees it."""

    text_id: int
    body: str
    context: str
    shuffle: int
    state: str
    label_id: int | None
    stance: str | None
    source: str | None
    analyst: str | None
    picked: str | None
    suggestion: str | None
    off_topic: bool | None
    audit: bool = False  # an audit has labelled it
    language: str = "unknown"
    group_id: int | None = None  # None: it is alone
    group_rows: int = 1  # counts only what is in scope, as does `group_texts`
    group_texts: int = 1
    group_name: str = ""
    group_shuffle: int | None = None

    @property
    def group(self) -> int:
        """Equal for a target's texts that must stay on one side of a split, and for no others."""
        return self.group_id or -self.text_id

    @property
    def held_out(self) -> bool:
        """Whether this is in the fifth of analysts' labels that a run may hold out. All runs share it."""
        return self.source == "analyst" and self.in_held_fifth

    @property
    def in_held_fifth(self) -> bool:
        """Whether the text is in that fifth, whatever its label. A group is never split."""
        return (self.shuffle if self.group_shuffle is None else self.group_shuffle) % 5 == 0


def containing(words: str) -> ColumnElement[bool]:
    """Texts that hold what was typed, in any letter case. No character is a wildcard."""
    return Text.body.icontains(words.strip(), autoescape=True)


# Selects the fields of `Item`, in their order. Building it takes longer than most uses of it.
_ITEMS = (
    select(TargetText.text_id, Text.body, Text.context, TargetText.shuffle, TargetText.state)
    .add_columns(Label.id, Label.stance, Label.source, Label.analyst, Label.picked, Label.suggestion)
    .add_columns(Label.off_topic, TargetText.audit, Text.language, TargetText.group_id)
    .add_columns(func.coalesce(Group.rows, 1), func.coalesce(Group.texts, 1))
    .add_columns(func.coalesce(Group.name, ""), Group.shuffle)
    .select_from(TargetText)
    .join(Text)
    .outerjoin(Label, (Label.id == TargetText.label_id) & (TargetText.state == "labelled"))
    .outerjoin(Group, and_(Group.target_id == TargetText.target_id, Group.id == TargetText.group_id))
)
_ITEMS_OF_ANY = _ITEMS.with_only_columns(TargetText.target_id, *_ITEMS.selected_columns)


def _query(target_id: int) -> Query:
    return _ITEMS.where(TargetText.target_id == target_id)


def _items(session: Session, query: Query) -> list[Item]:
    return [Item(*row) for row in session.execute(query)]


def sample(
    session: Session,
    target_id: int,
    limit: int,
    *,
    state: str | None = None,
    after: int = -1,
    unscored_by: int | None = None,
) -> list[Item]:
    """The next texts in scope, in the fixed random order. Of the open ones, each group gives only one."""
    query = _query(target_id).where(TargetText.shuffle > after)
    query = query.where(TargetText.state == state if state else TargetText.state != EXCLUDED)
    if state == "open":
        query = query.where(~TargetText.behind)
    if unscored_by:
        of_run = exists().where(Prediction.run_id == unscored_by, Prediction.target_id == target_id)
        query = query.where(~of_run.where(Prediction.text_id == TargetText.text_id))
    return _items(session, query.order_by(TargetText.shuffle).limit(limit))


def for_tuning(session: Session, target_id: int, limit: int) -> list[Item]:
    """Texts to try hypotheses on, the labelled ones first. The audit's are kept to score the choice."""
    found = _query(target_id).where(~TargetText.audit).order_by(TargetText.shuffle).limit(limit)
    labelled = _items(session, found.where(TargetText.state == "labelled"))
    return [*labelled, *_items(session, found.where(TargetText.state == "open", ~TargetText.behind))][:limit]


def pool(session: Session, target_id: int, limit: int) -> list[Item]:
    """A fair sample of the unlabelled texts whose pseudo-label nobody has rejected, one for each group."""
    query = _query(target_id).where(TargetText.state.in_(["open", "skipped"]), TargetText.rejected.is_(None))
    return _items(session, query.where(~TargetText.behind).order_by(TargetText.shuffle).limit(limit))


def labelled(session: Session, target_id: int, limit: int | None = None) -> list[Item]:
    """Texts in scope with one agreed label: analysts' before reviewed ones, and the newest first.

    So that no campaign swamps the rest, a group's label counts once, and a label from a file, a map or a
    search counts on only a few near copies.
    """
    return labelled_of_all(session, [target_id], limit)[target_id]


def labelled_of_all(session: Session, target_ids: Iterable[int], limit: int | None) -> dict[int, list[Item]]:
    """The same for each of several targets."""
    query = (
        select(TargetText.target_id, TargetText.text_id, TargetText.group_id, Copy.first_id)
        .add_columns(Label.picked, Label.stance)
        .join(Label, Label.id == TargetText.label_id)
        .outerjoin(Copy, Copy.text_id == TargetText.text_id)
        .where(TargetText.state == "labelled")
        .order_by(TargetText.target_id, Label.source, Label.id.desc())
        .execution_options(yield_per=2000)
    )
    ids: dict[int, list[int]] = {target_id: [] for target_id in target_ids}
    for batch in batches(sorted(ids)):
        with session.execute(query.where(TargetText.target_id.in_(batch))) as found:
            for target_id, rows in groupby(found, itemgetter(0)):
                ids[target_id] = list(islice(_that_count(rows), limit))
                if target_id == batch[-1]:  # or the rest of its labels would be fetched
                    break
    # The texts are fetched afterwards, so that only those within the limit are.
    return all_in_order(session, ids)


def _that_count(rows: Iterable[Any]) -> Iterator[int]:
    taken: Counter[tuple[str, int, str | None]] = Counter()
    for _, text_id, group_id, first_id, picked, stance in rows:
        if group_id and picked in (GROUP, "map", "search", "import"):
            cluster = picked, group_id if picked == GROUP else first_id or text_id, stance
            taken[cluster] += 1
            if taken[cluster] > (1 if picked == GROUP else COPIES_THAT_COUNT):
                continue
        yield text_id


def audited(session: Session, target_id: int) -> list[Item]:
    return _items(session, _query(target_id).where(TargetText.audit))


def trainable(session: Session, target_id: int) -> list[Item]:
    """What a run may learn from. Audit labels are kept back to score it, unless there are no others."""
    settled = labelled(session, target_id)
    return [item for item in settled if not item.audit] or settled


def by_id(session: Session, target_id: int, text_ids: Iterable[int]) -> dict[int, Item]:
    return {row[0]: Item(*row) for row in select_in(session, _query(target_id), TargetText.text_id, text_ids)}


def in_order(session: Session, target_id: int, text_ids: Sequence[int]) -> list[Item]:
    items = by_id(session, target_id, text_ids)
    return [items[text_id] for text_id in text_ids]


def all_in_order(session: Session, text_ids: Mapping[int, Sequence[int]]) -> dict[int, list[Item]]:
    """The same for the texts of each of several targets."""
    pairs = {(target_id, text_id) for target_id, its in text_ids.items() for text_id in its}
    items = {row[:2]: Item(*row[1:]) for row in select_pairs(session, _ITEMS_OF_ANY, pairs)}
    return {target_id: [items[target_id, text_id] for text_id in its] for target_id, its in text_ids.items()}


def beginnings(session: Session, text_ids: Sequence[int]) -> dict[int, str]:
    query = select(Text.id, func.substr(Text.body, 1, 300)).where(Text.id.in_(text_ids))
    return dict(session.execute(query).all())


def search(
    session: Session, target_id: int, words: str, states: Sequence[str], stance: str | None, limit: int
) -> list[Item]:
    query = _query(target_id).where(TargetText.state.in_(states))
    if words.strip():
        query = query.where(containing(words))
    if stance:
        query = query.where(Label.stance == stance)
    return _items(session, query.order_by(Label.id.desc().nulls_last(), TargetText.shuffle).limit(limit))


def seen_by(session: Session, run_id: int, target_id: int) -> list[tuple[int, str, str]]:
    """The id, body and stance of each text whose label the run learned from."""
    query = (
        select(Text.id, Text.body, Label.stance)
        .select_from(RunLabel)
        .join(Label)
        .join(Text)
        .where(RunLabel.run_id == run_id, Label.target_id == target_id)
        .order_by(Label.id)
    )
    return [(text_id, body, str(stance)) for text_id, body, stance in session.execute(query)]


def seen_by_all(session: Session, pairs: Iterable[tuple[int, int]]) -> dict[tuple[int, int], list[Any]]:
    """For each run and target: the id, body and group of each text whose label the run learned from."""
    its_text = and_(TargetText.target_id == Label.target_id, TargetText.text_id == Label.text_id)
    query = select(RunLabel.run_id, Label.target_id, Text.id, Text.body, TargetText.group_id)
    query = query.select_from(RunLabel).join(Label).join(Text).outerjoin(TargetText, its_text)
    found: dict[tuple[int, int], list[Any]] = {pair: [] for pair in pairs}
    for row in select_pairs(session, query, found):
        found[row[:2]].append(row[2:])
    return found


def learned(session: Session, run_id: int, target_id: int) -> list[Item]:
    """The same texts as `seen_by`, each with the stance that the run learned."""
    seen = seen_by(session, run_id, target_id)
    items = by_id(session, target_id, [text_id for text_id, *_ in seen])
    return [items[text_id]._replace(stance=stance) for text_id, _, stance in seen]


def size(session: Session, target_id: int) -> tuple[int, int]:
    """How many distinct texts the target has in scope, and their characters."""
    query = select(Target.texts, Target.characters).where(Target.id == target_id)
    count, characters = session.execute(query).one()
    return count, characters
