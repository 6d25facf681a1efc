"""Runs the untrained backbone over texts: the half of `Reader` that needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from stance_engine import passages
from stance_engine.cache import Cache
from stance_engine.hub import Backbone
from stance_engine.progress import Progress, chunks
from stance_engine.question import Question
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

    @torch.no_grad()
    def scan(self, question: Question, texts: Sequence[str], *, keep: bool = False) -> Scan:
        """Reads texts that fit the window."""
        view = View(self.trunk.tokens.frames(question, self.top.kind), self.top.split)
        output = self.top(self.trunk.inputs(view, texts, keep=keep))
        return Scan(output.logits.softmax(1).cpu().numpy(), output.features.cpu().numpy())

    def too_long(self, question: Question, texts: Sequence[str]) -> list[str]:
        room = self.trunk.room(question)
        return [text for text in texts if not passages.fits(self.trunk.tokens, text, room)]

    def deciding_passage(self, question: Question, text: str, progress: Progress | None = None) -> str:
        """The passage of a long text that most clearly takes a side. The text gets that passage's stance."""
        tokens, room = self.trunk.tokens, self.trunk.room(question)
        if self.top.kind == "linear":
            return passages.both_ends(tokens, text, room)
        candidates = list(dict.fromkeys(passages.split(tokens, text, room)))
        sides = [
            self.scan(question, chunk).probabilities[:, :2].max(1)
            for chunk, _ in chunks(candidates, progress)
        ]
        return candidates[int(np.concatenate(sides).argmax())]
