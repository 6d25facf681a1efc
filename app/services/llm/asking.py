"""Trying a language model's prompt, starting the job that asks it, and saying how far it has come."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.errors import UserError
from app.jobs import heartbeat
from app.models import external
from app.models.llm.client import Client
from app.models.llm.record import Asked
from app.models.llm.replies import Reply
from app.models.methods import LLM, METHODS
from app.services import activity
from app.services.llm.planning import Plan
from app.storage.workspace import Workspace
from app.terminal import Show, many
from db import jobs
from db.corpus import deletion, texts
from db.modelling import answers, predictions, runs
from db.models import Run


class Standing(NamedTuple):
    """How far an external model has come with a target's texts."""

    run: Run
    texts: int
    answered: int
    unusable: int

    def __str__(self) -> str:
        said = f"{self.run.name} has answered {self.answered:,} of {many(self.texts, 'text')}."
        if self.unusable:
            said += f" It gave no usable answer for {self.unusable:,}."
        if METHODS[self.run.method].is_asked and (asked := Asked.of(self.run)).input_tokens:
            said += (
                f" That took {asked.input_tokens:,} tokens of input and {asked.output_tokens:,} of output."
            )
        return said


def standings(workspace: Workspace, target_id: int) -> list[Standing]:
    """Of each of the target's external models, newest first."""
    with workspace.db.read() as session:
        total = texts.size(session, target_id)[0]
        return [
            Standing(run, total, predictions.count(session, *its), len(answers.unusable(session, *its)))
            for run in external.every(session, target_id)
            for its in [(run.id, target_id)]
        ]


def _check(workspace: Workspace, plan: Plan, agreed: bool) -> None:
    if not (plan.server.is_local or agreed):
        raise UserError(f"Nothing was sent, as nobody has agreed that texts may go to {plan.server.host}.")
    plan.server.check()


def try_out(workspace: Workspace, plan: Plan, *, agreed: bool = False) -> list[Reply]:
    """The replies for the plan's few texts, none of which is audited. They are not stored."""
    _check(workspace, plan, agreed)
    client = Client(workspace.config, plan.server, plan.asked.model, retries=1)
    with closing(client), ThreadPoolExecutor(plan.request.concurrency) as threads:
        return list(threads.map(client.ask, map(plan.prompt.messages, plan.to_try)))


def start(workspace: Workspace, plan: Plan, *, agreed: bool = False, owner: str | None = None) -> Run:
    """Queue the job. `owner` is the command that will do it itself, with its own key."""
    if plan.texts:
        _check(workspace, plan, agreed)
    target_id, request = plan.definition.target_id, plan.request
    living = {one.id for one in heartbeat.living(workspace)}
    params = {"url": plan.server.url, "concurrency": request.concurrency, "wanted": request.limit}
    with workspace.db.write() as session:
        for other in external.asked(session, target_id):
            assert other.job
            if other.job.status in jobs.ACTIVE and (other.job.owner or other.job.worker) in living:
                raise UserError(
                    f"{other.name} is being asked about this target. Wait, or cancel it on Train."
                )
            if not other.trained:
                deletion.forget_run(session, other, target_id)
            elif other.job.status in jobs.ACTIVE:
                other.job.status = "cancelled"
        if plan.run:
            run = session.get_one(Run, plan.run.id)
            if plan.texts:
                prompt = plan.asked.model_dump(mode="json", include={"prompt", "dropped"})
                run.settings = run.settings | prompt
        else:
            job = jobs.add(session, "ask", {"batch": 0}, target_id=target_id)
            run = external.add(session, LLM, _unused_name(session, plan), plan.definition, job)
            run.settings = plan.asked.model_dump(mode="json")
            runs.note_labels(session, run.id, plan.label_ids)
        assert run.job
        if run.settings["url"] != plan.server.url:  # another server may take what this one refused
            run.settings = run.settings | {"url": plan.server.url, "refused": []}
        run.job.params = params | {"batch": run.job.params["batch"] + 1, "limit": plan.texts}
        run.job.state, run.job.fraction = run.job.state | {"seconds": 0.0}, 0.0
        jobs.queue(run.job, owner)
        return run


def ask_here(workspace: Workspace, plan: Plan, show: Show) -> Run:
    """For a command whose plan has been agreed to. No worker does the job, as none need have its key."""
    attending = activity.attending_alone(workspace, lambda job: show(activity.status_line(job), job.fraction))
    with attending as (owner, see_through):
        run = start(workspace, plan, agreed=True, owner=owner)
        assert run.job_id
        see_through(run.job_id)
    return run


def _unused_name(session: Session, plan: Plan) -> str:
    model = plan.asked.model
    names = (model if number == 1 else f"{model} ({number})" for number in count(1))
    return next(name for name in names if not external.named(session, plan.definition.target_id, name))
