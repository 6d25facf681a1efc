"""Excluding rows from a target, and bringing them back. That deletes nothing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from heapq import nsmallest

from sqlalchemy.orm import Session

from app.errors import UserError
from app.services.corpus.scope_rules import Rule, checked, matches
from app.storage.workspace import Workspace
from db.corpus import copies, extents, groups, matching, scope, targets
from db.corpus.extents import Extent
from db.engine.connection import hold_labels
from db.models import Target
from db.models.groups import Exclusion
from stance_engine.progress import Progress

_EXAMPLES = 5


@dataclass(frozen=True)
class Effect:
    """What a new rule does to the rows that are in scope."""

    words: str
    rows: int
    left: int
    examples: list[tuple[str, str]]  # the ids and beginnings of the first few

    def said(self, verb: str) -> str:
        left = f"{self.left:,} stay in scope." if self.left else "No row stays in scope."
        return f"{verb} {self.rows:,} of {self.rows + self.left:,} rows: those {self.words}. {left}"


def _effect(session: Session, target_id: int, rule: Rule) -> tuple[Rule, Effect]:
    rule, words = checked(session, target_id, rule)
    whole = Extent([target_id])
    going = matches(session, whole, rule) - matching.excluded(session, whole)
    examples = matching.beginnings(session, nsmallest(_EXAMPLES, going))
    return rule, Effect(words, len(going), targets.row_count(session, target_id) - len(going), examples)


def preview(workspace: Workspace, target_id: int, rule: Rule) -> Effect:
    with workspace.db.read() as session:
        return _effect(session, target_id, rule)[1]


def exclude(workspace: Workspace, target_ids: Iterable[int], rule: Rule, analyst: str) -> dict[int, Effect]:
    """Give each target the rule, which holds for later imports too. If one cannot take it, none does."""
    effects = {}
    with workspace.db.write() as session:
        for target_id in target_ids:
            own, effects[target_id] = _effect(session, target_id, rule)
            if own.stored() not in [Rule(**one.rule).stored() for one in scope.rules(session, target_id)]:
                add(session, target_id, own, effects[target_id].words, analyst)
                _apply(session, Extent([target_id]))
    return effects


def add(session: Session, target_id: int, rule: Rule, words: str, analyst: str) -> None:
    session.add(Exclusion(target_id=target_id, rule=rule.stored(), words=words, analyst=analyst))
    session.flush()


def add_rows(session: Session, target_id: int, row_ids: list[str], words: str, analyst: str) -> None:
    """Exclude just these rows, under the rule with these words if there is one. `take_in` applies it."""
    for one in scope.rules(session, target_id):
        if one.words == words and one.rule["kind"] == "rows":
            one.rule = one.rule | {"values": [*one.rule["values"], *row_ids]}
            return
    add(session, target_id, Rule("rows", row_ids), words, analyst)


def rules(workspace: Workspace, target_id: int) -> list[Exclusion]:
    with workspace.db.read() as session:
        return scope.rules(session, target_id)


def bring_back(
    workspace: Workspace, target_ids: Iterable[int], rule_ids: Collection[int] | None = None
) -> int:
    """Drop those rules, or all of them. Returns how many rows came back: other rules may hold some out."""
    back = 0
    with workspace.db.write() as session:
        held = [one for target_id in target_ids for one in scope.rules(session, target_id)]
        if missing := set(rule_ids or ()) - {one.id for one in held}:
            raise UserError(f"There is no rule {min(missing)}, or it was dropped already.")
        going = [one for one in held if rule_ids is None or one.id in rule_ids]
        for one in going:
            session.delete(one)
        for target_id in {one.target_id for one in going}:
            back -= targets.row_count(session, target_id)
            _apply(session, Extent([target_id]))
            back += targets.row_count(session, target_id)
    return back


def forget_rows(session: Session, target_id: int, row_ids: set[int]) -> None:
    """Take rows out of the rules before they are deleted. A group is then named by another of its rows."""
    for one in scope.rules(session, target_id):
        rule = Rule(**one.rule)
        if rule.kind not in ("rows", "group") or row_ids.isdisjoint(named := set(map(int, rule.values))):
            continue
        for row_id in named & row_ids if rule.kind == "group" else ():
            if (
                others := matching.grouped_with(session, Extent([target_id]), [row_id], rule.grouping)
                - row_ids
            ):
                named.add(min(others))
        if left := sorted(named - row_ids):
            one.rule = one.rule | {"values": list(map(str, left))}
        else:
            session.delete(one)
    session.flush()


def take_in(
    session: Session,
    changed: Mapping[int, set[int] | None],
    regrouped: Collection[int] = (),
    progress: Progress | None = None,
) -> None:
    """Work out groups and scope again, as far as a change reaches.

    `changed` has, by target, the texts whose rows are new or have new cells, or None after any other change.
    `regrouped` are the texts, of any target, whose near copies or whose rows' group names have changed.
    """
    hold_labels(session)
    changed, holders = dict(changed), copies.holders(session, regrouped)
    rules, done = scope.rules_of(session, holders), 0
    for target_id, texts in holders.items():
        own, by_group = changed.get(target_id, set()), rules.get(target_id, ())
        named = [int(n) for one in by_group if one.rule["kind"] == "group" for n in one.rule["values"]]
        # A rule follows the row that names its group, and so lets go of rows that have not changed.
        is_whole = own is None or texts & matching.texts_of(session, named)
        changed[target_id] = None if is_whole else texts.union(own or ())
    for extent in extents.covering(session, changed):
        groups.assign(session, extent)
        _apply(session, extent)
        if progress:
            progress((done := done + len(extent.target_ids)) / len(changed))


def _apply(session: Session, extent: Extent) -> None:
    """Bring the scope, and all that is counted from it, in line with the targets' rules."""
    excluded: dict[int, dict[int, int]] = {}
    for target_id, held in scope.rules_of(session, extent.target_ids).items():
        own, excluded[target_id] = Extent([target_id], extent.text_ids), {}
        for one in reversed(held):
            excluded[target_id] |= dict.fromkeys(matches(session, own, Rule(**one.rule)), one.id)
    scope.mark(session, extent, excluded)
    scope.settle(session, extent)


def nothing_left(workspace: Workspace, target_id: int) -> str:
    """What to say if the scope excludes every text of the target. Empty otherwise."""
    with workspace.db.read() as session:
        target = session.get_one(Target, target_id)
    if target.texts or not target.excluded_rows:
        return ""
    return (
        f"Every text of “{target.name}” is excluded ({target.excluded_rows:,} rows). Their labels are kept. "
        "Bring rows back under Scope on the Targets page, or with `stancelab exclude --undo all`."
    )


def require_rows(workspace: Workspace, target_ids: Iterable[int]) -> None:
    for target_id in target_ids:
        if said := nothing_left(workspace, target_id):
            raise UserError(said)
