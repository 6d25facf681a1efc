"""Runs, and what they saw and learned."""

from collections.abc import Collection, Iterable

from sqlalchemy import String, bindparam, cast, delete, exists, func, insert, select, update
from sqlalchemy.orm import Session

from db import facts
from db.corpus.statements import select_in
from db.engine import ids
from db.engine.batches import batches
from db.jobs import ACTIVE
from db.models import Definition, Job, Label, Loss, Run, RunLabel, RunTarget

_LAST_NUMBER = "last number of runs"

_RETIRED = "retired:"
_UNTRAINED = Run.job_id.is_(None), ~Run.key.startswith(_RETIRED)
_KEYED = select(Run).where(Run.key == bindparam("key"))


def keyed(session: Session, key: str) -> Run | None:
    return session.scalar(_KEYED, {"key": key})


def all_keyed(session: Session, keys: Iterable[str]) -> dict[str, Run]:
    return {run.key: run for (run,) in select_in(session, select(Run), Run.key, keys)}


def by_id(session: Session, run_ids: Iterable[int]) -> dict[int, Run]:
    return {run.id: run for (run,) in select_in(session, select(Run), Run.id, run_ids)}


def add(session: Session, run: Run, definitions: Iterable[Definition]) -> Run:
    run.id = next(ids.unused(session, Run))
    session.add(run)
    session.flush()
    session.add_all(RunTarget(run_id=run.id, target_id=d.target_id, definition_id=d.id) for d in definitions)
    return run


def _last_number(session: Session) -> int:
    numbers = [int(run.name.rpartition("-")[2]) for run in history(session) if run.backbone]
    return max(facts.get(session, _LAST_NUMBER, 0), *numbers, 0)


def next_name(session: Session, method: str) -> str:
    """Also that of the model's file, and the one by which reports know it."""
    return f"{method}-{_last_number(session) + 1}"


def retire_names(session: Session) -> None:
    """Before any run is deleted."""
    facts.put(session, _LAST_NUMBER, _last_number(session))


def of_job(session: Session, job_id: int) -> Run:
    return session.scalars(select(Run).where(Run.job_id == job_id)).one()


def history(session: Session, target_id: int | None = None) -> list[Run]:
    """Trained and external runs, newest first."""
    query = select(Run).where(Run.job_id.is_not(None)).order_by(Run.id.desc())
    if target_id is not None:
        query = query.join(RunTarget).where(RunTarget.target_id == target_id)
    return list(session.scalars(query))


def served(session: Session) -> set[int]:
    """The targets that have any run."""
    return set(session.scalars(select(RunTarget.target_id).distinct()))


def definitions(session: Session, run_id: int) -> dict[int, Definition]:
    """The version of each target that the run used, by target."""
    query = select(Definition).join(RunTarget).where(RunTarget.run_id == run_id).order_by(RunTarget.target_id)
    return {definition.target_id: definition for definition in session.scalars(query)}


def definition(session: Session, run_id: int, target_id: int) -> Definition:
    return session.get_one(Definition, session.get_one(RunTarget, (run_id, target_id)).definition_id)


def note_labels(session: Session, run_id: int, label_ids: Iterable[int | None]) -> None:
    known = set(session.scalars(select(RunLabel.label_id).where(RunLabel.run_id == run_id)))
    for batch in batches(set(label_ids) - known):
        session.execute(insert(RunLabel), [{"run_id": run_id, "label_id": label_id} for label_id in batch])


def label_ids(session: Session, run_id: int, target_id: int) -> list[int]:
    query = select(Label.id).join(RunLabel).where(RunLabel.run_id == run_id, Label.target_id == target_id)
    return list(session.scalars(query))


def forget_labels(session: Session, run_id: int) -> None:
    session.execute(delete(RunLabel).where(RunLabel.run_id == run_id))


def label_count(session: Session, run_id: int, target_ids: Iterable[int] | None = None) -> int:
    """How many labelled texts the run learned from, of these targets or of any."""
    seen = select(Label.target_id, Label.text_id).join(RunLabel).where(RunLabel.run_id == run_id).distinct()
    if target_ids is not None:
        seen = seen.where(Label.target_id.in_(target_ids))
    return session.scalar(select(func.count()).select_from(seen.subquery())) or 0


def losses(session: Session, run_id: int) -> list[Loss]:
    return list(session.scalars(select(Loss).where(Loss.run_id == run_id).order_by(Loss.id)))


def forget_losses(session: Session, run_id: int, round_number: int) -> None:
    session.execute(delete(Loss).where(Loss.run_id == run_id, Loss.round == round_number))


def revisions_in_use(session: Session, backbone: str) -> list[str | None]:
    """By zero-shot and instant runs."""
    return list(session.scalars(select(Run.revision).where(Run.backbone == backbone, *_UNTRAINED).distinct()))


def retire_revisions(session: Session, backbone: str, revisions: Collection[str | None]) -> None:
    """Their runs keep their predictions, and give up their keys to new runs. Ended jobs, which hold maps,
    heatmaps and trials, are forgotten."""
    theirs = Run.backbone == backbone, Run.revision.in_(revisions), *_UNTRAINED
    session.connection().execute(update(Run).where(*theirs).values(key=_RETIRED + cast(Run.id, String)))
    ended = Job.status.not_in(ACTIVE), ~exists().where(Run.job_id == Job.id)
    session.connection().execute(delete(Job).where(Job.params["backbone"].as_string() == backbone, *ended))
