"""Which of a target's rows are in scope, and what follows from that."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import itemgetter

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from db.corpus import groups
from db.corpus.extents import Extent
from db.corpus.statements import Pair, select_in, update_all
from db.corpus.targets import IN_SCOPE
from db.labelling import labels
from db.labelling.resolution import EXCLUDED
from db.modelling import totals
from db.models import Target, TargetRow, TargetText
from db.models.groups import Exclusion


def rules(session: Session, target_id: int) -> list[Exclusion]:
    return rules_of(session, [target_id]).get(target_id, [])


def rules_of(session: Session, target_ids: Iterable[int]) -> dict[int, list[Exclusion]]:
    """Of those targets that have any, each one's oldest first."""
    found: dict[int, list[Exclusion]] = {}
    for (one,) in select_in(
        session, select(Exclusion).order_by(Exclusion.id), Exclusion.target_id, target_ids
    ):
        found.setdefault(one.target_id, []).append(one)
    return found


def mark(session: Session, extent: Extent, excluded: Mapping[int, Mapping[int, int]]) -> None:
    """Exclude these rows and no others, and count them. `excluded` has, by target, each row's rule."""
    query = select(TargetRow.target_id, TargetRow.row_id, TargetRow.exclusion_id)
    held: dict[int, dict[int, int | None]] = defaultdict(dict)
    for target_id, row_id, rule_id in session.execute(query.where(extent.of(TargetRow), ~IN_SCOPE)):
        held[target_id][row_id] = rule_id
    changes = (
        (target_id, n, now.get(n))
        for target_id in sorted(held.keys() | excluded)
        for before, now in [(held[target_id], excluded.get(target_id, {}))]
        for n in sorted(before.keys() | now)
        if before.get(n) != now.get(n)
    )
    update_all(session, TargetRow, ["exclusion_id"], changes)
    for target_id, its in rules_of(session, excluded).items():
        before, now = Counter(held[target_id].values()), Counter(excluded[target_id].values())
        for rule in its:
            outside = 0 if extent.text_ids is None else rule.rows - before[rule.id]
            rule.rows = outside + now[rule.id]


def settle(session: Session, extent: Extent) -> None:
    """Bring all that is derived from the rows, their groups and their scope up to date."""
    ids = extent.target_ids
    targets, ruled = session.scalars(select(Target).where(Target.id.in_(ids))).all(), rules_of(session, ids)
    scoped = [target.id for target in targets if target.excluded_rows or target.id in ruled]
    moved = _settle_texts(session, Extent(scoped, extent.text_ids)) if scoped else []
    groups.summarise(session, extent)
    rows = select(TargetRow.target_id, func.count()).group_by(TargetRow.target_id)
    sizes = dict(session.execute(rows.where(TargetRow.target_id.in_(ids))).all())
    texts = select(
        TargetText.target_id, func.count(), func.sum(TargetText.length), func.sum(TargetText.repeats)
    )
    # The bound on the id has SQLite go through the texts as they are stored, and not in their random order.
    texts = texts.where(TargetText.target_id.in_(ids), TargetText.text_id > 0, TargetText.state != EXCLUDED)
    counts = {row[0]: row[1:] for row in session.execute(texts.group_by(TargetText.target_id))}
    surpluses = groups.surpluses(session, ids)
    for target in targets:
        target.texts, target.characters, target.text_rows = counts.get(target.id, (0, 0, 0))
        target.groups = target.texts + surpluses.get(target.id, 0)
        target.excluded_rows = sum(rule.rows for rule in ruled.get(target.id, ()))
        target.rows = sizes.get(target.id, 0) - target.excluded_rows
        target.corpus_version = (target.corpus_version or 0) + 1
    for target_id, its in groupby(sorted(moved), itemgetter(0)):
        totals.sum_again(session, target_id, [text_id for _, text_id in its])


def _settle_texts(session: Session, extent: Extent) -> list[Pair]:
    """A text stays in scope while any of its rows does. Returns the texts that have left or come back."""
    its_rows = TargetRow.target_id == TargetText.target_id, TargetRow.text_id == TargetText.text_id
    wanted = exists().where(*its_rows, IN_SCOPE)
    change = (
        update(TargetText).where(extent.of(TargetText)).returning(TargetText.target_id, TargetText.text_id)
    )
    out = change.where(TargetText.state != EXCLUDED, ~wanted).values(state=EXCLUDED)
    back = change.where(TargetText.state == EXCLUDED, wanted).values(state="open")
    left, returned = ([row[:] for row in session.connection().execute(one)] for one in (out, back))
    labels.refresh_pairs(session, labels.touched_among(session, returned))
    return left + returned
