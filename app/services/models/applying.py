"""A model file and, if wanted, a file of new texts: both are checked before either is taken in."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import UserError
from app.files.columns.mapping import Mapping, guess
from app.files.table import Table
from app.services.corpus import targets
from app.services.imports import importing
from app.services.models import model_files
from app.services.models.model_files import ModelFile
from app.storage.workspace import Workspace
from db.models import Run


@dataclass(frozen=True)
class Started:
    run: Run
    target_ids: list[int]
    imported: str = ""


def plan(model: ModelFile, table: Table, names: Sequence[str]) -> importing.Plan:
    """The texts go to the targets with these names, or else to the model's own."""
    for name in names:
        model.question_for(name)
    try:
        return importing.plan(table, guess(table, Mapping()), names or model.targets)
    except UserError as error:
        raise UserError(f"{error} To choose how it is read, import it first, then use the model.") from error


def to_file(workspace: Workspace, model: ModelFile, texts: importing.Plan, analyst: str) -> Started:
    outcome = importing.run(workspace, texts, analyst)
    return Started(model_files.start(workspace, model, outcome.target_ids), outcome.target_ids, str(outcome))


def to_targets(workspace: Workspace, model: ModelFile, names: Sequence[str]) -> Started:
    """With no names, to those of the model's own targets that the workspace has."""
    own = {name.casefold() for name in model.targets}
    wanted = names or [name for name in targets.names(workspace).values() if name.casefold() in own]
    chosen = targets.find(workspace, wanted or model.targets)
    for target_id, name in chosen.items():
        if not targets.counts(workspace, target_id).texts:
            raise UserError(f"“{name}” has no texts yet. Bring some first.")
    return Started(model_files.start(workspace, model, list(chosen)), list(chosen))
