"""A student's teacher, which labels its distillation set and, later, the texts that it passes on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from app.jobs.context import Work
from app.models import distilled
from app.models.active import models_of, question_of
from app.models.transfer import Ground, answers_of, ground
from db.corpus import texts
from db.corpus.texts import Item
from db.models import Definition, Run
from stance_engine.models.ridge import RidgeHead
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES


class Teacher:
    def __init__(self, work: Work, student: Run, definition: Definition) -> None:
        self._work, self._student, self._definition = work, student, definition
        self._question = question_of(definition)
        self.name: str = student.settings["teachers"][str(definition.target_id)]
        with work.workspace.db.read() as session:
            self._run = distilled.teacher_run(session, student, definition.target_id)

    def answers(self, items: Sequence[Item]) -> np.ndarray:
        """Not stored as the teacher's own predictions, which must stay a fair sample of the texts."""
        if self._run:
            return self._trained(self._run, items)
        readings = self._reader.read(self._question, [item.body for item in items])
        if self.name == "zero-shot":
            return readings.probabilities
        beneath, instant = self._instant
        return instant.predict_proba(readings.features, beneath.lift(readings, {}))

    def _trained(self, run: Run, items: Sequence[Item]) -> np.ndarray:
        known = answers_of(self._work.workspace, run.id, self._definition.target_id, items)
        if rest := [index for index in range(len(items)) if index not in known]:
            fresh = self._work.model(run).predict(self._question, [items[index].body for index in rest])
            known |= dict(zip(rest, fresh.probabilities.tolist(), strict=True))
        return np.array([known[index] for index in range(len(items))])

    @property
    def _reader(self) -> Reader:
        return self._work.reader(self._student.settings["teacher_backbone"])

    @cached_property
    def _instant(self) -> tuple[Ground, RidgeHead]:
        """Fitted on the labels that there were when the student was ordered."""
        workspace, target_id, reader = self._work.workspace, self._definition.target_id, self._reader
        with workspace.db.read() as session:
            models = replace(models_of(session, target_id, reader.backbone.name), definition=self._definition)
            seen = texts.seen_by(session, self._student.id, target_id)
        beneath = ground(workspace, models, reader.backbone.revision)
        readings = reader.read(self._question, [body for _, body, _ in seen])
        stances = [STANCES.index(stance) for *_, stance in seen]
        instant = RidgeHead(informed=bool(beneath.transfer))
        return beneath, instant.fit(readings.features, beneath.lift(readings, {}), stances)
