"""The instant model as the Label page uses it: refitted on every call, from what has been read so far."""

from dataclasses import dataclass

import numpy as np

from app import borrowing
from app.jobs.sizes import HEAD
from app.lineup import INSTANT_LABELS, Lineup, fecl_beneath, lineup, untrained_key
from app.services import activity, estimates
from app.workspace import Workspace
from db import labels, sources, targets, texts
from db.models import Definition, Job
from db.texts import Item
from stance_engine import hub
from stance_engine.cache import Readings
from stance_engine.calibration import INSTANT_SPREAD, Calibration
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
    informed: bool  # the base has learned from labels

    def instant(self) -> Instant:
        return Instant(informed=self.informed).fit(self.features, self.base, self.stances)

    @property
    def stances(self) -> list[int]:
        return [STANCES.index(str(item.stance)) for item in self.items]


def read_so_far(workspace: Workspace, models: Lineup, items: list[Item], *, on_trained: bool = True) -> Read:
    backbone, target_id = hub.locate(workspace.backbone), models.definition.target_id
    if backbone is None:
        return Read([], np.zeros((0, 0)), np.zeros((0, 3)), informed=False)
    cached = workspace.cache.readings(backbone.revision, models.question, [item.body for item in items])
    rows = np.flatnonzero(cached.found)
    found = [items[row] for row in rows]
    readings = Readings(cached.found[rows], cached.probabilities[rows], cached.features[rows])
    with workspace.db.read() as session:
        run = (models.trained if on_trained else None) or fecl_beneath(session, target_id, backbone.name)
    beneath = borrowing.ground(workspace, models, backbone.revision)
    base = beneath.lift(readings, borrowing.answers_of(workspace, run.id, target_id, found) if run else {})
    return Read(found, readings.features, base, bool(run or beneath.transfer))


def next_cards(workspace: Workspace, target_id: int, count: int, *, skipped: bool = False) -> list[Card]:
    """Rejected pseudo-labels first, then the model's varied picks, then unread texts in random order."""
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.backbone)
        labelled = texts.labelled(session, target_id, INSTANT_LABELS)
        rejected = [] if skipped else texts.sample(session, target_id, count, state="rejected")
        waiting = texts.sample(session, target_id, HEAD, state="skipped" if skipped else "open")
    known, candidates = read_so_far(workspace, models, labelled), read_so_far(workspace, models, waiting)
    cards = [Card(item, "rejected") for item in rejected]
    if candidates.items:
        instant = known.instant()
        chances = instant.predict_proba(candidates.features, candidates.base)
        if not models.trained:  # a trained run has seen the labels, so they cannot calibrate it
            chances = Calibration.fit(instant.leave_one_out(), known.stances, INSTANT_SPREAD).apply(chances)
        picks = pick_next(candidates.features, chances, known.features, known.stances, count, len(labelled))
        cards += [Card(candidates.items[n], "model", chances[n].tolist()) for n in picks]
    read = {item.text_id for item in candidates.items}
    cards += [Card(item, "random") for item in waiting if item.text_id not in read]
    return cards[:count]


def read_ahead(workspace: Workspace, target_id: int) -> Job | None:
    """Have the next texts read, unless that is done or has failed. None: the target has no texts."""
    backbone = workspace.backbone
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
    if models.borrows and job.status == "done":
        _read_sources(workspace, definition)
    # A job that is done has read these, unless they came later or the cache has been deleted since.
    probes = [item for item in newest if item.stance] + first
    if job.status == "done" and len(read_so_far(workspace, models, probes).items) < len(probes):
        again = f"{key}:{'-'.join(str(item.text_id) for item in probes)}"
        return activity.request(workspace, "read", again, params, target_id)
    return job


def _read_sources(workspace: Workspace, definition: Definition) -> None:
    """Again only if the cache has lost some since, or one that is too small would be filled for ever."""
    backbone, target_id = hub.locate(workspace.backbone), definition.target_id
    if not backbone or any(job.kind == "borrow" for job in activity.active(workspace)):
        return
    if left := borrowing.unread(workspace, backbone.revision, target_id):
        with workspace.db.read() as session:
            key = f"borrow:{definition.id}:{sources.version(session, besides=target_id)}"
        before = activity.find(workspace, key)
        again = bool(before and before.status == "done" and left > before.state["left"])
        params = {"backbone": backbone.name, "target": target_id}
        activity.request(workspace, "borrow", key, params, target_id, again=again)
