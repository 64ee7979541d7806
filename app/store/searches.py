"""Search jobs: their queries, and the cached index of each analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from app.store import Store, access, analyses, sounds
from app.store.arrivals import NamedFile
from app.store.database import Session
from app.store.selection import Selected, Selection, select_analyses
from app.store.tables import Document, Job, Recording, User, new_id
from core import __version__
from core.audio import Sound, passage
from core.decoding import AudioFile
from core.errors import InputError
from core.layers import PitchTrack, Segments
from core.progress import unreported
from core.search import LONGEST_QUERY
from core.search.melody import outline
from core.search.sound import Events, events
from core.units import Floats


def submit(
    store: Store, user: User, collection_id: str, query: NamedFile | Document, options: Document
) -> Job:
    """The query is a file, or a recording with a start and an end."""
    with store.reading() as db:
        access.collection(db, user, collection_id)
        if isinstance(query, dict):
            analyses.chosen(db, user, access.recording(db, user, query["recording"]), "current")
    job = Job(
        id=new_id(),
        kind="search",
        queue="interactive",
        collection_id=collection_id,
        author_id=user.id,
        audience=user.id,
    )
    job.arguments = options | (query if isinstance(query, dict) else {"filename": query.name})
    if isinstance(query, NamedFile):
        with store.files.staged(query.file) as staged:
            _check_length(AudioFile(staged.path, name=query.name).duration)
            staged.path.replace(query_file(store, job))
    else:
        _check_length(query["end"] - query["start"])
    with store.writing() as db:
        db.add(job)
    return job


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_QUERY:
        raise InputError(f"The query lasts {seconds:.0f} s, and the limit is {LONGEST_QUERY:g} s.")


def query_file(store: Store, job: Job) -> Path:
    return store.files.scratch / f"query-{job.id}"


def load_query(store: Store, db: Session, job: Job) -> tuple[Sound | None, PitchTrack | None]:
    """A passage brings its own pitch, with any corrections."""
    asked = job.arguments
    if "filename" in asked:
        if not query_file(store, job).exists():
            raise InputError("A query is not kept. Send it again.")
        return AudioFile(
            query_file(store, job), name=asked["filename"], longest=LONGEST_QUERY
        ), None
    user = db.get_one(User, job.author_id)
    recording = access.recording(db, user, asked["recording"])
    pitch = analyses.pitch(db, analyses.chosen(db, user, recording, "current"))
    inside = (pitch.time >= asked["start"]) & (pitch.time < asked["end"])
    audio = sounds.decoded_audio(store, recording, unreported)
    excerpt = audio and passage(
        audio, round(asked["start"] * audio.rate), round(asked["end"] * audio.rate)
    )
    return excerpt, PitchTrack(0, pitch.hop, pitch.hz[inside])


@dataclass(frozen=True)
class Searched:
    """A recording as the searcher may see it."""

    store: Store
    db: Session
    selected: Selected

    @property
    def recording(self) -> Recording:
        return self.selected.recording

    @property
    def exclusions(self) -> Segments:
        return analyses.supplied(self.selected.analysis, "exclusions")

    def outline(self) -> Floats:
        def trace() -> list[Floats]:
            return [outline(analyses.pitch(self.db, self.selected.analysis), self.exclusions)]

        return self._cached("outline", trace)[0]

    def events(self) -> Events:
        def find() -> Events:
            audio = sounds.decoded_audio(self.store, self.recording, unreported)
            assert audio
            return events(audio, self.exclusions)

        return Events(*self._cached("events", find))

    def _cached(self, name: str, make: Callable[[], Any]) -> list[Any]:
        def write(target: Path) -> None:
            with target.open("wb") as file:
                for array in make():
                    np.save(file, array)

        used = self.selected.analysis.layers
        key = "-".join(
            [
                name,
                __version__,
                *(used[kind].id for kind in ("pitch", "exclusions") if kind in used),
            ]
        )
        with self.store.files.ensure(self.store.files.cached(self.recording.id, key), write).open(
            "rb"
        ) as file:
            arrays = []
            while file.peek(1):
                arrays.append(np.load(file, allow_pickle=False))
            return arrays


def searched(store: Store, db: Session, job: Job) -> list[Searched]:
    user = db.get_one(User, job.author_id)
    collection = access.collection(db, user, job.collection_id)
    return [
        Searched(store, db, one)
        for one in select_analyses(db, user, collection, Selection(partial=True))
    ]
