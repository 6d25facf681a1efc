"""The time and disk that work will take, said before it starts."""

import shutil
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy.orm import Session

from app.jobs.sizes import HEAD
from app.models import revisions, throughput
from app.models.active import untrained_of_all
from app.models.methods import ZERO_SHOT
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.modelling import predictions, sources
from stance_engine.backbone import hub
from stance_engine.models.ridge import MOST_LABELS
from stance_engine.training.costs import ACTIVATION_BYTES_PER_TOKEN, READING_BYTES

_SOURCES_LOOKED_AT = 10
_CHARACTERS_PER_TOKEN = 4
_HYPOTHESIS_TOKENS = 14
_WINDOW_TOKENS = 512
_ROW_BYTES = 450  # in the database, beside the text itself


@dataclass(frozen=True)
class Estimate:
    seconds: float
    disk_bytes: float
    download: str = ""  # what has to be fetched first, in words
    free_bytes: float = float("inf")

    def __str__(self) -> str:
        said = f"{duration(self.seconds).capitalize()} and {size(self.disk_bytes)} of disk."
        if self.disk_bytes > self.free_bytes:
            said += f" The disk has only {size(self.free_bytes)} free."
        return f"{said} {self.download}".strip()


def duration(seconds: float) -> str:
    if seconds < 55:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.1f} hours" if seconds < 36_000 else f"about {seconds / 3600:,.0f} hours"


def size(count: float) -> str:
    if count < 1e6:
        return f"{max(count / 1e3, 1):.0f} kB"
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def download_note(backbone: str) -> str:
    if hub.locate(backbone):
        return ""
    known = hub.download_size(backbone)
    return f"The model {backbone}{f' ({size(known)})' if known else ''} will be downloaded first, once."


def downloads(workspace: Workspace, *models: str) -> str:
    """What has to be fetched first, in words."""
    wanted = [model for model in models if not revisions.agreed(workspace, model)]
    return " ".join(filter(None, map(download_note, wanted)))


def activation_bytes(count: float, mean_characters: float) -> float:
    tokens = min(mean_characters / _CHARACTERS_PER_TOKEN + _HYPOTHESIS_TOKENS, _WINDOW_TOKENS)
    return count * tokens * ACTIVATION_BYTES_PER_TOKEN


def of(
    workspace: Workspace, seconds: float, cached: float, stored: float = 0, backbone: str | None = None
) -> Estimate:
    return Estimate(
        seconds,
        min(cached, workspace.config.cache_gb * 1e9) + stored,
        downloads(workspace, backbone or workspace.backbone),
        shutil.disk_usage(workspace.home).free,
    )


def for_reading(workspace: Workspace, count: int, characters: float, *, importing: bool = False) -> Estimate:
    backbone = workspace.backbone
    with workspace.db.read() as session:
        seconds = throughput.reading_seconds(session, backbone, count, characters)
    cached = count * READING_BYTES + activation_bytes(min(count, HEAD), characters / max(count, 1))
    return of(workspace, seconds, cached, characters + count * _ROW_BYTES if importing else 0)


def for_target(workspace: Workspace, target_id: int) -> Estimate:
    """For asking a new question of all of a target's texts."""
    with workspace.db.read() as session:
        count, characters = texts.size(session, target_id)
    return for_reading(workspace, count, characters)


def unread(session: Session, target_id: int, backbone: str) -> tuple[int, float]:
    """How many of the target's texts the backbone has yet to read, and their mean length."""
    count, characters = texts.size(session, target_id)
    return count - _read(session, [target_id], backbone)[target_id], characters / max(count, 1)


def _read(session: Session, target_ids: Collection[int], backbone: str) -> Counter[int]:
    found = untrained_of_all(session, [ZERO_SHOT.name], targets.definitions(session, target_ids), backbone)
    counts = predictions.counts(session, [(run.id, target_id) for (_, target_id), run in found.items()])
    return Counter({target_id: count for (_, target_id), count in counts.items()})


def unread_sources(
    session: Session, target_ids: Collection[int], backbone: str, limit: int = MOST_LABELS
) -> int:
    """About how many of these targets' labelled texts have yet to be read, judged by a few of the targets."""
    counts = {t: count for t, count in sources.counts(session).items() if t in target_ids}
    looked = list(counts)[:_SOURCES_LOOKED_AT]
    read, sizes = _read(session, looked, backbone), targets.text_counts(session, looked)
    left = sum(min(counts[t], sizes[t] - read[t]) for t in looked)
    return round(min(limit, sum(counts.values())) * left / max(sum(counts[t] for t in looked), 1))
