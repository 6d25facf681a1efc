"""Reading texts with the backbone, which gives zero-shot predictions and fills the cache."""

import time
from collections.abc import Callable, Sequence

from pydantic import Field
from sqlalchemy.orm import Session

from app.jobs.context import Checkpoint, Work
from app.jobs.sizes import CHUNK, CHUNK_CHARACTERS, FIRST_CHUNK, HEAD, STEP_SECONDS, chunked
from app.models import pairs, throughput, transfer
from app.models.active import question_of, untrained_key
from app.models.methods import ZERO_SHOT, Method
from app.models.transfer import Texts, examples, needs
from db import facts
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions, runs
from db.models import Definition, Run
from stance_engine.backbone.cache import Readings
from stance_engine.models.ridge import CENTRE_TEXTS, INSTANT_LABELS
from stance_engine.models.zero_shot import Reader


class Pass(Checkpoint):
    """How far `in_steps` has come. A subclass gives the fields their stored names."""

    done: bool = False
    chunks: int = 0


class ReadingPass(Pass):
    done: bool = Field(default=False, alias="read")
    chunks: int = Field(default=0, alias="read chunks")
    unread: int | None = None


class ReadAhead(Checkpoint):
    # Remembered, or a cache too small to hold them would have the same texts read for ever.
    text_ids: list[int] = Field(default=[], alias="read")
    left: int = 0  # of the texts that were asked for, how many the cache could not keep


def untrained_run(session: Session, method: Method, definition: Definition, reader: Reader) -> Run:
    key = untrained_key(method.name, definition, reader.backbone.name)
    run = runs.keyed(session, key) or runs.add(
        session,
        Run(key=key, method=method.name, name=method.name, backbone=reader.backbone.name),
        [definition],
    )
    run.revision = reader.backbone.revision
    return run


def read(
    work: Work, reader: Reader, definition: Definition, items: Sequence[Item], *, keep: bool
) -> Readings:
    """Read texts, and store their zero-shot predictions."""
    question, bodies = question_of(definition), [item.body for item in items]
    cached = work.workspace.cache.readings(reader.key, question, bodies)
    if not items:  # as a target with no labels has for every fit
        return cached
    unread = [body for body, found in zip(bodies, cached.found, strict=True) if not found]
    started = time.monotonic()
    readings = reader.read(question, bodies, keep=keep) if unread else cached
    seconds = time.monotonic() - started
    with work.workspace.db.read() as session:
        run = runs.keyed(session, untrained_key(ZERO_SHOT.name, definition, reader.backbone.name))
    # Too little says more about loading the model than about its speed.
    timed = len(unread) > FIRST_CHUNK or sum(map(len, unread)) >= CHUNK_CHARACTERS
    if run is None or run.revision != reader.backbone.revision or timed:
        with work.writing() as (session, _):
            run = untrained_run(session, ZERO_SHOT, definition, reader)
            if timed:
                throughput.measure(session, reader.backbone.name, unread, seconds)
                note_device(session)
    work.predicted(run.id, definition.target_id, [item.text_id for item in items], readings.probabilities)
    return readings


def in_steps(
    work: Work,
    state: Pass,
    groups: Sequence[Texts],
    do: Callable[[Texts], object],
    progress: Callable[[float], None],
    most: int = CHUNK,
) -> None:
    """Go through the texts for one step's time. `state` says when all are done."""
    chunks = [Texts(group.definition, chunk) for group in groups for chunk in chunked(group.items, most)]
    # From now, since gathering the texts of thousands of targets can itself take a step's time.
    started = time.monotonic()
    for chunk in chunks[state.chunks :]:
        progress(state.chunks / len(chunks))
        do(chunk)
        state.chunks += 1
        if time.monotonic() - started > STEP_SECONDS:
            break
    state.done = state.chunks >= len(chunks)
    work.save()


def read_in_steps(
    work: Work, reader: Reader, groups: Sequence[Texts], progress: Callable[[float], None]
) -> None:
    def read_chunk(chunk: Texts) -> None:
        read(work, reader, chunk.definition, chunk.items, keep=True)

    in_steps(work, work.state(ReadingPass), groups, read_chunk, progress)


