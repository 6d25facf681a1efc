"""What would be sent to a language model, and what the analyst must agree to. Nothing here sends a text."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from app.errors import UserError
from app.models import external
from app.models.llm import prompt as prompts
from app.models.llm.client import Server
from app.models.llm.prompt import Prompt
from app.models.llm.record import Asked
from app.services import accounts
from app.services.corpus import scope
from app.services.corpus.targets import clean_name
from app.storage.workspace import Workspace
from app.terminal import many
from db.corpus import targets, texts
from db.corpus.texts import Item
from db.modelling import answers, predictions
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
        earlier = external.asked(session, target_id)
        run = next((one for one in earlier if _continues(one, asked, request)), None)
        asked, news = (
            _brought_up_to_date(session, target_id, run) if run else (asked, _why_new(earlier, model))
        )
        left = total - (predictions.count(session, run.id, target_id) if run else 0)
        limit, first = _rest_of_limit(session, run, request), texts.for_tuning(session, target_id, _LOOKED_AT)
        candidates = prompts.apart_from_audit(session, target_id, first)
    shown = {one.text_id for one in (*asked.prompt.examples, *asked.dropped)}
    to_try = [item for item in candidates if item.text_id not in shown][:TRIED]
    count, label_ids = left if limit is None else min(left, limit), [item.label_id for item in examples]
    return Plan(request, server, definition, asked, label_ids, run, count, to_try, news)


def _why_new(earlier: Sequence[Run], model: str) -> str:
    same = next((run.name for run in earlier if run.trained and Asked.of(run).model == model), None)
    return f"The prompt is not that of {same}, so a new run starts from the first text." if same else ""


def _brought_up_to_date(session: Session, target_id: int, run: Run) -> tuple[Asked, str]:
    asked = Asked.of(run)
    stale = prompts.outdated(session, target_id, asked.prompt)
    asked.prompt.examples = [one for one in asked.prompt.examples if one not in stale]
    asked.dropped += stale
    lost = (
        f"The prompt of {run.name} loses {many(len(stale), 'example')}, since audited, changed or excluded."
    )
    return asked, lost * bool(stale)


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
            for run in external.asked(session, target_id)[:1]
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
