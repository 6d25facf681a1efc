"""The tables. A change here needs a migration in `db/migrations/versions`."""

from db.models import groups, imports, people
from db.models.audits import Audit, Draw
from db.models.base import Base, Fact, now
from db.models.corpus import Collection, Definition, Row, Target, TargetRow, TargetText, Text
from db.models.jobs import Job
from db.models.labels import Label
from db.models.runs import Answer, Loss, Prediction, PseudoLabel, Run, RunLabel, RunTarget

__all__ = [
    "Answer",
    "Audit",
    "Base",
    "Collection",
    "Definition",
    "Draw",
    "Fact",
    "Job",
    "Label",
    "Loss",
    "Prediction",
    "PseudoLabel",
    "Row",
    "Run",
    "RunLabel",
    "RunTarget",
    "Target",
    "TargetRow",
    "TargetText",
    "Text",
    "groups",
    "imports",
    "now",
    "people",
]
