"""How well each model does on analysts' labels that it never saw, and whether more labels would help."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.lineup import INSTANT_LABELS, lineup
from app.services import confidence
from app.services.confidence import Judges, stances_of
from app.services.suggestions import Read, read_so_far
from app.workspace import Workspace
from db import runs, texts
from db.texts import Item
from stance_engine import calibration, learning_curve
from stance_engine.learning_curve import Curve
from stance_engine.metrics import Margins, Scores, margins, score

FEW_LABELS = 50
_PLOT_BINS, _FEWEST_IN_BIN = 5, 5
# A doubling of the labels that adds less accuracy than this is not worth the work.
_WORTHWHILE = 0.02


@dataclass(frozen=True)
class Quality:
    model: str
    method: str
    chances: np.ndarray
    truth: np.ndarray
    audit: bool  # judged by the audit alone
    doubts: list[str]  # why the scores are rough; empty if they are not

    @cached_property
    def scores(self) -> Scores:
        return score(self.truth, self.chances.argmax(1))

    @cached_property
    def margins(self) -> Margins:
        return margins(self.scores)

    @cached_property
    def calibrated(self) -> np.ndarray:
        return calibration.cross_fitted(self.chances, self.truth, confidence.spread_of(self.method))

    @property
    def reliability(self) -> list[calibration.Bin]:
        """Without the bins of a text or two, which would look like wild errors."""
        bins = calibration.reliability(self.calibrated, self.truth, _PLOT_BINS)
        return [one for one in bins if one.size >= _FEWEST_IN_BIN] or bins

    @property
    def warning(self) -> str:
        return f"The scores of {self.model} are rough: {'; '.join(self.doubts)}." if self.doubts else ""

    @property
    def sureness(self) -> str:
        return (
            f"On these texts {self.model} was {self.calibrated.max(1).mean():.0%} sure on average, "
            f"and right on {self.scores.accuracy:.0%}. Points on the diagonal mean that its confidence "
            "can be taken at its word."
        )


def of_models(workspace: Workspace, target_id: int) -> list[Quality]:
    """Each finished run, newest first, then instant and zero-shot."""
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.backbone)
        judges = confidence.judges(session, target_id)
        trained = [
            _judged(
                run.name,
                run.method,
                judges,
                *confidence.unseen(session, run, target_id, judges.items),
                confidence.trained_elsewhere(run),
            )
            for run in runs.history(session, target_id)
            if run.trained
        ]
        zero_shot = (
            confidence.unseen(session, models.zero_shot, target_id, judges.items)
            if models.zero_shot
            else ([], np.zeros((0, 3)))
        )
    read = taught(workspace, target_id, judges.items)
    left_out = read.instant().leave_one_out()
    places = {item.body: place for place, item in enumerate(read.items)}
    known = [item for item in judges.items if item.body in places]
    return [
        *trained,
        _judged("instant", "instant", judges, known, left_out[[places[item.body] for item in known]]),
        _judged("zero-shot", "zero-shot", judges, *zero_shot),
    ]


def taught(workspace: Workspace, target_id: int, first: list[Item]) -> Read:
    """What the instant model learns from, beginning with the texts that are to judge it."""
    with workspace.db.read() as session:
        models = lineup(session, target_id, workspace.backbone)
        labelled = texts.labelled(session, target_id, INSTANT_LABELS)
    # The same words under two contexts would otherwise vouch for each other.
    distinct: dict[str, Item] = {}
    for item in first + labelled:
        distinct.setdefault(item.body, item)
    return read_so_far(workspace, models, list(distinct.values())[:INSTANT_LABELS], on_trained=False)


def _judged(
    name: str, method: str, judges: Judges, items: list[Item], chances: np.ndarray, elsewhere: bool = False
) -> Quality:
    others = [] if judges.audit else [item for item in items if not item.audit]
    truth = stances_of(items)
    doubts = {
        f"they rest on fewer than {FEW_LABELS} labels": len(items) < FEW_LABELS,
        "a stance has no label among them": len(set(truth)) < 3,
        "some texts were not picked at random": any(i.picked not in ("import", "random") for i in others),
        "a suggestion was showing": any(item.suggestion for item in others),
        "it was trained elsewhere, perhaps on some of these texts": elsewhere,
    }
    return Quality(
        name, method, chances, truth, judges.audit, [doubt for doubt, holds in doubts.items() if holds]
    )


def curve(workspace: Workspace, target_id: int) -> Curve | None:
    """None: too few labelled texts have been read."""
    with workspace.db.read() as session:
        judges = confidence.judges(session, target_id).items
    read, bodies = taught(workspace, target_id, judges), {item.body for item in judges}
    places = np.flatnonzero([item.body in bodies for item in read.items])
    if len(places) < learning_curve.FEWEST_LABELS:
        return None
    return learning_curve.learning_curve(
        read.features, read.base, stances_of(read.items), places, informed=read.informed
    )


def advice(found: Curve | None) -> str:
    """The answer to "should I label more?"."""
    if found is None:
        return f"Yes. A learning curve takes {learning_curve.FEWEST_LABELS} labels on texts that are read."
    (half, _), (every, _), (gain, low, high) = *found.points[-2:], found.gain
    evidence = (
        f"Going from {half:,} to {every:,} labels changed the instant model's accuracy by "
        f"{100 * gain:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})."
    )
    if low > 0:
        return f"Yes, the model is still learning. {evidence}"
    if gain >= _WORTHWHILE:
        return f"Probably, though the rise could be chance. {evidence}"
    if high > 2 * _WORTHWHILE:
        return f"It is too early to tell: no clear rise, but few labels to see one by. {evidence}"
    return f"Not for the model's sake: it has levelled off. {evidence} Audit labels still narrow the shares."
