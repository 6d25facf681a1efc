"""A small encoder that reads a text once, with no target, and has a head for each of several targets."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from stance_engine.backbone import products
from stance_engine.backbone.device import batch_tokens, best_device, mixed_precision
from stance_engine.backbone.encoder import Stack
from stance_engine.backbone.hub import Backbone
from stance_engine.backbone.layers import Dense
from stance_engine.backbone.loading import load_encoder
from stance_engine.backbone.packing import Packing, batches_by_length
from stance_engine.backbone.tokens import Tokens
from stance_engine.errors import EngineError
from stance_engine.long_texts import passages
from stance_engine.models import modelfile

# Sentence encoders are trained on short texts, whatever their window.
PASSAGE_TOKENS = 192
TEXTS_AT_ONCE = 1024


class DistilledModel(nn.Module):
    def __init__(self, backbone: Backbone, heads: int) -> None:
        super().__init__()
        encoder = load_encoder(backbone, best_device())
        self.backbone, self.device = backbone, encoder.device
        self._tokens = Tokens(backbone, encoder.window, len(encoder.embeddings.words))
        self._frame = self._tokens.alone()
        self._room = min(PASSAGE_TOKENS, self._tokens.room((self._frame,)))
        # Word vectors stay as they are: a distillation set holds too few of the corpus's words.
        self._embed = encoder.embeddings.forward
        self.stack = Stack(None, copy.deepcopy(encoder.layers), encoder.distances)
        self.heads = Dense(torch.zeros(3 * heads, encoder.width), torch.zeros(3 * heads))
        self.requires_grad_(False).eval().to(self.device)

    def encode(self, text: str) -> list[Tensor]:
        """The tokens of each of the text's passages."""
        cut = passages.encoded(self._tokens, text.strip(), self._room)
        return [torch.from_numpy(self._frame.around(ids)) for _, ids in cut]

    def forward(self, texts: Sequence[Sequence[Tensor]]) -> Tensor:
        """Logits `[texts, heads, 3]`. A stance's odds in a text are the mean of its odds in the passages."""
        logits = self.heads(self.vectors([passage for text in texts for passage in text])).float()
        logits = logits.unflatten(1, (-1, 3))
        each = (logits - logits[..., 2:]).split([len(text) for text in texts])
        return torch.stack([one[0] if len(one) == 1 else one.logsumexp(0) - np.log(len(one)) for one in each])

    def vectors(self, sequences: Sequence[Tensor]) -> Tensor:
        """Each passage's mean token."""
        order, means = [], []
        for batch in batches_by_length([len(one) for one in sequences], batch_tokens(self.device)):
            packing = Packing([len(sequences[index]) for index in batch], self.device)
            packed = torch.cat([sequences[index] for index in batch]).to(self.device)
            with mixed_precision(self.device):
                states = self.stack(self._embed(packed, packing), packing)
            order += batch
            means += [rows.mean(0) for rows in states.float().split(packing.lengths)]
        return torch.stack(means)[np.argsort(order)]

    @torch.no_grad()
    def predict(self, texts: Sequence[str]) -> np.ndarray:
        """Probabilities `[texts, heads, 3]`."""
        parts = [np.zeros((0, len(self.heads.bias) // 3, 3), np.float32)]
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            logits = self([self.encode(text) for text in texts[start : start + TEXTS_AT_ONCE]])
            parts.append(logits.softmax(2).cpu().numpy())
        return np.concatenate(parts)

    def save(self, path: Path) -> None:
        description = {"method": "distilled", "backbone": self.backbone.name}
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        modelfile.write(path, description | {"revision": self.backbone.revision}, arrays)

    @classmethod
    def load(cls, path: Path, backbone: Backbone) -> "DistilledModel":
        description, arrays = modelfile.read(path)
        if description.get("revision") != backbone.revision:
            raise EngineError(f"The model file {path} does not fit {backbone.name}. Distil again.")
        try:
            student = cls(backbone, len(arrays["heads.bias"]) // 3)
            student.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        except (KeyError, RuntimeError) as error:
            raise modelfile.damaged(path) from error
        products.freeze(student.stack, student.device)
        return student
