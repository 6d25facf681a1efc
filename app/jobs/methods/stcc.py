"""An STCC run. Each step is one round of `stcc.train`, on the labels and verdicts that there are by then."""

from dataclasses import replace

import numpy as np
from pydantic import Field
from sqlalchemy.orm import Session

from app.errors import UserError
from app.jobs.context import TRAINING_SHARE, loss_writer
from app.jobs.methods.base import NetworkPredictor
from app.jobs.sizes import FIRST_CHUNK
from app.jobs.steps import reading, training_data
from app.jobs.steps.training_data import Plan, TrainingData, flat
from app.models import pairs
from app.models.active import fecl_beneath, question_of, untrained_key
from app.models.methods import ZERO_SHOT
from app.models.transfer import Texts, examples
from db.modelling import predictions, pseudo_labels, runs
from db.models import PseudoLabel, Run
from stance_engine.backbone.catalogue import second_for
from stance_engine.errors import EngineError
from stance_engine.models.committee import seats
from stance_engine.models.zero_shot import Reader
from stance_engine.progress import part
from stance_engine.question import STANCES, Example, Question
from stance_engine.settings import StccSettings
from stance_engine.training import curriculum, stcc


class CommitteePass(reading.Pass):
    done: bool = Field(default=False, alias="committee")
    chunks: int = Field(default=0, alias="committee chunks")
    second: tuple[str, str] | None = None  # the second backbone's name and revision
    without_second: str = ""  # why it could not be had
    # By target, the hypotheses that take part and their weights.
    pairs: dict[int, list[tuple[str, str, float]]] = Field(default={})


