"""STCC (Liu et al., COLING 2022)."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count, islice

import numpy as np
import torch
from torch import Tensor

from stance_engine.backbone.trunk import Inputs
from stance_engine.errors import EngineError
from stance_engine.models.network import Top
from stance_engine.models.ridge import Correction, Transfer
from stance_engine.models.stance_model import StanceModel, untrained_top
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example
from stance_engine.settings import StccSettings
from stance_engine.training import curriculum, losses
from stance_engine.training.augmentation import augment
from stance_engine.training.loop import Feed, OnStep, Optimiser, training, within_memory

# Gives the top the view of some examples whose answers should match the plain view's.
_Changed = Callable[[Sequence[Example]], list[Inputs]]


@dataclass(frozen=True)
class Batch:
    labelled: list[Example]
    pseudo_labelled: list[Example]


def plan_batches(
    settings: StccSettings,
    size: int,
    labelled: Sequence[Example],
    pseudo_labelled: Sequence[Example],
    random: np.random.Generator,
) -> list[Batch]:
    """A round's steps. A student's hold `size` pseudo-labelled texts, and half as many labelled ones."""

    def epochs(examples: Sequence[Example], size: int, number: int | None) -> Iterator[list[Example]]:
        return chain.from_iterable(epoch(examples, size, random) for _ in islice(count(), number))

    if not pseudo_labelled:
        return [Batch(step, []) for step in epochs(labelled, size, settings.teacher_epochs)]
    beside = epochs(labelled, max(size // 2, 2), None)
    return [Batch(next(beside), step) for step in epochs(pseudo_labelled, size, settings.epochs)]


def epoch(examples: Sequence[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Every example once, in batches of about `size`.

    Those that share a target and a stance are dealt in pairs, so that most anchors of the contrastive loss
    have a positive, however many targets there are.
    """
    groups: dict[tuple[str, int | None], list[Example]] = {}
    for example in (examples[index] for index in random.permutation(len(examples))):
        groups.setdefault((example.question.target, example.stance), []).append(example)
    pairs = [group[start : start + 2] for group in groups.values() for start in range(0, len(group), 2)]
    dealt = np.array_split(random.permutation(len(pairs)), math.ceil(len(examples) / size))
    return [[example for pair in batch for example in pairs[pair]] for batch in dealt]


@dataclass(frozen=True)
class Borrowed:
    """Other targets' labelled texts, and FECL's view of each text of the pool."""

    sources: Sequence[Example] = ()
    fecl: Mapping[Example, np.ndarray] = field(default_factory=dict)

    def advise(self, pool: Sequence[Example], first_teacher: np.ndarray) -> np.ndarray:
        """The first teacher's probabilities, averaged with FECL's where there are any."""
        views = [self.fecl.get(example, own) for example, own in zip(pool, first_teacher, strict=True)]
        return (first_teacher + np.reshape(views, first_teacher.shape)) / 2


def train(
    reader: Reader,
    settings: StccSettings,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    borrowed: Borrowed | None = None,
) -> Iterator[StanceModel]:
    """Algorithm 1. Yields the first teacher, then each student. The last is the result."""
    borrowed = borrowed or Borrowed()
    teacher = train_round(reader, settings, 0, labelled, pool, None, sources=borrowed.sources)
    yield teacher
    for number in range(1, settings.student_rounds + 1 if pool else 0):
        taught = teacher.predict_examples(pool)
        if number == 1:
            taught = borrowed.advise(pool, taught)
        teacher = train_round(reader, settings, number, labelled, pool, taught, sources=borrowed.sources)
        yield teacher


def train_round(
    reader: Reader,
    settings: StccSettings,
    number: int,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    teacher_probabilities: np.ndarray | None,
    on_step: OnStep | None = None,
    sources: Sequence[Example] = (),
) -> StanceModel:
    """Round 0 trains the first teacher. Later rounds train a student on its teacher's view of the pool."""
    if not labelled:
        raise EngineError("There is no label to learn from. Label a few texts first.")
    pool = taught = [replace(example, stance=None) for example in pool]
    if number and settings.student_rounds:
        if teacher_probabilities is None or len(teacher_probabilities) != len(pool):
            raise ValueError("A student needs its teacher's probabilities for every text of the pool.")
        taught = curriculum.pseudo_label(settings, number, pool, teacher_probabilities)
    pseudo_labelled = [example for example in taught if example.stance is not None]

    def attempt(batch_size: int) -> StanceModel:
        random = np.random.default_rng([settings.seed, number])
        # From the backbone's weights every round, so that no student inherits its teacher's drift.
        model = StanceModel(reader, untrained_top(reader, settings).detached())
        feed = Feed(model)
        changed = _changed_view(reader, feed, settings, pseudo_labelled)
        batches = plan_batches(settings, batch_size, labelled, pseudo_labelled, random)
        with training(model.top, seed=int(random.integers(2**32))):
            _descend(model.top, feed, changed, settings, batches, on_step)
        if not settings.correction:
            return model
        examples = [*labelled, *(taught if settings.self_training else pool)]
        prior = Transfer.fit(sources, *feed.answers(sources)) if sources else None
        return replace(
            model, correction=Correction.fit(examples, len(labelled), *feed.answers(examples), prior)
        )

    return within_memory(attempt, settings.batch_size)


def _changed_view(
    reader: Reader, feed: Feed, settings: StccSettings, examples: Sequence[Example]
) -> _Changed:
    if settings.augmentation == "target" or not settings.consistency:
        return partial(feed, masked=True)
    augmented = augment(reader, settings.augmentation, examples)
    return lambda some: feed([augmented[example] for example in some])


def _descend(
    top: Top,
    feed: Feed,
    changed: _Changed,
    settings: StccSettings,
    batches: list[Batch],
    on_step: OnStep | None,
) -> None:
    optimiser = Optimiser(top, settings.learning_rate, len(batches))
    weights = {"consistency": settings.lambda_consistency, "contrastive": settings.lambda_contrastive}
    for done, batch in enumerate(batches, 1):
        terms = _losses(top, feed, changed, settings, batch)
        optimiser.step(torch.stack([weights.get(name, 1.0) * term for name, term in terms.items()]).sum())
        if on_step:
            on_step(done / len(batches), {name: term.item() for name, term in terms.items()})


def _losses(
    top: Top, feed: Feed, changed: _Changed, settings: StccSettings, batch: Batch
) -> dict[str, Tensor]:
    """The terms of Eq. 7. A teacher's batch has no pseudo-labels, which leaves Eq. 1 and 3."""
    examples, known = batch.labelled + batch.pseudo_labelled, len(batch.labelled)
    stances = torch.tensor([example.stance for example in examples], device=top.device)
    plain = top(feed(examples))
    terms = {"supervised": losses.supervised(plain.logits[:known], stances[:known])}
    if batch.pseudo_labelled and settings.self_training:
        terms["self_training"] = losses.self_training(plain.logits[known:], stances[known:])
    if batch.pseudo_labelled and settings.consistency:
        masked = top(changed(batch.pseudo_labelled))
        terms["consistency"] = losses.consistency(masked.logits, plain.logits[known:])
    if settings.contrastive:
        names = [example.question.target if settings.target_aware else "" for example in examples]
        targets = torch.tensor([names.index(name) for name in names], device=top.device)
        terms["contrastive"] = losses.contrastive(plain.vectors, targets, stances, settings.temperature)
    return terms
