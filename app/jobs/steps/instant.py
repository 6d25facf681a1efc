"""The instant model in a scoring job: fitted on the labels that there were when the job began."""

from collections.abc import Sequence

import numpy as np

from app.jobs.context import Work
from app.jobs.sizes import CHUNK
from app.jobs.steps import reading
from app.models.active import INSTANT_LABELS, TargetModels, instant_name, instant_version
from app.models.transfer import answers_of, ground
from db.corpus import texts
from db.corpus.texts import Item
from db.engine.batches import batches
from db.modelling import runs
from stance_engine.backbone.cache import Readings
from stance_engine.models.ridge import RidgeHead
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES


class InstantScorer:
    def __init__(self, work: Work, reader: Reader, models: TargetModels) -> None:
        self._work, self._target_id = work, models.definition.target_id
        if "version" not in work.state:
            self._begin(reader, models)
        with work.workspace.db.read() as session:
            seen = texts.seen_by(session, work.state["instant"], self._target_id)
            ids = [text_id for text_id, *_ in seen]
            items = texts.by_id(session, self._target_id, ids)
        self._ground = ground(work.workspace, models, reader.backbone.revision)
        self._fecl_id = work.state["version"][1]
        work.state["borrowed"] = self._ground.labels
        self._model = RidgeHead(informed=bool(self._ground.transfer or self._fecl_id))
        self._left_out: dict[int, np.ndarray] = {}
        if not seen:
            return
        work.report("Reading the labelled texts", work.job.fraction)
        features, base = [], []
        for chunk in batches([items[text_id] for text_id in ids], CHUNK):
            wanted = [(item.text_id, item.body) for item in chunk]
            readings = reading.read(work, reader, models.definition, wanted, keep=True)
            features.append(readings.features)
            base.append(self._base(chunk, readings))
        stances = [STANCES.index(stance) for *_, stance in seen]
        self._model.fit(np.concatenate(features), np.concatenate(base), stances)
        self._left_out = dict(zip(ids, self._model.leave_one_out(), strict=True))

    def predict(self, items: Sequence[Item], readings: Readings) -> list[np.ndarray]:
        fitted = self._model.predict_proba(readings.features, self._base(items, readings))
        # A labelled text gets the prediction of a fit without its label, so that it can score the model.
        return [self._left_out.get(item.text_id, row) for item, row in zip(items, fitted, strict=True)]

    def _base(self, items: Sequence[Item], readings: Readings) -> np.ndarray:
        better = (
            answers_of(self._work.workspace, self._fecl_id, self._target_id, items) if self._fecl_id else {}
        )
        return self._ground.lift(readings, better)

    def _begin(self, reader: Reader, models: TargetModels) -> None:
        with self._work.checkpoint() as session:
            run = reading.untrained_run(session, "instant", models.definition, reader)
            runs.forget_labels(session, run.id)
            labelled = texts.labelled(session, self._target_id, INSTANT_LABELS)
            runs.note_labels(session, run.id, [item.label_id for item in labelled])
            version = instant_version(session, models, reader.backbone.name)
            run.name, run.last_label_id = instant_name(bool(labelled)), version[0]
            run.settings = {}  # out of date until the last text is scored
            self._work.state |= {"instant": run.id, "version": version, "after": -1, "done": 0}
