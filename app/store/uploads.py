"""Takes in recordings. Their files are checked, then kept with a job or not at all."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath

from pydantic_core import to_json
from sqlalchemy import select

from app.store import Store, access, blobs, collections, desks, models
from app.store.arrivals import Annotations, Arrivals, NamedFile, check_fit
from app.store.database import Session
from app.store.desks import Choice, Urgency
from app.store.errors import Conflict
from app.store.files import Staged
from app.store.tables import Document, Job, Recording, UploadKey, User
from core.decoding import AudioFile
from core.errors import InputError
from core.layers import Layers
from core.settings import Settings


@dataclass(frozen=True)
class Upload:
    audio: NamedFile | None
    annotations: Annotations = field(default_factory=Annotations)
    collection_id: str | None = None
    name: str | None = None
    metadata: Document = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    key: str | None = None

    def fingerprint(self, staged: list[Staged]) -> str:
        sent = self.annotations
        facts = [self.collection_id, self.name, self.metadata, self.settings, sent.annotator]
        files = [list(sent.files), dict(sent.reading), [one.digest for one in staged]]
        return sha256(to_json([facts, files])).hexdigest()


def receive(store: Store, user: User, upload: Upload) -> Job:
    annotations = upload.annotations
    main_file = upload.audio or annotations.files.get("pitch")
    if main_file is None:
        raise InputError("Send a file as `audio`, as `pitch`, or both.")
    recording = Recording(
        collection_id=upload.collection_id or user.personal_collection_id,
        uploader_id=user.id,
        name=upload.name or PurePosixPath(main_file.name).stem,
        details=upload.metadata,
    )
    with Arrivals(store) as arrived:
        arrived.read(annotations)
        if upload.audio:
            _attach_audio(store, recording, upload.audio.name, arrived.stage(upload.audio))
        else:
            recording.duration = arrived.contents["pitch"].end
        check_fit(store, recording, Layers(**arrived.contents))
        with store.writing() as db:
            collection = access.collection(db, user, recording.collection_id, "annotator")
            fingerprint = upload.fingerprint(arrived.staged)
            if upload.key and (earlier := _job_with_key(db, user, upload.key, fingerprint)):
                return earlier
            author = collections.credited(db, user, collection, annotations.annotator)
            models.check_choice(db, user, upload.settings)
            blobs.keep(store, db, arrived.staged)
            db.add(recording)
            db.flush()
            for kind, row in arrived.rows.items():
                # Without audio, the first pitch track is the recording itself.
                is_sound = kind == "pitch" and not upload.audio
                row.recording_id, row.author_id = recording.id, author.id
                row.audience = None if is_sound else author.id
                db.add(row)
            db.flush()
            choice = Choice(arrived.rows, upload.settings)
            urgency = Urgency(batch=annotations.batch)
            job = desks.submit(db, author, recording, choice, as_reference=True, urgency=urgency)
            if upload.key:
                db.add(
                    UploadKey(
                        user_id=user.id, key=upload.key, fingerprint=fingerprint, job_id=job.id
                    )
                )
            return job


def _job_with_key(db: Session, user: User, key: str, fingerprint: str) -> Job | None:
    # A retry that overtakes the first try must wait for it.
    db.execute(select(User.id).where(User.id == user.id).with_for_update(key_share=True))
    used = db.get(UploadKey, (user.id, key))
    if used and used.fingerprint != fingerprint:
        raise Conflict("This Idempotency-Key belongs to a different upload. Use a new key.")
    return db.get_one(Job, used.job_id) if used else None


def _attach_audio(store: Store, recording: Recording, name: str, staged: Staged) -> None:
    audio = AudioFile(staged.path, name=name, longest=store.settings.max_duration_seconds)
    recording.audio_digest, recording.duration = staged.digest, audio.duration
    recording.audio = {
        "filename": name,
        "sha256": staged.digest,
        "bytes": staged.size,
        "sample_rate": audio.rate,
        "channels": audio.channels,
    }
