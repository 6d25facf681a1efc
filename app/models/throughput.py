"""How fast this machine reads, so that long work can be estimated before it starts."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from db import facts

# A text costs its own characters and about this many more, for the hypothesis that it is paired with.
_HYPOTHESIS_CHARACTERS = 60
# The default backbone on two cores, until this machine has been measured.
_SECONDS_PER_CHARACTER = 0.0006


def reading_seconds(session: Session, count: int, characters: float) -> float:
    pace = facts.get(session, "seconds_per_character", _SECONDS_PER_CHARACTER)
    return float(pace * (characters + count * _HYPOTHESIS_CHARACTERS))


def measure(session: Session, bodies: Sequence[str], seconds: float) -> None:
    pace = seconds / sum(len(body) + _HYPOTHESIS_CHARACTERS for body in bodies)
    # Half the weight stays on the past, as one batch may have shared the processor.
    facts.put(
        session, "seconds_per_character", (pace + facts.get(session, "seconds_per_character", pace)) / 2
    )
