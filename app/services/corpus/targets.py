"""Adding targets, defining them, and counting what they hold."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from sqlalchemy import update
from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cells import clean
from app.files.columns.labels import ClassNames, class_key
from app.files.columns.vocabulary import is_missing, stance_of
from app.models.active import classes_of
from app.services.corpus import scope
from app.storage.workspace import Workspace
from db.corpus import imports, rows, targets
from db.engine.batches import batches
from db.labelling import labels
from db.models import Definition, Target, TargetRow
from stance_engine.hypotheses import TEMPLATES, question_for
from stance_engine.question import STANCES, Question

NAME_CHARACTERS = 200
CLASS_CHARACTERS = 30
GUIDELINE_CHARACTERS = 20_000
# Besides the main pair. Each that takes part has every text read again.
MOST_PAIRS = 3


@dataclass(frozen=True)
class Counts:
    """What is in scope. `rows` and `excluded` count repeats; the rest count distinct texts."""

    rows: int
    texts: int
    stances: dict[str, int]
    skipped: int
    disputed: int
    excluded: int = 0

    @property
    def labelled(self) -> int:
        return sum(self.stances.values())


def clean_name(name: str, of: str = "A target") -> str:
    name = " ".join(name.split())
    if not name:
        raise UserError(f"{of} needs a name.")
    if len(name) > NAME_CHARACTERS:
        raise UserError(f"{of}'s name may have {NAME_CHARACTERS} characters; this one has {len(name):,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"{of}'s name cannot hold control characters: {name!a}.")
    return name


def ensure(session: Session, name: str) -> Target:
    """The target of this name, made or brought back from the archive if need be."""
    return session.get_one(Target, ensure_all(session, [name])[name])


def ensure_all(session: Session, names: Collection[str]) -> dict[str, int]:
    """The same for many. Returns their ids by name."""
    known, new = targets.all_named(session, names), dict[str, Question]()
    for name in names:
        question = question_for(clean_name(name))
        if name not in known:
            new.setdefault(targets.fold(name), question)
    for batch in batches(known.values()):
        session.execute(
            update(Target).where(Target.id.in_(batch), Target.archived.is_(True)).values(archived=False)
        )
    if not new:
        return known
    targets.add_all(session, [(one.target, one.favor, one.against) for one in new.values()])
    return targets.all_named(session, names)


def add(workspace: Workspace, name: str) -> int:
    with workspace.db.write() as session:
        _refuse_taken(session, clean_name(name))
        return ensure(session, name).id


def _refuse_taken(session: Session, name: str, own_id: int | None = None) -> None:
    if (other := targets.named(session, name)) and other.id != own_id:
        where = " in the archive" if other.archived else ""
        raise UserError(f"There is already a target called “{other.name}”{where}.")


def exists(workspace: Workspace, target_id: int) -> bool:
    with workspace.db.read() as session:
        return session.get(Target, target_id) is not None


def names(workspace: Workspace, *, archived: bool = False) -> dict[int, str]:
    with workspace.db.read() as session:
        return targets.names(session, archived=archived)


def find(workspace: Workspace, wanted: Sequence[str]) -> dict[int, str]:
    """The targets that a command names, or all that are not archived."""
    if not wanted:
        if not (known := names(workspace)):
            raise UserError("This workspace has no target yet. Import a file first.")
        return known
    found = {}
    with workspace.db.read() as session:
        for name in wanted:
            target = targets.named(session, clean_name(name))
            if target is None:
                raise _unknown(session, name)
            found[target.id] = target.name
    return found


def _unknown(session: Session, name: str) -> UserError:
    near = get_close_matches(name, [target.name for target in targets.every(session)], 1)
    return UserError(f"There is no target called “{name}”.{f' Did you mean “{near[0]}”?' if near else ''}")


def counts(workspace: Workspace, target_id: int) -> Counts:
    with workspace.db.read() as session:
        states, stances = targets.state_counts(session, target_id), targets.stance_counts(session, target_id)
        return Counts(
            rows=targets.row_count(session, target_id),
            texts=sum(states.values()),
            stances={stance: stances.get(stance, 0) for stance in STANCES},
            skipped=states.get("skipped", 0),
            disputed=states.get("disputed", 0),
            excluded=targets.excluded_count(session, target_id),
        )


def definition(workspace: Workspace, target_id: int) -> Definition:
    with workspace.db.read() as session:
        return targets.definition(session, target_id)


def classes(workspace: Workspace, target_id: int) -> dict[str, str]:
    with workspace.db.read() as session:
        return classes_of(session, target_id)


def class_names(workspace: Workspace, about: Sequence[str] = ()) -> ClassNames:
    """For reading a file, whose rows are `about` these targets unless they name their own."""
    with workspace.db.read() as session:
        every = [*targets.every(session), *targets.every(session, archived=True)]
        return ClassNames({target.name: target.class_names for target in every}, about)


@dataclass(frozen=True)
class Changes:
    """What to set of a target. None leaves that part as it is."""

    name: str | None = None
    favor: str | None = None
    against: str | None = None
    pairs: Sequence[Sequence[str]] | None = None  # the further ones
    guidelines: str | None = None
    classes: Sequence[str] | None = None

    def applied(self, before: Definition) -> dict[str, Any]:
        """The fields of the next version. Raises if any change is not allowed."""
        if self.classes is not None:
            _clean_classes(self.classes)
        name = before.name if self.name is None else clean_name(self.name)
        favor, against, guidelines = (
            getattr(before, part) if (new := getattr(self, part)) is None else clean(new)
            for part in ("favor", "against", "guidelines")
        )
        if len(guidelines) > GUIDELINE_CHARACTERS:
            raise UserError(f"Guidelines may have {GUIDELINE_CHARACTERS:,} characters.")
        # Making a question checks it. A further pair that has become the main one is dropped.
        distinct: dict[tuple[str, str], list[str]] = {}
        for pair in [(favor, against), *(before.pairs if self.pairs is None else self.pairs)]:
            worded = [clean(hypothesis) for hypothesis in pair]
            distinct.setdefault(Question(name, *worded).hypotheses, worded)
        _, *pairs = distinct.values()
        if len(pairs) > MOST_PAIRS:
            raise UserError(f"A target may have {MOST_PAIRS} pairs besides its main one. Remove one first.")
        return {"name": name, "favor": favor, "against": against, "guidelines": guidelines, "pairs": pairs}

    def check(self, name: str) -> None:
        """Raises if a new target of this name could not have them."""
        usual = question_for(clean_name(name))
        blank = Definition(
            name=usual.target, favor=usual.favor, against=usual.against, guidelines="", pairs=[]
        )
        self.applied(blank)


def _clean_classes(names: Sequence[str]) -> list[str]:
    """As they are stored, which is empty for the stances' own names."""
    if len(names) != len(STANCES):
        raise UserError("A target has three classes. Name those for favor, against and none, in that order.")
    if any(len(" ".join(name.split())) > CLASS_CHARACTERS for name in names):
        raise UserError(f"A class's name may have {CLASS_CHARACTERS} characters.")
    names = [clean_name(name, "A class") for name in names]
    for stance, name in zip(STANCES, names, strict=True):
        # A file with this word in it could be read in two ways.
        if is_missing(name) or not class_key(name) or stance_of(name) not in (None, stance):
            meaning = stance_of(name) or "no label"
            raise UserError(f"In a file, “{name}” means {meaning}, so it cannot be the name for {stance}.")
    if len(set(map(class_key, names))) < len(names):
        raise UserError("Each class needs a name of its own, in more than letter case or spacing.")
    return [] if tuple(names) == STANCES else names


