"""What a file has in common with earlier imports, where it has no ids or comes under another name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.services.imports.audit_import import FileAudit
from app.services.imports.import_plan import Plan, routed_records
from app.services.imports.row_matching import Matcher
from app.storage.workspace import Workspace
from app.terminal import many
from db.corpus import imports, rows, targets
from db.labelling.resolution import person
from db.models.imports import Import


class Twin(NamedTuple):
    """An earlier import by another analyst: the file repeats most of its labels, and contradicts none."""

    number: int
    name: str
    analyst: str
    texts: frozenset[tuple[int, int]]  # the target's id and the text's id, for each text that both label
    others: int  # how many more texts the file labels

    def __str__(self) -> str:
        which = f"The labels of {many(len(self.texts), 'text')}" if self.others else "These labels"
        return f"{which} came before, as those of {self.analyst} in import {self.number}, {self.name}."


@dataclass
class Recognised:
    # For each target, the id that a row of the file takes, by the row's place there.
    ids: dict[int, dict[int, str]] = field(default_factory=dict)
    rows: int = 0  # that the targets have already
    earlier: set[int] = field(default_factory=set)  # the imports of whose rows the file holds most
    twin: Twin | None = None
    second_analyst: bool = False

    @property
    def about_rows(self) -> str:
        if not self.earlier:
            return ""
        return (
            f"The file has no ids, and holds most of the rows of import {max(self.earlier)}, so only its new "
            "rows count."
        )

    @property
    def about_labels(self) -> str:
        if (twin := self.twin) is None:
            return ""
        if not self.second_analyst:
            return f"{twin} They stay that analyst's."
        return f"{twin} If this is the same file, it now passes for a second analyst, and inflates agreement."


def preview(workspace: Workspace, plan: Plan, analyst: str | None) -> Recognised:
    with workspace.db.read() as session:
        ids = targets.all_named(session, (name for names in plan.routes.values() for name in names))
        return recognise(session, plan, ids, rows.first_number(session, plan.survey.rows_digest), analyst)


def recognise(
    session: Session,
    plan: Plan,
    ids: Mapping[str, int],
    first_number: int,
    analyst: str | None,
    audits: Mapping[int, FileAudit] | None = None,
) -> Recognised:
    """`ids` are the targets' ids by name. `audits` decide which rows an audit's file is about."""
    found, survey = Recognised(second_analyst=plan.second_analyst), plan.survey
    with_rows = imports.with_rows(session, ids.values())
    held = {name: n for name, n in ids.items() if n in with_rows}
    if analyst and survey.labels.total() and not plan.mapping.analyst and not plan.is_export and held:
        found.twin = _twin(session, plan, held, analyst)
    if not plan.audit and (plan.all_rows or not (survey.without_id or plan.predictions)):
        found.ids = {} if plan.all_rows else _numbered_before(session, plan, held)
        return found
    # A file's rows are the same rows for every target that asks about them all, now or later.
    shared = not plan.audit and len({tuple(names) for names in plan.routes.values()}) <= 1
    before = imports.recognised_for(session, survey.rows_digest) if shared else None
    elsewhere = [before] if before and before not in ids.values() else []
    if not (plan.audit or held or elsewhere):
        return found
    matchers: dict[int, Matcher] = defaultdict(lambda: Matcher(analyst, plan.mapping.joined or ()))
    # A fully labelled file with no ids may be an analyst's own copy of rows that the target has.
    copy = not plan.mapping.id and bool(analyst or plan.mapping.analyst)
    for place, record, names in routed_records(plan):
        copy &= bool(record.stance or not record.text)
        for target_id in [*(ids[name] for name in names if name in ids), *elsewhere]:
            matchers[target_id].note(record, record.id or str(first_number + place))
    for target_id, matcher in matchers.items():
        own = target_id not in elsewhere
        if plan.audit or copy or plan.predictions:
            matcher.match(rows.with_text(session, target_id))
        if plan.audit:
            found.ids[target_id] = audits[target_id].place(matcher) if audits else {}
        elif (
            matcher.is_mostly_found if plan.predictions else copy and len(matcher.found) == len(matcher.given)
        ):
            found.ids[target_id] = matcher.found
        elif survey.without_id and (earlier := _mostly_held(session, target_id, matcher)):
            matcher.match_again(rows.by_id(session, target_id, set().union(*earlier.values())))
            found.ids[target_id] = matcher.found
            found.earlier.update(earlier if matcher.found and own else ())
        found.rows += len(found.ids.get(target_id, ())) * own
    if shared:
        _share_ids(found.ids, ids.values())
    return found


def _numbered_before(session: Session, plan: Plan, ids: Mapping[str, int]) -> dict[int, dict[int, str]]:
    """Rows keep their numbers if their ids were once read as a column like any other, such as `V1`."""
    former = [name for name, column in plan.table.aliases.items() if column == plan.mapping.id]
    if not former or not ids:
        return {}
    numbers = {
        (target, row.extra[name]): row.file_id
        for target, target_id in ids.items()
        for row in rows.as_imported(session, target_id)
        for name in former
        if row.extra.get(name)
    }
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for place, record, names in routed_records(plan) if numbers else ():
        for target in names:
            if number := numbers.get((target, record.id)):
                found[ids[target]][place] = number
    return dict(found)


def _share_ids(ids: dict[int, dict[int, str]], target_ids: Collection[int]) -> None:
    """A row that is new to one target takes the id that it has in another, unless that id is taken."""
    for theirs in list(ids.values()):
        for target_id in target_ids:
            own = ids.get(target_id, {})
            taken = set(own.values())
            ids[target_id] = {place: one for place, one in theirs.items() if one not in taken} | own


def _mostly_held(session: Session, target_id: int, matcher: Matcher) -> dict[int, set[int]]:
    """The rows of each import of which the file holds most.

    Most of its distinct texts too, or a form letter from other people would pass for the same rows.
    """
    given = Counter(one.body for one in matcher.given.values())
    # An import with twice the file's rows is not mostly in it, so its rows need not be read.
    enough = 2 * given.total()
    small = {
        import_id: imports.rows_of(session, target_id, import_id)
        for import_id, size in imports.sizes(session, target_id).items()
        if enough and (size < enough or not imports.has_texts(session, target_id, import_id, enough))
    }
    theirs = rows.by_id(session, target_id, set().union(*small.values()))
    bodies = {row.id: body for row in theirs if (body := matcher.body_of(row)) in given or row.body}
    unclaimed = {row_id for row_id, body in bodies.items() if body in given}
    found = {}
    for import_id, row_ids in small.items():
        if not unclaimed:
            break
        held = Counter(bodies[row_id] for row_id in row_ids if row_id in bodies)
        shared = held & given
        if 2 * shared.total() > held.total() and 2 * len(shared) > len(held):
            found[import_id] = row_ids
            unclaimed -= row_ids
    return found


def _twin(session: Session, plan: Plan, ids: Mapping[str, int], analyst: str) -> Twin | None:
    given: dict[tuple[int, str], set[str]] = defaultdict(set)
    cleaned: dict[str, str] = {}  # an earlier import may have taken the texts as the file has them
    for _, record, names in routed_records(plan):
        for name in ids.keys() & names if record.stance else ():
            digest = rows.digest(record.text, record.context)
            given[ids[name], digest].add(str(record.stance))
            if (record.original, record.original_context) != (record.text, record.context):
                cleaned[rows.digest(record.original, record.original_context)] = digest
    tallies: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    texts: dict[tuple[int, str], set[tuple[int, int]]] = defaultdict(set)
    for target_id in ids.values():
        for import_id, whose, text_id, digest, stance in imports.labels_given(session, target_id):
            stances = given.get((target_id, digest)) or given.get((target_id, cleaned.get(digest, "")))
            fate = "absent" if not stances else "same" if stance in stances else "other"
            tallies[import_id, whose][fate] += 1
            if fate == "same":
                texts[import_id, whose].add((target_id, text_id))
    twins = [key for key, tally in tallies.items() if not tally["other"] and tally["same"] > tally["absent"]]
    if not twins or any(person(whose) == person(analyst) for _, whose in twins):  # or their own file, again
        return None
    number, whose = max(twins, key=lambda key: (len(texts[key]), -key[0]))
    same = frozenset(texts[number, whose])
    return Twin(number, session.get_one(Import, number).name, whose, same, len(given) - len(same))
