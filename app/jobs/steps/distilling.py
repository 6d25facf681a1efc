"""Distillation, as steps: the teachers label a set of texts, and a small model learns from their answers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from itertools import accumulate

import numpy as np

from app.errors import UserError
from app.jobs.context import Work, loss_writer
from app.jobs.steps import reading
from app.jobs.steps.teachers import Teacher
from app.models.transfer import Texts
from db.corpus import texts
from db.corpus.texts import Item
from db.modelling import predictions, runs
from db.models import Definition, Run
from stance_engine.question import STANCES
from stance_engine.training import distillation
from stance_engine.training.distillation import DistillationSet

# A group in the exam holds at most one in so many of the distillation set's texts.
_LARGEST_HELD_OUT = 50


def distil(work: Work, run: Run) -> None:
    """One step. The last marks the run as trained."""
    if "marks" not in work.state:
        return _plan(work, run)
    with work.workspace.db.read() as session:
        definitions = list(runs.definitions(session, run.id).values())
        # The first texts in the fixed random order, whether or not anybody has labelled them.
        groups = [Texts(d, texts.sample(session, d.target_id, run.settings["lesson"])) for d in definitions]
    if work.state["borrowers"]:
        return _read_sources(work)
    marks = work.state["marks"]
    if not work.state.get("lesson"):
        return _label_the_set(
            work, run, groups, work.span("The full model labels the distillation set", *marks[:2])
        )
    return _learn(work, run, groups, work.span("Training the student", *marks[1:3]))


def _plan(work: Work, run: Run) -> None:
    encoder, costs = work.locate(run.backbone, run.revision), work.params["costs"]
    with work.checkpoint() as session:
        stored = session.get_one(Run, run.id)
        stored.revision, stored.device = encoder.revision, reading.note_device(session)
        work.state["marks"] = [done / (sum(costs) or 1) for done in accumulate(costs, initial=0.0)]
        work.state["borrowers"] = [
            int(key)
            for key, name in run.settings["teachers"].items()
            if name != "zero-shot" and key not in run.settings["teacher_runs"]
        ]


def _read_sources(work: Work) -> None:
    """The instant model stands on other targets' labelled texts, as far as they have been read."""
    if not work.state.get("read"):
        return reading.read_sources(work, work.reader(work.params["backbone"]), work.state["borrowers"][0])
    with work.checkpoint():
        for name in ("read", "unread", "read chunks"):
            work.state.pop(name, None)
        work.state["borrowers"] = work.state["borrowers"][1:]
    return None


def _label_the_set(work: Work, run: Run, groups: list[Texts], progress: Callable[[float], None]) -> None:
    @cache
    def teacher_of(definition: Definition) -> Teacher:
        return Teacher(work, run, definition)

    def label(chunk: Texts) -> None:
        teacher, ids = teacher_of(chunk.definition), [item.text_id for item in chunk.items]
        work.predicted(run.id, chunk.definition.target_id, ids, teacher.answers(chunk.items), teacher.name)

    reading.in_steps(work, "lesson", groups, label, progress)


def _learn(work: Work, run: Run, groups: list[Texts], progress: Callable[[float], None]) -> None:
    distillation_set, held_out = _split_the_set(work, run, groups)
    if not distillation_set.texts:
        raise UserError("The student has no text to learn from: they have been excluded since it began.")
    with work.writing() as (session, _):
        runs.forget_losses(session, run.id, 0)
    encoder, on_step = work.locate(run.backbone, run.revision), loss_writer(work, run, 0, progress)
    student = distillation.teach(encoder, distillation_set, run.settings["seed"], on_step)
    held_out_scores = distillation.evaluate(student, held_out, run.settings["pass_on"])
    work.save_model(run, student.save)
    with work.checkpoint() as session:
        stored = session.get_one(Run, run.id)
        marked = {
            str(g.definition.target_id): asdict(one) for g, one in zip(groups, held_out_scores, strict=True)
        }
        stored.settings, stored.trained = run.settings | {"exams": marked}, True


def _split_the_set(work: Work, run: Run, groups: list[Texts]) -> tuple[DistillationSet, DistillationSet]:
    """A head for each target, in the run's order. A label that the teacher saw replaces its answer."""
    answers: dict[str, np.ndarray] = {}
    held_out_texts: set[str] = set()
    labelled: set[str] = set()

    def note(body: str, head: int, probabilities: object) -> None:
        answers.setdefault(body, np.zeros((len(groups), 3), np.float32))[head] = probabilities

    with work.workspace.db.read() as session:
        for head, group in enumerate(groups):
            target_id = group.definition.target_id
            said = predictions.get(session, run.id, target_id, [item.text_id for item in group.items])
            items = [item for item in group.items if item.text_id in said]
            held_out_texts |= {item.body for item in _held_out(items)}
            for item in items:
                note(item.body, head, said[item.text_id])
            for _, body, stance in texts.seen_by(session, run.id, target_id):
                note(body, head, np.eye(3)[STANCES.index(stance)])
                labelled.add(body)
    held_out_texts -= labelled
    whole = DistillationSet(list(answers), np.reshape(list(answers.values()), (-1, len(groups), 3)))
    kept_out = np.array([body in held_out_texts for body in answers], dtype=bool)
    return whole.part(np.flatnonzero(~kept_out)), whole.part(np.flatnonzero(kept_out))


def _held_out(items: list[Item]) -> list[Item]:
    """Whole groups, but none so large that the student must learn it, or that it would be the whole exam."""
    sizes = Counter(item.group for item in items)
    small = [item for item in items if sizes[item.group] <= max(1, len(items) // _LARGEST_HELD_OUT)]
    chosen = [
        item for item in small if (item.group_shuffle or item.shuffle) % distillation.HELD_OUT_EVERY == 0
    ]
    # Where a few large groups are all there is, their other members are what the student will meet.
    if len(chosen) < distillation.FEWEST_HELD_OUT:
        return items[1 :: distillation.HELD_OUT_EVERY]
    return chosen
