"""How STCC and FECL train. The Train page shows each setting's title, and its docstring as help."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_BACKBONE = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
ACCURATE_BACKBONE = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
TRANSLATOR = "google/flan-t5-base"

Head = Literal["entailment", "linear"]
Augmentation = Literal["target", "deletion", "synonyms", "translation"]

# The settings that a released version lacked, with the values at which they have no effect.
_ADDED: dict[str, Any] = {"prior": False, "committee": False, "steps": 1}


class Settings(BaseModel):
    """What every method that trains has."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    seed: int = Field(default=0, ge=0, le=2**32 - 1, title="Seed")
    """The same labels, settings and seed give the same model."""
    pool_size: int = Field(default=1000, ge=0, le=100_000, title="Unlabelled texts per target")
    """The most unlabelled texts of each target to learn from. More take longer."""

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """Those of a run, a file or a pickle, which was made without any part that it does not name."""
        return cls(**{name: off for name, off in _ADDED.items() if name in cls.model_fields} | dict(values))

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state | {"__dict__": self.stored(state["__dict__"]).model_dump()})


class NetworkSettings(Settings):
    """What STCC and FECL have in common."""

    correction: bool = Field(default=True, title="Closed-form correction")
    """Corrects each model's scores as the instant model does. It is not in the paper."""
    prior: bool = Field(default=True, title="Prior in the correction")
    """The correction starts from the backbone's built-in prior, which was fitted on public data."""
    head: Head = Field(default="entailment", title="Head")
    """Entailment starts from the zero-shot model. Linear is the paper's new layer on [CLS]."""
    whole_model: bool = Field(default=False, title="Train the whole model")
    """Trains every layer and the embeddings. It takes hours without a GPU."""
    trainable_layers: int = Field(default=1, ge=1, le=48, title="Trainable layers")
    """How many top layers train, unless the whole model does. More than one is much slower."""
    learning_rate: float = Field(default=3e-4, ge=1e-7, le=1e-2, title="Learning rate")
    """The size of each training step."""
    batch_size: int = Field(default=32, ge=2, le=512, title="Batch size")
    """Texts in each training step."""


class StccSettings(NetworkSettings):
    """How STCC trains. The defaults are the `cpu` preset."""

    rounds: int = Field(default=5, ge=0, le=20, title="Rounds")
    """How many students follow the first teacher. Each one teaches the next."""
    committee: bool = Field(default=True, title="Committee")
    """Ridge heads on several hypotheses, and a model of the corpus's wording, teach every student."""
    second_opinion: bool = Field(default=True, title="Second opinion")
    """A second pretrained model joins the committee: Accurate for Quick, and Quick for Accurate."""
    pass_on: float = Field(default=0.3, ge=0, le=1, title="Share passed on to the committee")
    """The committee answers for this share of the texts: those that the student is least sure of."""
    contrastive: bool = Field(default=True, title="Target-aware contrastive loss")
    """Draws together texts that share a target and a stance, and pushes the others apart."""
    target_aware: bool = Field(default=True, title="Contrast by target too")
    """Off, texts that share a stance are drawn together whatever their targets: plain SCL."""
    self_training: bool = Field(default=True, title="Self-training")
    """Each student learns from its teacher's pseudo-labels as well as from your labels."""
    consistency: bool = Field(default=True, title="Target-masked consistency")
    """Asks for the same answer when the target is hidden. It reads the texts a second time."""
    augmentation: Augmentation = Field(default="target", title="Consistency under")
    """A hidden target, or else deleted words, synonyms, or a translation there and back."""
    transfer: bool = Field(default=True, title="Learn from other targets")
    """Uses the labels of the workspace's other targets, and any FECL run on these."""
    curriculum: bool = Field(default=True, title="Pseudo-label curriculum")
    """Starts with the surest pseudo-labels and adds more each round. Off, all enter at once."""
    steps: int = Field(default=20, ge=1, le=100_000, title="Student steps")
    """The fewest steps that the last student takes, however small the corpus. Earlier ones take fewer."""
    epochs: int = Field(default=1, ge=1, le=100, title="Student epochs")
    """How often, at least, a student goes through its pseudo-labelled texts."""
    teacher_epochs: int = Field(default=10, ge=1, le=100, title="Teacher epochs")
    """How often the first teacher goes through your labels."""
    lambda_consistency: float = Field(default=1.0, ge=0, le=10, title="Weight of consistency (λa)")
    """How much the target-masked consistency loss counts."""
    lambda_contrastive: float = Field(default=0.2, ge=0, le=10, title="Weight of the contrastive loss (λb)")
    """How much the target-aware contrastive loss counts."""
    temperature: float = Field(default=0.3, ge=0.01, le=10, title="Contrastive temperature (τ)")
    """Lower values make the contrastive loss dwell on the most similar texts."""

    @property
    def student_rounds(self) -> int:
        """Students exist to use unlabelled texts, which only self-training and consistency do."""
        return self.rounds if self.pool_size and (self.self_training or self.consistency) else 0

    def share(self, number: int) -> float:
        """The share of the pseudo-labels that student round `number` uses."""
        return min(number / max(self.rounds, 1), 1.0) if self.curriculum else 1.0


class FeclSettings(NetworkSettings):
    """How FECL trains. The defaults are the `cpu` preset."""

    topic_masking: bool = Field(default=True, title="Topic masking")
    """Hides topic words in the second view. Off, 15% of words are hidden at random."""
    contrastive: bool = Field(default=True, title="Dropout contrastive loss")
    """Draws together two readings of a masked text, and pushes other texts apart."""
    attention_fusion: bool = Field(default=True, title="Attention fusion")
    """The masked view chooses which words of the text count. Off, the views are only joined."""
    source_labels: int = Field(default=3000, ge=1, le=1_000_000, title="Labels from other targets")
    """The most that are learned from, shared evenly among the targets. More take longer."""
    topics: int = Field(default=6, ge=1, le=50, title="Topics (T)")
    """LDA's topics for each target."""
    topic_words: int = Field(default=5, ge=1, le=50, title="Words of a topic (K)")
    """How many of each topic's are hidden."""
    epochs: int = Field(default=1, ge=1, le=100, title="Epochs")
    """How often training goes through the labels."""
    lambda_contrastive: float = Field(default=0.1, ge=0, le=10, title="Weight of the contrastive loss (η)")
    """How much the dropout contrastive loss counts."""
    temperature: float = Field(default=0.07, ge=0.01, le=10, title="Contrastive temperature (τ)")
    """Lower values make the contrastive loss dwell on the most similar texts."""
