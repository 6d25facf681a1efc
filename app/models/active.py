"""The models that a target has, and which of them is the active one."""

import hashlib
import json
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from app.models.methods import INSTANT, METHODS, ZERO_SHOT, Method
from db.corpus import targets, texts
from db.labelling import labels
from db.modelling import predictions, runs, sources
from db.models import Definition, Run, Target
from stance_engine.backbone import hub
from stance_engine.backbone.catalogue import NONE_BIAS, none_bias_of
from stance_engine.models import prior
from stance_engine.models.ridge import FEWEST_SOURCE_LABELS
from stance_engine.question import STANCES, Question


def question_of(definition: Definition) -> Question:
    return Question(definition.name, definition.favor, definition.against)


def pairs_of(definition: Definition) -> list[Question]:
    """The target's main pair of hypotheses, and then any that the analyst has added."""
    return [question_of(definition), *(Question(definition.name, *pair) for pair in definition.pairs)]


def classes_of(session: Session, target_id: int) -> dict[str, str]:
    """For each stance, in order, what the target calls it. The names are users' text."""
    return _classes(targets.class_names(session, target_id))


def _classes(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(STANCES, names or STANCES, strict=True))


def untrained_key(method: str, definition: Definition, backbone: str) -> str:
    """Zero-shot and instant have one run each for a target's hypotheses, which new guidelines leave alone."""
    asked = json.dumps([backbone, *question_of(definition).hypotheses]).encode()
    return f"{method}:{definition.target_id}:{hashlib.sha256(asked).hexdigest()[:20]}"


def is_outdated(backbone: str, revision: str | None) -> bool:
    """Whether a backbone in a folder on this machine no longer answers as it did at that revision."""
    found = hub.locate(backbone) if hub.folder_of(backbone) else None
    if found is None or revision in (None, found.revision):
        return False
    # The same weights have an older form of revision too, under which every folder had the usual bias.
    return not hub.locate(backbone, revision) or none_bias_of(backbone) != NONE_BIAS


def untrained_of_all(
    session: Session, methods: Sequence[str], definitions: Mapping[int, Definition], backbone: str
) -> dict[tuple[str, int], Run]:
    """The zero-shot or instant runs by method and target, but for those that other weights made. The next
    job retires such a run."""
    keys = {untrained_key(m, one, backbone): (m, n) for n, one in definitions.items() for m in methods}
    found = runs.all_keyed(session, keys)
    outdated = {one for one in {run.revision for run in found.values()} if is_outdated(backbone, one)}
    return {keys[key]: run for key, run in found.items() if run.revision not in outdated}


@dataclass(frozen=True)
class TargetModels:
    definition: Definition
    zero_shot: Run | None
    instant: Run | None
    trained: Run | None  # the chosen one, if any is
    method: Method  # of the active model, whether or not it has scored anything yet
    active_run: Run | None  # whose predictions count now
    labelled: bool  # the target has labels of its own
    has_sources: bool  # other targets have labels to learn from
    has_prior: bool  # the backbone has a built-in prior that suits the target's hypotheses
    classes: dict[str, str]

    @property
    def question(self) -> Question:
        return question_of(self.definition)

    @property
    def has_instant(self) -> bool:
        """Whether the instant model knows anything that zero-shot does not."""
        return self.labelled or self.has_sources or self.has_prior

    @property
    def name(self) -> str:
        """The active model's."""
        if self.trained:
            return self.trained.name
        return instant_name(self.labelled) if self.method.follows_labels else self.method.name

    @property
    def needs_no_backbone(self) -> bool:
        """An external model is active, and no backbone has read the texts. Nothing loads one unasked."""
        return self.method.is_external and self.zero_shot is None

    @property
    def intended(self) -> Run | None:
        """The active model's own run. Until it has scored enough, `active_run` may be another."""
        return self.trained or (self.instant if self.method.follows_labels else self.zero_shot)

    @property
    def untrained(self) -> list[tuple[Method, Run | None]]:
        """What can stand in for a trained run, the better first. A choice of zero-shot rules out instant."""
        return [(INSTANT, self.instant), (ZERO_SHOT, self.zero_shot)][self.method is ZERO_SHOT :]


def has_sources(session: Session, target_id: int) -> bool:
    return sources.at_least(session, FEWEST_SOURCE_LABELS, besides=target_id)


