"""The frozen part of a model. It runs once for each passage and view, and its output can be cached."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from stance_engine.backbone.cache import Cache
from stance_engine.backbone.catalogue import feature_depth_of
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
    what the rest of a long text adds to the logits. `names` has a row for each frame, if the view has a tap:
    the mean state of the target's name there.
    """

    frames: tuple[Frame, ...]
    sequences: tuple[Tensor, ...]
    pattern: Tensor | None = None
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    names: Tensor | None = None


@dataclass(frozen=True)
class View:
    """One way to read a passage: in these frames, through `split` layers. None leaves even the embeddings.

    `tap` is the number of layers below the features, if they lie inside the trunk.
    """

    frames: tuple[Frame, ...]
    split: int | None
    tap: int | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        return repr(self) if self.tap is None else f"{self!r} {self.tap}"


class Trunk:
    feature_depth = 1  # an older pickle has none

    def __init__(self, backbone: Backbone, cache: Cache) -> None:
        self.encoder = load_encoder(backbone, best_device())
        self.tokens = Tokens(backbone, self.encoder.window, len(self.encoder.embeddings.words))
        self.feature_depth = feature_depth_of(backbone.name)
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
        cached = self._cache.activations(self._revision, view.key, distinct)
        known = {p: self._unpack(value) for p, value in zip(distinct, cached, strict=True) if value}
        missing = [passage for passage in distinct if passage not in known]
        known.update(zip(missing, self._run(view, view.split, missing), strict=True))
        if keep:
            fresh = {passage: known[passage].numpy().tobytes() for passage in missing}
            self._cache.put_activations(self._revision, view.key, fresh)
        return [_inputs(view, known[passage], offset_of(passage)) for passage in passages]

    def _sequences(self, view: View, passage: str) -> tuple[Tensor, ...]:
        ids = self.tokens.encode(passage.strip())[0][: self.tokens.room(view.frames)]
        return tuple(torch.from_numpy(frame.around(ids)) for frame in view.frames)

    @torch.no_grad()
    def _run(self, view: View, split: int, passages: Sequence[str]) -> list[Tensor]:
        """For each passage, the rows of each frame's tokens, and then any rows of the target's name."""
        device, stack, each = self.encoder.device, self.encoder.below(split), len(view.frames)
        sequences = [sequence for passage in passages for sequence in self._sequences(view, passage)]
        outputs, names = list(sequences), [] if view.tap is None else list(sequences)
        for batch in batches_by_length([len(sequence) for sequence in sequences], batch_tokens(device)):
            packing = Packing([len(sequences[index]) for index in batch], device)
            with mixed_precision(device):
                packed = torch.cat([sequences[index] for index in batch]).to(device)
                states, tapped = stack.tapped(packed, packing, view.tap or 0)
            for index, rows in zip(batch, states.half().cpu().split(packing.lengths), strict=True):
                outputs[index] = rows
            if names:
                for index, rows in zip(batch, tapped.float().cpu().split(packing.lengths), strict=True):
                    names[index] = rows[list(view.frames[index % each].name)].mean(0, keepdim=True).half()
        starts = range(0, len(sequences), each)
        return [torch.cat(outputs[start : start + each] + names[start : start + each]) for start in starts]

    def _unpack(self, value: bytes) -> Tensor:
        return torch.from_numpy(np.frombuffer(value, np.float16).copy()).view(-1, self.encoder.width)


def _inputs(view: View, rows: Tensor, offset: tuple[float, ...]) -> Inputs:
    each, names = len(view.frames), None
    if view.tap is not None:
        rows, names = rows[:-each], rows[-each:]
    text = (len(rows) - sum(map(len, view.frames))) // each
    sequences = rows.split([len(frame) + text for frame in view.frames])
    return Inputs(view.frames, tuple(sequences), offset=offset, names=names)
