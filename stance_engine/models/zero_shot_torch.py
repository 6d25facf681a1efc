"""Runs the untrained backbone over texts: the half of `Reader` that needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from stance_engine.backbone.cache import Cache
from stance_engine.backbone.hub import Backbone
from stance_engine.backbone.trunk import Trunk
from stance_engine.long_texts import passages, selection
from stance_engine.long_texts.segmentation import Seams
from stance_engine.models.network import Top
from stance_engine.question import Question


@dataclass(frozen=True)
class Scan:
    probabilities: np.ndarray
    features: np.ndarray


class Scanner:
    def __init__(self, backbone: Backbone, cache: Cache) -> None:
        self.trunk = Trunk(backbone, cache)
        encoder = self.trunk.encoder
        self.top = Top(encoder, self.trunk.head, encoder.depth - 1, self.trunk.feature_depth)
        self._seams = Seams(self.trunk.tokens, encoder.embeddings.words)

    @torch.no_grad()
    def scan(self, question: Question, texts: Sequence[str], *, keep: bool = False) -> Scan:
        """Reads texts that fit the window."""
        view = self.top.view(self.trunk.tokens.frames(question, self.top.kind))
        output = self.top(self.trunk.inputs(view, texts, keep=keep))
        return Scan(output.logits.softmax(1).cpu().numpy(), output.features.cpu().numpy())

    def too_long(self, question: Question, texts: Sequence[str]) -> list[str]:
        room = self.trunk.room(question)
        return [text for text in texts if not passages.fits(self.trunk.tokens, text, room)]

    def candidates(self, question: Question, text: str) -> selection.Candidates:
        tokens, room = self.trunk.tokens, self.trunk.room(question)
        if self.top.kind == "linear":
            return selection.Candidates([passages.both_ends(tokens, text, room)], np.zeros(1))
        return selection.candidates(tokens, self._seams, question, text, room)
