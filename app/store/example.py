"""The synthesised recording with which a new server proves itself."""

from pathlib import Path

import soundfile

from app.store import Store, uploads
from app.store.arrivals import NamedFile
from app.store.database import Session
from app.store.tables import Analysis, Job, User
from app.store.uploads import Upload
from core.synthesis import example


def audio_file(store: Store) -> Path:
    def write(path: Path) -> None:
        audio = example().sing()
        soundfile.write(path, audio.samples, audio.rate, format="WAV")

    return store.files.ensure(store.files.root / "example.wav", write)


def submit(store: Store, user: User) -> Job | None:
    """None on a server whose limit of duration is too tight for it."""
    if example().duration > store.settings.max_duration_seconds:
        return None
    with audio_file(store).open("rb") as file:
        upload = Upload(NamedFile("example.wav", file), metadata={"synthesised": True})
        return uploads.receive(store, user, upload)


def describe(db: Session, job_id: str) -> str:
    job = db.get(Job, job_id)
    if job is None or job.result is None:
        return (
            f"The example was not analysed. {(job and job.error) or 'It was cancelled or deleted.'}"
        )
    totals = db.get_one(Analysis, job.result["analysis"]).summary["totals"]
    found = ", ".join(f"{totals[kind]} {kind}" for kind in ("elements", "notes", "ornaments"))
    return f"The example has {found}. It is recording {job.recording_id}."
