"""The job of a run: its method's steps of training, and then the scoring of every text."""

from app.jobs.context import Checkpoint, Work
from app.jobs.methods.base import load_predictor
from app.jobs.steps.scoring import activate, score_run
from app.jobs.steps.training_data import Plan
from app.models import distilled, external
from db.corpus import texts
from db.modelling import runs


class Sequel(Checkpoint):
    student: int | None = None  # the distilled run that the rest of the texts were left to


def train(work: Work) -> None:
    """The run becomes the active model once it has scored every text, or once a student is ordered to."""
    with work.workspace.db.read() as session:
        run = runs.of_job(session, work.job.id)
        taught = [t for t in work.params.get("distil", []) if texts.size(session, t)[0]]
        distil = distilled.is_worthwhile(session, taught)
    if not run.trained:
        load_predictor(work, run).train()
    elif distil or score_run(work, run, max(work.job.fraction, work.state(Plan).marks[-2])):
        with work.checkpoint("done") as session:
            activate(work, session, run)
            if distil:
                teachers = external.teachers_behind(session, run, taught)
                student = distilled.add(
                    session, taught, work.params["backbone"], seed=run.settings["seed"], answers=teachers
                )
                work.state(Sequel).student = student.id
