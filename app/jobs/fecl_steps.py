"""FECL's own steps of a run: the topics, the masked texts, and the training."""

from collections.abc import Callable
from dataclasses import asdict

from app.borrowing import Texts, examples
from app.jobs import reading
from app.jobs.curves import loss_writer
from app.jobs.material import Material
from app.jobs.work import Work
from app.lineup import question_of
from db import runs
from db.models import Run
from stance_engine import fecl
from stance_engine.reader import Reader
from stance_engine.settings import FeclSettings
from stance_engine.topics import Topics


def find_topics(work: Work, run: Run, material: Material) -> None:
    topics = fecl.find_topics(FeclSettings(**run.settings), examples(material.everything))
    with work.checkpoint():
        work.state["topics"] = asdict(topics)


def read_masked(
    work: Work, run: Run, material: Material, reader: Reader, progress: Callable[[float], None]
) -> None:
    """Fills the cache, in steps that other jobs can come between."""
    model = fecl.initial_model(reader, FeclSettings(**run.settings), Topics(**work.state["topics"]))

    def read(chunk: Texts) -> None:
        question = question_of(chunk.definition)
        model.inputs(question, reader.passages(question, [item.body for item in chunk.items]), keep=True)

    reading.in_steps(work, "masked", material.everything, read, progress)


def train_and_store(
    work: Work, run: Run, material: Material, reader: Reader, progress: Callable[[float], None]
) -> None:
    with work.writing() as (session, _):
        runs.forget_losses(session, run.id, 0)
    model = fecl.train(
        reader,
        FeclSettings(**run.settings),
        Topics(**work.state["topics"]),
        examples(material.sources),
        examples([*material.labelled, *material.pool]),
        loss_writer(work, run, 0, progress),
    )
    work.save_model(run, model.save)
    with work.checkpoint() as session:
        runs.note_labels(session, run.id, material.label_ids)
        session.get_one(Run, run.id).trained = True
