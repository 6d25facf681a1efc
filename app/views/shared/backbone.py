"""The choice between the English model and the multilingual one."""

from functools import partial

from app.components import plain, widgets
from app.services.corpus import languages
from app.services.models import estimates
from app.storage.workspace import Workspace


def choose(workspace: Workspace, place: str = "") -> None:
    current = workspace.backbone
    widgets.setting(
        "The model that reads this workspace's texts",
        languages.offered_backbones(workspace),
        current,
        partial(languages.choose_backbone, workspace),
        key=f"backbone-{current}{place}",
        help="It holds for every target. Labels and trained runs stay as they are; the texts are read again. "
        "The multilingual model is the weaker one on English, and takes the two hypotheses in English too.",
    )
    if note := estimates.download_note(current):
        plain.aside(note)
