"""Gradient descent: AdamW, with a learning rate that warms up and then falls to zero."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from stance_engine.errors import EngineError, is_out_of_memory

WARM_UP = 0.1
WEIGHT_DECAY = 0.01
LARGEST_GRADIENT = 1.0

Result = TypeVar("Result")
# Gets the share of the training that is done, and the step's losses by name, if it had any.
OnStep = Callable[[float, dict[str, float]], None]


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
