"""`predict` and `train` from start to end, for callers that wait. Each returns what it did, in lines."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from app.services import activity, scoring, targets, training
from app.terminal import Show
from app.workspace import Workspace


def _attending(workspace: Workspace, show: Show) -> AbstractContextManager[Callable[[int], None]]:
    return activity.attending(workspace, lambda job: show(activity.status_line(job), job.fraction))


def predict(workspace: Workspace, chosen: dict[int, str], show: Show) -> list[str]:
    with _attending(workspace, show) as see_through:
        return [_score(workspace, target_id, see_through) for target_id in chosen]


def _score(workspace: Workspace, target_id: int, see_through: Callable[[int], None]) -> str:
    coverage = scoring.coverage(workspace, target_id)
    if coverage.texts and not coverage.complete:
        see_through(scoring.request(workspace, coverage, again=True).id)
    models = coverage.models
    model = models.trained.name if models.trained else models.method
    return f"“{models.definition.name}”: {coverage.texts:,} texts scored by {model}."


def train(workspace: Workspace, request: training.Request, show: Show, *, named: bool) -> list[str]:
    """Unless the targets were `named`, those with no labels are only scored, by their active model."""
    ready = [target_id for target_id in request.target_ids if targets.counts(workspace, target_id).labelled]
    run = training.start(workspace, request if named or not ready else replace(request, target_ids=ready))
    assert run.job_id
    with _attending(workspace, show) as see_through:
        see_through(run.job_id)
        scored = [_score(workspace, target_id, see_through) for target_id in request.target_ids]
    return [f"Trained {run.name}.", *scored]
