"""A large generated workspace, as it is after a day's work, made without running a model."""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

from sqlalchemy import case, insert, literal, select

from app.models import active
from app.services.audits import sampling
from app.services.labels import bulk, labelling
from app.storage.workspace import Workspace
from benchmarks import common
from db import jobs
from db.corpus import targets, texts
from db.labelling import audits
from db.modelling import pseudo_labels, runs, totals
from db.modelling.predictions import get, scored
from db.models import Prediction, Row, Run, Target, TargetText
from stance_engine.question import STANCES

HEADER = ("id", "text", "stance", "region", "date")
_LABELLED, _AUDITED, _POOL, _WORDS = 200, 100, 2000, 18


def table(size: int) -> Iterator[tuple[str, ...]]:
    """Posts of words drawn from tweets. A fifth repeat an earlier one, and half of those begin with "RT"."""
    words, random = " ".join(row.text for row in common.tweets(4000)).split(), Random(0)
    posts: list[str] = []
    for number in range(size):
        if number > _LABELLED and random.random() < 0.2:
            text = random.choice(["", "RT @news: "]) + posts[int(len(posts) * random.random() ** 4)]
        else:
            posts.append(text := " ".join(random.choices(words, k=_WORDS)))
        stance = STANCES[number % 3] if number < _LABELLED else ""
        day = date(2025, 1, 1) + timedelta(365 * number // size)
        yield f"post-{number}", text, stance, f"region {number % 8}", day.isoformat()


def work_on(workspace: Workspace) -> None:
    """Gives the first target a trained model with made-up scores for every text, and an audit."""
    backbone = workspace.backbone
    with workspace.db.write() as session:
        definition = targets.definition(session, 1)
        for method in ("zero-shot", "stcc"):
            key = active.untrained_key(method, definition, backbone)
            run = runs.add(session, Run(key=key, method=method, name=method, backbone=backbone), [definition])
            session.execute(_scores(run.id))
            totals.store(session, run.id, 1)
        run.job = jobs.add(session, "train", {}, target_id=1)
        run.job.status, run.trained, run.round = "done", True, 5
        run.settings = {"rounds": run.round}
        runs.note_labels(session, run.id, [item.label_id for item in texts.labelled(session, 1)])
        session.get_one(Target, 1).active_run_id = run.id
        pool = get(session, run.id, 1, [item.text_id for item in texts.pool(session, 1, _POOL)])
        guesses = [scored(run.id, 1, *one) | {"round": 1, "teacher_stance": "none"} for one in pool.items()]
        pseudo_labels.replace(session, run.id, guesses)
        drawn = audits.order(session, sampling.begin(session, 1, "model", seed=0))[:_AUDITED]
        audited = set(session.scalars(select(Row.text_id).where(Row.id.in_(drawn))))
    label(workspace, sorted(audited), "audit")


def label(workspace: Workspace, text_ids: list[int], picked: str) -> None:
    entries = [{"text_id": n, "action": "label", "stance": STANCES[n % 3]} for n in text_ids]
    bulk.record(workspace, 1, "model", picked, entries, labelling.look_up(workspace, 1, text_ids).values())


def _scores(run_id: int):
    which, sure = TargetText.text_id % 3, 0.4 + TargetText.shuffle % 590 / 1000.0
    columns = {
        "run_id": literal(run_id),
        "target_id": TargetText.target_id,
        "text_id": TargetText.text_id,
        "stance": case(dict(enumerate(STANCES)), value=which),
        "confidence": sure,
        **{f"p_{name}": case((which == n, sure), else_=(1 - sure) / 2) for n, name in enumerate(STANCES)},
    }
    return insert(Prediction).from_select(list(columns), select(*columns.values()))