class Stcc(NetworkPredictor):
    @property
    def settings(self) -> StccSettings:
        return StccSettings.stored(self.run.settings)

    def train(self) -> None:
        work, run, committee = self.work, self.run, self.work.state(CommitteePass)
        if not (data := training_data.prepare(work, run, committee)):
            return
        answers = _answers(data)
        if not flat(data.labelled) and not answers:
            raise UserError("There is no label left to learn from. Label a few texts first.")
        settings, number = self.settings, 0 if run.round is None else run.round + 1
        if settings.committee and not committee.done:
            self._read_for_committee(data, committee)
            return
        doing = f"the student: round {number} of {settings.student_rounds}" if number else "the teacher"
        progress = training_data.stage(work, f"Training {doing}", number + 1)
        with work.workspace.db.read() as session:
            before = self._pseudo_labels(session, data)
            fecl = self._fecl(session, data) if number == 0 and settings.transfer else {}
        weights = {question_of(g.definition): self._weights(g) for g in _known(data) if settings.committee}
        rounds = stcc.train(
            self.reader,
            settings,
            examples(data.labelled),
            examples(data.pool),
            stcc.Sources(examples(data.sources), fecl, weights, self._second(committee), answers),
            start=number,
            probabilities=np.array([[p.p_favor, p.p_against, p.p_none] for p in before if p], np.float32),
            on_step=loss_writer(work, run, number, progress),
        )
        done = next(rounds)
        probabilities = done.probabilities
        progress((1 + TRAINING_SHARE) / 2)
        self._store(done, probabilities, data, before)

    def _read_for_committee(self, data: TrainingData, state: CommitteePass) -> None:
        """A step of reading the run's texts with the other hypotheses and the second backbone."""
        work, name = self.work, self.settings.second_opinion and second_for(self.run.backbone)
        if name and not state.second and not state.without_second:
            try:
                state.second = name, work.locate(name).revision
            except EngineError as error:
                state.without_second = str(error)
        second, labelled = self._second(state), {group.definition.id: group for group in _known(data)}
        weights: dict[int, dict[Question, float]] = {}

        def read(chunk: Texts) -> None:
            if (own := chunk.definition.id) not in weights:
                weights[own] = self._weights(labelled[own])
            for reader, question, _ in seats(self.reader, second, weights[own]):
                pairs.read_by(reader)(question, chunk.items)

        doing = "Reading texts with other hypotheses" + " and the second model" * bool(second)
        progress = part(training_data.stage(work, doing, 0), work.state(Plan).first_reading, 1)
        reading.in_steps(work, state, [*data.labelled, *data.pool], read, progress, 2 * FIRST_CHUNK)

    def _second(self, state: CommitteePass) -> Reader | None:
        return self.reader.second(self.work.locate(*state.second).revision) if state.second else None

    def _weights(self, labelled: Texts) -> dict[Question, float]:
        found = pairs.weights(
            labelled.definition, self.run.backbone, labelled.items, pairs.read_by(self.reader)
        )
        stored = [(*question.hypotheses, weight) for question, weight in found.items()]
        self.work.state(CommitteePass).pairs[labelled.definition.target_id] = stored
        return found

    def _store(
        self,
        done: stcc.Round,
        probabilities: np.ndarray,
        data: TrainingData,
        before: list[PseudoLabel | None],
    ) -> None:
        """Each student starts afresh, so until the last round the pseudo-labels are the whole checkpoint."""
        work, run, pool, settings = self.work, self.run, examples(data.pool), self.settings
        pause = work.params["pause"] and not done.is_last
        # Only the analyst looks at the masked view's answer, so rounds that nobody will review go without.
        masked = done.model.predict_examples(pool, masked=True) if done.is_last or pause else None
        selected = curriculum.select(settings, 0 if done.is_last else done.number + 1, pool, probabilities)
        if done.is_last:
            work.save_model(run, done.model.save)
        with work.checkpoint("paused" if pause else "running") as session:
            zero_shot = {group.definition.target_id: self._zero_shot(session, group) for group in data.pool}
            rows = []
            for n, (target_id, item) in enumerate(flat(data.pool)):
                row, earlier = (
                    predictions.scored(run.id, target_id, item.text_id, probabilities[n]),
                    before[n],
                )
                history = {
                    "teacher_stance": earlier.teacher_stance if earlier else row["stance"],
                    "round": (earlier and earlier.round) or (done.number + 1 if selected[n] else None),
                    "zero_shot_stance": zero_shot[target_id].get(item.text_id),
                    "masked_stance": None if masked is None else STANCES[masked[n].argmax()],
                }
                rows.append(row | history)
            pseudo_labels.replace(session, run.id, rows)
            runs.note_labels(session, run.id, data.label_ids)
            stored = session.get_one(Run, run.id)
            stored.round, stored.trained = done.number, done.is_last
            if done.is_last:
                predictions.adopt(session, rows)

    def _pseudo_labels(self, session: Session, data: TrainingData) -> list[PseudoLabel | None]:
        """What the round before made of each text of the pool."""
        target_ids = [group.definition.target_id for group in data.pool]
        stored = {
            target_id: pseudo_labels.by_text(session, self.run.id, target_id) for target_id in target_ids
        }
        return [stored[target_id].get(item.text_id) for target_id, item in flat(data.pool)]

    def _fecl(self, session: Session, data: TrainingData) -> dict[Example, np.ndarray]:
        found: dict[Example, np.ndarray] = {}
        for group in data.pool:
            if run := fecl_beneath(session, group.definition.target_id, self.work.params["backbone"]):
                stored = _predictions(session, run, group)
                pairs = zip(examples([group]), group.items, strict=True)
                found |= {e: np.array(stored[item.text_id]) for e, item in pairs if item.text_id in stored}
        return found

    def _zero_shot(self, session: Session, group: Texts) -> dict[int, str]:
        run = runs.keyed(
            session, untrained_key(ZERO_SHOT.name, group.definition, self.work.params["backbone"])
        )
        stored = _predictions(session, run, group) if run else {}
        return {text_id: STANCES[int(np.argmax(row))] for text_id, row in stored.items()}


def _known(data: TrainingData) -> list[Texts]:
    """Each target's labelled texts, and those of its pool that an external model has answered."""
    return [
        Texts(own.definition, own.items + [item for item in pool.items if item.stance])
        for own, pool in zip(data.labelled, data.pool, strict=True)
    ]


def _answers(data: TrainingData) -> dict[Example, np.ndarray]:
    return {
        replace(example, stance=None): np.array(data.answers[target_id][item.text_id], np.float32)
        for example, (target_id, item) in zip(examples(data.pool), flat(data.pool), strict=True)
        if item.stance
    }


def _predictions(session: Session, run: Run, group: Texts) -> dict[int, list[float]]:
    return predictions.get(session, run.id, group.definition.target_id, [i.text_id for i in group.items])
