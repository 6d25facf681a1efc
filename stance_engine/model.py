"""A stance model: the backbone's frozen trunk, a top, and a correction to the top's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from stance_engine import modelfile
from stance_engine.correction import Correction
from stance_engine.errors import EngineError
from stance_engine.example import Example, by_question
from stance_engine.progress import Progress, chunks
from stance_engine.question import Question
from stance_engine.reader import Reader
from stance_engine.top import Output, Top
from stance_engine.trunk import View


@dataclass(frozen=True)
class Prediction:
    """Probabilities `[n, 3]`, and the unit vectors `[n, d]` on which the contrastive loss acts."""

    probabilities: np.ndarray
    embeddings: np.ndarray


@dataclass(frozen=True)
class StanceModel:
    reader: Reader
    top: Top
    correction: Correction = field(default_factory=Correction)

    @classmethod
    def zero_shot(cls, reader: Reader) -> "StanceModel":
        return cls(reader, reader.scanner.top)

    def view(self, question: Question, masked: bool = False) -> View:
        return View(self.reader.scanner.trunk.tokens.frames(question, self.top.kind, masked), self.top.split)

    def predict(
        self,
        question: Question,
        texts: Sequence[str],
        *,
        masked: bool = False,
        progress: Progress | None = None,
    ) -> Prediction:
        """With `masked`, the model is not told the target."""
        width = len(self.view(question).frames) * self.reader.scanner.trunk.encoder.width
        probabilities, embeddings = [np.zeros((0, 3), np.float32)], [np.zeros((0, width), np.float32)]
        for chunk, own in chunks(texts, progress):
            output = self.run(question, self.reader.passages(question, chunk, own), masked=masked)
            probabilities.append(self.probabilities(question, output, masked=masked))
            embeddings.append(functional.normalize(output.vectors).cpu().numpy())
        return Prediction(np.concatenate(probabilities), np.concatenate(embeddings))

    def predict_examples(self, examples: Sequence[Example]) -> np.ndarray:
        """Probabilities for texts that each have their own question."""
        probabilities = np.zeros((len(examples), 3), np.float32)
        for question, rows in by_question(examples).items():
            probabilities[rows] = self.predict(question, [examples[row].text for row in rows]).probabilities
        return probabilities

    @torch.no_grad()
    def run(self, question: Question, passages: Sequence[str], *, masked: bool = False) -> Output:
        return self.top(self.reader.scanner.trunk.inputs(self.view(question, masked), passages))

    def probabilities(self, question: Question, output: Output, *, masked: bool = False) -> np.ndarray:
        own = output.logits.softmax(1).cpu().numpy()
        # The correction reads the target's name, which the masked view lacks.
        return own if masked else self.correction.apply(question, output.features.cpu().numpy(), own)

    def save(self, path: Path, notes: Mapping[str, object] | None = None) -> None:
        """`notes` are added to the file's description."""
        backbone = self.reader.backbone
        description = {
            **(notes or {}),
            "backbone": backbone.name,
            "revision": backbone.revision,
            "head": self.top.kind,
            "split": self.top.split,
            "corrected": [astuple(question) for question in self.correction.fits],
            "sharpness": self.correction.sharpness,
        }
        arrays = {f"top.{name}": tensor.cpu().numpy() for name, tensor in self.top.state_dict().items()}
        for number, (centre, weights) in enumerate(self.correction.fits.values()):
            arrays |= {f"centre.{number}": centre, f"weights.{number}": weights}
        modelfile.write(Path(path), description, arrays)

    @classmethod
    def load(cls, path: Path, reader: Reader) -> "StanceModel":
        description, arrays = modelfile.read(Path(path))
        try:
            if description["revision"] != reader.backbone.revision:
                raise EngineError(
                    f"The model file {path} was trained on {description['backbone']} at revision "
                    f"{description['revision'][:12]}, and does not fit another backbone."
                )
            top = Top(reader.scanner.trunk.encoder, description["head"], description["split"]).detached()
            top.load_state_dict({name: torch.from_numpy(arrays[f"top.{name}"]) for name in top.state_dict()})
            fits = {
                Question(*parts): (arrays[f"centre.{number}"], arrays[f"weights.{number}"])
                for number, parts in enumerate(description["corrected"])
            }
            return cls(reader, top, Correction(fits, description["sharpness"]))
        except (KeyError, TypeError, RuntimeError) as error:
            raise modelfile.damaged(path) from error
