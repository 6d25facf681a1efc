"""A distilled student against its teacher, on WT-WT's 21,000 tweets in a real workspace.

    python -m benchmarks.student

The teacher is the instant model with 20 labels per merger. Times are this process's CPU seconds. The
teacher is timed between the student's steps, so that both run under the same load.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sqlalchemy import select

from app.config import load_config
from app.jobs.context import Work
from app.jobs.methods.base import load_predictor
from app.jobs.model_process import do_step
from app.jobs.sizes import CHUNK
from app.models.active import question_of
from app.services import activity
from app.services.models import distilling, training
from app.storage.workspace import Workspace
from benchmarks import common, samples
from db.corpus import texts
from db.engine.batches import batches
from db.modelling import predictions, runs
from db.models import Prediction, Run
from stance_engine.backbone.cache import Cache
from stance_engine.evaluation.metrics import score
from stance_engine.models.zero_shot import Reader
from stance_engine.question import STANCES

LABELS, COMPARED = 20, 500  # of each merger


def prepare(folder: Path, rows: list[common.Row]) -> Workspace:
    labelled = {(row.target, row.text) for row in common.draw_labels(samples.rows("wtwt"), LABELS, 0)}
    table = [(r.target, r.text, r.stance if (r.target, r.text) in labelled else "") for r in rows]
    common.write_csv(folder / "tweets.csv", ("target", "text", "stance"), table)
    common.stancelab(folder / "home", "import", folder / "tweets.csv", "--no-clean")
    common.stancelab(folder / "home", "hypotheses", "--use", "event")
    return Workspace(load_config(folder / "home"))


class Comparison:
    """Texts outside the distillation set, which the full model encodes with a cache of its own."""

    def __init__(self, workspace: Workspace, run: Run, folder: Path) -> None:
        self._reader = Reader(common.backbone(), Cache(folder, common.CACHE_BYTES))
        with workspace.db.read() as session:
            self.definitions = runs.definitions(session, run.id)
            every = {t: texts.sample(session, t, sys.maxsize) for t in self.definitions}
        taught = {item.body for items in every.values() for item in items[: run.settings["lesson"]]}
        self.items = {
            t: [item for item in items if not item.stance and item.body not in taught][:COMPARED]
            for t, items in every.items()
        }
        self.waiting = [(t, chunk) for t, items in self.items.items() for chunk in batches(items, CHUNK)]
        self.seconds = 0.0
        self._reader.read(question_of(self.definitions[1]), ["Loading the model is not timed."])

    def read(self, chunks: int) -> None:
        started = time.process_time()
        for target_id, items in self.waiting[:chunks]:
            self._reader.read(question_of(self.definitions[target_id]), [item.body for item in items])
        del self.waiting[:chunks]
        self.seconds += time.process_time() - started

    def teacher(self, workspace: Workspace, run: Run, target_id: int) -> np.ndarray:
        definition, items = self.definitions[target_id], self.items[target_id]
        asked, bodies = (self._reader.backbone.revision, question_of(definition)), [i.body for i in items]
        packed = self._reader.cache.packed_readings(*asked, bodies)
        workspace.cache.put_readings(*asked, dict(zip(bodies, packed, strict=True)))
        teacher = load_predictor(Work(workspace, run.job), run).teacher(definition)
        return teacher.predict_proba(definition, items).argmax(1)


def distil(workspace: Workspace, run: Run, comparison: Comparison) -> Counter[str]:
    seconds: Counter[str] = Counter()
    while (job := activity.get(workspace, run.job_id)).status in activity.ACTIVE:
        trained = training.history(workspace, 1)[0].run.trained
        phase = "scoring" if trained else "learning" if job.state.get("lesson") else "lesson"
        started = time.process_time()
        do_step(workspace, job.id, job.ticket)
        seconds[phase] += time.process_time() - started
        comparison.read(trained)
    assert job.status == "done", job.message
    comparison.read(len(comparison.waiting))
    return seconds


def main() -> None:
    rows = list({(row.target, row.text): row for row in common.load("wtwt")}.values())
    known = {(row.target, row.text.strip()): STANCES.index(row.stance) for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        workspace = prepare(Path(folder), rows)
        run = distilling.start(workspace, distilling.Request([1, 2, 3, 4]))
        comparison = Comparison(workspace, run, Path(folder, "comparison"))
        seconds = distil(workspace, run, comparison)
        truth, student, teacher = [], [], []
        for target_id, items in comparison.items.items():
            with workspace.db.read() as session:
                said = predictions.get(session, run.id, target_id, [item.text_id for item in items])
            truth += [known[comparison.definitions[target_id].name, item.body.strip()] for item in items]
            student += [np.argmax(said[item.text_id]) for item in items]
            teacher += list(comparison.teacher(workspace, run, target_id))
        with workspace.db.read() as session:
            answered = Counter(session.scalars(select(Prediction.answered_by).filter_by(run_id=run.id)))
    after = answered.total() - len(comparison.items) * run.settings["lesson"]
    full = comparison.seconds / len(truth)
    figures = {
        "texts": answered.total(),
        "texts outside the distillation set": after,
        "deferred to the teacher, %": 100 * (1 - answered[None] / after),
        "full model, ms per text": 1000 * full,
        "student with fallback, ms per text": 1000 * seconds["scoring"] / after,
        "speed, times the full model's": full * after / seconds["scoring"],
        "labelling the distillation set, s": seconds["lesson"],
        "training the student, s": seconds["learning"],
        "speed, with distillation included": full * answered.total() / seconds.total(),
        "texts compared": len(truth),
        "macro-F1, full model": 100 * score(truth, teacher).macro_f1,
        "macro-F1, student with fallback": 100 * score(truth, student).macro_f1,
        "agreement, %": 100 * float(np.mean(np.equal(student, teacher))),
    }
    common.report("student", figures)


if __name__ == "__main__":
    main()
