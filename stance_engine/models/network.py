"""The part of a model that can train: the layers above the trunk, a head, and FECL's fusion.

The attribute names of these modules are the tensor names in users' model files, so they must not change.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from stance_engine.backbone.device import batch_tokens, mixed_precision
from stance_engine.backbone.encoder import Encoder, Entailment
from stance_engine.backbone.layers import Dense
from stance_engine.backbone.packing import Packing, batches_by_length
from stance_engine.backbone.tokens import Frame
from stance_engine.backbone.trunk import Inputs, View
from stance_engine.errors import EngineError
from stance_engine.settings import Head

TEMPERATURE = 2.0

FUSED_WIDTH = 256
PROJECTED_WIDTH = 128
# The standard deviation of a new layer's weights, as in BERT.
INITIAL_SPREAD = 0.02

# Training keeps some 50 KB for each token in each layer. Past this many, it computes them twice instead.
KEPT_TOKEN_STATES = 40_000


class EntailmentHead(nn.Module):
    """`[s, o, b] / T`: the two hypotheses' log-odds, and a bias for none. Untrained, it is zero-shot."""

    def __init__(self, entailment: Entailment) -> None:
        super().__init__()
        self.entailment = entailment
        self.none_bias = nn.Parameter(torch.tensor(entailment.none_bias))
        self.log_temperature = nn.Parameter(torch.tensor(math.log(TEMPERATURE)))

    def forward(self, first: Tensor) -> Tensor:
        log_odds = self.entailment(first.flatten(0, 1)).view(-1, 2)
        return torch.cat([log_odds, self.none_bias.expand(len(first), 1)], dim=1) / self.log_temperature.exp()


class LinearHead(nn.Module):
    """The paper's new layer on `[CLS]`. Its weights are zero, which gives each stance a third."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classify = Dense(torch.zeros(3, width), torch.zeros(3))

    def randomise(self, seed: int) -> None:
        """Training starts here. From zero, BERT's learning rate leaves weights too small to fit labels."""
        drawn = torch.randn(self.classify.weight.shape, generator=torch.Generator().manual_seed(seed))
        self.classify.weight.copy_(INITIAL_SPREAD * drawn)

    def forward(self, first: Tensor) -> Tensor:
        return self.classify(first.flatten(1)).float()


