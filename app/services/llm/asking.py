"""Planning what to send to a language model, trying the prompt, and starting the job that asks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.errors import UserError
from app.jobs import heartbeat
from app.models import external
from app.models.llm import prompt as prompts
from app.models.llm.client import Client, Server
from app.models.llm.prompt import Prompt
from app.models.llm.record import Asked
from app.models.llm.replies import Reply
from app.models.methods import LLM, METHODS
from app.services import accounts
from app.services.corpus import scope
from app.services.corpus.targets import clean_name
from app.storage.workspace import Workspace
from app.terminal import many
from db import jobs
from db.corpus import deletion, targets, texts
from db.corpus.texts import Item
from db.modelling import answers, predictions, runs
from db.models import Definition, Run

CONCURRENCY, TRIED = 4, 5
_LOOKED_AT = 200  # for the few to try


@dataclass(frozen=True)
class Request:
    url: str
    model: str
    limit: int | None = None  # how many more texts to ask about. None: all that have no answer.
    concurrency: int = CONCURRENCY
    examples: int | None = None  # None: as many as the run has that this one continues
    afresh: bool = False  # take today's labels as the examples, even if that means a new run


@dataclass(frozen=True)
class Plan:
    request: Request
    server: Server
    definition: Definition
    asked: Asked
    label_ids: Sequence[int | None]  # of the examples, for a new run
    run: Run | None  # the one that is continued
    texts: int  # that would be sent
    to_try: list[Item]
    news: str  # what the analyst may not expect

    @property
    def prompt(self) -> Prompt:
        return self.asked.prompt

    @property
    def shown(self) -> str:
        """The prompt, with one of the texts."""
        return self.prompt.shown(next(iter(self.to_try), None))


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


def url_is_fixed(workspace: Workspace) -> bool:
    """On a server with accounts, pages use STANCELAB_LLM_URL alone, as the key goes wherever the URL says."""
    return bool(accounts.names(workspace))


def plan(workspace: Workspace, target_id: int, request: Request) -> Plan:
    """A run is continued, with its own prompt, if it has the same model and instructions. Nothing is sent."""
    server, model = Server.at(request.url), clean_name(request.model, "A model")
    external.check_name(model)
    scope.require_rows(workspace, [target_id])
    with workspace.db.read() as session:
        definition = targets.definition(session, target_id)
        if not (total := texts.size(session, target_id)[0]):
            raise UserError(f"“{definition.name}” has no texts yet. Bring some first.")
        wanted = prompts.EXAMPLES if request.examples is None else request.examples
        examples = prompts.choose_examples(session, target_id, wanted)
        asked = Asked(
            model=model, prompt=prompts.build(definition, examples), examples=wanted, url=server.url
        )
        run = next((one for one in _asked_runs(session, target_id) if _continues(one, asked, request)), None)
        if run:
            asked, news = _brought_up_to_date(session, target_id, run)
        else:
            same = [
                one.name
                for one in _asked_runs(session, target_id)
                if one.trained and Asked.of(one).model == model
            ]
            news = (
                f"The prompt is not that of {same[0]}, so a new run starts from the first text."
                if same
                else ""
            )
        left = total - (predictions.count(session, run.id, target_id) if run else 0)
        shown = {one.text_id for one in (*asked.prompt.examples, *asked.dropped)}
        candidates = prompts.apart_from_audit(
            session, target_id, texts.for_tuning(session, target_id, _LOOKED_AT)
        )
        limit = _rest_of_limit(session, run, request)
    to_try = [item for item in candidates if item.text_id not in shown][:TRIED]
    count = left if limit is None else min(left, limit)
    return Plan(
        request, server, definition, asked, [item.label_id for item in examples], run, count, to_try, news
    )


def _brought_up_to_date(session: Session, target_id: int, run: Run) -> tuple[Asked, str]:
    asked = Asked.of(run)
    stale = prompts.outdated(session, target_id, asked.prompt)
    asked.prompt.examples = [one for one in asked.prompt.examples if one not in stale]
    asked.dropped += stale
    lost = (
        f"The prompt of {run.name} loses {many(len(stale), 'example')}, since audited, changed or excluded."
    )
    return asked, lost * bool(stale)


def _asked_runs(session: Session, target_id: int) -> list[Run]:
    return [run for run in external.every(session, target_id) if METHODS[run.method].is_asked]


def _continues(run: Run, new: Asked, request: Request) -> bool:
    old = Asked.of(run)
    if not run.trained or (old.model, old.prompt.instructions) != (new.model, new.prompt.instructions):
        return False
    is_same = old.prompt == new.prompt and not old.dropped
    return is_same or (not request.afresh and request.examples in (None, old.examples))


def _was_cut_short(run: Run, request: Request) -> bool:
    return bool(run.job and run.job.status != "done" and run.job.params["wanted"] == request.limit)


def _rest_of_limit(session: Session, run: Run | None, request: Request) -> int | None:
    """The same request again finishes one that was cut short, and does not begin its count anew."""
    if not (request.limit and run and run.job and run.job.target_id and _was_cut_short(run, request)):
        return request.limit
    _, usable = answers.batch_size(session, run.id, run.job.target_id, run.job.params["batch"])
    return run.job.params["limit"] - usable


def plans(workspace: Workspace, target_ids: Sequence[int], request: Request) -> list[Plan]:
    """For the targets that have texts in scope, from the one at which the same request was cut short."""
    with workspace.db.read() as session:
        filled = [target_id for target_id in target_ids if texts.size(session, target_id)[0]]
        stopped = (
            place
            for place, target_id in enumerate(filled if request.limit else ())
            for run in _asked_runs(session, target_id)[:1]
            if Asked.of(run).model == request.model.strip() and _was_cut_short(run, request)
        )
        wanted = filled[next(stopped, 0) :] or target_ids
    return [plan(workspace, target_id, request) for target_id in wanted]


def consent(plans: Sequence[Plan], *, trial: bool = False) -> str:
    """What the analyst must agree to. Empty if no text would leave this machine."""
    server, count = plans[0].server, sum(len(one.to_try) if trial else one.texts for one in plans)
    if server.is_local or not count:
        return ""
    examples = sum(len(one.prompt.examples) for one in plans)
    shown = f", and {many(examples, 'labelled example')}," * bool(examples)
    unencrypted = " over an unencrypted connection" * server.url.startswith("http:")
    return f"Send {many(count, 'text')}{shown} to {server.host}{unencrypted}"


def _check(workspace: Workspace, plan: Plan, agreed: bool) -> None:
    if not (plan.server.is_local or agreed):
        raise UserError(f"Nothing was sent, as nobody has agreed that texts may go to {plan.server.host}.")
    with closing(Client(workspace.config, plan.server, plan.asked.model)) as client:
        client.check()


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
        for other in _asked_runs(session, target_id):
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
                run.settings = run.settings | plan.asked.model_dump(
                    mode="json", include={"prompt", "dropped"}
                )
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


def _unused_name(session: Session, plan: Plan) -> str:
    model = plan.asked.model
    names = (model if number == 1 else f"{model} ({number})" for number in count(1))
    return next(name for name in names if not external.named(session, plan.definition.target_id, name))
