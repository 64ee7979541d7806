"""Files that have been sent, until they are kept or refused."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from app.store import Store, layers
from app.store.files import Staged
from app.store.tables import Layer, Recording
from core.errors import InputError
from core.formats import LARGEST_FILE, Reading, ReadOptions, read_layer
from core.layers import LayerKind, Layers
from core.supplied import fit_layers


class NamedFile(NamedTuple):
    filename: str | None
    file: IO[bytes]

    @property
    def name(self) -> str:
        """Without folders or control characters. It is only ever shown, never opened."""
        base = re.split(r"[/\\]", self.filename or "")[-1]
        return "".join(filter(str.isprintable, base))[-200:] or "upload"

    def read(self, kind: LayerKind, options: ReadOptions | None) -> Reading:
        self.file.seek(0)
        return read_layer(self.file.read(LARGEST_FILE + 1), kind, name=self.name, options=options)


@dataclass(frozen=True)
class Annotations:
    files: Mapping[LayerKind, NamedFile] = field(default_factory=dict)
    reading: Mapping[LayerKind, ReadOptions] = field(default_factory=dict)
    annotator: str | None = None
    batch: bool = False


class Arrivals(ExitStack):
    """Files on disk that are deleted again unless they are kept, and the layers read from them."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.staged: list[Staged] = []
        self.rows: dict[LayerKind, Layer] = {}
        self.contents: dict[str, Any] = {}

    def stage(self, file: NamedFile) -> Staged:
        file.file.seek(0)
        self.staged.append(self.enter_context(self._store.files.staged(file.file)))
        return self.staged[-1]

    def read(self, annotations: Annotations) -> None:
        for kind, file in annotations.files.items():
            options = annotations.reading.get(kind, ReadOptions())
            reading, digest = file.read(kind, options), self.stage(file).digest
            self.contents[kind] = reading.content
            self.rows[kind] = layers.new_layer(
                kind,
                reading.content,
                source_digest=digest,
                source={"filename": file.name, "sha256": digest, **reading.how},
                offset=options.offset,
                notices=reading.notices,
            )


def check_fit(store: Store, recording: Recording, given: Layers) -> None:
    longest = store.settings.max_duration_seconds
    if recording.duration > longest:
        raise InputError(f"The pitch track lasts more than the limit of {longest / 3600:g} hours.")
    # A stream that does not state its length is checked again once it has been decoded.
    if recording.duration:
        fit_layers(given, recording.duration)
