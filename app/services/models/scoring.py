"""The choice of a target's active model, and having it score every text."""

from dataclasses import dataclass

from app.errors import UserError
from app.models.active import TargetModels, instant_version, models_of, untrained_key
from app.models.methods import INSTANT, ZERO_SHOT
from app.services import activity
from app.services.models import estimates
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.modelling import predictions, runs, sources
from db.models import Job, Run, Target


@dataclass(frozen=True)
class Coverage:
    """How far the active model's predictions reach, and what the rest would take."""

    models: TargetModels
    texts: int
    scored: int
    stale: bool  # labels have changed since the instant model scored
    estimate: estimates.Estimate
    key: str
    corpus: int  # rises with every import and change of scope, which may leave the count as it was

    @property
    def complete(self) -> bool:
        """Whether no scoring is left to do. What an external model has not answered cannot be scored."""
        return self.models.method.is_external or (self.scored >= self.texts and not self.stale)


def coverage(workspace: Workspace, target_id: int) -> Coverage:
    backbone = workspace.backbone
    with workspace.db.read() as session:
        models = models_of(session, target_id, backbone)
        run = models.intended
        total = texts.size(session, target_id)[0]
        corpus = targets.corpus_version(session, target_id)
        scored = predictions.count(session, run.id, target_id) if run else 0
        version = instant_version(session, models, backbone) if models.method.follows_labels else []
        unread, mean = estimates.unread(session, target_id, backbone)
        if models.method.follows_labels and models.has_sources:
            unread += estimates.unread_sources(session, sources.usable(session, target_id), backbone)
    left = total - scored if models.trained else unread
    estimate = estimates.for_reading(workspace, left, left * mean)
    active_run = (
        models.trained.key
        if models.trained
        else untrained_key(models.method.name, models.definition, backbone)
    )
    stale = bool(version and run and run.settings.get("version") != version)
    return Coverage(
        models, total, scored, stale, estimate, job_key(target_id, active_run, corpus, version), corpus
    )


def job_key(target_id: int, active_run: str, corpus: int, version: list[int]) -> str:
    return f"score:{target_id}:{active_run}:v{corpus}:{'-'.join(map(str, version))}"


def request(workspace: Workspace, wanted: Coverage, *, again: bool = False) -> Job:
    models, target_id = wanted.models, wanted.models.definition.target_id
    with workspace.db.read() as session:
        # A trained model knows the hypotheses that it was trained with, whatever they are now.
        definition = runs.definition(session, models.trained.id, target_id) if models.trained else None
    params = {
        "backbone": workspace.backbone,
        "definition": (definition or models.definition).id,
        "run": models.trained.id if models.trained else None,
        "instant": models.method.follows_labels,
        "seconds": wanted.estimate.seconds,
    }
    # Two jobs would write two fits of the instant model over each other.
    for job in activity.active(workspace):
        if job.kind == "score" and job.target_id == target_id and job.key != wanted.key:
            activity.cancel(workspace, job.id)
    return activity.request(workspace, "score", wanted.key, params, target_id, again=again)


def choices(workspace: Workspace, target_id: int) -> list[str]:
    """The names of the models that can be active: instant, zero-shot, and each finished run."""
    with workspace.db.read() as session:
        return [
            INSTANT.name,
            ZERO_SHOT.name,
            *(r.name for r in runs.history(session, target_id) if r.trained),
        ]


def chosen(workspace: Workspace, target_id: int) -> str:
    with workspace.db.read() as session:
        run_id = session.get_one(Target, target_id).active_run_id
        return session.get_one(Run, run_id).name if run_id else INSTANT.name


def choose(workspace: Workspace, target_id: int, name: str) -> None:
    backbone = workspace.backbone
    with workspace.db.write() as session:
        run = next((r for r in runs.history(session, target_id) if r.trained and r.name == name), None)
        if name == ZERO_SHOT.name:
            definition = targets.definition(session, target_id)
            key = untrained_key(name, definition, backbone)
            run = runs.keyed(session, key) or runs.add(
                session, Run(key=key, method=name, name=name, backbone=backbone), [definition]
            )
        elif run is None and name != INSTANT.name:
            raise UserError(f"This target has no finished run called {name}.")
        session.get_one(Target, target_id).active_run_id = run.id if run else None
