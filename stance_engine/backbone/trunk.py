"""The frozen part of a model. It runs once for each passage and view, and its output can be cached."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stance_engine.backbone.cache import Cache
from stance_engine.backbone.device import batch_tokens, best_device, mixed_precision
from stance_engine.backbone.hub import Backbone
from stance_engine.backbone.loading import load_encoder
from stance_engine.backbone.packing import Packing, batches_by_length
from stance_engine.backbone.tokens import Frame, Tokens
from stance_engine.long_texts.passages import offset_of
from stance_engine.question import Question
from stance_engine.settings import Head


@dataclass(frozen=True)
class Inputs:
    """What a model's top takes for one passage: for each frame, a tensor with a row for each token.

    `pattern` is the same for FECL's view of the passage: alone, with its topic words hidden. `offset` is
    what the rest of a long text adds to the logits.
    """

    frames: tuple[Frame, ...]
    sequences: tuple[Tensor, ...]
    pattern: Tensor | None = None
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class View:
    """One way to read a passage: in these frames, through `split` layers. None leaves even the embeddings."""

    frames: tuple[Frame, ...]
    split: int | None


class Trunk:
    def __init__(self, backbone: Backbone, cache: Cache) -> None:
        self.encoder = load_encoder(backbone, best_device())
        self.tokens = Tokens(backbone, self.encoder.window, len(self.encoder.embeddings.words))
        self._cache = cache
        self._revision = backbone.revision

    @property
    def head(self) -> Head:
        """The head that this backbone can read with before any training."""
        return "linear" if self.encoder.entailment is None else "entailment"

    def room(self, question: Question) -> int:
        """The tokens that a passage may have, so that it fits in every view of the question."""
        return min(
            self.tokens.room(self.tokens.frames(question, self.head, masked)) for masked in (False, True)
        )

    def inputs(self, view: View, passages: Sequence[str], *, keep: bool = False) -> list[Inputs]:
        """The top's inputs, on the CPU: from the cache if they are there, and into it with `keep`.

        Activations are rounded to float16 either way, so that a result never depends on what was cached.
        """
        if view.split is None:
            return [Inputs(view.frames, self._sequences(view, p), offset=offset_of(p)) for p in passages]
        distinct = list(dict.fromkeys(passages))
        cached = self._cache.activations(self._revision, repr(view), distinct)
        known = {p: self._unpack(view, value) for p, value in zip(distinct, cached, strict=True) if value}
        missing = [passage for passage in distinct if passage not in known]
        states = iter(
            self._run([s for passage in missing for s in self._sequences(view, passage)], view.split)
        )
        known.update({passage: tuple(next(states) for _ in view.frames) for passage in missing})
        if keep:
            fresh = {passage: torch.cat(known[passage]).numpy().tobytes() for passage in missing}
            self._cache.put_activations(self._revision, repr(view), fresh)
        return [Inputs(view.frames, known[passage], offset=offset_of(passage)) for passage in passages]

    def _sequences(self, view: View, passage: str) -> tuple[Tensor, ...]:
        ids = self.tokens.encode(passage.strip())[0][: self.tokens.room(view.frames)]
        return tuple(torch.from_numpy(frame.around(ids)) for frame in view.frames)

    @torch.no_grad()
    def _run(self, sequences: list[Tensor], split: int) -> list[Tensor]:
        device, stack = self.encoder.device, self.encoder.below(split)
        outputs = list(sequences)
        for batch in batches_by_length([len(sequence) for sequence in sequences], batch_tokens(device)):
            packing = Packing([len(sequences[index]) for index in batch], device)
            with mixed_precision(device):
                states = stack(torch.cat([sequences[index] for index in batch]).to(device), packing)
            for index, rows in zip(batch, states.half().cpu().split(packing.lengths), strict=True):
                outputs[index] = rows
        return outputs

    def _unpack(self, view: View, value: bytes) -> tuple[Tensor, ...]:
        rows = torch.from_numpy(np.frombuffer(value, np.float16).copy()).view(-1, self.encoder.width)
        text = (len(rows) - sum(map(len, view.frames))) // len(view.frames)
        return tuple(rows.split([len(frame) + text for frame in view.frames]))
