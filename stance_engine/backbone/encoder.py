"""The backbone as this engine runs it: embeddings, a stack of layers and, if it has one, its NLI head."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from stance_engine.backbone.layers import Dense, Layer, Norm
from stance_engine.backbone.packing import Packing


class Embeddings(nn.Module):
    def __init__(self, words: Tensor, positions: Tensor | None, segments: Tensor | None, norm: Norm) -> None:
        super().__init__()
        # Left in the file's own type, and so on disk: a corpus touches few rows of a large vocabulary.
        self.words = nn.Parameter(words)
        self.positions = None if positions is None else nn.Parameter(positions.float())
        self.segments = None if segments is None else nn.Parameter(segments.float())
        self.norm = norm

    def forward(self, tokens: Tensor, packing: Packing) -> Tensor:
        """`tokens` has a row for each token: its id and its segment."""
        states = functional.embedding(tokens[:, 0], self.words).float()
        if self.positions is not None:
            states = states + functional.embedding(packing.positions, self.positions)
        if self.segments is not None:
            states = states + functional.embedding(
                tokens[:, 1].clamp(max=len(self.segments) - 1), self.segments
            )
        return self.norm(states)


class Distances(nn.Module):
    """DeBERTa's relative positions: a vector for each near distance, and for log-spaced far ones."""

    vectors: Tensor

    def __init__(self, table: Tensor, buckets: int, farthest: int, window: int) -> None:
        super().__init__()
        distance = torch.arange(1 - window, window)
        if buckets > 0:
            near = buckets // 2
            far = torch.log(distance.abs().clamp(min=near) / near) / math.log((farthest - 1) / near)
            bucket = (torch.ceil(far * (near - 1)).long() + near) * distance.sign()
            distance = torch.where(distance.abs() <= near, distance, bucket)
        rows = (distance + len(table) // 2).clamp(0, len(table) - 1)
        self.register_buffer("vectors", table[rows].detach(), persistent=False)


class Entailment(nn.Module):
    """The backbone's own classifier, reduced to the log-odds that the text entails the hypothesis."""

    def __init__(
        self, pool: Dense, activation: Callable[[Tensor], Tensor], classify: Dense, label: int, bias: float
    ) -> None:
        """`bias` is the log-odds that a hypothesis must beat for a text to take its side."""
        super().__init__()
        self.pool, self.activation, self.classify, self.label = pool, activation, classify, label
        self.none_bias = bias

    def logits(self, first: Tensor) -> Tensor:
        return self.classify(self.activation(self.pool(first))).float()

    def forward(self, first: Tensor) -> Tensor:
        logits = self.logits(first)
        others = torch.cat([logits[:, : self.label], logits[:, self.label + 1 :]], dim=1)
        return logits[:, self.label] - others.logsumexp(1)


class Stack(nn.Module):
    """Consecutive layers. The stack that starts at the bottom has the embeddings, and takes tokens."""

    def __init__(
        self, embeddings: Embeddings | None, layers: list[Layer], distances: Distances | None
    ) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.layers = nn.ModuleList(layers)
        self.distances = distances

    def forward(self, inputs: Tensor, packing: Packing) -> Tensor:
        """Every token's state after the last layer."""
        return self.tapped(inputs, packing, len(self.layers))[0]

    def tapped(self, inputs: Tensor, packing: Packing, tap: int) -> tuple[Tensor, Tensor]:
        """Every token's state after the last layer, and after the first `tap` layers."""
        return self._run(inputs, packing, len(self.layers), tap)[:2]

    def first_token(self, inputs: Tensor, packing: Packing, tap: int = 0) -> tuple[Tensor, ...]:
        """`[CLS]` after the last layer, what it attended to there, and every token's state before that layer
        and after the first `tap` layers."""
        states, tapped, distances = self._run(inputs, packing, len(self.layers) - 1, tap)
        last = self.layers[-1]
        assert isinstance(last, Layer)
        return *last.first_token(states, packing, distances), states, tapped

    def _run(
        self, inputs: Tensor, packing: Packing, depth: int, tap: int
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        states = tapped = inputs.float() if self.embeddings is None else self.embeddings(inputs, packing)
        distances = None if self.distances is None else self.distances.vectors
        for index in range(depth):
            states = self.layers[index](states, packing, distances)
            if index < tap:
                tapped = states
        return states, tapped, distances


@dataclass(frozen=True)
class Encoder:
    """A frozen backbone. Its stacks share its weights: copy one before training it."""

    embeddings: Embeddings
    layers: list[Layer]
    distances: Distances | None
    entailment: Entailment | None
    window: int
    device: torch.device

    @property
    def depth(self) -> int:
        return len(self.layers)

    @property
    def width(self) -> int:
        return self.embeddings.words.shape[1]

    def below(self, split: int) -> Stack:
        """The trunk: the embeddings and the first `split` layers."""
        return Stack(self.embeddings, self.layers[:split], self.distances)

    def above(self, split: int | None) -> Stack:
        """The top: the layers from `split` on, or with None the whole encoder."""
        return Stack(self.embeddings if split is None else None, self.layers[split:], self.distances)
