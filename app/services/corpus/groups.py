"""A group's texts and how they differ, and giving them one label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from app.errors import UserError
from app.models.active import models_of
from app.services.corpus import scope
from app.services.labels import bulk
from app.storage.workspace import Workspace
from db.corpus import groups, targets, texts
from db.corpus.texts import Item
from db.labelling import labels
from db.labelling.resolution import GROUP
from db.models import Target
from db.models.groups import Group
from stance_engine.question import STANCES
from stance_engine.text.differences import TURNED, Comparison, Difference

# After this wait, the page says that an import is running, rather than hanging until it ends.
_WAIT_SECONDS = 5
_OPPOSITE = {"favor": "against", "against": "favor"}


class Variant(NamedTuple):
    """Unlabelled texts that differ from the typical one in the same way."""

    difference: Difference
    text_ids: list[int]
    rows: int


@dataclass(frozen=True)
class Members:
    typical: Item
    variants: list[Variant]  # the doubtful ones first, then the reworded, then those that differ most
    labelled: Counter[str]  # the other texts, by stance; a group's label leaves them alone


def name_of(group_id: int, name: str) -> str:
    return name or f"#{group_id}"


def members_of(workspace: Workspace, target_id: int, text_id: int) -> Members:
    """The group that the text is in, as far as it is in scope."""
    with workspace.db.read() as session:
        item = texts.by_id(session, target_id, [text_id]).get(text_id)
        run = models_of(session, target_id, workspace.backbone).active_run
        found = list(groups.members(session, target_id, item.group, run.id if run else None)) if item else []
        if not found:
            raise UserError("This group is no longer in scope.")
        comparison = Comparison(one.body for one in found)
        [typical] = texts.in_order(session, target_id, [found[comparison.typical].id])
    [(usual, _)] = Counter(one.predicted for one in found if one.predicted).most_common(1) or [("", 0)]
    alike = defaultdict(list)
    for place, one in enumerate(found):
        if one.unlabelled:
            difference = comparison.of(place)
            if not difference.doubt and one.predicted and one.predicted == _OPPOSITE.get(usual):
                doubt = f"The model reads it as {one.predicted}, and most as {usual}"
                difference = replace(difference, doubt=doubt)
            alike[difference].append(one)
    variants = [
        Variant(how, [one.id for one in same], sum(one.repeats for one in same))
        for how, same in alike.items()
    ]
    variants.sort(key=lambda variant: _rank(variant.difference))
    # A text that waits for a second analyst must not give its first label away.
    others = [one.stance if one.state == "labelled" else "unsettled" for one in found if not one.unlabelled]
    return Members(typical, variants, Counter(others))


def _rank(how: Difference) -> tuple[bool, bool, bool, bool, int]:
    return not how.doubt, how.doubt != TURNED, not how.changes, not how.negated, -how.size


def label(
    workspace: Workspace, target_id: int, shown: Members, text_ids: Sequence[int], stance: str, analyst: str
) -> bulk.Saved:
    """Label those of the shown texts, unless they have got a label since."""
    if stance not in STANCES:
        raise UserError(f"A group's label is one of {', '.join(STANCES)}.")
    wanted = set(text_ids).intersection(n for variant in shown.variants for n in variant.text_ids)
    entries = [
        {"text_id": text_id, "action": "label", "stance": stance}
        # Models learn from the newest of a group's labels, which should be on the text that was read.
        for text_id in sorted(wanted, key=lambda n: (n == shown.typical.text_id, n))
    ]
    return bulk.record(workspace, target_id, analyst, GROUP, entries)


def waiting(workspace: Workspace, target_id: int, limit: int) -> list[tuple[Item, int]]:
    """The groups that have unlabelled texts: one of those, and how many there are."""
    with workspace.db.read() as session:
        found = groups.with_unlabelled(session, target_id, limit)
        items = texts.by_id(session, target_id, [text_id for text_id, _ in found])
    return [(items[text_id], count) for text_id, count in found]


def largest(workspace: Workspace, target_id: int, limit: int) -> list[tuple[Group, int, str]]:
    with workspace.db.read() as session:
        return groups.largest(session, target_id, limit)


def count(workspace: Workspace, target_id: int) -> tuple[int, int]:
    with workspace.db.read() as session:
        return groups.count(session, target_id)


def exist(workspace: Workspace, target_id: int) -> bool:
    """Whether any rows in scope are copies of each other."""
    with workspace.db.read() as session:
        target = session.get_one(Target, target_id)
    return target.groups < target.text_rows


def grouping(workspace: Workspace, target_id: int) -> str:
    with workspace.db.read() as session:
        return session.get_one(Target, target_id).grouping


def group_by(workspace: Workspace, target_id: int, how: str) -> None:
    """Put the target's rows into groups in another way. No label changes."""
    if how not in groups.GROUPINGS:
        raise UserError(f"Rows are grouped by one of {', '.join(groups.GROUPINGS)}.")
    with workspace.db.write(wait=_WAIT_SECONDS) as session:
        session.get_one(Target, target_id).grouping = how
        scope.take_in(session, {target_id: None})


def stamp(workspace: Workspace, target_id: int) -> tuple[int, int]:
    """Changes whenever a group's members or their labels may have."""
    with workspace.db.read() as session:
        return targets.corpus_version(session, target_id), labels.newest_id(session, target_id)
