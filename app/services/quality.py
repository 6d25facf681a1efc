"""How well each model does on analysts' labels that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.lineup import INSTANT_LABELS, Lineup, lineup
from app.services.suggestions import read_so_far
from app.workspace import Workspace
from db import predictions, runs, texts
from db.models import Run
from db.texts import Item
from stance_engine.instant import Instant
from stance_engine.metrics import Scores, score
from stance_engine.stances import STANCES

FEW_LABELS = 50
MOST_LABELS = 10_000


@dataclass(frozen=True)
class Quality:
    model: str
    scores: Scores
    doubts: list[str]  # why the scores are rough; empty if they are not


def of_models(workspace: Workspace, target_id: int) -> list[Quality]:
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.config.backbone)
        labelled = texts.labelled(session, target_id, MOST_LABELS)
        trained = [run for run in runs.history(session, target_id) if run.trained]
    found = [_of_run(workspace, run, target_id, labelled) for run in trained]
    found.append(_of_instant(workspace, models, labelled[:INSTANT_LABELS]))
    if models.zero_shot:
        return [*found, _of_run(workspace, models.zero_shot, target_id, labelled)]
    return [*found, _judge("zero-shot", [], [])]


def _of_run(workspace: Workspace, run: Run, target_id: int, labelled: list[Item]) -> Quality:
    with workspace.db.read() as session:
        seen = {body for _, body, _ in texts.seen_by(session, run.id, target_id)}
        guesses = predictions.get(session, run.id, target_id, [item.text_id for item in labelled])
    unseen = [item for item in labelled if item.body not in seen and item.text_id in guesses]
    return _judge(run.name, unseen, [guesses[item.text_id] for item in unseen])


def _of_instant(workspace: Workspace, models: Lineup, labelled: list[Item]) -> Quality:
    # The same words under two contexts would otherwise vouch for each other.
    distinct = list({item.body: item for item in reversed(labelled)}.values())
    read = read_so_far(workspace, models, distinct, on_trained=False)
    left_out = Instant().fit(read.features, read.base, read.stances).leave_one_out()
    return _judge("instant", read.items, left_out.tolist())


def _judge(name: str, items: list[Item], chances: Sequence[Sequence[float]]) -> Quality:
    # An accepted pseudo-label is the model's own word, and cannot score it.
    pairs = [(item, row) for item, row in zip(items, chances, strict=True) if item.source == "analyst"]
    scores = score(
        [STANCES.index(str(item.stance)) for item, _ in pairs], [np.argmax(row) for _, row in pairs]
    )
    doubts = {
        f"they rest on fewer than {FEW_LABELS} labels": len(pairs) < FEW_LABELS,
        "a stance has no label among them": not scores.confusion.sum(1).all(),
        "some texts were not picked at random": any(i.picked not in ("import", "random") for i, _ in pairs),
        "a suggestion was showing": any(item.suggestion for item, _ in pairs),
    }
    return Quality(name, scores, [doubt for doubt, holds in doubts.items() if holds])
