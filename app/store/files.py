"""The data folder: uploads named by their hash, and what can be made again from them."""

import errno
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

ABANDONED_AFTER = 3600
DATABASE = "melograph.sqlite"


@dataclass(frozen=True)
class Staged:
    """An upload that is on disk but not yet kept."""

    path: Path
    digest: str
    size: int


class Files:
    def __init__(self, root: Path) -> None:
        self.root, self.scratch, self.queue = root, root / "scratch", root / "queue"
        self.database, self.attempts = root / DATABASE, root / "attempts"
        self.blobs = root / "blobs"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.scratch, self.queue, self.attempts):
            folder.mkdir(exist_ok=True)

    def blob(self, digest: str) -> Path:
        return self.blobs / digest[:2] / digest

    def samples(self, digest: str) -> Path:
        return self.root / "samples" / f"{digest}.w64"

    def cached(self, owner_id: str, name: str) -> Path:
        """The owner is a recording or a study."""
        return self.root / "cache" / owner_id / name

    @contextmanager
    def staged(self, upload: IO[bytes]) -> Iterator[Staged]:
        with self._temporary() as path:
            digest = hashlib.sha256()
            with path.open("wb") as file:
                while block := upload.read(1 << 20):
                    digest.update(block)
                    file.write(block)
            _flush(path)
            yield Staged(path, digest.hexdigest(), path.stat().st_size)

    def keep(self, staged: Staged) -> None:
        _flush(_move(staged.path, self.blob(staged.digest)).parent)

    def ensure(self, path: Path, write: Callable[[Path], object]) -> Path:
        """Make a derived file unless it exists. It appears whole or not at all."""
        if not path.exists():
            with self._temporary() as temporary:
                write(temporary)
                _flush(temporary)
                _move(temporary, path)
        return path

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free

    def remove_blob(self, digest: str) -> None:
        self.blob(digest).unlink(missing_ok=True)
        self.samples(digest).unlink(missing_ok=True)

    def remove_cache(self, owner_id: str) -> None:
        shutil.rmtree(self.cached(owner_id, ""), ignore_errors=True)

    def remove_abandoned(self) -> None:
        """Delete the scratch files of processes that were killed."""
        for path in self.scratch.glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - ABANDONED_AFTER:
                    path.unlink()

    @contextmanager
    def _temporary(self) -> Iterator[Path]:
        descriptor, name = tempfile.mkstemp(dir=self.scratch)
        os.close(descriptor)
        try:
            yield Path(name)
        except Exception as error:
            # libsndfile does not say why it could not write.
            if not self.free_bytes():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise
        finally:
            Path(name).unlink(missing_ok=True)


def _move(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return source.replace(target)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
