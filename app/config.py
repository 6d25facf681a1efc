"""Settings, from `STANCELAB_*` environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import UserError
from stance_engine.settings import DEFAULT_BACKBONE


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STANCELAB_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("stancelab", appauthor=False))
    database_url: SecretStr | None = None
    backbone: str = DEFAULT_BACKBONE
    cache_gb: float = Field(default=5.0, ge=0, allow_inf_nan=False)
    analyst: str = "analyst"
    niceness: int = Field(default=10, ge=0, le=19)
    llm_url: str | None = None
    llm_key: SecretStr | None = None
    llm_timeout: float = Field(default=120.0, gt=0, le=3600)

    @property
    def names_backbone(self) -> bool:
        return "backbone" in self.model_fields_set

    def environment(self) -> dict[str, str]:
        """What gives another process these same settings."""
        values = dict(self) | ({} if self.names_backbone else {"backbone": None})
        return {f"STANCELAB_{name.upper()}": _written(value) for name, value in values.items()}


def _written(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else "" if value is None else str(value)


def load_config(home: Path | None = None) -> Config:
    try:
        config = Config(home=home) if home else Config()
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"STANCELAB_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
    found: dict[str, object] = {"home": config.home.expanduser().resolve()}
    # Only on Heroku, which sets DYNO. On a laptop, DATABASE_URL is some other project's.
    if os.environ.get("DYNO") and config.database_url is None:
        if attached := os.environ.get("DATABASE_URL"):
            found["database_url"] = SecretStr(attached)
        elif "home" not in config.model_fields_set:
            raise UserError(
                "A dyno's disk is thrown away when it stops, and the labels and accounts would go with it. "
                "Attach a PostgreSQL database, or set STANCELAB_HOME to a folder that is kept."
            )
    return config.model_copy(update=found)
