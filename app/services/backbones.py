"""Which pretrained model a workspace reads its texts with."""

from app.errors import UserError
from app.workspace import Workspace
from db import facts
from stance_engine.languages import MULTILINGUAL_BACKBONE
from stance_engine.settings import DEFAULT_BACKBONE

_NAMES = {DEFAULT_BACKBONE: "English", MULTILINGUAL_BACKBONE: "Multilingual"}


def offered(workspace: Workspace) -> dict[str, str]:
    """The one in the settings, and the multilingual one, each with its name for the analyst."""
    return {
        name: f"{_NAMES[name]} ({name})" if name in _NAMES else name
        for name in (workspace.config.backbone, workspace.backbone, MULTILINGUAL_BACKBONE)
    }


def choose(workspace: Workspace, name: str) -> None:
    if name not in offered(workspace):
        raise UserError(f"The model {name} is not on offer. Name it in STANCELAB_BACKBONE.")
    with workspace.db.write() as session:
        facts.put(session, "backbone", None if name == workspace.config.backbone else name)
