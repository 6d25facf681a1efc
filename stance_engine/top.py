"""The part of a model that can train: the layers above the trunk, and a head."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from stance_engine.device import batch_tokens, mixed_precision
from stance_engine.encoder import Encoder
from stance_engine.errors import EngineError
from stance_engine.heads import EntailmentHead, LinearHead
from stance_engine.packing import Packing, batches_by_length
from stance_engine.settings import Head
from stance_engine.trunk import Inputs

# Training keeps some 50 KB for each token in each layer. Past this many, it computes them twice instead.
KEPT_TOKEN_STATES = 40_000


@dataclass(frozen=True)
class Output:
    """A row for each text, in which its frames are joined.

    `vectors` is the last `[CLS]`. `features`, which closed-form models fit on, is the mean state of the
    target's name one layer below: it holds what the text says of the target, which `[CLS]` has already
    reduced to a verdict. `attention` is what the last `[CLS]` gives to each token, averaged over heads.
    """

    logits: Tensor
    vectors: Tensor
    features: Tensor
    attention: list[tuple[Tensor, ...]]


class Top(nn.Module):
    """The layers from `split` on, or with None the whole encoder. It shares the backbone's weights."""

    def __init__(self, encoder: Encoder, kind: Head, split: int | None) -> None:
        super().__init__()
        self.kind, self.split, self.device = kind, split, encoder.device
        self.stack = encoder.above(split)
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

    def detached(self) -> "Top":
        """A float32 copy with weights of its own, to train or to load into."""
        return copy.deepcopy(self).float()

    def forward(self, inputs: Sequence[Inputs]) -> Output:
        sequences = [sequence for text in inputs for sequence in text.sequences]
        frames = [frame for text in inputs for frame in text.frames]
        run = self.stack.first_token
        if self.training and sum(map(len, sequences)) * (len(self.stack.layers) - 1) > KEPT_TOKEN_STATES:
            run = partial(checkpoint, run, use_reentrant=False)
        firsts, names, attention = {}, {}, {}
        # The last layer works on one token of each sequence, so alone it needs more of them to reach speed.
        tokens = batch_tokens(self.device) * (2 if len(self.stack.layers) == 1 else 1)
        for batch in batches_by_length([len(sequence) for sequence in sequences], tokens):
            packing = Packing([len(sequences[index]) for index in batch], self.device)
            packed = torch.cat([sequences[index] for index in batch]).to(self.device)
            with mixed_precision(self.device):
                first, weights, states = run(packed, packing)
            by_sequence = zip(
                first, weights.detach().mean(1), states.detach().split(packing.lengths), strict=True
            )
            for index, (vector, shares, rows) in zip(batch, by_sequence, strict=True):
                firsts[index], attention[index] = vector, shares[: len(rows)]
                names[index] = rows[list(frames[index].name)].mean(0)
        order = range(len(sequences))
        first, name = (
            torch.stack([rows[index] for index in order]).float().unflatten(0, (len(inputs), -1))
            for rows in (firsts, names)
        )
        each = first.shape[1]
        by_text = [
            tuple(attention[index] for index in order[start : start + each]) for start in order[::each]
        ]
        return Output(self.head(first), first.flatten(1), functional.normalize(name.flatten(1)), by_text)
