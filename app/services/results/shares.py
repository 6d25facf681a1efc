"""What share of a target's rows in scope holds each stance: counted raw, and corrected by the audit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from app.models.active import TargetModels, models_of
from app.services import activity, commands
from app.services.audits import sampling
from app.services.models import scoring
from app.services.results import choices, ppi_model, raw_count
from app.services.results.ppi_model import Frame, PpiModel
from app.services.results.raw_count import SOURCES, RawCount
from app.services.results.rows import Rows, counting_once
from app.storage.workspace import Workspace
from app.terminal import Show
from db.corpus import scope, targets
from db.engine.errors import is_passing
from db.labelling import audits, labels
from db.labelling.audits import Drawn
from db.modelling import text_weights, totals
from db.modelling.tallies import Outcome
from db.modelling.text_weights import Size
from db.models import Audit
from db.models.groups import Exclusion
from stance_engine.prevalence import shares
from stance_engine.prevalence.clusters import Clusters
from stance_engine.prevalence.intervals import Weights
from stance_engine.prevalence.shares import FEWEST_EFFECTIVE, Estimate
from stance_engine.question import STANCES


@dataclass(frozen=True)
class Shares:
    models: TargetModels
    whole: Size
    exclusions: list[Exclusion]
    audit: Audit | None
    sample: list[Drawn]
    waiting: int  # texts with an audit label that the sample does not reach
    frame: Frame
    predictor: PpiModel
    _count: Callable[[], list[RawCount]]
    _rows: Callable[[str], Rows]  # with the cells of a column
    cluster: str  # the column that names each row's cluster, which the intervals then allow for
    per_group: bool = False  # each campaign or lone text counts once, and not each row

    @property
    def grouped(self) -> bool:
        return self.whole.groups < self.whole.rows

    @cached_property
    def by_group(self) -> "Shares":
        return replace(self, per_group=True)

    @property
    def by_row(self) -> "Shares":
        return replace(self, per_group=False) if self.per_group else self

    @property
    def later_rows(self) -> int:
        """Imported or brought back since the audit was drawn, and so not covered by it."""
        return int(self.whole.rows - self.frame.size.rows)

    @property
    def oversampled(self) -> list[str]:
        return sampling.oversampled(self.audit, self.sample) if self.audit else []

    @cached_property
    def count(self) -> RawCount:
        """It is counted on first use, because the Label page does not need it."""
        return self._count()[self.per_group]

    @property
    def tally(self) -> Counter[Outcome]:
        return Counter({outcome: round(size) for outcome, size in self.count.tally.items()})

    @property
    def counts(self) -> list[int]:
        return [round(size) for size in self.count.of(*SOURCES).tolist()]

    @property
    def raw(self) -> list[float] | None:
        return self.count.shares

    @cached_property
    def answers(self) -> np.ndarray:
        return np.array([_answer(row) for row in self.sample], dtype=int)

    @property
    def off_topic(self) -> int:
        return int(np.sum(self.answers == shares.OFF_TOPIC))

    def weights(self, sample: list[Drawn]) -> Weights | None:
        """The weights of `sample`, which is a prefix of the audit's order."""
        if self.audit is None:
            return None
        return sampling.weights(self.audit, sample, self.frame.size, per_group=self.per_group)

    def estimate(self, *, on_topic: bool = False, alone: bool = False) -> Estimate | None:
        """Unlike `corrected`, this gives an estimate however few labels it rests on."""
        weights, model = self.weights(self.sample), PpiModel() if alone else self.predictor
        rest = model.frames[self.per_group] if weights and model.frames else model.rest
        return shares.estimate(
            self.answers,
            model.probabilities,
            rest,
            on_topic=on_topic,
            weights=weights,
            clusters=self._clusters,
        )

    @cached_property
    def _clusters(self) -> Clusters | None:
        if not self.cluster or not self.sample:
            return None
        rows = self._rows(self.cluster)
        keys, audited = rows.clusters(self.cluster), rows.places(self.sample)
        rest = ~np.isin(rows.text_ids, list(self.predictor.left_out))
        rest[audited] &= bool(self.per_group or self.oversampled or self.predictor.part)
        sizes = counting_once(rows.campaigns, rest)[rest] if self.per_group else 1
        return Clusters.of(keys[audited], keys[rest], rows.probabilities[rest], sizes)

    def corrected(self, *, on_topic: bool = False) -> Estimate | None:
        """Per group, None too if the audit has met too few lone texts to speak for them."""
        found = self.estimate(on_topic=on_topic)
        return None if found and self.per_group and found.effective < FEWEST_EFFECTIVE else found

    def narrowing(self) -> float:
        """By what part the model narrows the intervals of the audit alone."""
        helped, alone = self.estimate(), self.estimate(alone=True)
        if helped is None or alone is None:
            return 0.0
        return 1 - sum(s.width for s in helped.shares) / sum(s.width for s in alone.shares)


