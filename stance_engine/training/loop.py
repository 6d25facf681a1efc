"""What the training methods share: the optimiser, the retry when memory runs out, and the inputs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from stance_engine.backbone.trunk import Inputs
from stance_engine.errors import EngineError, is_out_of_memory
from stance_engine.models.stance_model import StanceModel
from stance_engine.question import Example, by_question

WARM_UP = 0.1
WEIGHT_DECAY = 0.01
LARGEST_GRADIENT = 1.0

Result = TypeVar("Result")
# Gets the share of the training that is done, and the step's losses by name, if it had any.
OnStep = Callable[[float, dict[str, float]], None]

# Inputs beyond this much are fetched from the cache again each time that they are needed.
MEMORY_BYTES = 1_000_000_000


class Optimiser:
    def __init__(
        self, model: nn.Module, learning_rate: float, steps: int, apart: tuple[nn.Module, float] | None = None
    ) -> None:
        """`apart` is a part of the model with a learning rate of its own."""
        self._weights = list(model.parameters())
        own = set(apart[0].parameters()) if apart else set()
        groups: list[dict[str, Any]] = [{"params": [w for w in self._weights if w not in own]}]
        if apart:
            groups.append({"params": list(apart[0].parameters()), "lr": apart[1]})
        self._adam = torch.optim.AdamW(groups, learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
        rising = math.ceil(WARM_UP * steps)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._adam, lambda step: min((step + 1) / rising, (steps - step) / max(steps - rising, 1))
        )

    def step(self, loss: Tensor | None = None) -> None:
        """With no loss, the gradients are there already."""
        if loss is not None:
            loss.backward()
        if not nn.utils.clip_grad_norm_(self._weights, LARGEST_GRADIENT).isfinite():
            raise EngineError("Training diverged. Try a lower learning rate.")
        self._adam.step()
        self._adam.zero_grad()
        self._schedule.step()


@contextmanager
def training(model: nn.Module, seed: int) -> Iterator[None]:
    """Turns on gradients and seeded dropout, and leaves the caller's random state as it was."""
    with torch.random.fork_rng(), torch.enable_grad():
        torch.manual_seed(seed)
        model.requires_grad_(True).train()
        try:
            yield
        finally:
            model.requires_grad_(False).eval()


def within_memory(attempt: Callable[[int], Result], batch_size: int) -> Result:
    """Calls `attempt` with the batch size, and again with half of it whenever memory runs out."""
    while batch_size >= 2:
        try:
            return attempt(batch_size)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        batch_size //= 2
    raise EngineError("The model does not fit in memory, even two texts at a time. Train fewer layers.")


class Feed:
    """The trunk runs when an input is first asked for, so a round pays only for the texts that it uses."""

    def __init__(self, model: StanceModel) -> None:
        self.model = model
        self._held: dict[tuple[Example, bool], Inputs] = {}
        self._bytes = 0

    def __call__(self, examples: Sequence[Example], *, masked: bool = False) -> list[Inputs]:
        reader = self.model.reader
        examples = [Example(example.question, example.text) for example in examples]  # whatever their stances
        found = {
            example: self._held[example, masked] for example in examples if (example, masked) in self._held
        }
        missing = [example for example in dict.fromkeys(examples) if example not in found]
        for question, indexes in by_question(missing).items():
            passages = reader.passages(question, [missing[index].text for index in indexes])
            fetched = self.model.inputs(question, passages, masked=masked, keep=True)
            for index, inputs in zip(indexes, fetched, strict=True):
                found[missing[index]] = inputs
                if self._bytes < MEMORY_BYTES:
                    self._held[missing[index], masked] = inputs
                    self._bytes += sum(t.nbytes for t in (*inputs.sequences, inputs.pattern) if t is not None)
        return [found[example] for example in examples]

    @torch.no_grad()
    def answers(self, examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
        """The top's features and its probabilities, before any correction."""
        features, probabilities = [], []
        for start in range(0, len(examples), 128):
            output = self.model.top(self(examples[start : start + 128]))
            features.append(output.features.cpu().numpy())
            probabilities.append(output.logits.softmax(1).cpu().numpy())
        return np.concatenate(features), np.concatenate(probabilities)