def instant_name(labelled: bool) -> str:
    """With no labels of the target's own, the instant model is only the prior and the transfer."""
    return INSTANT.name if labelled else "zero-shot+transfer"


def models_of(session: Session, target_id: int, backbone: str) -> TargetModels:
    return models_of_all(session, [target_id], backbone)[target_id]


def models_of_all(session: Session, target_ids: Collection[int], backbone: str) -> dict[int, TargetModels]:
    """In a few statements, however many targets there are."""
    stored, definitions = targets.by_id(session, target_ids), targets.definitions(session, target_ids)
    if len(stored) < len(target_ids):
        raise NoResultFound("A target has been deleted.")
    methods = INSTANT.name, ZERO_SHOT.name
    found = untrained_of_all(session, methods, definitions, backbone)
    with_both = [n for n in target_ids if all((method, n) in found for method in methods)]
    scored = predictions.counts(session, [(found[method, n].id, n) for n in with_both for method in methods])
    labelled = targets.with_labels(session, target_ids)
    transfers = sources.having(session, FEWEST_SOURCE_LABELS, target_ids)

    def of(target: Target) -> TargetModels:
        n, (instant, zero_shot) = target.id, (found.get((method, target.id)) for method in methods)
        chosen = session.get_one(Run, target.active_run_id) if target.active_run_id else None
        knows = n in labelled, n in transfers, prior.of(backbone, question_of(definitions[n])) is not None
        trained = chosen if chosen and chosen.trained else None
        method, active_run = (METHODS[trained.method], trained) if trained else (ZERO_SHOT, zero_shot)
        if not chosen and any(knows):
            # While the instant model is on its first pass, zero-shot still covers more rows.
            is_behind = instant and zero_shot and scored[instant.id, n] < scored[zero_shot.id, n]
            method, active_run = INSTANT, zero_shot if is_behind else instant or zero_shot
        classes = _classes(target.class_names)
        return TargetModels(definitions[n], zero_shot, instant, trained, method, active_run, *knows, classes)

    return {n: of(stored[n]) for n in target_ids}


def trained_elsewhere(run: Run) -> bool:
    """A model from a file, one that was tuned on the audit, or the student of either, may have learned from
    these texts, and does not say which."""
    tuned = run.job and any(note["tuned"] for note in run.job.params.get("answers", {}).values())
    return bool(run.settings.get("elsewhere") or tuned or (run.job and run.job.kind == "apply"))


def activate(session: Session, run: Run, target_id: int) -> str | None:
    """Returns the name of the run that was chosen until now, if there was another."""
    target = session.get_one(Target, target_id)
    before, target.active_run_id = target.active_run_id, run.id
    return session.get_one(Run, before).name if before and before != run.id else None


def fecl_beneath(session: Session, target_id: int, backbone: str) -> Run | None:
    """The newest FECL run for the instant model and STCC to build on: one that saw none of their labels."""
    for run in runs.history(session, target_id):
        # Nobody knows which labels a model from a file has seen.
        finished_here = run.job and (run.job.kind, run.job.status) == ("train", "done")
        same_backbone = run.backbone == backbone and not is_outdated(backbone, run.revision)
        if finished_here and METHODS[run.method].for_new_targets and same_backbone:
            asked, current = (
                runs.definition(session, run.id, target_id),
                targets.definition(session, target_id),
            )
            if question_of(asked) == question_of(current) and not texts.seen_by(session, run.id, target_id):
                return run
    return None


def instant_version(session: Session, models: TargetModels, backbone: str) -> list[int]:
    """What the instant model learns from: the target's newest label, the FECL run or 0, the sources,
    the state of the corpus, and any further pairs of hypotheses."""
    target_id = models.definition.target_id
    fecl = fecl_beneath(session, target_id, backbone)
    of_sources = sources.version(session, besides=target_id) if models.has_sources else ()
    corpus = targets.corpus_version(session, target_id)
    pairs = [zlib.crc32(json.dumps(added).encode())] if (added := models.definition.pairs) else []
    return [labels.newest_id(session, target_id), fecl.id if fecl else 0, *of_sources, corpus, *pairs]


def fecl_run_in(version: Sequence[int]) -> int | None:
    return version[1] or None if version else None
