"""The instant model as the Label page uses it: refitted on every call, from what has been read so far."""

from dataclasses import dataclass

import numpy as np

from app.jobs.sizes import HEAD
from app.lineup import INSTANT_LABELS, Lineup, lineup, untrained_key
from app.services import activity, estimates
from app.workspace import Workspace
from db import labels, predictions, targets, texts
from db.models import Job
from db.texts import Item
from stance_engine import hub
from stance_engine.instant import Instant
from stance_engine.selection import pick_next
from stance_engine.stances import STANCES

# Of the texts that are read ahead, how many may be used up before more are read.
_REFILL = 200


@dataclass(frozen=True)
class Card:
    item: Item
    picked: str
    probabilities: list[float] | None = None


@dataclass(frozen=True)
class Read:
    """Those of some texts that the backbone has read, with the scores that the instant model corrects."""

    items: list[Item]
    features: np.ndarray
    base: np.ndarray

    @property
    def stances(self) -> list[int]:
        return [STANCES.index(str(item.stance)) for item in self.items]


def read_so_far(workspace: Workspace, models: Lineup, items: list[Item], *, on_trained: bool = True) -> Read:
    backbone = hub.locate(workspace.config.backbone)
    bodies = [item.body for item in items] if backbone else []
    readings = workspace.cache.readings(backbone.revision if backbone else "", models.question, bodies)
    found = [items[index] for index in np.flatnonzero(readings.found)]
    base = readings.probabilities[readings.found]
    if on_trained and models.trained:
        with workspace.db.read() as session:
            ids = [item.text_id for item in found]
            better = predictions.get(session, models.trained.id, models.definition.target_id, ids)
        for index, text_id in enumerate(ids):
            base[index] = better.get(text_id, base[index])
    return Read(found, readings.features[readings.found], base)


def next_cards(workspace: Workspace, target_id: int, count: int, *, skipped: bool = False) -> list[Card]:
    """Rejected pseudo-labels first, then the model's varied picks, then unread texts in random order."""
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.config.backbone)
        labelled = texts.labelled(session, target_id, INSTANT_LABELS)
        rejected = [] if skipped else texts.sample(session, target_id, count, state="rejected")
        waiting = texts.sample(session, target_id, HEAD, state="skipped" if skipped else "open")
    known, candidates = read_so_far(workspace, models, labelled), read_so_far(workspace, models, waiting)
    cards = [Card(item, "rejected") for item in rejected]
    if candidates.items:
        instant = Instant().fit(known.features, known.base, known.stances)
        chances = instant.predict_proba(candidates.features, candidates.base)
        picks = pick_next(candidates.features, chances, known.features, known.stances, count, len(labelled))
        cards += [Card(candidates.items[n], "model", chances[n].tolist()) for n in picks]
    read = {item.text_id for item in candidates.items}
    cards += [Card(item, "random") for item in waiting if item.text_id not in read]
    return cards[:count]


def read_ahead(workspace: Workspace, target_id: int) -> Job | None:
    """Have the next texts read, unless that is done or has failed. None: the target has no texts."""
    backbone = workspace.config.backbone
    with workspace.db.read() as session:
        definition = targets.definition(session, target_id)
        states = targets.state_counts(session, target_id)
        unread, mean = estimates.unread(session, target_id, backbone)
        newest = texts.by_id(session, target_id, labels.newest_texts(session, target_id, 1)).values()
        first = texts.sample(session, target_id, 1, state="open")
        models = lineup(session, target_id, backbone)
    total = sum(states.values())
    if not total:
        return None
    used = (total - states.get("open", 0)) // _REFILL if unread else "all"
    key = f"read:{untrained_key('zero-shot', definition, backbone)}:{total}:{used}"
    ahead = min(unread, HEAD + states.get("labelled", 0))
    seconds = estimates.for_reading(workspace, ahead, ahead * mean).seconds
    params = {"backbone": backbone, "definition": definition.id, "seconds": seconds}
    job = activity.request(workspace, "read", key, params, target_id)
    # A job that is done has read these, unless they came later or the cache has been deleted since.
    probes = [item for item in newest if item.stance] + first
    if job.status == "done" and len(read_so_far(workspace, models, probes).items) < len(probes):
        again = f"{key}:{'-'.join(str(item.text_id) for item in probes)}"
        return activity.request(workspace, "read", again, params, target_id)
    return job
