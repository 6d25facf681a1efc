"""A FECL run. Its steps find the topics, read the masked texts, and train."""

from pydantic import Field

from app.jobs.context import Checkpoint, loss_writer
from app.jobs.methods.base import NetworkPredictor
from app.jobs.steps import reading, training_data
from app.models.active import question_of
from app.models.transfer import Texts, examples
from stance_engine.models.topics import Topics
from stance_engine.settings import FeclSettings
from stance_engine.training import fecl


class FoundTopics(Checkpoint):
    topics: Topics | None = None


class MaskedPass(reading.Pass):
    done: bool = Field(default=False, alias="masked")
    chunks: int = Field(default=0, alias="masked chunks")


class Fecl(NetworkPredictor):
    def train(self) -> None:
        work, run, masked = self.work, self.run, self.work.state(MaskedPass)
        if not (data := training_data.prepare(work, run, masked)):
            return
        settings, topics = FeclSettings.stored(run.settings), work.state(FoundTopics).topics
        if topics is None:
            training_data.stage(work, "Finding topic words", 1)
            work.state(FoundTopics).topics = fecl.find_topics(settings, examples(data.everything))
            work.save()
        elif not masked.done:
            progress = training_data.stage(work, "Reading masked texts", 1)
            model = fecl.initial_model(self.reader, settings, topics)

            def read(chunk: Texts) -> None:
                question, bodies = question_of(chunk.definition), [item.body for item in chunk.items]
                model.inputs(question, self.reader.passages(question, bodies), keep=True)

            reading.in_steps(work, masked, data.everything, read, progress)
        else:
            on_step = loss_writer(work, run, 0, training_data.stage(work, "Training FECL", 2))
            own = examples([*data.labelled, *data.pool])
            model = fecl.train(self.reader, settings, topics, examples(data.sources), own, on_step)
            training_data.finish(work, run, data, model.save)