def read_sources(work: Work, reader: Reader, target_id: int) -> None:
    """A step of reading what a target's transfer needs. `ReadingPass` says when it is done."""
    groups = needs(work.workspace, target_id)
    found = iter(work.workspace.cache.holds(reader.key, examples(groups)))
    unread = [Texts(group.definition, [item for item in group.items if not next(found)]) for group in groups]
    left = sum(len(group.items) for group in unread)
    # What an earlier step read has left the list, unless the cache is too small to hold it.
    state = work.state(ReadingPass)
    if state.unread is None or left < state.unread:
        state.unread, state.chunks = left, 0
    which = "other targets' labelled texts" if len(groups) > 1 else "the first texts"
    message = f"Reading {which}: {left:,} to go"
    read_in_steps(work, reader, unread, work.span(message, 0, 0))


def note_device(session: Session) -> str:
    from stance_engine.backbone.device import device_name, has_gpu

    facts.put(session, "has_gpu", has_gpu())
    facts.put(session, "device", device_name())
    return device_name()


def read_ahead(work: Work) -> None:
    """A step of the job that reads the labelled texts, any other `texts`, and unlabelled ones `ahead`."""
    reader = work.reader(work.params["backbone"])
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        ahead = texts.sample(session, definition.target_id, work.params.get("ahead", HEAD), state="open")
        named = list(texts.by_id(session, definition.target_id, work.params.get("texts", ())).values())
        labelled = texts.labelled(session, definition.target_id, INSTANT_LABELS)
        zero_shot = runs.keyed(session, untrained_key(ZERO_SHOT.name, definition, reader.backbone.name))
        items = list({i.text_id: i for i in ahead[:FIRST_CHUNK] + named + labelled + ahead}.values())
        ids = [item.text_id for item in items]
        scored = predictions.get(session, zero_shot.id, definition.target_id, ids) if zero_shot else {}
    bodies = [item.body for item in items]
    found = work.workspace.cache.readings(reader.key, question_of(definition), bodies).found
    state = work.state(ReadAhead)
    done = set(state.text_ids)
    unread = [
        item
        for item, cached in zip(items, found, strict=True)
        if item.text_id not in done and not (cached and item.text_id in scored)
    ]
    total, left = len(done) + len(unread), len(unread)
    first = 0 if done else FIRST_CHUNK
    for chunk in [*chunked(unread[:first]), *chunked(unread[first:], 64)]:
        work.report(f"Reading texts: {total - left:,} of {total:,}", 1 - left / total)
        read(work, reader, definition, chunk, keep=True)
        done |= {item.text_id for item in chunk}
        left -= len(chunk)
        if time.monotonic() - work.started > STEP_SECONDS:
            break
    kept = work.workspace.cache.holds(reader.key, examples([Texts(definition, named)]))
    state.text_ids, state.left = sorted(done) if left else [], kept.count(False)
    work.save("running" if left else "done")


def read_pairs(work: Work) -> None:
    """A step of the job that weighs the pairs of hypotheses, and reads ahead with those that take part."""
    reader, state = work.reader(work.params["backbone"]), work.state(ReadingPass)
    with work.workspace.db.read() as session:
        definition = session.get_one(Definition, work.params["definition"])
        labelled = texts.labelled(session, definition.target_id, INSTANT_LABELS)
        items = labelled + texts.sample(session, definition.target_id, CENTRE_TEXTS)
        items += texts.sample(session, definition.target_id, HEAD, state="open")
    progress = work.span("Reading with other hypotheses", 0, 1)
    weights = pairs.weights(definition, reader.backbone.name, labelled, pairs.read_by(reader))
    others = weights.keys() - {question_of(definition)}

    def read_chunk(chunk: Texts) -> None:
        for question in others:
            pairs.read_by(reader)(question, chunk.items)

    in_steps(work, state, [Texts(definition, items)] * bool(others), read_chunk, progress, FIRST_CHUNK)
    if state.done:
        work.finish(left=pairs.unread(work.workspace, reader.key, definition, labelled))


def borrow(work: Work) -> None:
    """A step of the job that lets the Label page's suggestions draw on other targets' labels."""
    reader, target_id = work.reader(work.params["backbone"]), work.params["target"]
    if work.state(ReadingPass).done:
        work.finish(left=transfer.unread(work.workspace, reader.key, target_id))
    else:
        read_sources(work, reader, target_id)
