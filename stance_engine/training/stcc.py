"""STCC (Liu et al., COLING 2022). `train` is the paper's Algorithm 1, for the app and the library alike."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count, islice, repeat

import numpy as np
import torch
from torch import Tensor

from stance_engine.backbone.trunk import Inputs
from stance_engine.errors import EngineError
from stance_engine.models.committee import Committee, seats, weigh
from stance_engine.models.ridge import Correction, Transfer
from stance_engine.models.stance_model import StanceModel, untrained_top
from stance_engine.models.zero_shot import Reader
from stance_engine.question import Example, Question, by_question
from stance_engine.settings import StccSettings
from stance_engine.training import losses
from stance_engine.training.augmentation import augment
from stance_engine.training.curriculum import select_confident
from stance_engine.training.loop import Feed, OnStep, Optimiser, training, within_memory

# In a run of more targets than this, a transfer from the others for each one would take too long.
_MANY_TARGETS = 20

# Gives the top the view of some examples whose answers should match the plain view's.
_Changed = Callable[[Sequence[Example]], list[Inputs]]


@dataclass(frozen=True)
class Sources:
    """What a run learns from besides its labels and its pool: other targets' labelled texts, FECL's
    probabilities for texts of the pool, the weights of each question's `pairs` of hypotheses, a second
    backbone, and an external model's `answers` for texts of the pool."""

    labelled: Sequence[Example] = ()
    fecl: Mapping[Example, np.ndarray] = field(default_factory=dict)
    pairs: Mapping[Question, Mapping[Question, float]] = field(default_factory=dict)
    second: Reader | None = None
    answers: Mapping[Example, np.ndarray] = field(default_factory=dict)

    def answered(self, pool: Sequence[Example]) -> list[Example]:
        """The pool, with the external model's stance where it has one."""
        said = (self.answers.get(example) for example in pool)
        return [
            e if p is None else replace(e, stance=int(p.argmax())) for e, p in zip(pool, said, strict=True)
        ]


@dataclass(frozen=True)
class Round:
    """Round 0 gives the first teacher, and each later one a student, which teaches the next."""

    number: int
    model: StanceModel
    is_last: bool
    _pseudo_label: Callable[[], np.ndarray]

    @cached_property
    def probabilities(self) -> np.ndarray:
        """For each text of the pool. They are all that the next round needs from this one."""
        return self._pseudo_label()


def train(
    reader: Reader,
    settings: StccSettings,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    sources: Sources | None = None,
    *,
    start: int = 0,
    probabilities: np.ndarray | None = None,
    on_step: OnStep | None = None,
) -> Iterator[Round]:
    """Yields each round. The last one's model is the result.

    To resume at round `start`, perhaps with more labels, pass the `probabilities` of the round before it.
    """
    pool, sources = [replace(example, stance=None) for example in pool], sources or Sources()
    if not labelled and not (settings.self_training and any(example in sources.answers for example in pool)):
        raise EngineError("There is no label to learn from. Label a few texts first.")
    committees = convene(reader, labelled, pool, sources) if settings.committee else {}

    def learn(number: int, selected: Sequence[Example], batch_size: int) -> StanceModel:
        # From the backbone's weights every round, so that no student inherits its teacher's drift.
        feed = Feed(StanceModel(reader, untrained_top(reader, settings).detached()))
        fit(feed, settings, number, labelled, selected, batch_size, on_step)
        if not settings.correction:
            return feed.model
        prior = feed.model.prior([*labelled, *pool]) if settings.prior else None
        return correct(feed, labelled, selected if settings.self_training else pool, sources.labelled, prior)

    for number in count(start):
        selected = (
            select_confident(settings, number, pool, probabilities) if number else sources.answered(pool)
        )
        model = within_memory(partial(learn, number, selected), settings.batch_size)
        is_last = number >= settings.student_rounds or not pool
        # The committee answers for all of a first teacher's texts, and for more of an early student's.
        share = settings.pass_on if is_last else max(settings.pass_on, 1 - number / settings.rounds)
        model = with_committees(model, committees, pool, share)
        first = sources if number == 0 and not is_last else Sources()
        said = partial(pseudo_label, model, pool, first.fecl, first.answers)
        yield (done := Round(number, model, is_last, said))
        if is_last:
            return
        probabilities = done.probabilities


def convene(
    reader: Reader, labelled: Sequence[Example], pool: Sequence[Example], sources: Sources
) -> dict[Question, Committee]:
    """One for each question with labels or answers. The second backbone reads only the run's own texts."""
    known = [*labelled, *(one for one in sources.answered(pool) if one.stance is not None)]
    committees, groups, unlabelled = {}, by_question(known), by_question(pool)
    for question, rows in groups.items():
        own = [known[row] for row in rows if row < len(labelled)]
        answered = [known[row] for row in rows[len(own) :]]
        others = [one for one in labelled if one.question != question] if len(groups) <= _MANY_TARGETS else []
        lent = {sources.second or reader: others, reader: [*others, *sources.labelled]}
        pairs = sources.pairs.get(question) or weigh(reader, question, own + answered)
        seated = seats(reader, sources.second, pairs)
        texts = [pool[row].text for row in unlabelled.get(question, ())]
        committees[question] = Committee.fit(seated, own, texts, lent, answered)
    return committees


