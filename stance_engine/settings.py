"""How STCC and FECL train. The Train page shows each setting's title, and its docstring as help."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_BACKBONE = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
ACCURATE_BACKBONE = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
TRANSLATOR = "google/flan-t5-base"

Head = Literal["entailment", "linear"]
Augmentation = Literal["target", "deletion", "synonyms", "translation"]


class Settings(BaseModel):
    """What every method that trains has."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    seed: int = Field(default=0, ge=0, le=2**32 - 1, title="Seed")
    """The same labels, settings and seed give the same model."""
    pool_size: int = Field(default=1000, ge=0, le=100_000, title="Unlabelled texts per target")
    """The most unlabelled texts of each target to learn from. More take longer."""

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickle lacks the settings that were added after it was made."""
        super().__setstate__(state | {"__dict__": type(self)().model_dump() | state["__dict__"]})


class NetworkSettings(Settings):
    """What STCC and FECL have in common."""

    correction: bool = Field(default=True, title="Closed-form correction")
    """Corrects each model's scores as the instant model does. It is not in the paper."""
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
    steps: int = Field(default=30, ge=1, le=100_000, title="Student steps")
    """The fewest steps that a student takes, however small the corpus is."""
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
