"""Settings, from `STANCELAB_*` environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import UserError
from stance_engine.settings import DEFAULT_BACKBONE


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STANCELAB_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("stancelab", appauthor=False))
    backbone: str = DEFAULT_BACKBONE
    cache_gb: float = Field(default=5.0, ge=0, allow_inf_nan=False)
    analyst: str = "analyst"

    def environment(self) -> dict[str, str]:
        """What gives another process these same settings."""
        return {f"STANCELAB_{name.upper()}": str(value) for name, value in self}


def load_config(home: Path | None = None) -> Config:
    if os.environ.get("STANCELAB_DATABASE_URL"):
        raise UserError(
            "STANCELAB_DATABASE_URL is set, but Stancelab keeps its data only in SQLite. Unset it."
        )
    try:
        config = Config(home=home) if home else Config()
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"STANCELAB_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
    return config.model_copy(update={"home": config.home.expanduser().resolve()})
