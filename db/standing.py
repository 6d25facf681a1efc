"""Which labels stand for one text and target, given everything that people did about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Past(NamedTuple):
    """What the rules need to know of a stored event."""

    id: int
    row_id: int | None
    action: str
    stance: str | None
    source: str
    picked: str
    undoes_id: int | None


@dataclass
class Standing:
    shared: Past | None = None  # given to the text, and so to each of its rows
    own: dict[int, Past] = field(default_factory=dict)  # given to one row, by a file
    skipped: bool = False
    rejected: str | None = None  # the stance of the pseudo-label that was rejected

    def labels(self, rows: int) -> list[Past]:
        """The labels that at least one of the text's rows has, oldest first."""
        shared = [self.shared] if self.shared and len(self.own) < rows else []
        return shared + sorted(self.own.values(), key=lambda label: label.id)

    def state(self, rows: int) -> str:
        if stances := {label.stance for label in self.labels(rows)}:
            return "labelled" if len(stances) == 1 else "disputed"
        return "skipped" if self.skipped else "rejected" if self.rejected else "open"


def resolve(events: Sequence[Past]) -> Standing:
    """Replay the events, oldest first. The newest word stands, but no verdict replaces an analyst's label."""
    undone = {event.undoes_id for event in events}
    standing = Standing()
    for event in events:
        if event.id in undone or event.action == "undo":
            continue
        if event.source == "reviewed" and _analyst_has_spoken(standing, event.row_id):
            continue
        if event.action == "skip":
            standing.skipped = True
        elif event.row_id is not None:
            standing.own[event.row_id] = event
        else:
            standing = Standing(
                shared=event if event.action == "label" else None,
                rejected=event.stance if event.action == "reject" else None,
            )
    return standing


def _analyst_has_spoken(standing: Standing, row_id: int | None) -> bool:
    if row_id is None:
        labels = [standing.shared, *standing.own.values()]
    else:
        labels = [standing.own.get(row_id, standing.shared)]
    return any(label is not None and label.source == "analyst" for label in labels)
