"""The job that asks a language model about a target's texts, several at once, and stores each reply."""

import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice

from app.errors import UserError
from app.jobs.context import Work
from app.jobs.sizes import FIRST_CHUNK, STEP_SECONDS
from app.jobs.steps.scoring import activate
from app.models.llm.client import Client, Server, ServerError
from app.models.llm.record import Asked
from app.models.llm.replies import Reply
from app.terminal import many
from db.corpus import texts
from db.corpus.texts import Item
from db.engine.batches import batches
from db.labelling.resolution import EXCLUDED
from db.modelling import answers, predictions, runs, text_weights
from db.models import Run, now
from stance_engine.prevalence.partly_read import large_from

# A step's end waits for its slowest request, and every reply is a checkpoint anyway, so steps are long.
_STEP_SECONDS, _STEP_TEXTS = 10 * STEP_SECONDS, 5000
# The job stops after so many useless replies in a row, not counting those for texts that had failed before.
_MOST_USELESS = 20
_MOST_NAMES = 5
_REPORT_SECONDS, _GRACE_SECONDS = 0.5, 2


def ask(work: Work) -> None:
    """The model becomes the active one once it has been asked about as many texts as were agreed."""
    step = _Step(work)
    if step.due:
        step.go()
        return
    if not step.has_answers:
        raise UserError(f"{step.run.name} gave no usable answer.")
    with work.checkpoint("done") as session:
        activate(work, session, step.run)


class _Step:
    def __init__(self, work: Work) -> None:
        assert work.job.target_id
        self._work, self._target_id = work, work.job.target_id
        self._batch, self._limit = work.params["batch"], work.params["limit"]
        with work.workspace.db.read() as session:
            self.run = runs.of_job(session, work.job.id)
            its = self.run.id, self._target_id
            self._done, self._usable = answers.batch_size(session, *its, self._batch)
            large = large_from(int(text_weights.whole(session, self._target_id).rows))
            most = min(self._limit - self._done, _STEP_TEXTS)
            self.due = answers.due(session, *its, self._batch, large, most)
            self.has_answers = predictions.count(session, *its) > 0
            self._failed_before = answers.unusable(session, *its)
        self._asked, self._server = Asked.of(self.run), Server.at(work.params["url"])
        self._done_before, self._stored_at, self._reported = self._done, time.monotonic(), 0.0
        # Since the last reply. They are the server's fault unless another text then gets through.
        self._failed: dict[int, ServerError] = {}
        self._useless: list[Reply] = []

    def go(self) -> None:
        work, at_once = self._work, self._work.params["concurrency"]
        items, pending = self._items(), dict[Future[Reply], int]()
        threads = ThreadPoolExecutor(at_once)
        with closing(
            Client(work.workspace.config, self._server, self._asked.model, self._asked.refused)
        ) as client:
            try:
                while True:
                    # More than there are threads, so that none of them waits for the database.
                    for item in islice(items, 2 * at_once - len(pending)):
                        pending[threads.submit(client.ask, self._asked.prompt.messages(item))] = item.text_id
                    if not pending:
                        break
                    self._report(client)
                    self._take(client, pending, wait(pending, _REPORT_SECONDS, FIRST_COMPLETED).done)
                    if len(self._useless) >= _MOST_USELESS:
                        raise self._giving_up()
                    if len(self._failed) >= max(at_once, 3):
                        threads.shutdown(wait=False, cancel_futures=True)
                        why = next(iter(self._failed.values()))
                        under_way = [one for one in pending if not one.cancelled()]
                        self._take(client, pending, wait(under_way, _GRACE_SECONDS).done)
                        raise why
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
            if self._failed and self._done == self._done_before:
                raise next(iter(self._failed.values()))
            self._store(client, {})
            if self._useless and not self.has_answers:
                raise self._giving_up()

    def _items(self) -> Iterator[Item]:
        """Fetched a few at a time, so that a text that is excluded meanwhile is not sent."""
        for some in batches(self.due, FIRST_CHUNK):
            with self._work.workspace.db.read() as session:
                found = texts.in_order(session, self._target_id, some)
            for item in found:
                if time.monotonic() - self._work.started > _STEP_SECONDS:
                    return
                if item.state != EXCLUDED:
                    yield item

    def _take(self, client: Client, pending: dict[Future[Reply], int], done: set[Future[Reply]]) -> None:
        replies, failed = {}, {}
        for future in done:
            text_id = pending.pop(future)
            try:
                replies[text_id] = future.result()
            except ServerError as error:
                failed[text_id] = error
        if replies:
            self._store(client, replies)
        self._failed |= failed

    def _store(self, client: Client, replies: dict[int, Reply]) -> None:
        given = dict.fromkeys(self._failed) | {n: reply.probabilities for n, reply in replies.items()}
        usable, asked = sum(map(bool, given.values())), self._asked
        self._failed, self.has_answers = {}, self.has_answers or usable > 0
        self._done, self._usable = self._done + len(given), self._usable + usable
        fresh = [reply for text_id, reply in replies.items() if text_id not in self._failed_before]
        self._useless = [] if usable else self._useless + fresh
        asked.replies += sum(bool(reply.probabilities or reply.input_tokens) for reply in replies.values())
        asked.refused = client.refused
        asked.input_tokens += sum(reply.input_tokens for reply in replies.values())
        asked.output_tokens += sum(reply.output_tokens for reply in replies.values())
        asked.seconds, self._stored_at = asked.seconds + time.monotonic() - self._stored_at, time.monotonic()
        asked.hosts = sorted({*asked.hosts, self._server.host})
        asked.days = sorted({*asked.days, now().date().isoformat()})
        served = dict.fromkeys([*asked.served, *(reply.model for reply in replies.values() if reply.model)])
        asked.served = list(served)[:_MOST_NAMES]
        with self._work.checkpoint() as session:
            answers.add(session, self.run.id, self._target_id, given, self._batch)
            stored = session.get_one(Run, self.run.id)
            stored.settings, stored.trained = asked.model_dump(mode="json"), self.has_answers

    def _giving_up(self) -> UserError:
        last = self._useless[-1].words or "empty"
        return UserError(f"{self.run.name} gives no usable answer. The last was: {last}")

    def _report(self, client: Client) -> None:
        if time.monotonic() - self._reported < _REPORT_SECONDS:
            return
        self._reported, asked, here = time.monotonic(), self._asked, self._done - self._done_before
        said = [f"Asked {self.run.name} about {self._done:,} of {many(self._limit, 'text')}"]
        said += [f"{self._done - self._usable:,} with no answer"] * (self._done > self._usable)
        said += [f"{asked.input_tokens + asked.output_tokens:,} tokens in all"] * bool(asked.input_tokens)
        said += ["waiting, as the server is busy or failing"] * client.is_backing_off
        pace = (time.monotonic() - self._work.started) / here if here else None
        left = pace and pace * (self._limit - self._done)
        self._work.report(", ".join(said), self._done / self._limit, left)
