"""Starting a student, and saying how it did."""

from dataclasses import dataclass

from app.errors import UserError
from app.models import distilled, external, throughput
from app.services import activity
from app.services.corpus import scope
from app.services.models import estimates
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.modelling import runs
from db.models import Job, Run
from stance_engine.backbone.catalogue import student_for

SMALLEST_SET = 100
# Below this agreement with its teacher, a student is a different model rather than a quicker one.
POOR_AGREEMENT = 0.75
_STUDENT_BYTES = 90_000_000


@dataclass(frozen=True)
class Request:
    """`set_size` is how many texts of each target the teacher labels. None: what suits the corpus."""

    target_ids: list[int]
    set_size: int | None = None
    pass_on: float = distilled.PASS_ON
    seed: int = 0
    encoder: str | None = None
    answers: str | None = None  # as in a request to train


@dataclass(frozen=True)
class Plan:
    teachers: list[str]
    set_size: int
    estimate: estimates.Estimate
    seconds_without: float


def is_worthwhile(workspace: Workspace, target_ids: list[int]) -> bool:
    with workspace.db.read() as session:
        return distilled.is_worthwhile(session, target_ids)


def plan(workspace: Workspace, request: Request) -> Plan:
    if not request.target_ids:
        raise UserError("Choose a target for the student.")
    scope.require_rows(workspace, request.target_ids)
    if not 0 <= request.pass_on < 1:
        raise UserError("The part of the texts to pass on must be at least 0% and less than 100%.")
    if request.set_size is not None and request.set_size < SMALLEST_SET:
        raise UserError(f"A distillation set needs at least {SMALLEST_SET} texts.")
    backbone = workspace.backbone
    with workspace.db.read() as session:
        sizes = {target_id: texts.size(session, target_id) for target_id in request.target_ids}
        for empty in (target_id for target_id, (count, _) in sizes.items() if not count):
            name = targets.definition(session, empty).name
            raise UserError(f"“{name}” has no texts for a student to learn from.")
        set_size = request.set_size or distilled.default_set_size(session, request.target_ids)
        if (most := max(count for count, _ in sizes.values())) <= set_size:
            raise UserError(
                f"A student would save no time: its distillation set of {set_size:,} texts "
                f"holds all {most:,} of them."
            )
        answers = external.teachers_of(session, request.target_ids, request.answers)
        teachers = [
            distilled.teacher_of(session, t, backbone, has_answers=t in answers).name
            for t in request.target_ids
        ] + [f"the answers of {run.name}" for run in answers.values()]
        seconds = sum(distilled.seconds(session, backbone, request.target_ids, set_size, request.pass_on))
        without = sum(throughput.reading_seconds(session, backbone, *size) for size in sizes.values())
    estimate = estimates.of(workspace, seconds, 0, _STUDENT_BYTES, request.encoder or student_for(backbone))
    return Plan(list(dict.fromkeys(teachers)), set_size, estimate, without)


def start(workspace: Workspace, request: Request) -> Run:
    set_size, backbone = plan(workspace, request).set_size, workspace.backbone
    # The student is to do their work.
    for job in activity.active(workspace):
        if job.kind == "score" and job.target_id in request.target_ids:
            activity.cancel(workspace, job.id)
    with workspace.db.write() as session:
        answers = external.teachers_of(session, request.target_ids, request.answers)
        how = set_size, request.pass_on, request.seed, request.encoder
        return distilled.add(session, request.target_ids, backbone, *how, answers)


def ordered_by(workspace: Workspace, job_id: int) -> Run | None:
    """The student that a finished training job has left the rest of the texts to."""
    with workspace.db.read() as session:
        run_id = session.get_one(Job, job_id).state.get("student")
        return session.get_one(Run, run_id) if run_id else None


def verdicts(workspace: Workspace, run_id: int) -> list[str]:
    """A sentence for each target, once the student has been tested on held-out texts."""
    with workspace.db.read() as session:
        settings = session.get_one(Run, run_id).settings
        names = {str(t): one.name for t, one in runs.definitions(session, run_id).items()}
    said = []
    for key in names if "exams" in settings else ():
        held_out, teacher = settings["exams"][key], settings["teachers"][key]
        if held_out["agreement"] is None:
            said.append(f"“{names[key]}”: too few texts to test the student on, so {teacher} labels all.")
            continue
        advice = " That is low: try a larger distillation set, or pass on more." * (
            held_out["agreement"] < POOR_AGREEMENT
        )
        said.append(
            f"“{names[key]}”: of {held_out['texts']:,} texts that it had not seen, the student passed on "
            f"{held_out['passed_on']:.0%}, and agreed with {teacher} on {held_out['agreement']:.0%} "
            "of the rest." + advice
        )
    return said
