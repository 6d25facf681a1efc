"""How fast this machine reads, so that long work can be estimated before it starts."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.models import revisions
from app.models.transfer import Texts, examples
from app.storage.workspace import Workspace
from db import facts
from db.corpus import targets, texts
from stance_engine.backbone.catalogue import cost_of, second_for
from stance_engine.settings import Settings, StccSettings

# A text costs its own characters and about this many more, for the hypothesis that it is paired with.
_HYPOTHESIS_CHARACTERS = 60
# The default backbone on two cores, until this machine has been measured.
_SECONDS_PER_CHARACTER = 0.0006
_TARGETS_LOOKED_AT, _TEXTS_LOOKED_AT = 5, 20


def reading_seconds(session: Session, backbone: str, count: int, characters: float) -> float:
    pace = facts.get(session, "seconds_per_character", _SECONDS_PER_CHARACTER)
    return float(pace * cost_of(backbone) * (characters + count * _HYPOTHESIS_CHARACTERS))


class SecondReadings(NamedTuple):
    """What a second backbone adds for each text, as readings by the first."""

    training: float = 0.0
    scoring: float = 0.0


def second_readings(
    workspace: Workspace, backbone: str, settings: Settings, target_ids: Sequence[int]
) -> SecondReadings:
    """Less what it has read already."""
    second = second_for(backbone)
    if not (second and isinstance(settings, StccSettings) and settings.committee and settings.second_opinion):
        return SecondReadings()
    with workspace.db.read() as session:
        some = [
            Texts(targets.definition(session, one), texts.sample(session, one, _TEXTS_LOOKED_AT))
            for one in target_ids[:_TARGETS_LOOKED_AT]
        ]
    held = workspace.cache.holds(revisions.current(workspace, second) or "", examples(some))
    ratio, unread = cost_of(second) / cost_of(backbone), held.count(False) / max(len(held), 1)
    return SecondReadings(ratio * unread, ratio * settings.pass_on)


def measure(session: Session, backbone: str, bodies: Sequence[str], seconds: float) -> None:
    """The pace is kept as the default backbone's, so that it holds when another is chosen."""
    pace = seconds / cost_of(backbone) / sum(len(body) + _HYPOTHESIS_CHARACTERS for body in bodies)
    # Half the weight stays on the past, as one batch may have shared the processor.
    facts.put(
        session, "seconds_per_character", (pace + facts.get(session, "seconds_per_character", pace)) / 2
    )
