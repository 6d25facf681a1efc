"""A run's pseudo-labels, and verdicts on many of them at once."""

from typing import NamedTuple

from app.services import labelling
from app.workspace import Workspace
from db import pseudo_labels, runs
from db.models import PseudoLabel, Run
from db.pseudo_labels import Filter


class Entry(NamedTuple):
    pseudo_label: PseudoLabel
    body: str
    context: str
    verdict: str | None  # the stance that accepting or correcting gave the text


def reviewable(workspace: Workspace, target_id: int) -> list[Run]:
    """Runs that have finished a round, newest first."""
    with workspace.db.read() as session:
        return [run for run in runs.history(session, target_id) if run.round is not None]


def matching(
    workspace: Workspace, run_id: int, target_id: int, wanted: Filter, limit: int | None = None
) -> list[Entry]:
    with workspace.db.read() as session:
        return [Entry(*found) for found in pseudo_labels.matching(session, run_id, target_id, wanted, limit)]


def count(workspace: Workspace, run_id: int, target_id: int, wanted: Filter) -> int:
    with workspace.db.read() as session:
        return pseudo_labels.count(session, run_id, target_id, wanted)


def judge(
    workspace: Workspace, run_id: int, target_id: int, shown: dict[int, str], verdict: str, analyst: str
) -> int:
    """`verdict` is accept, reject or the right stance. `shown` is each text's pseudo-label as it was seen.

    A run that is still training may have changed its mind since, and the verdict is not on that.
    """
    entries = [
        {
            "text_id": text_id,
            "action": "reject" if verdict == "reject" else "label",
            "stance": stance if verdict in ("accept", "reject") else verdict,
            "source": "reviewed",
            "suggestion": stance,
            "run_id": run_id,
        }
        for text_id, stance in shown.items()
    ]
    return labelling.record_batch(workspace, target_id, analyst, "review", entries)
