"""What a file has in common with earlier imports, where it has no ids or comes under another name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.services.import_plan import Plan, routed_records
from app.services.row_matching import Matcher
from app.workspace import Workspace
from db import imports, rows, targets
from db.models.imports import Import
from db.standing import person


class Twin(NamedTuple):
    """An earlier import in which another analyst gave most of the file's labels, and never another one."""

    number: int
    name: str
    analyst: str

    def __str__(self) -> str:
        return f"These labels came before, as those of {self.analyst} in import {self.number}, {self.name}."


@dataclass
class Recognised:
    analyst: str | None  # whose the labels are, where the file does not say
    # For each target, the id that it has for a row of the file, by the row's place there.
    ids: dict[int, dict[int, str]] = field(default_factory=dict)
    earlier: set[int] = field(default_factory=set)  # the imports of whose rows the file holds most
    twin: Twin | None = None

    @property
    def about_rows(self) -> str:
        if not self.earlier:
            return ""
        return (
            f"The file has no ids, and holds most of the rows of import {max(self.earlier)}, so only its new "
            "rows count."
        )

    @property
    def rows(self) -> int:
        return sum(map(len, self.ids.values()))

    @property
    def about_labels(self) -> str:
        if (twin := self.twin) is None:
            return ""
        if twin.analyst == self.analyst:
            return f"{twin} They stay that analyst's."
        return f"{twin} If this is the same file, it now passes for a second analyst, and inflates agreement."


def preview(workspace: Workspace, plan: Plan, analyst: str | None) -> Recognised:
    with workspace.db.read() as session:
        found = {name: targets.named(session, name) for names in plan.routes.values() for name in names}
        ids = {name: target.id for name, target in found.items() if target}
        return recognise(session, plan, ids, rows.first_number(session, plan.survey.rows_digest), analyst)


def recognise(
    session: Session,
    plan: Plan,
    ids: Mapping[str, int],
    first_number: int,
    analyst: str | None,
    as_audit: Callable[[int, Matcher], dict[int, str]] | None = None,
) -> Recognised:
    """`ids` are the targets' by name. `as_audit` says which of a target's rows an audit's file is about."""
    found, survey = Recognised(analyst), plan.survey
    held = {name: n for name, n in ids.items() if imports.sizes(session, n)}
    if analyst and survey.labels.total() and not plan.mapping.analyst and not plan.is_export and held:
        found.twin = _twin(session, plan, held, analyst)
        if found.twin and not plan.second_analyst:
            found.analyst = found.twin.analyst
    if not plan.audit and (plan.all_rows or not survey.without_id or not held):
        return found
    matchers: dict[int, Matcher] = defaultdict(Matcher)
    # Each analyst's own copy of some rows, with no ids to say so.
    copy = not plan.mapping.id and bool(analyst or plan.mapping.analyst)
    for place, record, names in routed_records(plan):
        copy &= bool(record.stance or not record.text)
        for name in ids.keys() & names:
            matchers[ids[name]].note(record, record.id or str(first_number + place))
    for target_id, matcher in matchers.items():
        if plan.audit or copy:
            matcher.match(rows.with_text(session, target_id))
        if plan.audit:
            found.ids[target_id] = as_audit(target_id, matcher) if as_audit else {}
        elif copy and len(matcher.found) == len(matcher.given):
            found.ids[target_id] = matcher.found
        elif earlier := _mostly_held(session, target_id, matcher):
            matcher.match_again(rows.as_imported(session, target_id), set().union(*earlier.values()))
            found.ids[target_id] = matcher.found
            found.earlier.update(earlier if matcher.found else ())
    return found


def _mostly_held(session: Session, target_id: int, matcher: Matcher) -> dict[int, set[int]]:
    """The rows of each import of which the file holds most.

    Most of its distinct texts too, or a form letter from other people would pass for the same rows.
    """
    given = Counter(one.body for one in matcher.given.values())
    bodies = {row.id: hash(row.body) for row in rows.as_imported(session, target_id) if row.body}
    unclaimed = {row_id for row_id, body in bodies.items() if body in given}
    found = {}
    for import_id in imports.sizes(session, target_id):
        if not unclaimed:
            break
        row_ids = imports.rows_of(session, target_id, import_id)
        held = Counter(bodies[row_id] for row_id in row_ids if row_id in bodies)
        shared = held & given
        if 2 * shared.total() > held.total() and 2 * len(shared) > len(held):
            found[import_id] = row_ids
            unclaimed -= row_ids
    return found


def _twin(session: Session, plan: Plan, ids: Mapping[str, int], analyst: str) -> Twin | None:
    given: dict[tuple[int, str], set[str]] = defaultdict(set)
    for _, record, names in routed_records(plan):
        for name in ids.keys() & names if record.stance else ():
            given[ids[name], rows.digest(record.text, record.context)].add(str(record.stance))
    tallies: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for target_id in ids.values():
        for import_id, whose, digest, stance in imports.labels_given(session, target_id):
            stances = given.get((target_id, digest))
            tallies[import_id, whose][
                "absent" if not stances else "same" if stance in stances else "other"
            ] += 1
    twins = [
        Twin(number, session.get_one(Import, number).name, whose)
        for (number, whose), tally in tallies.items()
        if not tally["other"] and tally["same"] > tally["absent"]
    ]
    if any(person(twin.analyst) == person(analyst) for twin in twins):  # the analyst's own file, once more
        return None
    return min(twins, default=None)