def with_committees(
    model: StanceModel, committees: Mapping[Question, Committee], pool: Sequence[Example], share: float
) -> StanceModel:
    """The model, passing on to the committees the `share` of each target's texts that it is least sure of."""
    taking, groups = {}, by_question(pool)
    for question, committee in committees.items():
        texts = [pool[row].text for row in groups.get(question, ())] if share < 1 else []
        taking[question] = committee.taking(share, model.predict(question, texts).probabilities)
    return replace(model, committees=taking)


def pseudo_label(
    teacher: StanceModel,
    pool: Sequence[Example],
    fecl: Mapping[Example, np.ndarray],
    answers: Mapping[Example, np.ndarray] | None = None,
) -> np.ndarray:
    """An external model's answers for the pool, or else the teacher's, averaged with any of FECL's."""
    own = teacher.predict_examples(pool)
    second = [fecl.get(example, row) for example, row in zip(pool, own, strict=True)]
    mean = (own + np.reshape(second, own.shape)) / 2
    return np.reshape([(answers or {}).get(e, row) for e, row in zip(pool, mean, strict=True)], own.shape)


def fit(
    feed: Feed,
    settings: StccSettings,
    number: int,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    batch_size: int,
    on_step: OnStep | None,
) -> None:
    """Trains the teacher on the labels, or a student on them and on the pool's texts that have a stance."""
    top, random = feed.model.top, np.random.default_rng([settings.seed, number])
    pseudo_labelled = [example for example in pool if example.stance is not None]
    changed = _changed_view(feed, settings, pseudo_labelled)
    batches = plan_batches(settings, batch_size, labelled, pseudo_labelled, random, settings.share(number))
    weights = {"consistency": settings.lambda_consistency, "contrastive": settings.lambda_contrastive}
    with training(top, seed=int(random.integers(2**32))):
        optimiser = Optimiser(top, settings.learning_rate, len(batches))
        for done, batch in enumerate(batches, 1):
            terms = _losses(feed, changed, settings, batch)
            optimiser.step(torch.stack([weights.get(name, 1.0) * term for name, term in terms.items()]).sum())
            if on_step:
                on_step(done / len(batches), {name: term.item() for name, term in terms.items()})


def correct(
    feed: Feed,
    labelled: Sequence[Example],
    pool: Sequence[Example],
    sources: Sequence[Example],
    transfer: Transfer | None,
) -> StanceModel:
    """Adds a ridge regression on what the trained model still gets wrong. The paper has no such step."""
    examples = [*labelled, *pool]
    if sources:
        transfer = Transfer.fit(sources, *feed.answers(sources), transfer)
    correction = Correction.fit(examples, len(labelled), *feed.answers(examples), transfer)
    return replace(feed.model, correction=correction)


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
    share: float = 1.0,
) -> list[Batch]:
    """A round's steps. A student's hold `size` pseudo-labelled texts, and half as many labelled ones.

    `share` is the part of the pseudo-labels that the round has, and so of the steps that it takes.
    """

    def epochs(examples: Sequence[Example], size: int, number: int | None) -> Iterator[list[Example]]:
        return chain.from_iterable(epoch(examples, size, random) for _ in islice(count(), number))

    if not pseudo_labelled:
        return [Batch(step, []) for step in epochs(labelled, size, settings.teacher_epochs)]
    beside = epochs(labelled, max(size // 2, 2), None) if labelled else repeat([])
    steps = max(math.ceil(share * settings.steps), settings.epochs * math.ceil(len(pseudo_labelled) / size))
    return [Batch(next(beside), step) for step in islice(epochs(pseudo_labelled, size, None), steps)]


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


def _changed_view(feed: Feed, settings: StccSettings, examples: Sequence[Example]) -> _Changed:
    if settings.augmentation == "target" or not settings.consistency:
        return partial(feed, masked=True)
    augmented = augment(feed.model.reader, settings.augmentation, examples)
    return lambda some: feed([augmented[example] for example in some])


def _losses(feed: Feed, changed: _Changed, settings: StccSettings, batch: Batch) -> dict[str, Tensor]:
    """The terms of Eq. 7. A teacher's batch has no pseudo-labels, which leaves Eq. 1 and 3."""
    top, examples, known = feed.model.top, batch.labelled + batch.pseudo_labelled, len(batch.labelled)
    stances = torch.tensor([example.stance for example in examples], device=top.device)
    plain = top(feed(examples))
    terms = {"supervised": losses.supervised(plain.logits[:known], stances[:known])} if known else {}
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