def _change(session: Session, target_id: int, changes: Changes) -> bool:
    """Whether anything changed. Labels and runs keep the version that they used; class names have none."""
    target, before = session.get_one(Target, target_id), targets.definition(session, target_id)
    after, named = changes.applied(before), target.class_names
    _refuse_taken(session, after["name"], target_id)
    targets.redefine(session, target_id, **after)
    if changes.classes is not None:
        target.class_names = _clean_classes(changes.classes)
    return target.class_names != named or targets.definition(session, target_id).id != before.id


def change(workspace: Workspace, target_id: int, changes: Changes) -> None:
    """All or nothing, in at most one new version."""
    with workspace.db.write() as session:
        _change(session, target_id, changes)


def set_up(workspace: Workspace, name: str, changes: Changes) -> tuple[int, str]:
    """Change the target of this name, or add it. Returns its id, and "added", "changed" or ""."""
    with workspace.db.write() as session:
        target = targets.named(session, clean_name(name))
        if target is None and changes.name is not None:
            # A script that is run again finds it renamed already.
            target = targets.named(session, clean_name(changes.name))
            if target is None:
                raise _unknown(session, name)
        if target:
            return target.id, "changed" * _change(session, target.id, changes)
        target = ensure(session, name)
        # Nothing can have used its first version yet, so that needs no successor.
        first = targets.definition(session, target.id)
        for part, value in changes.applied(first).items():
            setattr(first, part, value)
        _change(session, target.id, changes)
        return target.id, "added"


