"""Slows down the guessing of passwords. An attempt is an empty file, which every process sees."""

import time
import uuid
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

from app.store.errors import TooManyAttempts
from app.store.files import Files

WINDOW_SECONDS = 300
MOST_FAILURES = {"name": 5, "address": 30}


def attempt(files: Files, keys: Mapping[str, str], check: Callable[[], str | None]) -> str | None:
    """It counts as a failure, of each of its keys, unless `check` gives a secret."""
    now = int(time.time())
    prefixes = {what: sha256(f"{what} {key}".encode()).hexdigest() for what, key in keys.items()}
    own = [files.attempts / f"{prefix}.{uuid.uuid4().hex}.{now}" for prefix in prefixes.values()]
    # Noted before they are counted, so that simultaneous guesses see each other.
    for path in own:
        path.touch()
    recent = _recent(files.attempts, now)
    for what, prefix in prefixes.items():
        times = [began for name, began in recent if name == prefix]
        if len(times) > MOST_FAILURES[what]:
            _forget(own)
            raise TooManyAttempts(min(times) + WINDOW_SECONDS - now)
    if secret := check():
        _forget(own)
    return secret


def _recent(folder: Path, now: int) -> list[tuple[str, int]]:
    began = {path: int(path.suffix[1:]) for path in folder.glob("*.*.*")}
    _forget([path for path, at in began.items() if at <= now - WINDOW_SECONDS])
    return [(p.name.split(".")[0], at) for p, at in began.items() if at > now - WINDOW_SECONDS]


def _forget(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
