"""Deciding which of a file's labels are new to the workspace, and storing those."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.records import Record
from app.services.corpus.targets import clean_name
from app.services.imports.import_plan import Plan
from app.services.imports.recognising import Twin
from db.corpus import imports, targets
from db.corpus.rows import StoredRow
from db.corpus.statements import Pair
from db.engine.connection import hold_labels
from db.labelling import labels
from db.labelling.resolution import Past, agreed, in_force, person, resolve
from stance_engine.progress import Progress, part

_REPORTED_EVERY = 2000


class _Given(NamedTuple):
    """A label as the file gives it."""

    text_id: int
    line: int
    stance: str
    reviewed: bool
    off_topic: bool
    analyst: str


class _History:
    """What one text's stored events say about a label that a file gives it."""

    def __init__(self, events: Sequence[Past] = ()) -> None:
        # The labels of an import that was taken back are as if they had never come.
        filed = {e.id for e in events if e.row_id is not None}
        withdrawn = filed & {e.undoes_id for e in events}
        events = [e for e in events if e.id not in withdrawn and e.undoes_id not in withdrawn]
        self.resolved = resolve(events)
        # Only a file's labels belong to one row.
        last = max((e.id for e in events if e.row_id is None and e.action != "skip"), default=0)
        # The labels from before the last decision in the app. An old file must not bring them back.
        self.given_up = {(person(e.analyst), e.stance) for e in events if e.action == "label" and e.id < last}
        given = [e for e in in_force(events) if e.action == "label"]
        self.audit_labels = {(e.row_id, person(e.analyst)): e.stance for e in given if e.picked == "audit"}
        self.of_files: dict[tuple[int | None, str | None], list[Past]] = defaultdict(list)
        for label in given:
            self.of_files[label.row_id, label.stance].append(label)


class FileLabels:
    """Gathers the labels of one import, batch by batch, and stores them at its end.

    Labels whose analyst is `named` are added to other analysts'. Those of nobody in particular, and those
    that come back in an export, are corrections, and replace what their rows had.
    """

    def __init__(
        self, session: Session, plan: Plan, import_id: int, analyst: str, named: bool, twin: Twin | None
    ) -> None:
        """The labels that came before with a `twin` stay its analyst's, unless the plan says otherwise."""
        self._session, self._plan, self._import_id = session, plan, import_id
        self._twin = None if plan.second_analyst else twin
        self._name = cache(lambda cell: clean_name(normalize("NFC", cell) or analyst, "An analyst"))
        self._independent = bool(plan.mapping.analyst) or plan.audit or (named and not plan.is_export)
        self._given: dict[int, dict[tuple[int, str], _Given]] = defaultdict(dict)
        self._grown: set[Pair] = set()
        self.known: list[int] = []  # the labels of earlier files that this one gives again

    def add(self, target_id: int, placed: Sequence[tuple[Record, StoredRow]]) -> None:
        given = self._given[target_id]
        for record, row in placed:
            if row.added:
                self._grown.add((target_id, row.text_id))
            if record.stance is None:
                continue
            analyst = self._name(record.analyst.strip())
            if self._twin and (target_id, row.text_id) in self._twin.texts:
                analyst = self._twin.analyst
            new = _Given(row.text_id, record.line, record.stance, record.reviewed, record.off_topic, analyst)
            first = given.setdefault((row.row_id, person(analyst)), new)
            if first.stance != record.stance:
                hint = "" if self._plan.mapping.analyst else " For several analysts, use --analyst-column."
                raise UserError(
                    f"{self._plan.table.where(record.line)} has the same id and text as {first.line}, "
                    f"but the label {record.stance}, not {first.stance}.{hint}"
                )

    def finish(self, progress: Progress | None = None) -> Counter[str]:
        """Store the labels. Counts each fate, the labels `added`, and the texts newly `disputed`."""
        session, tally = self._session, Counter[str]()
        hold_labels(session)
        tally["disputed"] -= targets.disputed_count(session, self._given)
        # One more row can turn a text's label into a disagreement between its rows.
        labels.refresh_pairs(session, labels.touched_among(session, self._grown), part(progress, 0, 0.1))
        texts = {
            (target_id, one.text_id) for target_id, given in self._given.items() for one in given.values()
        }
        histories = {pair: _History(past) for pair, past in labels.histories_of_pairs(session, texts).items()}
        fresh, blank = [], _History()
        for target_id, given in self._given.items():
            for (row_id, who), one in given.items():
                history = histories.get((target_id, one.text_id), blank)
                fate = self._fate(history, row_id, one)
                tally[fate] += 1
                if fate in ("new", "replaced"):
                    fresh.append((target_id, row_id, one))
                else:
                    same = history.of_files.get((row_id, one.stance), [])
                    own = [e.id for e in same if not self._independent or person(e.analyst) == who]
                    self.known += own[-1:]
        events = self._events(fresh, part(progress, 0.1, 0.6))
        tally["added"] += labels.record(session, events, part(progress, 0.6, 1))
        tally["disputed"] += targets.disputed_count(session, self._given)
        return tally

    def _fate(self, history: _History, row_id: int, given: _Given) -> str:
        """A label is stored if "new" or "replaced", and not if "known", "kept" or "audited"."""
        who, current = person(given.analyst), history.resolved.of_row(row_id)
        rivals = [v for v in current if person(v.analyst) == who] if self._independent else current
        resolved, same = agreed(current), any(label.stance == given.stance for label in rivals)
        by_analyst = any(label.source == "analyst" for label in current)
        if self._plan.audit:
            if history.audit_labels.get((row_id, who), history.audit_labels.get((None, who))) == given.stance:
                return "known"
        elif same and (given.reviewed or by_analyst):
            return "known"
        elif given.reviewed and by_analyst:
            return "kept"
        elif not same and any(label.picked == "audit" for label in rivals):
            return "audited"
        elif not same and any(
            stance == given.stance and (name == who or not self._independent)
            for name, stance in history.given_up
        ):
            return "known" if resolved and resolved.stance == given.stance else "kept"
        return "replaced" if rivals and not same else "new"

    def _events(self, fresh: list[tuple[int, int, _Given]], progress: Progress) -> Iterator[labels.Event]:
        """For labels that each come with their target's id and their row's."""
        definitions = targets.definitions(self._session, {target_id for target_id, *_ in fresh})
        batch, numbers = imports.batch_of(self._import_id), Counter[int]()
        for done, (target_id, row_id, given) in enumerate(fresh):
            if not done % _REPORTED_EVERY:
                progress(done / len(fresh))
            yield labels.Event(
                key=f"{batch}:{target_id}:{numbers[target_id]}",
                batch=batch,
                target_id=target_id,
                definition_id=definitions[target_id].id,
                text_id=given.text_id,
                row_id=row_id,
                action="label",
                stance=given.stance,
                source="reviewed" if given.reviewed else "analyst",
                off_topic=given.off_topic,
                analyst=given.analyst,
                picked="audit" if self._plan.audit else "import",
                independent=self._independent and not given.reviewed,
            )
            numbers[target_id] += 1
