"""Taking a file's stances as an external model's answers, which are never labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.records import Record
from app.models import active, external
from app.models.methods import IMPORTED, METHODS
from app.services.imports.import_plan import Plan
from app.storage.workspace import Workspace
from app.terminal import many
from db import jobs
from db.corpus import targets, texts
from db.labelling import audits
from db.modelling import answers, predictions, runs
from db.models import Run, Target


class FileAnswers:
    """Gathers the answers of one import, batch by batch, and stores them at its end."""

    def __init__(self, session: Session, plan: Plan, import_id: int) -> None:
        assert plan.predictions
        self._session, self._import_id = session, import_id
        self._file, self._model = plan.table.name, plan.predictions
        self._given: dict[int, dict[int, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
        self.count = 0  # of rows

    def add(self, target_id: int, placed: Iterable[tuple[Record, int]]) -> None:
        """Each record comes with the id of its text."""
        for record, text_id in placed:
            if record.answer:
                self._given[target_id][text_id].append(record.answer)
                self.count += 1

    def finish(self) -> list[str]:
        """Store the answers, make their model the active one, and say what that means."""
        session, tally, name = self._session, Counter[str](), self._model.name
        for target_id, given in self._given.items():
            run = self._run(target_id)
            tally["mixed"] += sum(len({one.index(max(one)) for one in said}) > 1 for said in given.values())
            tally["replaced"] += len(predictions.get(session, run.id, target_id, given))
            means = {text_id: _mean(said) for text_id, said in given.items()}
            answers.add(session, run.id, target_id, means, self._import_id)
            tuned = run.settings.get("elsewhere") if self._model.tuned is None else self._model.tuned
            file = {str(self._import_id): {"file": self._file, "tuned": tuned}}
            _note_files(session, run, target_id, run.settings.get("files", {}) | file)
            assert run.job
            if before := active.activate(session, run, target_id):
                run.job.state = {"before": {str(target_id): before}}
            tally["left"] += texts.size(session, target_id)[0] - predictions.count(session, run.id, target_id)
            name = run.name
        said = {
            "replaced": "Answered before, and now replaced: {}.",
            "mixed": "With copies that it answered differently, and so given the mean: {}.",
            "left": "With no answer: {}. Train a model on its answers to label those too.",
        }
        notes = [words.format(many(tally[fate], "text")) for fate, words in said.items() if tally[fate]]
        return [f"{name} is the active model.", *notes]

    def _run(self, target_id: int) -> Run:
        run = external.named(self._session, target_id, self._model.name)
        if run and METHODS[run.method].is_asked:
            raise UserError(f"{run.name} is a model that Stancelab has asked itself. Give another name.")
        if run is None:
            job = jobs.add(self._session, "import", {}, target_id=target_id)
            job.status, job.fraction = "done", 1.0
            definition = targets.definition(self._session, target_id)
            run = external.add(self._session, IMPORTED, self._model.name, definition, job)
        run.trained = True
        return run


def _mean(said: Sequence[list[float]]) -> list[float]:
    """Where the copies of a text are evenly split, the first one's answer leads."""
    if len(said) == 1:
        return said[0]
    weights = [1 + 1e-6, *[1.0] * (len(said) - 1)]
    return [sum(w * one[n] for w, one in zip(weights, said, strict=True)) / sum(weights) for n in range(3)]


def _note_files(session: Session, run: Run, target_id: int, files: Mapping[str, dict]) -> None:
    """`files` are by the number of their import. The model counts as tuned while any tuned answer stands."""
    declared = {files[str(batch)]["tuned"] for batch in answers.standing(session, run.id, target_id)}
    run.settings = {"files": files, "elsewhere": max(declared - {None}, default=None)}
    if run.settings["elsewhere"]:
        external.mark_learners(session, run, target_id)


def has_audit(workspace: Workspace, plan: Plan) -> bool:
    """Whether a target that the file may be about has one, on whose rows the model could have been tuned."""
    names = {targets.fold(name) for some in plan.routes.values() for name in some}
    with workspace.db.read() as session:
        theirs = [one for one in targets.every(session) if names & {"", one.folded_name}]
        return any(audits.current(session, target.id) for target in theirs)


def brought_by(session: Session, import_id: int, target_id: int) -> Run | None:
    """The target's model whose answers came with this import."""
    found = (
        run for run in external.every(session, target_id) if str(import_id) in run.settings.get("files", ())
    )
    return next(found, None)


def take_back(session: Session, import_id: int, target_id: int) -> None:
    """A model that is left with no answers gives way to the one that was active before it."""
    if not (run := brought_by(session, import_id, target_id)):
        return
    answers.withdraw(session, run.id, target_id, import_id)
    _note_files(
        session,
        run,
        target_id,
        {key: one for key, one in run.settings["files"].items() if key != str(import_id)},
    )
    if run.job and not run.settings["files"] and session.get_one(Target, target_id).active_run_id == run.id:
        name = run.job.state.get("before", {}).get(str(target_id))
        if before := next((one for one in runs.history(session, target_id) if one.name == name), None):
            active.activate(session, before, target_id)
            session.flush()
