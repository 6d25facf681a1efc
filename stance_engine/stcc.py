"""STCC (Liu et al., COLING 2022): Algorithm 1, one round at a time.

A round depends only on its arguments, so a run can stop between rounds, take in new labels, and go on.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from stance_engine import batching, curriculum, losses
from stance_engine.batching import Batch
from stance_engine.correction import Correction
from stance_engine.errors import EngineError
from stance_engine.example import Example
from stance_engine.feed import Feed
from stance_engine.model import StanceModel
from stance_engine.optimiser import Optimiser, training, within_memory
from stance_engine.reader import Reader
from stance_engine.settings import StccSettings
from stance_engine.top import Top

__all__ = ["Example", "train", "train_round"]

# Gets the share of the round that is done, and the step's losses by name, if it had any.
OnStep = Callable[[float, dict[str, float]], None]


def train(
    reader: Reader, settings: StccSettings, labelled: Sequence[Example], pool: Sequence[Example]
) -> Iterator[StanceModel]:
    """Algorithm 1. Yields the first teacher, then each student. The last is the result."""
    teacher = train_round(reader, settings, 0, labelled, pool, None)
    yield teacher
    for number in range(1, settings.student_rounds + 1 if pool else 0):
        teacher = train_round(reader, settings, number, labelled, pool, teacher.predict_examples(pool))
        yield teacher


def train_round(
    reader: Reader,
    settings: StccSettings,
    number: int,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    teacher_probabilities: np.ndarray | None,
    on_step: OnStep | None = None,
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
        model = _initial_model(reader, settings)
        feed = Feed(model)
        batches = batching.plan(settings, batch_size, labelled, pseudo_labelled, random)
        with training(model.top, seed=int(random.integers(2**32))):
            _descend(model.top, feed, settings, batches, on_step)
        if settings.correction:
            return _corrected(model, feed, labelled, taught if settings.self_training else pool)
        return model

    return within_memory(attempt, settings.batch_size)


def _descend(
    top: Top, feed: Feed, settings: StccSettings, batches: list[Batch], on_step: OnStep | None
) -> None:
    optimiser = Optimiser(top, settings.learning_rate, len(batches))
    weights = {"consistency": settings.lambda_consistency, "contrastive": settings.lambda_contrastive}
    for done, batch in enumerate(batches, 1):
        terms = _losses(top, feed, settings, batch)
        optimiser.step(torch.stack([weights.get(name, 1.0) * term for name, term in terms.items()]).sum())
        if on_step:
            on_step(done / len(batches), {name: term.item() for name, term in terms.items()})


def _losses(top: Top, feed: Feed, settings: StccSettings, batch: Batch) -> dict[str, Tensor]:
    """The terms of Eq. 7. A teacher's batch has no pseudo-labels, which leaves Eq. 1 and 3."""
    examples, known = batch.labelled + batch.pseudo_labelled, len(batch.labelled)
    stances = torch.tensor([example.stance for example in examples], device=top.device)
    plain = top(feed(examples))
    terms = {"supervised": losses.supervised(plain.logits[:known], stances[:known])}
    if batch.pseudo_labelled and settings.self_training:
        terms["self_training"] = losses.self_training(plain.logits[known:], stances[known:])
    if batch.pseudo_labelled and settings.consistency:
        masked = top(feed(batch.pseudo_labelled, masked=True))
        terms["consistency"] = losses.consistency(masked.logits, plain.logits[known:])
    if settings.contrastive:
        names = [example.question.target for example in examples]
        targets = torch.tensor([names.index(name) for name in names], device=top.device)
        terms["contrastive"] = losses.contrastive(plain.vectors, targets, stances, settings.temperature)
    return terms


def _initial_model(reader: Reader, settings: StccSettings) -> StanceModel:
    """Every round starts from the backbone's weights, so that no student inherits its teacher's drift."""
    encoder = reader.scanner.trunk.encoder
    split = None if settings.whole_model else max(encoder.depth - settings.trainable_layers, 0)
    return StanceModel(reader, Top(encoder, settings.head, split).detached())


@torch.no_grad()
def _corrected(
    model: StanceModel, feed: Feed, labelled: Sequence[Example], pool: Sequence[Example]
) -> StanceModel:
    examples = [*labelled, *pool]
    outputs = [model.top(feed(examples[start : start + 128])) for start in range(0, len(examples), 128)]
    features = torch.cat([output.features for output in outputs]).cpu().numpy()
    probabilities = torch.cat([output.logits for output in outputs]).softmax(1).cpu().numpy()
    return replace(model, correction=Correction.fit(examples, len(labelled), features, probabilities))
