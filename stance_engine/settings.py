"""STCC's settings, their presets, and what a run costs."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from stance_engine.errors import EngineError

DEFAULT_BACKBONE = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
PAPER_BACKBONE = "google-bert/bert-base-uncased"
PRESETS = ("auto", "cpu", "gpu", "paper")

# Rough disk figures for the default backbone. A token is stored once for each of a target's two sentences.
READING_BYTES = 4_300
ACTIVATION_BYTES_PER_TOKEN = 2 * 768 * 2

Head = Literal["entailment", "linear"]


class StccSettings(BaseModel):
    """How STCC trains. The defaults are the `cpu` preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(
        default=0,
        ge=0,
        le=2**32 - 1,
        title="Seed",
        description="The same labels, settings and seed give the same model.",
    )
    rounds: int = Field(
        default=5,
        ge=0,
        le=20,
        title="Rounds",
        description="How many students follow the first teacher. Each one teaches the next.",
    )
    pool_size: int = Field(
        default=1000,
        ge=0,
        le=100_000,
        title="Unlabelled texts per target",
        description="The most unlabelled texts of each target to learn from. More take longer.",
    )
    contrastive: bool = Field(
        default=True,
        title="Target-aware contrastive loss",
        description="Draws together texts that share a target and a stance, and pushes the others apart.",
    )
    self_training: bool = Field(
        default=True,
        title="Self-training",
        description="Each student learns from its teacher's pseudo-labels as well as from your labels.",
    )
    consistency: bool = Field(
        default=True,
        title="Target-masked consistency",
        description="Asks for the same answer when the target is hidden. It reads the texts a second time.",
    )
    curriculum: bool = Field(
        default=True,
        title="Pseudo-label curriculum",
        description="Starts with the surest pseudo-labels and adds more each round. Off, all enter at once.",
    )
    correction: bool = Field(
        default=True,
        title="Closed-form correction",
        description="Corrects each model's scores as the instant model does. It is not in the paper.",
    )
    head: Head = Field(
        default="entailment",
        title="Head",
        description="Entailment starts from the zero-shot model. Linear is the paper's new layer on [CLS].",
    )
    whole_model: bool = Field(
        default=False,
        title="Train the whole model",
        description="Trains every layer and the embeddings. It takes hours without a GPU.",
    )
    trainable_layers: int = Field(
        default=1,
        ge=1,
        le=48,
        title="Trainable layers",
        description="How many top layers train, unless the whole model does. More than one is much slower.",
    )
    learning_rate: float = Field(
        default=3e-4,
        ge=1e-7,
        le=1e-2,
        title="Learning rate",
        description="The size of each training step.",
    )
    epochs: int = Field(
        default=1,
        ge=1,
        le=100,
        title="Student epochs",
        description="How often a student goes through its pseudo-labelled texts.",
    )
    teacher_epochs: int = Field(
        default=10,
        ge=1,
        le=100,
        title="Teacher epochs",
        description="How often the first teacher goes through your labels.",
    )
    batch_size: int = Field(
        default=32,
        ge=2,
        le=512,
        title="Batch size",
        description="Texts in each training step.",
    )
    lambda_consistency: float = Field(
        default=1.0,
        ge=0,
        le=10,
        title="Weight of consistency (λa)",
        description="How much the target-masked consistency loss counts.",
    )
    lambda_contrastive: float = Field(
        default=0.2,
        ge=0,
        le=10,
        title="Weight of the contrastive loss (λb)",
        description="How much the target-aware contrastive loss counts.",
    )
    temperature: float = Field(
        default=0.3,
        ge=0.01,
        le=10,
        title="Contrastive temperature (τ)",
        description="Lower values make the contrastive loss dwell on the most similar texts.",
    )

    @property
    def student_rounds(self) -> int:
        """Students exist to use unlabelled texts, which only self-training and consistency do."""
        return self.rounds if self.pool_size and (self.self_training or self.consistency) else 0

    def share(self, number: int) -> float:
        """The share of the pseudo-labels that student round `number` uses."""
        return min(number / max(self.rounds, 1), 1.0) if self.curriculum else 1.0


def preset(name: str, has_gpu: bool) -> StccSettings:
    if name not in PRESETS:
        raise EngineError(f"There is no preset called {name!r}. Choose one of {', '.join(PRESETS)}.")
    if name == "paper":
        return StccSettings(
            head="linear",
            whole_model=True,
            correction=False,
            pool_size=100_000,
            learning_rate=3e-5,
            epochs=20,
            teacher_epochs=20,
            lambda_contrastive=0.5,
            temperature=0.4,
        )
    if name == "gpu" or (name == "auto" and has_gpu):
        return StccSettings(whole_model=True, learning_rate=1e-5)
    return StccSettings()


def preset_backbone(name: str) -> str | None:
    """The backbone that a preset insists on, if any."""
    return PAPER_BACKBONE if name == "paper" else None


def estimate_cost(settings: StccSettings, labelled: int, pool: int) -> float:
    """A run's time, as a multiple of the time to read one text. The texts are taken to be read already."""
    rounds = settings.student_rounds if pool else 0
    # Of the default backbone's 12 layers, the last computes only [CLS], so 11 make up a reading.
    full_layers = 11 if settings.whole_model else min(settings.trainable_layers - 1, 11)
    sequences = 1.0 if settings.head == "entailment" else 0.5
    forward = sequences * (full_layers / 11 + 0.012)
    pseudo_labelled = settings.epochs * pool * sum(settings.share(n + 1) for n in range(rounds))
    # A student's step holds a pseudo-labelled batch, its masked view, and half as many labelled texts.
    trained = settings.teacher_epochs * labelled + pseudo_labelled * (1.5 + settings.consistency)
    predicted = (rounds + 1) * (labelled + pool) * (1 + settings.correction)
    trunk_passes = 0.0
    if not settings.whole_model:
        kept = settings.head == "entailment" and settings.trainable_layers == 1
        trunk_passes = (0 if kept else labelled + pool) + (pool if rounds and settings.consistency else 0)
    return forward * (3 * trained + predicted) + sequences * trunk_passes * (1 - full_layers / 11)


def model_bytes(settings: StccSettings) -> int:
    """The rough size of one saved model on the default backbone."""
    if settings.whole_model:
        return 740_000_000
    return 28_400_000 * min(settings.trainable_layers, 12) + 2_500_000
