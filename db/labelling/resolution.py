"""The resolved labels of one text for one target, given everything that people did about it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A multiple of 100, and of the 5 by which labels are kept back, so that the two choices are independent.
SHARE_CYCLE = 500
# EXCLUDED is the state of a text with no row in scope. GROUP is the `picked` of a label given to a group.
EXCLUDED, GROUP = "excluded", "group"
_BLIND_PICKS = ("import", "model", "random", "audit", "double", "reread")


class Past(NamedTuple):
    """What the rules need to know of a stored event."""

    id: int
    row_id: int | None
    action: str
    stance: str | None
    source: str
    picked: str
    undoes_id: int | None
    analyst: str
    independent: bool
    off_topic: bool
    definition_id: int
    suggestion: str | None


def person(analyst: str) -> str:
    """Names that differ only in case are one analyst."""
    return unicodedata.normalize("NFC", analyst).lower()


def in_share(shuffle: int, percent: int) -> bool:
    """Whether a text goes to two analysts."""
    return shuffle % SHARE_CYCLE < percent * (SHARE_CYCLE // 100)


def is_blind(label: Past) -> bool:
    """Given with neither a suggestion nor another label in sight, as far as is known."""
    return label.source == "analyst" and label.suggestion is None and label.picked in _BLIND_PICKS


def agreed(labels: Sequence[Past]) -> Past | None:
    """The newest of the labels, if they all give one stance."""
    return max(labels) if len({label.stance for label in labels}) == 1 else None


@dataclass
class Resolution:
    shared: list[Past] = field(default_factory=list)  # given to the text, and so to each of its rows
    own: dict[int, list[Past]] = field(default_factory=dict)  # the labels of each row that a file labelled
    skipped: bool = False
    rejected: str | None = None  # the stance of the pseudo-label that was rejected
    # The first label that an audit gave each row, whatever became of it. The key None means every row.
    audited: dict[int | None, Past] = field(default_factory=dict)
    audit_skipped: bool = False

    def of_row(self, row_id: int | None) -> list[Past]:
        return self.shared if row_id is None else self.own.get(row_id, self.shared)

    def labels(self, rows: int | None = None) -> list[Past]:
        """The labels that at least one of the text's rows has, oldest first."""
        shared = self.shared if rows is None or len(self.own) < rows else []
        return sorted({*shared, *(label for labels in self.own.values() for label in labels)})

    def state(self, rows: int, for_two: bool) -> str:
        labels = self.labels(rows)
        if not labels:
            return "skipped" if self.skipped else "rejected" if self.rejected else "open"
        if not agreed(labels):
            return "disputed"
        alone = len({person(label.analyst) for label in labels}) == 1
        return "waiting" if for_two and alone and all(map(is_blind, labels)) else "labelled"

    @property
    def takes_group_label(self) -> bool:
        """A group's label never replaces a text's own label, and is never given to an audited text."""
        return not self.audited and all(label.picked == GROUP for label in self.labels())

    def add(self, event: Past) -> None:
        before = self.labels() if event.row_id is None else self.of_row(event.row_id)
        if event.source == "reviewed" and any(label.source == "analyst" for label in before):
            return
        if event.picked == GROUP and not self.takes_group_label:
            return
        if event.action == "skip":
            self.skipped = True
            self.audit_skipped |= event.picked == "audit"
            return
        if event.picked == "audit":
            self.audited.setdefault(event.row_id, event)
            # One more audit label does not reopen a disagreement that analysts have settled.
            if before and all(label.picked == "settle" for label in before):
                return
        if event.row_id is not None:
            self.own[event.row_id] = _joined(before, event)
            return
        self.skipped, self.rejected = False, event.stance if event.action == "reject" else None
        if not event.independent:
            self.shared, self.own = [event] if event.action == "label" else [], {}
            return
        self.shared = _joined(self.shared, event)
        rows = {row_id: _joined(labels, event) for row_id, labels in self.own.items()}
        self.own = {row_id: labels for row_id, labels in rows.items() if labels != self.shared}


def _joined(labels: list[Past], event: Past) -> list[Past]:
    """An independent label is added to other analysts' labels. Any other label replaces them."""

    def stays(label: Past) -> bool:
        outdated = event.picked == "reread" and label.definition_id < event.definition_id
        read = label.source == "analyst" and label.picked != GROUP
        return read and person(label.analyst) != person(event.analyst) and not outdated

    return [*filter(stays, labels), event] if event.independent else [event]


def in_force(events: Sequence[Past]) -> list[Past]:
    undone = {event.undoes_id for event in events}
    return [event for event in events if event.id not in undone and event.action != "undo"]


def resolve(events: Sequence[Past]) -> Resolution:
    """Replay the events, oldest first. A verdict on a pseudo-label never replaces an analyst's label."""
    resolved = Resolution()
    for event in in_force(events):
        resolved.add(event)
    return resolved
