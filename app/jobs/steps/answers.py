"""A trained run's predictions for some texts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from app.jobs.context import Work
from app.jobs.sizes import CHUNK
from app.jobs.steps.teachers import Teacher
from app.models import distilled
from app.models.active import question_of
from db.corpus import texts
from db.corpus.texts import Item
from db.labelling.resolution import EXCLUDED
from db.modelling import predictions, runs
from db.models import Definition, Run
from stance_engine.models.distilled import DistilledModel
from stance_engine.training.distillation import margins

# So many more, that the few texts which a student passes on still fill the teacher's batches.
_STUDENT_CHUNKS = 8


def chunk_size(run: Run) -> int:
    return CHUNK * (_STUDENT_CHUNKS if run.method == distilled.METHOD else 1)


def answer(work: Work, run: Run, definition: Definition, items: Sequence[Item]) -> None:
    """Predict and store. Doing it twice, or in two workers at once, does no harm."""
    if run.method == distilled.METHOD:
        _by_student(work, run, items)
    else:
        seen = work.model(run).predict(question_of(definition), [item.body for item in items])
        work.predicted(run.id, definition.target_id, [item.text_id for item in items], seen.probabilities)


def _by_student(work: Work, run: Run, items: Sequence[Item]) -> None:
    """One pass answers for every target of the run that asks about these texts."""
    student, teachers = _class_of(work, run)
    ids, guesses = [item.text_id for item in items], student.predict([item.body for item in items])
    heads = sorted(map(int, run.settings["exams"]))  # with those of targets that the run has lost since
    for target_id, teacher in teachers.items():
        head = heads.index(target_id)
        with work.workspace.db.read() as session:
            asked = {i.text_id for i in texts.by_id(session, target_id, ids).values() if i.state != EXCLUDED}
            asked -= predictions.get(session, run.id, target_id, ids).keys()
        wanted = np.array([text_id in asked for text_id in ids])
        sure = margins(guesses[:, head]) >= run.settings["exams"][str(target_id)]["threshold"]
        if (own := wanted & sure).any():
            work.predicted(run.id, target_id, list(compress(ids, own)), guesses[own, head])
        if passed := list(compress(items, wanted & ~sure)):
            work.predicted(
                run.id, target_id, [i.text_id for i in passed], teacher.answers(passed), teacher.name
            )


@lru_cache(maxsize=1)
def _class_of(work: Work, run: Run) -> tuple[DistilledModel, dict[int, Teacher]]:
    """Loaded once in a step."""
    student = DistilledModel.load(
        work.workspace.model_path(run.name), work.locate(run.backbone, run.revision)
    )
    with work.workspace.db.read() as session:
        definitions = runs.definitions(session, run.id)
    return student, {target_id: Teacher(work, run, one) for target_id, one in definitions.items()}
