"""Which revision of the backbone a workspace reads with. On a team's server, every machine must agree."""

from pathlib import Path

from app.models.active import is_outdated
from app.storage.workspace import Workspace
from db import facts
from db.modelling import runs
from stance_engine.backbone import catalogue, hub


def current(workspace: Workspace, backbone: str | None = None) -> str | None:
    """What the cache keeps a backbone's readings under. None: nothing can have been read yet."""
    backbone = backbone or workspace.backbone
    # The web server of a team need not have the backbone, as other machines may do all the reading.
    if not (revision := agreed(workspace, backbone)):
        found = hub.locate(backbone)
        revision = found.revision if found else _noted(workspace, backbone)
    return revision and catalogue.cache_key(backbone, revision)


def agreed(workspace: Workspace, backbone: str) -> str | None:
    """The revision that a worker must fetch, whatever the hub has now. None for a model in a folder."""
    return None if Path(backbone).expanduser().is_dir() else _noted(workspace, backbone)


def note(workspace: Workspace, found: hub.Backbone) -> None:
    """Before a job reads with the backbone as it is now, whatever earlier weights answered is retired."""
    with workspace.db.read() as session:
        outdated = [one for one in runs.revisions_in_use(session, found.name) if is_outdated(found.name, one)]
    if outdated:
        with workspace.db.write() as session:
            runs.retire_revisions(session, found.name, outdated)
    if workspace.db.shared and _noted(workspace, found.name) != found.revision:
        with workspace.db.write() as session:
            facts.put(session, f"revision of {found.name}", found.revision)


def _noted(workspace: Workspace, backbone: str) -> str | None:
    if not workspace.db.shared:
        return None
    with workspace.db.read() as session:
        return facts.get(session, f"revision of {backbone}")
