"""A stance model: the backbone's frozen trunk, a top, a correction, and any committee behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from stance_engine.backbone.trunk import Inputs, View
from stance_engine.errors import EngineError
from stance_engine.models import modelfile, prior
from stance_engine.models.committee import Committee
from stance_engine.models.network import LinearHead, Output, Top
from stance_engine.models.ridge import Correction, Transfer
from stance_engine.models.topics import Topics
from stance_engine.models.zero_shot import Reader
from stance_engine.progress import Progress, chunks
from stance_engine.question import Example, Question, by_question
from stance_engine.settings import NetworkSettings


@dataclass(frozen=True)
class Prediction:
    """Probabilities `[n, 3]`, and the unit vectors `[n, d]` on which the contrastive loss acts."""

    probabilities: np.ndarray
    embeddings: np.ndarray


def untrained_top(reader: Reader, settings: NetworkSettings) -> Top:
    trunk = reader.scanner.trunk
    split = None if settings.whole_model else max(trunk.encoder.depth - settings.trainable_layers, 0)
    top = Top(trunk.encoder, settings.head, split, trunk.feature_depth)
    if isinstance(top.head, LinearHead):
        top.head.randomise(settings.seed)
    return top


@dataclass(frozen=True)
class StanceModel:
    """FECL's has `topics`, and a top that fuses the topic-masked view. STCC's may have `committees`."""

    reader: Reader
    top: Top
    correction: Correction = field(default_factory=Correction)
    topics: Topics | None = None
    committees: Mapping[Question, Committee] | None = None

    @classmethod
    def zero_shot(cls, reader: Reader) -> "StanceModel":
        return cls(reader, reader.scanner.top)

    def view(self, question: Question, masked: bool = False) -> View:
        return self.top.view(self.reader.scanner.trunk.tokens.frames(question, self.top.kind, masked))

    def prior(self, examples: Sequence[Example]) -> Transfer | None:
        """The backbone's built-in prior, if it suits this head and these examples' questions."""
        if self.top.kind != "entailment":
            return None
        return prior.of(self.reader.backbone.name, *by_question(examples))

    def inputs(
        self, question: Question, passages: Sequence[str], *, masked: bool = False, keep: bool = False
    ) -> list[Inputs]:
        trunk = self.reader.scanner.trunk
        # What the rest of a long text adds would give the target away.
        seen = [str(passage) for passage in passages] if masked else passages
        plain = trunk.inputs(self.view(question, masked), seen, keep=keep)
        if self.topics is None:
            return plain
        hidden = [self.topics.hide(question.target, passage) for passage in passages]
        patterns = trunk.inputs(View((trunk.tokens.alone(),), self.top.split), hidden, keep=keep)
        return [replace(one, pattern=other.sequences[0]) for one, other in zip(plain, patterns, strict=True)]

    def predict(
        self,
        question: Question,
        texts: Sequence[str],
        *,
        masked: bool = False,
        progress: Progress | None = None,
    ) -> Prediction:
        """With `masked`, the model is not told the target."""
        width = self.top.width * (1 if self.topics else len(self.view(question).frames))
        probabilities, embeddings = [np.zeros((0, 3), np.float32)], [np.zeros((0, width), np.float32)]
        for chunk, own in chunks(texts, progress):
            output = self.run(question, self.reader.passages(question, chunk, own), masked=masked)
            said = self.probabilities(question, output, masked=masked)
            probabilities.append(said if masked else self.amended(question, chunk, said))
            embeddings.append(functional.normalize(output.vectors).cpu().numpy())
        return Prediction(np.concatenate(probabilities), np.concatenate(embeddings))

    def predict_examples(self, examples: Sequence[Example], *, masked: bool = False) -> np.ndarray:
        """Probabilities for texts that each have their own question."""
        probabilities = np.zeros((len(examples), 3), np.float32)
        for question, rows in by_question(examples).items():
            texts = [examples[row].text for row in rows]
            probabilities[rows] = self.predict(question, texts, masked=masked).probabilities
        return probabilities

    @torch.no_grad()
    def run(self, question: Question, passages: Sequence[str], *, masked: bool = False) -> Output:
        return self.top(self.inputs(question, passages, masked=masked))

    def probabilities(self, question: Question, output: Output, *, masked: bool = False) -> np.ndarray:
        own = output.logits.softmax(1).cpu().numpy()
        # The correction reads the target's name, which the masked view lacks.
        return own if masked else self.correction.apply(question, output.features.cpu().numpy(), own)

    def amended(self, question: Question, texts: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
        """The network's probabilities, with the committee's for the texts that it is least sure of."""
        committee = (self.committees or {}).get(question)
        return committee.amend(self.reader, texts, probabilities) if committee else probabilities

    def save(self, path: Path, notes: Mapping[str, object] | None = None) -> None:
        """`notes` are added to the file's description."""
        backbone = self.reader.backbone
        description = {
            **(notes or {}),
            "backbone": backbone.name,
            "revision": backbone.revision,
            "method": "fecl" if self.topics else "stcc",
            "head": self.top.kind,
            "split": self.top.split,
            "feature_depth": self.top.feature_depth,
            "corrected": [astuple(question) for question in self.correction.fits],
            "sharpness": self.correction.sharpness,
        }
        arrays = {f"top.{name}": tensor.cpu().numpy() for name, tensor in self.top.state_dict().items()}
        for name, fit in [*enumerate(self.correction.fits.values()), ("general", self.correction.general)]:
            if fit:
                arrays |= {f"centre.{name}": fit[0], f"weights.{name}": fit[1]}
        if self.topics and self.top.fusion:
            description |= {"topics": asdict(self.topics), "attends": self.top.fusion.attends}
        committees = []
        for number, (question, committee) in enumerate((self.committees or {}).items()):
            described, own = committee.stored(f"committee.{number}")
            committees.append(described | {"question": astuple(question)})
            arrays |= own
        modelfile.write(Path(path), description | {"committees": committees}, arrays)

    @classmethod
    def load(cls, path: Path, reader: Reader) -> "StanceModel":
        description, arrays = modelfile.read(Path(path))
        try:
            if description["revision"] != reader.backbone.revision:
                raise EngineError(
                    f"The model file {path} was trained on {description['backbone']} at revision "
                    f"{description['revision'][:12]}, and does not fit another backbone."
                )
            shape = description["head"], description["split"], description.get("feature_depth", 1)
            top = Top(reader.scanner.trunk.encoder, *shape)
            topics = Topics(**description["topics"]) if "topics" in description else None
            top = top.fused(attends=description["attends"]) if topics else top.detached()
            top.load_state_dict({name: torch.from_numpy(arrays[f"top.{name}"]) for name in top.state_dict()})
            fits = {
                Question(*parts): (arrays[f"centre.{number}"], arrays[f"weights.{number}"])
                for number, parts in enumerate(description["corrected"])
            }
            general = (
                (arrays["centre.general"], arrays["weights.general"]) if "centre.general" in arrays else None
            )
            committees = {
                Question(*one["question"]): Committee.restored(f"committee.{number}", one, arrays)
                for number, one in enumerate(description.get("committees", []))
            }
            return cls(reader, top, Correction(fits, description["sharpness"], general), topics, committees)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise modelfile.damaged(path) from error
