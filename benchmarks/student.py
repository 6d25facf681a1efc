"""A student against its teacher, on WT-WT's 21,000 tweets in a real workspace.

    python -m benchmarks.student

The teacher is the instant model with 20 labels a merger. Times are this process's CPU seconds, and the
teacher's own are taken between the student's steps, so that both meet the same machine.
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

from app.config import load_config
from app.jobs.child import do_step
from app.jobs.teachers import Teacher
from app.jobs.work import Work
from app.services import activity, distilling, training
from app.workspace import Workspace
from benchmarks import common, samples
from db import runs, texts
from db.batches import batches
from db.texts import Item
from stance_engine.stances import STANCES

LABELS, COMPARED = 20, 600  # of each merger


def prepare(folder: Path, rows: list[common.Row]) -> Workspace:
    labelled = {(row.target, row.text) for row in common.draw_labels(samples.rows("wtwt"), LABELS, 0)}
    table = [(r.target, r.text, r.stance if (r.target, r.text) in labelled else "") for r in rows]
    common.write_csv(folder / "tweets.csv", ("target", "text", "stance"), table)
    common.stancelab(folder / "home", "import", folder / "tweets.csv")
    common.stancelab(folder / "home", "sentences", "--use", "event")
    return Workspace(load_config(folder / "home"))


def main() -> None:
    common.backbone()
    rows = list({(row.target, row.text): row for row in common.load("wtwt")}.values())
    truth = {(row.target, row.text.strip()): STANCES.index(row.stance) for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        workspace = prepare(Path(folder), rows)
        run = distilling.start(workspace, distilling.Request([1, 2, 3, 4]))
        lesson, seconds = run.settings["lesson"], Counter[str]()
        with workspace.db.read() as session:
            definitions = runs.definitions(session, run.id)
            rest = {t: texts.sample(session, t, len(rows))[lesson:] for t in definitions}
            in_lessons = {i.body for t in definitions for i in texts.sample(session, t, lesson)}
        # The last in the random order, whose readings no earlier step leaves in the cache.
        compared = {
            t: [item for item in items if not item.stance and item.body not in in_lessons][-COMPARED:]
            for t, items in rest.items()
        }
        waiting = [(t, chunk) for t, items in compared.items() for chunk in batches(items, COMPARED // 3)]
        teacher: dict[tuple[int, int], int] = {}
        apart = Workspace(load_config(Path(folder, "home")))

        def read_in_full(target_id: int, items: list[Item]) -> None:
            one = Teacher(Work(apart, run.job), run, definitions[target_id])
            one.answers(items[:1])  # fits the instant model, which is not to be timed
            started = time.process_time()
            chances = one.answers(items[1:])
            seconds["teacher"] += (time.process_time() - started) * len(items) / (len(items) - 1)
            stances = [one.answers(items[:1]).argmax(), *chances.argmax(1)]
            teacher.update({(target_id, i.text_id): s for i, s in zip(items, stances, strict=True)})

        while (job := activity.get(workspace, run.job_id)).status in activity.ACTIVE:
            trained = training.history(workspace, 1)[0].run.trained
            phase = "scoring" if trained else "learning" if job.state.get("lesson") else "lesson"
            started = time.process_time()
            do_step(workspace, job.id, job.ticket)
            seconds[phase] += time.process_time() - started
            if trained and waiting:
                read_in_full(*waiting.pop())
        assert job.status == "done", job.message
        for one in waiting:
            read_in_full(*one)