def _answer(row: Drawn) -> int:
    if row.stance is None:
        return shares.UNKNOWN
    return shares.OFF_TOPIC if row.off_topic and row.stance == "none" else STANCES.index(row.stance)


def of(workspace: Workspace, target_id: int) -> Shares:
    """From what has been read so far."""
    with workspace.db.read() as session:
        models = models_of(session, target_id, workspace.backbone)
    identity = workspace.identity
    runs = [run.id for run in (models.trained, models.instant, models.zero_shot) if run]
    for run_id in runs:
        _keep_totals(workspace, run_id, target_id)
    # In one snapshot, as a worker may be scoring.
    with workspace.db.read() as session:
        every = {run_id: totals.current(session, run_id, target_id) for run_id in runs}
        audit, whole = audits.current(session, target_id), text_weights.whole(session, target_id)
        sample = audits.sample(session, audit) if audit else []
        version = identity, targets.corpus_version(session, target_id)
        frame = _frame(workspace, target_id, audit.id, version) if audit else Frame(whole, {})
        chosen = ppi_model.choose(session, models, frame, sample, every) if sample else PpiModel()
        waiting = audits.labelled_texts(session, target_id) - {row.text_id for row in sample}
        stamp = *every.values(), version, labels.newest_id(session, target_id)
        exclusions, cluster = scope.rules(session, target_id), choices.cluster(session, target_id)
    active_run_id = models.active_run.id if models.active_run else None
    count = partial(raw_count.count, workspace, target_id, active_run_id, stamp)
    stamp = *every.values(), version, audit.id if audit else 0
    rows = partial(_rows, workspace, target_id, chosen.run.id if chosen.run else None, stamp)
    return Shares(models, whole, exclusions, audit, sample, len(waiting), frame, chosen, count, rows, cluster)


def up_to_date(workspace: Workspace, target_id: int, show: Show) -> Shares:
    """For callers that wait: first score whatever the shares need."""
    with activity.keeping_the_model(workspace):
        commands.predict(workspace, {target_id: ""}, show)
        found = of(workspace, target_id)
        # A student is there to spare the full model a pass over every row, and an external model needs none.
        if not found.models.trained or found.models.method.has_teacher or found.models.method.is_external:
            return found
        wanted = ppi_model.stand_in(workspace, found.predictor, scoring.coverage(workspace, target_id))
        if wanted is None:
            return found
        with activity.attending(
            workspace, lambda job: show(activity.status_line(job), job.fraction)
        ) as see_through:
            see_through(scoring.request(workspace, wanted, again=True).id)
    return of(workspace, target_id)


@lru_cache(maxsize=4)
def _frame(workspace: Workspace, target_id: int, _audit_id: int, _version: object) -> Frame:
    with workspace.db.read() as session:
        (rows, groups), later = text_weights.whole(session, target_id), audits.later_texts(session, target_id)
    rows -= sum(one.rows for one in later.values())
    groups -= sum(one.groups for one in later.values())
    return Frame(Size(rows, groups), later)


@lru_cache(maxsize=2)
def _rows(workspace: Workspace, target_id: int, run_id: int | None, _stamp: object, column: str) -> Rows:
    """Kept while the rows and the predictions stay, as an audit asks again after every label."""
    with workspace.db.read() as session:
        return Rows(session, target_id, [column], (None, run_id), covered=True)


def _keep_totals(workspace: Workspace, run_id: int, target_id: int) -> None:
    with workspace.db.read() as session:
        if totals.stored(session, run_id, target_id):
            return
    try:
        with workspace.db.write(wait=0.2) as session:
            totals.store(session, run_id, target_id)
    except Exception as error:
        # Storing them only saves time, and is not worth a wait for an import, or a failure on a full disk.
        if not is_passing(error):
            raise


def labels_needed(workspace: Workspace, found: Shares, width: float) -> int:
    """How many more audit labels make every stance's interval at most this wide, from end to end."""
    if found.audit is None:
        return shares.labels_needed(None, width)
    with workspace.db.read() as session:
        ahead = audits.places(session, found.audit, found.sample[-1].place if found.sample else -1)

    def worth(sample: list[Drawn]) -> float:
        weights = found.weights(sample) if sample else None
        return weights.effective if weights else len(sample)

    # The rows that come next are known, and so is what their labels will be worth.
    pace = (worth(found.sample + ahead) - worth(found.sample)) / len(ahead) if ahead else 1
    return shares.labels_needed(found.estimate(), width, float(np.clip(pace, 1e-3, 1)))
