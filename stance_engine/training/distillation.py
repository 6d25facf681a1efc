"""Teaching a student a slower model's answers, and finding how sure it must be to answer alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stance_engine.backbone.hub import Backbone
from stance_engine.models.distilled import DistilledModel
from stance_engine.models.scores import margins
from stance_engine.training.loop import OnStep, Optimiser, training

LEARNING_RATE, BATCH, EPOCHS = 1e-4, 16, 3
# The heads start at zero, and have further to go than the encoder.
HEAD_RATE = 3e-3
# Small distillation sets are gone through more often, up to a point.
FEWEST_STEPS, MOST_EPOCHS = 300, 12
# The teacher's probabilities are raised to this power. Copying its doubts in full costs the rarer stances.
SHARPEN = 2.0
# Of a long text, a step sees this many passages: the first, the last, and others at random.
MOST_PASSAGES = 8
# Bounds a step's memory.
TOKENS_AT_ONCE = 4096
# One in so many texts of the distillation set is held out, to test the student on.
HELD_OUT_EVERY, FEWEST_HELD_OUT = 8, 5
# A margin is at most 1.
NEVER_SURE = 2.0


@dataclass(frozen=True)
class DistillationSet:
    """`answers` is `[texts, heads, 3]`: the teachers' probabilities, or zeros for a text not asked."""

    texts: Sequence[str]
    answers: np.ndarray

    def part(self, rows: np.ndarray) -> "DistillationSet":
        return DistillationSet([self.texts[row] for row in rows], self.answers[rows])


@dataclass(frozen=True)
class HeldOutScore:
    """One head, on texts that it never saw. It passes on a text whose margin is below `threshold`."""

    texts: int
    threshold: float
    passed_on: float
    agreement: float | None  # with the teacher, where the student answered alone


def teach(
    backbone: Backbone, distillation_set: DistillationSet, seed: int, on_step: OnStep
) -> DistilledModel:
    student, random = DistilledModel(backbone, distillation_set.answers.shape[1]), np.random.default_rng(seed)
    encoded = [student.encode(text) for text in distillation_set.texts]
    wanted = torch.from_numpy(distillation_set.answers.astype(np.float32) ** SHARPEN).to(student.device)
    wanted /= wanted.sum(2, keepdim=True).clamp(min=1e-9)
    per_epoch = math.ceil(len(encoded) / BATCH)
    epochs = min(max(EPOCHS, math.ceil(FEWEST_STEPS / per_epoch)), MOST_EPOCHS)
    steps = [
        rows for _ in range(epochs) for rows in np.array_split(random.permutation(len(encoded)), per_epoch)
    ]
    with training(student, seed):
        optimiser = Optimiser(student, LEARNING_RATE, len(steps), apart=(student.heads, HEAD_RATE))
        for number, rows in enumerate(steps, 1):
            texts, total = {row: _some(encoded[row], random) for row in rows}, 0.0
            for part in _parts(texts):
                logits = student([texts[row] for row in part])
                loss = -(wanted[part] * logits.log_softmax(2)).sum() / wanted[rows].sum()
                loss.backward()
                total += loss.item()
            optimiser.step()
            on_step(number / len(steps), {"distillation": total})
    return student


def _some(passages: list[Tensor], random: np.random.Generator) -> list[Tensor]:
    if len(passages) <= MOST_PASSAGES:
        return passages
    inner = 1 + random.choice(len(passages) - 2, MOST_PASSAGES - 2, replace=False)
    return [passages[index] for index in (0, *inner, -1)]


def _parts(texts: dict[int, list[Tensor]]) -> list[list[int]]:
    parts: dict[int, list[int]] = {}
    for row, end in zip(texts, np.cumsum([sum(map(len, text)) for text in texts.values()]), strict=True):
        parts.setdefault(end // TOKENS_AT_ONCE, []).append(row)
    return list(parts.values())


def evaluate(student: DistilledModel, held_out: DistillationSet, pass_on: float) -> list[HeldOutScore]:
    """For each head, the threshold that passes on the least sure `pass_on` of such texts."""
    predicted, held_out_scores = student.predict(held_out.texts), []
    for head in range(held_out.answers.shape[1]):
        asked = held_out.answers[:, head].any(1)
        if asked.sum() < FEWEST_HELD_OUT:
            held_out_scores.append(HeldOutScore(int(asked.sum()), NEVER_SURE, 1.0, None))
            continue
        sure = margins(predicted[asked, head])
        threshold = float(np.quantile(sure, pass_on)) if pass_on else 0.0
        agrees, alone = (
            predicted[asked, head].argmax(1) == held_out.answers[asked, head].argmax(1),
            sure >= threshold,
        )
        held_out_scores.append(
            HeldOutScore(len(sure), threshold, float(1 - alone.mean()), float(agrees[alone].mean()))
        )
    return held_out_scores
