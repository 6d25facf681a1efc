"""Taking a file's labels as an audit of one target, and refusing a file that cannot be one."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import inf

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.records import Record
from app.services.audits import sampling
from app.services.imports.import_plan import Plan
from app.services.imports.row_matching import Matcher
from app.terminal import many
from db.corpus import imports, rows, targets
from db.corpus.rows import StoredRow
from db.labelling import audits, labels
from db.labelling.resolution import is_blind
from db.models import Audit

# If a random sample would miss a file with less than this probability, it was not drawn from that file.
_BY_CHANCE = 1e-4


class FileAudit:
    """Takes a file's labels as an audit of one target.

    The file is a sample of rows that the target has, or of rows that it is about to get. Or else it holds
    every row of the target, and its labelled rows are the sample.
    """

    def __init__(self, session: Session, plan: Plan, target_id: int, import_id: int) -> None:
        self._session, self._plan, self._target_id, self._import_id = session, plan, target_id, import_id
        self._rows: dict[int, tuple[int, int]] = {}  # the text and line of each
        self._labelled: set[int] = set()
        self._whole = self._apart = False
        self.skipped_before: list[int] = []  # the skips of earlier files that this one gives again

    def place(self, matcher: Matcher) -> dict[int, str]:
        """The ids that the file's rows take, by place. None of them, if the sample was set apart."""
        given, found = matcher.given, matcher.found
        self._whole = len({(given[place].body, file_id) for place, file_id in found.items()}) >= matcher.held
        if self._whole or len(found) == len(given):
            return found
        # A form letter is in the source and in any sample set apart from it, and so tells nothing.
        telling = sum(matcher.copies[given[place].body] == 1 for place in found)
        if matcher.by_id or telling > len(given) - len(found):
            line = next(one.line for place, one in given.items() if place not in found)
            raise UserError(
                f"{self._plan.table.where(line)} is not one of the target's rows, though {len(found):,} of "
                "the file's are, so it is no sample of them. Put the text right, or import its source first."
            )
        self._apart = True
        return {}

    def add(self, placed: Iterable[tuple[Record, StoredRow]]) -> None:
        for record, row in placed:
            if record.text and (record.stance or not self._whole):
                self._rows[row.row_id] = row.text_id, record.line
            if record.text and record.stance:
                self._labelled.add(row.row_id)

    def check(self) -> None:
        """Refuse a file that is no blind sample. Call this before the file's labels are stored."""
        table, blank = self._plan.table, len(self._rows) - len(self._labelled)
        if self._labelled and blank > len(self._labelled):
            raise UserError(
                f"{table.name} holds only some of the target's rows, and {blank:,} of them have no label. An "
                "audit's file holds just the rows that were drawn and read, or every row of the target."
            )
        if self._plan.is_export:
            text_ids = {self._rows[row_id][0] for row_id in self._labelled}
            resolved = labels.resolutions(self._session, self._target_id, text_ids)
            for row_id in sorted(self._labelled):
                text_id, line = self._rows[row_id]
                given = resolved[text_id].of_row(row_id)
                if any(label.picked == "model" or not is_blind(label) for label in given):
                    raise UserError(
                        f"{table.where(line)} was labelled in Stancelab with a model's help, or changed "
                        "there, so it is no blind sample. Put the audit's labels in a column of their own."
                    )

    def finish(self, analyst: str) -> str:
        """Store the audit, and say what it holds."""
        session, target_id = self._session, self._target_id
        if not self._labelled:
            return "No row has a label, so there is no audit."
        earlier = audits.current(session, target_id)
        counted = {row.row_id for row in audits.sample(session, earlier)} if earlier else set()
        given = audits.in_scope(session, target_id, self._rows)
        blank = given - self._labelled
        skips = imports.skips(session, target_id)
        self.skipped_before = [label_id for row_id, label_id in skips.items() if row_id in blank]
        self._skip(blank - counted, analyst)
        # A sample that came before the rest of its source has so far been an audit of itself alone.
        came_first = earlier is not None and earlier.rows == len(self._rows) and counted <= self._rows.keys()
        audit = earlier
        if audit is None or not counted >= given or (came_first and self._later()):
            missed = [] if self._apart or came_first else self._missed_files(earlier)
            # Two random samples of the same rows make one. A sample of fewer rows cannot join.
            grown = self._later(missed) > (len(self._rows) if self._apart else 0)
            sample = self._rows.keys() | (set() if grown else self._evenly_drawn(earlier))
            audit = sampling.adopt(session, target_id, analyst, self._plan.table.name, sample, missed)
            audit.import_id = self._import_id
        return self._said(audit)

    def _evenly_drawn(self, earlier: Audit | None) -> set[int]:
        """The earlier audit's rows from before it oversampled, which alone can join an even sample."""
        if earlier is None:
            return set()
        start = min((one["start"] for one in earlier.boosts if one["start"] != one["end"]), default=inf)
        return {row.row_id for row in audits.sample(self._session, earlier) if (row.time or 0) <= start}

    def _later(self, without: Collection[int] = ()) -> int:
        return audits.later_rows(self._session, self._target_id, without)

    def _missed_files(self, earlier: Audit | None) -> list[int]:
        """The collections that the sample was evidently not drawn from."""
        sizes = rows.collections(self._session, self._target_id)
        touched = rows.collections_of(self._session, self._rows)
        total, missed = sum(sizes.values()), []
        covered = {one.id for one in sizes if earlier and audits.covers_any(self._session, earlier, one.id)}
        for collection, size in sizes.items():
            # A sample of only the rows that were audited before says nothing of those that came since.
            came_since = touched <= covered and collection.id not in covered
            by_chance = (1 - size / total) ** len(self._rows) >= _BY_CHANCE
            if collection.id in touched or (by_chance and not came_since):
                continue
            if collection.id in covered:
                raise UserError(
                    f"{self._plan.table.name} has none of the {size:,} rows from {collection.name}, so it "
                    "is no random sample of the rows that the audit covers. Import it as ordinary labels."
                )
            missed.append(collection.id)
        return missed

    def _skip(self, row_ids: set[int], analyst: str) -> None:
        """A drawn row that was left blank may have been the hard one, so it cannot just be dropped."""
        definition_id = targets.definition(self._session, self._target_id).id
        batch = imports.batch_of(self._import_id)
        events = (
            labels.Event(
                key=f"{batch}:{self._target_id}:skip:{row_id}",
                batch=batch,
                text_id=self._rows[row_id][0],
                row_id=row_id,
                target_id=self._target_id,
                definition_id=definition_id,
                action="skip",
                analyst=analyst,
                picked="audit",
            )
            for row_id in sorted(row_ids)
        )
        labels.record(self._session, events)

    def _said(self, audit: Audit) -> str:
        states = Counter(row.state for row in audits.sample(self._session, audit))
        unsettled = "".join(f", {states[s]:,} of them {s}" for s in ("skipped", "disputed") if states[s])
        said = f"The audit holds {many(states.total(), 'row')}{unsettled}, drawn from {audit.rows:,}."
        if self._apart:
            said += " The file's rows were new, and are taken to be from the same source as the others."
        if states.total() == audit.rows:
            said += " If they are a sample of a larger file, import that file, and then this one again."
        if later := self._later():
            said += f" It was not drawn from the other {many(later, 'row')}, and says nothing about them."
        return said
