"""Analysts' labels that are most likely errors, and what an analyst decides about them."""

from collections.abc import Sequence
from typing import NamedTuple

from app.services.labels import bulk
from app.services.results import quality
from app.services.results.confidence import stances_of
from app.storage.workspace import Workspace
from db.corpus.texts import Item
from db.labelling.resolution import GROUP
from stance_engine.evaluation import diagnostics
from stance_engine.evaluation.calibration import INSTANT_SPREAD, Calibration
from stance_engine.question import STANCES

PICKED = "second look"
FEWEST_LABELS = 20


class Suspect(NamedTuple):
    item: Item
    stance: str  # what a model fitted on the other labels says
    confidence: float | None  # None: too few labels have calibrated it


def suspects(workspace: Workspace, target_id: int) -> list[Suspect] | None:
    """The most doubtful first. None: too few labelled texts have been read."""
    model = quality.instant_model(workspace, target_id, [])
    read = model.labelled
    if len(read.items) < FEWEST_LABELS:
        return None
    held_out = model.leave_one_out()
    calibration = Calibration.fit(held_out, read.stances, INSTANT_SPREAD)
    sure = calibration.apply(held_out).max(1)
    return [
        Suspect(read.items[n], STANCES[held_out[n].argmax()], float(sure[n]) if calibration.is_firm else None)
        for n in diagnostics.label_errors(held_out, stances_of(read.items))
        if _open_to_doubt(read.items[n])
    ]


def _open_to_doubt(item: Item) -> bool:
    # Changing only those audit labels that the model dislikes would pull the audit towards the model.
    return item.source == "analyst" and not item.audit and item.picked not in (PICKED, "settle", GROUP)


def decide(
    workspace: Workspace, target_id: int, analyst: str, doubted: Sequence[Suspect], stance: str | None
) -> bulk.Saved:
    """Give the texts a stance, or with None keep their labels. Either way they leave the list."""
    entries = [
        {
            "text_id": item.text_id,
            "action": "label",
            "stance": stance or item.stance,
            "off_topic": bool(item.off_topic) and stance in (None, "none"),
            "suggestion": suggested,
        }
        for item, suggested, _ in doubted
    ]
    return bulk.record(workspace, target_id, analyst, PICKED, entries, [one.item for one in doubted])
