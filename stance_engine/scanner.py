"""Runs the untrained backbone over texts: the half of `Reader` that needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from stance_engine import long_texts, passages
from stance_engine.cache import Cache
from stance_engine.hub import Backbone
from stance_engine.question import Question
from stance_engine.seams import Seams
from stance_engine.top import Top
from stance_engine.trunk import Trunk, View


@dataclass(frozen=True)
class Scan:
    probabilities: np.ndarray
    features: np.ndarray


class Scanner:
    def __init__(self, backbone: Backbone, cache: Cache) -> None:
        self.trunk = Trunk(backbone, cache)
        self.top = Top(self.trunk.encoder, self.trunk.head, self.trunk.encoder.depth - 1)
        self._seams = Seams(self.trunk.tokens, self.trunk.encoder.embeddings.words)

    @torch.no_grad()
    def scan(self, question: Question, texts: Sequence[str], *, keep: bool = False) -> Scan:
        """Reads texts that fit the window."""
        view = View(self.trunk.tokens.frames(question, self.top.kind), self.top.split)
        output = self.top(self.trunk.inputs(view, texts, keep=keep))
        return Scan(output.logits.softmax(1).cpu().numpy(), output.features.cpu().numpy())

    def too_long(self, question: Question, texts: Sequence[str]) -> list[str]:
        room = self.trunk.room(question)
        return [text for text in texts if not passages.fits(self.trunk.tokens, text, room)]

    def candidates(self, question: Question, text: str) -> long_texts.Candidates:
        tokens, room = self.trunk.tokens, self.trunk.room(question)
        if self.top.kind == "linear":
            return long_texts.Candidates([passages.both_ends(tokens, text, room)], np.zeros(1))
        return long_texts.candidates(tokens, self._seams, question, text, room)
