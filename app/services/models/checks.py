"""Comparing choices on the analysts' own labels: whether other targets help, and which hypotheses suit."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import fmean

from app.errors import UserError
from app.models.active import question_of
from app.services.models import estimates
from app.services.models.exploring import Order
from app.services.models.training import Request, source_ids
from app.storage.workspace import Workspace
from db.corpus import targets, texts
from db.modelling import sources
from db.models import Job
from stance_engine.evaluation.transfer_check import FEWEST_LABELS
from stance_engine.hypotheses import TEMPLATES, PairScore
from stance_engine.question import Question
from stance_engine.training.presets import preset_backbone

RANKED_LABELS = 100
FEWEST_RANKED = 6
SAVED = "saved"
# Less than this, in macro-F1, is no difference worth acting on.
_NOTICEABLE = 0.02


@dataclass(frozen=True)
class Ranked:
    kind: str
    question: Question
    score: PairScore
    in_use: bool


def transfer_order(workspace: Workspace, request: Request, *, thorough: bool = False) -> Order:
    """A `thorough` check also trains FECL once for each target that it leaves out."""
    backbone = (thorough and preset_backbone(request.preset)) or workspace.backbone
    with workspace.db.read() as session:
        labelled = sources.counts(session).keys() & {*request.target_ids, *source_ids(session, request)}
        version = sources.version(session, besides=0)
        unread = estimates.unread_sources(session, labelled, backbone)
        _, mean = estimates.unread(session, request.target_ids[0], backbone)
    fecl = {"preset": request.preset, "changes": request.changes} if thorough else None
    params = {"backbone": backbone, "targets": sorted(labelled), "version": version, "fecl": fecl}
    return Order(
        "check", params, None if thorough else estimates.for_reading(workspace, unread, unread * mean).seconds
    )


def transfer_verdict(job: Job) -> str:
    rows = job.state["rows"]
    if not rows:
        return (
            "Whether the transfer helps cannot be checked yet: that takes two targets with labels, "
            f"and {FEWEST_LABELS} labels on one."
        )
    model = "fecl" if "fecl" in rows[0] else "linear"
    before, after = (fmean(row[name] for row in rows) for name in ("zero-shot", model))
    verdict = "helps" if after > before + _NOTICEABLE else "makes little difference"
    if after < before - _NOTICEABLE:
        verdict = "hurts. Choose other targets to learn from, or none"
    better = sum(row[model] > row["zero-shot"] for row in rows)
    return (
        f"With each labelled target left out in turn, the others' labels take its F1 from {before:.0%} to "
        f"{after:.0%} on average, and raise {better} of {len(rows)}. The transfer {verdict}."
    )


def ranking_order(workspace: Workspace, target_id: int) -> Order:
    """The saved hypotheses and each kind's. An audit's labels are left to score what is chosen."""
    with workspace.db.read() as session:
        current = question_of(targets.definition(session, target_id))
        known = [
            item for item in texts.labelled(session, target_id) if item.source == "analyst" and not item.audit
        ]
        _, mean = estimates.unread(session, target_id, workspace.backbone)
    # One of each group, or near copies would vouch for each other.
    known = sorted({item.group: item for item in known}.values(), key=lambda i: i.shuffle)[:RANKED_LABELS]
    if len(known) < FEWEST_RANKED or len({item.stance for item in known}) < 2:
        raise UserError(
            f"Ranking hypotheses for “{current.target}” takes {FEWEST_RANKED} labels of two stances, "
            "besides an audit's."
        )
    pairs = {kind: Question(current.target, *pair) for kind, pair in TEMPLATES.items()}
    if current not in pairs.values():
        pairs[SAVED] = current
    params = {
        "backbone": workspace.backbone,
        "target": target_id,
        "labels": [[item.text_id, item.stance] for item in known],
        "pairs": {kind: astuple(question) for kind, question in pairs.items()},
    }
    count = len(known) * len(pairs)
    return Order("rank", params, estimates.for_reading(workspace, count, count * mean).seconds)


def ranking(workspace: Workspace, job: Job) -> Sequence[Ranked]:
    """The best first. Of equals, the pair in use."""
    with workspace.db.read() as session:
        current = question_of(targets.definition(session, job.params["target"]))
    pairs = {kind: Question(*parts) for kind, parts in job.params["pairs"].items()}
    found = [
        Ranked(kind, q, PairScore(**job.state["marks"][kind]), q == current) for kind, q in pairs.items()
    ]
    return sorted(found, key=lambda one: (-one.score.overall, not one.in_use))
