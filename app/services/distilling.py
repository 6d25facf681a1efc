"""Starting a student, and saying how it did."""

from dataclasses import dataclass

from app import pace, students
from app.errors import UserError
from app.services import activity, estimates, scope
from app.workspace import Workspace
from db import runs, targets, texts
from db.models import Job, Run
from stance_engine.languages import student_for

SMALLEST_LESSON = 100
# Below this agreement with its teacher, a student is a different model rather than a quicker one.
POOR_AGREEMENT = 0.75
_STUDENT_BYTES = 90_000_000


@dataclass(frozen=True)
class Request:
    """`lesson` is how many texts of each target the teacher labels. None: a number that suits the corpus."""

    target_ids: list[int]
    lesson: int | None = None
    pass_on: float = students.PASS_ON
    seed: int = 0
    encoder: str | None = None


@dataclass(frozen=True)
class Plan:
    teachers: list[str]
    lesson: int
    estimate: estimates.Estimate
    seconds_without: float


def is_worthwhile(workspace: Workspace, target_ids: list[int]) -> bool:
    with workspace.db.read() as session:
        return students.is_worthwhile(session, target_ids)


def plan(workspace: Workspace, request: Request) -> Plan:
    if not request.target_ids:
        raise UserError("Choose a target for the student.")
    scope.require_rows(workspace, request.target_ids)
    if not 0 <= request.pass_on < 1:
        raise UserError("The part of the texts to pass on must be at least 0% and less than 100%.")
    if request.lesson is not None and request.lesson < SMALLEST_LESSON:
        raise UserError(f"A lesson needs at least {SMALLEST_LESSON} texts.")
    backbone = workspace.backbone
    with workspace.db.read() as session:
        sizes = {target_id: texts.size(session, target_id) for target_id in request.target_ids}
        for empty in (target_id for target_id, (count, _) in sizes.items() if not count):
            name = targets.definition(session, empty).name
            raise UserError(f"“{name}” has no texts for a student to learn from.")
        lesson = request.lesson or students.lesson_size(session, request.target_ids)
        if (most := max(count for count, _ in sizes.values())) <= lesson:
            raise UserError(
                f"A student would save no time: its lesson of {lesson:,} texts holds all {most:,} of them."
            )
        teachers = [students.teacher_of(session, t, backbone).name for t in request.target_ids]
        seconds = sum(students.seconds(session, request.target_ids, lesson, request.pass_on))
        without = sum(pace.reading_seconds(session, *size) for size in sizes.values())
    estimate = estimates.of(workspace, seconds, 0, _STUDENT_BYTES, request.encoder or student_for(backbone))
    return Plan(list(dict.fromkeys(teachers)), lesson, estimate, without)


def start(workspace: Workspace, request: Request) -> Run:
    lesson, backbone = plan(workspace, request).lesson, workspace.backbone
    # The student is to do their work.
    for job in activity.active(workspace):
        if job.kind == "score" and job.target_id in request.target_ids:
            activity.cancel(workspace, job.id)
    with workspace.db.write() as session:
        return students.add(
            session, request.target_ids, backbone, lesson, request.pass_on, request.seed, request.encoder
        )


def ordered_by(workspace: Workspace, job_id: int) -> Run | None:
    """The student that a finished training job has left the rest of the texts to."""
    with workspace.db.read() as session:
        run_id = session.get_one(Job, job_id).state.get("student")
        return session.get_one(Run, run_id) if run_id else None


def verdicts(workspace: Workspace, run_id: int) -> list[str]:
    """A sentence for each target, once the student has been examined."""
    with workspace.db.read() as session:
        settings = session.get_one(Run, run_id).settings
        names = {str(t): one.name for t, one in runs.definitions(session, run_id).items()}
    said = []
    for key in names if "exams" in settings else ():
        exam, teacher = settings["exams"][key], settings["teachers"][key]
        if exam["agreement"] is None:
            said.append(f"“{names[key]}”: too few texts to examine the student on, so {teacher} labels all.")
            continue
        advice = " That is low: try a larger lesson, or pass on more." * (exam["agreement"] < POOR_AGREEMENT)
        said.append(
            f"“{names[key]}”: of {exam['texts']:,} texts that it had not seen, the student passed on "
            f"{exam['passed_on']:.0%}, and agreed with {teacher} on {exam['agreement']:.0%} of the rest."
            + advice
        )
    return said
