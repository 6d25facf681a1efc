"""Named combinations of settings, for each method."""

from stance_engine.errors import EngineError
from stance_engine.settings import FeclSettings, StccSettings

PAPER_BACKBONE = "google-bert/bert-base-uncased"
PRESETS = ("auto", "cpu", "gpu", "paper")


def stcc_preset(name: str, has_gpu: bool) -> StccSettings:
    """`auto` is `cpu` even with a GPU, because training the whole model has not scored better."""
    if name == "paper":
        return StccSettings(
            head="linear",
            whole_model=True,
            correction=False,
            transfer=False,
            committee=False,
            steps=1,
            pool_size=100_000,
            learning_rate=3e-5,
            epochs=20,
            teacher_epochs=20,
            lambda_contrastive=0.5,
            temperature=0.4,
        )
    return StccSettings(whole_model=True, learning_rate=1e-5) if checked(name) == "gpu" else StccSettings()


def fecl_preset(name: str, has_gpu: bool) -> FeclSettings:
    if name == "paper":
        return FeclSettings(
            head="linear",
            whole_model=True,
            correction=False,
            source_labels=1_000_000,
            learning_rate=2e-5,
            epochs=3,
        )
    if checked(name) == "gpu":
        return FeclSettings(whole_model=True, source_labels=20_000, learning_rate=1e-5, epochs=2)
    return FeclSettings()


def preset_backbone(name: str) -> str | None:
    """The backbone that a preset insists on, if any."""
    return PAPER_BACKBONE if name == "paper" else None


def checked(name: str) -> str:
    if name not in PRESETS:
        raise EngineError(f"There is no preset called {name!r}. Choose one of {', '.join(PRESETS)}.")
    return name