def rename(workspace: Workspace, target_id: int, name: str) -> None:
    change(workspace, target_id, Changes(name=name))


def define(workspace: Workspace, target_id: int, favor: str, against: str, guidelines: str) -> None:
    change(workspace, target_id, Changes(favor=favor, against=against, guidelines=guidelines))


def name_classes(workspace: Workspace, target_id: int, names: Sequence[str]) -> None:
    """What to call favor, against and none. It changes no label."""
    change(workspace, target_id, Changes(classes=names))


def template(kind: str) -> tuple[str, str]:
    """The hypotheses of a kind of target."""
    if kind not in TEMPLATES:
        raise UserError(f"There is no kind of target called {kind!r}. Choose one of {', '.join(TEMPLATES)}.")
    return TEMPLATES[kind]


def use_template(workspace: Workspace, target_id: int, kind: str) -> None:
    favor, against = template(kind)
    change(workspace, target_id, Changes(favor=favor, against=against))


def add_pair(workspace: Workspace, target_id: int, favor: str, against: str) -> None:
    """A further pair of hypotheses, which the labels weigh against the others."""
    with workspace.db.write() as session:
        current = targets.definition(session, target_id)
        if not _change(session, target_id, Changes(pairs=[*current.pairs, [favor, against]])):
            raise UserError(f"“{current.name}” already has this pair of hypotheses.")


def remove_pair(workspace: Workspace, target_id: int, favor: str, against: str) -> None:
    with workspace.db.write() as session:
        current = targets.definition(session, target_id)
        unwanted = Question(current.name, favor.strip(), against.strip()).hypotheses
        kept = [pair for pair in current.pairs if Question(current.name, *pair).hypotheses != unwanted]
        if not _change(session, target_id, Changes(pairs=kept)):
            raise UserError(f"“{current.name}” has no such pair besides its main one.")


def archive(workspace: Workspace, target_id: int, archived: bool = True) -> None:
    """Hide a target or bring it back. Nothing is deleted."""
    with workspace.db.write() as session:
        session.get_one(Target, target_id).archived = archived


def reuse_texts(
    workspace: Workspace, target_id: int, from_target_id: int, analyst: str, *, excluded_too: bool = False
) -> int:
    """Ask a target about another's rows in scope, as an import of its own. Returns how many were new."""
    with workspace.db.write() as session:
        return _reuse(session, target_id, from_target_id, analyst, excluded_too)


def add_on_texts(workspace: Workspace, name: str, from_target_id: int, analyst: str) -> int:
    """Add a target that asks about another's rows in scope, or else change nothing. Returns its id."""
    with workspace.db.write() as session:
        _refuse_taken(session, clean_name(name))
        target_id = ensure(session, name).id
        _reuse(session, target_id, from_target_id, analyst, False)
        return target_id


def _reuse(session: Session, target_id: int, from_target_id: int, analyst: str, excluded_too: bool) -> int:
    which = [TargetRow.target_id == from_target_id, *[targets.IN_SCOPE] * (not excluded_too)]
    source = session.get_one(Target, from_target_id)
    if not source.rows + source.excluded_rows * excluded_too:
        raise UserError(f"“{source.name}” has no row in scope.")
    which += rows.not_read_otherwise(target_id) if targets.row_count(session, target_id) else []
    added = rows.share(session, target_id, *which)
    this = imports.add(session, f"the rows of “{source.name}”", analyst)
    this.columns = [*rows.extra_columns(session, [source.id]), rows.GROUP]
    imports.hold_shared(session, this.id, target_id, *which)
    labels.refresh(session, target_id, labels.touched(session, target_id))
    scope.take_in(session, {target_id: None})
    return added