class Fusion(nn.Module):
    """Without `attends`, the two views are only joined: the paper's "w/ concat"."""

    def __init__(self, width: int, frames: int, *, attends: bool) -> None:
        super().__init__()
        self.attends = attends
        self.project = nn.Sequential(
            nn.Linear(width, width, bias=False), nn.ReLU(), nn.Linear(width, PROJECTED_WIDTH, bias=False)
        )
        if attends:
            self.query, self.key, self.value = (nn.Linear(width, FUSED_WIDTH, bias=False) for _ in range(3))
        # At zero, so that training starts from the base model.
        self.classify = nn.Linear((1 + frames) * width + attends * FUSED_WIDTH, 3)
        nn.init.zeros_(self.classify.weight)
        nn.init.zeros_(self.classify.bias)

    def forward(self, pattern: Tensor, first: Tensor, tokens: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Eq. 3.4 to 3.7: logits, and each text's attention over its tokens.

        `pattern` is the topic-masked text's `[CLS]`. `first` and `tokens` are of the text with its target.
        """
        if not self.attends:
            return self.classify(torch.cat([pattern, first], 1)), []
        padded = pad_sequence(tokens, batch_first=True)
        lengths = torch.tensor([len(rows) for rows in tokens], device=padded.device)
        padding = torch.arange(padded.shape[1], device=padded.device) >= lengths[:, None]
        # With one query a text, the key and value matrices need not be applied to every token.
        asked = self.query(pattern) @ self.key.weight * FUSED_WIDTH**-0.5
        attention = (padded @ asked[:, :, None])[..., 0].masked_fill(padding, -torch.inf).softmax(1)
        fused = self.value((attention[:, None] @ padded)[:, 0])
        shares = [row[: len(rows)] for row, rows in zip(attention.detach(), tokens, strict=True)]
        return self.classify(torch.cat([pattern, first, fused], 1)), shares


@dataclass(frozen=True)
class Output:
    """A row for each text, in which its frames are joined.

    `vectors` is the last `[CLS]`. `features`, which closed-form models fit on, is the mean state of the
    target's name a little below: it holds what the text says of the target, which `[CLS]` has already
    reduced to a verdict. `attention` is what the last `[CLS]` gives to each token, averaged over heads.

    With FECL's fusion, `vectors` is the topic-masked text's `[CLS]`, and `fusion` is what that gives to each
    token of the text itself, frame after frame.
    """

    logits: Tensor
    vectors: Tensor
    features: Tensor
    attention: list[tuple[Tensor, ...]]
    fusion: Sequence[Tensor] = ()


@dataclass(frozen=True)
class _Encoded:
    """For each sequence: its last `[CLS]`, that token's attention, and its states below the last layer
    and where the features are."""

    first: Tensor
    attention: list[Tensor]
    states: list[Tensor]
    tapped: list[Tensor]


class Top(nn.Module):
    """The layers from `split` on, or with None the whole encoder. It shares the backbone's weights.

    `feature_depth` layers lie above the features, which may therefore be inside the trunk.
    """

    feature_depth = 1  # an older pickle has none

    def __init__(self, encoder: Encoder, kind: Head, split: int | None, feature_depth: int = 1) -> None:
        super().__init__()
        self.feature_depth = feature_depth
        self.kind, self.split, self.device, self.width = kind, split, encoder.device, encoder.width
        self.stack = encoder.above(split)
        self.fusion: Fusion | None = None
        self.head: nn.Module
        if kind == "linear":
            self.head = LinearHead(encoder.width)
        elif encoder.entailment is None:
            raise EngineError(
                "This model was not trained for entailment. Choose the linear head, or another model."
            )
        else:
            self.head = EntailmentHead(encoder.entailment)
        self.requires_grad_(False).eval().to(self.device)

    @property
    def _tap(self) -> int:
        """How many of its own layers lie below the features. Negative: they are in the trunk."""
        return len(self.stack.layers) - self.feature_depth

    def view(self, frames: tuple[Frame, ...]) -> View:
        return View(frames, self.split, (self.split or 0) + self._tap if self._tap < 0 else None)

    def detached(self) -> "Top":
        """A float32 copy with weights of its own, to train or to load into."""
        return copy.deepcopy(self).float()

    def fused(self, *, attends: bool, seed: int = 0) -> "Top":
        """A detached copy with FECL's second view."""
        top = self.detached()
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            top.fusion = Fusion(self.width, 1 if self.kind == "linear" else 2, attends=attends)
        return top.requires_grad_(False).eval().to(self.device)

    def forward(self, inputs: Sequence[Inputs]) -> Output:
        frames = [frame for text in inputs for frame in text.frames]
        encoded = self._encode([sequence for text in inputs for sequence in text.sequences])
        each = len(frames) // len(inputs)
        starts = range(0, len(frames), each)
        first = encoded.first.unflatten(0, (-1, each))
        names = [text.names for text in inputs if text.names is not None] or [
            rows.detach()[list(f.name)].mean(0) for f, rows in zip(frames, encoded.tapped, strict=True)
        ]
        features = functional.normalize(torch.stack(names).float().view(len(inputs), -1))
        attention = [tuple(encoded.attention[start : start + each]) for start in starts]
        offsets = torch.tensor([text.offset for text in inputs], device=self.device)
        output = Output(self.head(first) + offsets, first.flatten(1), features, attention)
        if self.fusion is None:
            return output
        # An empty text has no token to attend to, and its separator stands in.
        words = [
            rows[len(f.before) : max(len(rows) - len(f.after), len(f.before) + 1)]
            for f, rows in zip(frames, encoded.states, strict=True)
        ]
        pattern = self.patterns(inputs)
        tokens = [torch.cat(words[start : start + each]).float() for start in starts]
        logits, shares = self.fusion(pattern, output.vectors, tokens)
        return replace(output, logits=output.logits + logits, vectors=pattern, fusion=shares)

    def patterns(self, inputs: Sequence[Inputs]) -> Tensor:
        """The last `[CLS]` of each topic-masked text."""
        return self._encode([text.pattern for text in inputs if text.pattern is not None]).first

    def _encode(self, sequences: Sequence[Tensor]) -> _Encoded:
        run = self.stack.first_token
        if self.training and sum(map(len, sequences)) * (len(self.stack.layers) - 1) > KEPT_TOKEN_STATES:
            run = partial(checkpoint, run, use_reentrant=False)
        found = {}
        # The last layer works on one token of each sequence, so alone it needs more of them to reach speed.
        tokens = batch_tokens(self.device) * (2 if len(self.stack.layers) == 1 else 1)
        for batch in batches_by_length([len(sequence) for sequence in sequences], tokens):
            packing = Packing([len(sequences[index]) for index in batch], self.device)
            packed = torch.cat([sequences[index] for index in batch]).to(self.device)
            with mixed_precision(self.device):
                first, weights, *below = run(packed, packing, self._tap)
            states, tapped = (rows.split(packing.lengths) for rows in below)
            by_sequence = zip(batch, first, weights.detach().mean(1), states, tapped, strict=True)
            for index, vector, shares, rows, lower in by_sequence:
                found[index] = vector, shares[: len(rows)], rows, lower
        firsts, *rest = zip(*(found[index] for index in range(len(sequences))), strict=True)
        return _Encoded(torch.stack(firsts).float(), *map(list, rest))
