"""How a server is set up. Each setting also comes from a `MELOGRAPH_*` variable."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.units import LONGEST_RECORDING


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MELOGRAPH_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(Path("melograph-data"), validate_default=True)
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    admin_token: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    api_processes: int = Field(2, ge=1, le=64)
    workers: int = Field(min(max(os.cpu_count() or 2, 2), 4), ge=0)
    max_upload_bytes: int = Field(8 << 30, gt=0)
    max_duration_seconds: float = Field(LONGEST_RECORDING, gt=0, le=LONGEST_RECORDING)
    lease_seconds: float = Field(20.0, ge=1)
    log_level: Literal["info", "warning", "error"] = "warning"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()
