"""How many of the rows that an audit covers each of its rows stands for."""

from collections.abc import Sequence
from math import inf

import numpy as np

from db.audits import Drawn
from db.models import Audit
from db.portions import Size
from stance_engine import oversampling
from stance_engine.oversampling import Boost
from stance_engine.weights import Weights

# The kind of oversampling that gives a lone text as many draws as a whole campaign.
EVEN_GROUPS = "groups"


def boosts_of(audit: Audit) -> list[Boost]:
    return [
        Boost(one["factor"], one["start"], inf if one["end"] is None else one["end"]) for one in audit.boosts
    ]


def oversampled(audit: Audit, sample: Sequence[Drawn]) -> list[str]:
    """In words, what was oversampled while these rows were drawn."""
    time = (sample[-1].time or 0) if sample else 0
    spans = zip(audit.boosts, boosts_of(audit), strict=True)
    return list(dict.fromkeys(one["words"] for one, span in spans if span.start < min(time, span.end)))


def stands_for(audit: Audit, sample: Sequence[Drawn], parts: np.ndarray | None = None) -> np.ndarray:
    """One over the chance of being in an oversampled sample, for its rows or for any with these parts."""
    asked = np.array([row.parts for row in sample]) if parts is None else parts
    return 1 / oversampling.chances(asked, boosts_of(audit), sample[-1].time or 0)


def weights(audit: Audit, sample: Sequence[Drawn], covered: Size, *, per_group: bool) -> Weights | None:
    """None: every row counts the same."""
    counts = np.array([row.part if per_group else 1.0 for row in sample])
    total = covered.groups if per_group else covered.rows
    if not oversampled(audit, sample):
        each = covered.rows / max(len(sample), 1)
        return Weights(counts * each, total, each) if per_group else None
    # Per row, the least likely is one that nothing favours. Per group it is a lone text.
    least_likely = np.array([[per_group and one["kind"] == EVEN_GROUPS for one in audit.boosts]], float)
    return Weights(counts * stands_for(audit, sample), total, stands_for(audit, sample, least_likely)[0])
