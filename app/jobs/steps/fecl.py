"""FECL's own steps of a run: the topics, the masked texts, and the training."""

from collections.abc import Callable
from dataclasses import asdict

from app.jobs.context import Work, loss_writer
from app.jobs.steps import reading
from app.jobs.steps.training_data import TrainingData
from app.models.active import question_of
from app.models.transfer import Texts, examples
from db.modelling import runs
from db.models import Run
from stance_engine.models.topics import Topics
from stance_engine.models.zero_shot import Reader
from stance_engine.settings import FeclSettings
from stance_engine.training import fecl


def find_topics(work: Work, run: Run, data: TrainingData) -> None:
    topics = fecl.find_topics(FeclSettings(**run.settings), examples(data.everything))
    with work.checkpoint():
        work.state["topics"] = asdict(topics)


def read_masked(
    work: Work, run: Run, data: TrainingData, reader: Reader, progress: Callable[[float], None]
) -> None:
    """Fills the cache, in steps that other jobs can come between."""
    model = fecl.initial_model(reader, FeclSettings(**run.settings), Topics(**work.state["topics"]))

    def read(chunk: Texts) -> None:
        question = question_of(chunk.definition)
        model.inputs(question, reader.passages(question, [item.body for item in chunk.items]), keep=True)

    reading.in_steps(work, "masked", data.everything, read, progress)


def train_and_store(
    work: Work, run: Run, data: TrainingData, reader: Reader, progress: Callable[[float], None]
) -> None:
    with work.writing() as (session, _):
        runs.forget_losses(session, run.id, 0)
    model = fecl.train(
        reader,
        FeclSettings(**run.settings),
        Topics(**work.state["topics"]),
        examples(data.sources),
        examples([*data.labelled, *data.pool]),
        loss_writer(work, run, 0, progress),
    )
    work.save_model(run, model.save)
    with work.checkpoint() as session:
        runs.note_labels(session, run.id, data.label_ids)
        session.get_one(Run, run.id).trained = True
