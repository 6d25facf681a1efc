"""Taking a file's stances as an external model's answers, which are never labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy.orm import Session

from app.errors import UserError
from app.files.cells import listed, quoted
from app.files.records import Record, read_records
from app.models import active, external
from app.models.methods import IMPORTED, METHODS
from app.services.imports.import_plan import Plan, routed_records
from app.storage.workspace import Workspace
from app.terminal import many
from db import jobs
from db.corpus import rows, targets, texts
from db.corpus.rows import StoredRow
from db.labelling import audits
from db.modelling import answers, predictions, runs
from db.models import Run, Target

Placed = list[tuple[Record, StoredRow]]


class FileAnswers:
    """Gathers the answers of one import, batch by batch, and stores them at its end."""

    def __init__(self, session: Session, plan: Plan, import_id: int) -> None:
        assert plan.predictions
        self._session, self._import_id = session, import_id
        self._file, self._model = plan.table.name, plan.predictions
        self._given: dict[int, dict[int, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
        self.count = 0  # of rows

    def add(self, target_id: int, placed: Placed) -> None:
        for record, row in placed:
            if record.answer:
                self._given[target_id][row.text_id].append(record.answer)
                self.count += 1

    def finish(self) -> list[str]:
        """Store the answers, make their model the active one, and say what that means."""
        texts_of, tally, name = self._given, Counter[str](), self._model.name
        for target_id, given in texts_of.items():
            run = self._run(target_id)
            # A row with no text has no stance.
            held = texts.by_id(self._session, target_id, given).keys()
            tally["mixed"] += sum(len({one.index(max(one)) for one in said}) > 1 for said in given.values())
            tally["replaced"] += len(predictions.get(self._session, run.id, target_id, held))
            means = {text_id: _mean(given[text_id]) for text_id in held}
            answers.add(self._session, run.id, target_id, means, self._import_id)
            assert run.job
            if before := active.activate(self._session, run, target_id):
                run.job.state = {"before": {str(target_id): before}}
            tally["left"] += texts.size(self._session, target_id)[0]
            tally["left"] -= predictions.count(self._session, run.id, target_id)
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
        file = {"file": self._file, "tuned": self._model.tuned}
        _note_files(run, run.settings.get("files", {}) | {str(self._import_id): file})
        run.trained = True
        return run


def _mean(said: Sequence[list[float]]) -> list[float]:
    """Where the copies of a text are evenly split, the first one's answer leads."""
    if len(said) == 1:
        return said[0]
    weights = [1 + 1e-6, *[1.0] * (len(said) - 1)]
    return [sum(w * one[n] for w, one in zip(weights, said, strict=True)) / sum(weights) for n in range(3)]


def _note_files(run: Run, files: Mapping[str, dict]) -> None:
    """`files` are by the number of their import. The last word on tuning stands."""
    declared = [one["tuned"] for one in files.values() if one["tuned"] is not None]
    run.settings = {"files": files, "elsewhere": declared[-1] if declared else None}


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
    _note_files(run, {key: one for key, one in run.settings["files"].items() if key != str(import_id)})
    if run.job and not run.settings["files"] and session.get_one(Target, target_id).active_run_id == run.id:
        name = run.job.state.get("before", {}).get(str(target_id))
        if before := next((one for one in runs.history(session, target_id) if one.name == name), None):
            active.activate(session, before, target_id)
            session.flush()


def by_id(session: Session, plan: Plan) -> Iterator[tuple[int, Placed]]:
    """For a file with no texts: each target's id, with the rows that it has under the file's ids."""
    wanted: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in read_records(plan.table, plan.mapping):
        for name in plan.routes.get(targets.fold(record.target), ()):
            wanted[name][record.id].append(record)
    owners: dict[str, str] = {}
    for name, records in wanted.items():
        if name and not targets.named(session, name):
            raise UserError(f"There is no target “{name}”, and {plan.table.name} has no texts to make it of.")
        for target in filter(None, [targets.named(session, name)] if name else targets.every(session)):
            found: dict[str, StoredRow] = {}
            for file_id, row_id, text_id in rows.file_ids(session, target.id):
                if file_id not in records:
                    continue
                where = f"{plan.table.where(records[file_id][0].line)}: the id {quoted(file_id)}"
                if file_id in found:
                    raise UserError(f"{where} belongs to two texts. Add a column of texts to the file.")
                if not name and owners.setdefault(file_id, target.name) != target.name:
                    both = listed([owners[file_id], target.name])
                    raise UserError(f"{where} belongs to the targets {both}. Name one with --target.")
                found[file_id] = StoredRow(row_id, text_id, False, {}, {})
            if found:
                yield target.id, [(one, row) for file_id, row in found.items() for one in records[file_id]]


def known_by_id(workspace: Workspace, plan: Plan) -> int:
    """How many of the file's answers have the id of a row."""
    with workspace.db.read() as session:
        return sum(bool(record.answer) for _, placed in by_id(session, plan) for record, _ in placed)


def refuse_other_texts(session: Session, plan: Plan, ids: Mapping[str, int]) -> None:
    """Known ids with other texts would come in as new rows, and every share would count them twice."""
    given: dict[str, dict[str, int]] = defaultdict(dict)
    for _, record, names in routed_records(plan):
        for name in names if record.id else ():
            given[name][record.id] = hash(record.text)
    for name, bodies in given.items():
        same, other = set[str](), set[str]()
        for row in rows.as_imported(session, ids[name]):
            if row.file_id in bodies:
                (same if bodies[row.file_id] == hash(row.body) else other).add(row.file_id)
        if changed := sorted(other - same):
            raise UserError(
                f"{plan.table.name} gives other texts than “{name}” has to the ids {listed(changed, 3)}. To "
                'match its rows by their ids alone, choose no text column (--text-column ""). If they are '
                "new rows, import them first, with no label column."
            )
