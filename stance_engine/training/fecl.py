"""FECL (Zhao et al.): learns from other targets' labels what carries over to a new target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from stance_engine.errors import EngineError
from stance_engine.evaluation import transfer_check
from stance_engine.models.network import Top
from stance_engine.models.ridge import Correction, Transfer
from stance_engine.models.stance_model import StanceModel, untrained_top
from stance_engine.models.topics import Topics
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example
from stance_engine.settings import FeclSettings, StccSettings
from stance_engine.training import curriculum, losses
from stance_engine.training.loop import Feed, OnStep, Optimiser, training, within_memory

CURRICULUM = StccSettings(rounds=3)
TRIED_SOURCES = 5


@dataclass(frozen=True)
class Answers:
    """Examples, with a model's features and uncorrected probabilities for them."""

    examples: Sequence[Example]
    features: np.ndarray
    probabilities: np.ndarray

    def rows(self, rows: Sequence[int]) -> "Answers":
        return Answers([self.examples[row] for row in rows], self.features[rows], self.probabilities[rows])

    def transfer(self, prior: Transfer | None) -> Transfer:
        return Transfer.fit(self.examples, self.features, self.probabilities, prior)

    def corrected(self, correction: Correction) -> np.ndarray:
        return correction.apply_each(self.examples, self.features, self.probabilities)


def adapt(transfer: Transfer, new: Answers, *, self_taught: bool) -> Correction:
    """The labelled examples of `new` come first."""
    labels = sum(example.stance is not None for example in new.examples)
    correction = Correction.fit(new.examples, labels, new.features, new.probabilities, transfer)
    for number in range(1, CURRICULUM.rounds + 1) if self_taught else ():
        taught = curriculum.select_confident(
            CURRICULUM, number, new.examples[labels:], new.corrected(correction)[labels:]
        )
        correction = Correction.fit(
            [*new.examples[:labels], *taught], labels, new.features, new.probabilities, transfer
        )
    return correction


def self_teaching_helps(sources: Answers, prior: Transfer | None = None) -> bool:
    """It gains a few points on some corpora and loses as many on others, so the sources try it first."""
    gain = 0.0
    for fold in transfer_check.folds(sources.examples)[:TRIED_SOURCES]:
        transfer = sources.rows(fold.others(len(sources.examples))).transfer(prior)
        left_out = sources.rows(fold.rows)
        new = replace(left_out, examples=[replace(example, stance=None) for example in left_out.examples])
        plain, taught = (new.corrected(adapt(transfer, new, self_taught=choice)) for choice in (False, True))
        gain += fold.macro_f1(sources.examples, taught) - fold.macro_f1(sources.examples, plain)
    return gain >= 0


def find_topics(settings: FeclSettings, examples: Sequence[Example]) -> Topics:
    if not settings.topic_masking:
        return Topics(at_random=True)
    return Topics.fit(examples, settings.topics, settings.topic_words)


def initial_model(reader: Reader, settings: FeclSettings, topics: Topics) -> StanceModel:
    top = untrained_top(reader, settings).fused(attends=settings.attention_fusion, seed=settings.seed)
    return StanceModel(reader, top, topics=topics)


def train(
    reader: Reader,
    settings: FeclSettings,
    topics: Topics,
    sources: Sequence[Example],
    new: Sequence[Example],
    on_step: OnStep | None = None,
) -> StanceModel:
    """`sources` are labelled. `new` are texts of the targets to be predicted, with any labels they have."""
    labelled = [*sources, *(example for example in new if example.stance is not None)]
    if not labelled:
        raise EngineError("FECL learns from other targets' labels, and there are none.")

    def attempt(batch_size: int) -> StanceModel:
        random = np.random.default_rng(settings.seed)
        model = initial_model(reader, settings, topics)
        feed = Feed(model)
        batches = [
            [labelled[index] for index in batch]
            for _ in range(settings.epochs)
            for batch in np.array_split(
                random.permutation(len(labelled)), math.ceil(len(labelled) / batch_size)
            )
        ]
        with training(model.top, seed=int(random.integers(2**32))):
            # The optimiser's weight decay is Eq. 3.9's third term.
            optimiser = Optimiser(model.top, settings.learning_rate, len(batches))
            for done, batch in enumerate(batches, 1):
                loss, terms = _loss(model.top, feed, settings, batch)
                optimiser.step(loss)
                if on_step:
                    on_step(done / len(batches), {name: term.item() for name, term in terms.items()})
        return _corrected(model, feed, sources, new, settings.prior) if settings.correction else model

    return within_memory(attempt, settings.batch_size)


def _loss(
    top: Top, feed: Feed, settings: FeclSettings, batch: list[Example]
) -> tuple[Tensor, dict[str, Tensor]]:
    """Eq. 3.9, its terms, and the two measures of the paper's Figure 2."""
    assert top.fusion
    inputs = feed(batch)
    output, again = top(inputs), top.patterns(inputs)
    stances = torch.tensor([example.stance for example in batch], device=top.device)
    loss = losses.supervised(output.logits, stances)
    terms = {"supervised": loss}
    if settings.contrastive:
        first, second = top.fusion.project(output.vectors), top.fusion.project(again)
        terms["contrastive"] = losses.instance_contrastive(first, second, settings.temperature)
        loss = loss + settings.lambda_contrastive * terms["contrastive"]
    if len(batch) > 1:
        terms["alignment"] = losses.alignment(output.vectors.detach(), again.detach())
        terms["uniformity"] = losses.uniformity(output.vectors.detach())
    return loss, terms


def _corrected(
    model: StanceModel, feed: Feed, sources: Sequence[Example], new: Sequence[Example], with_prior: bool
) -> StanceModel:
    """The linear transfer over the trained model, then fitted to the new targets."""
    labelled = [example for example in new if example.stance is not None]
    pool = [example for example in new if example.stance is None]
    if not sources:  # targets that train together are each other's sources
        sources, labelled = labelled, []
    learned, own = Answers(sources, *feed.answers(sources)), [*labelled, *pool]
    prior = model.prior(own or sources) if with_prior else None
    if not own:
        return replace(model, correction=Correction.of(learned.transfer(prior)))
    self_taught = bool(pool) and self_teaching_helps(learned, prior)
    correction = adapt(learned.transfer(prior), Answers(own, *feed.answers(own)), self_taught=self_taught)
    return replace(model, correction=correction)
