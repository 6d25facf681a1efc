"""What was worked out with each revision of a backbone, apart from trained runs."""

from collections.abc import Collection

from sqlalchemy import String, cast, delete, exists, select, update
from sqlalchemy.orm import Session

from db.jobs import ACTIVE
from db.models import Job, Run

_RETIRED = "retired:"
_UNTRAINED = Run.job_id.is_(None), ~Run.key.startswith(_RETIRED)


def in_use(session: Session, backbone: str) -> list[str | None]:
    """By zero-shot and instant runs."""
    return list(session.scalars(select(Run.revision).where(Run.backbone == backbone, *_UNTRAINED).distinct()))


def retire(session: Session, backbone: str, revisions: Collection[str | None]) -> None:
    """Their runs keep their predictions, and give up their keys to new runs. Ended jobs, which hold maps,
    heatmaps and trials, are forgotten."""
    theirs = Run.backbone == backbone, Run.revision.in_(revisions), *_UNTRAINED
    session.connection().execute(update(Run).where(*theirs).values(key=_RETIRED + cast(Run.id, String)))
    ended = Job.status.not_in(ACTIVE), ~exists().where(Run.job_id == Job.id)
    session.connection().execute(delete(Job).where(Job.params["backbone"].as_string() == backbone, *ended))
