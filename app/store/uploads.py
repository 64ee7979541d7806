"""Takes in recordings and layers. Their files are checked, then kept with a job or not at all."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import select

from app.store import Store, access, blobs, collections, desks, layers, models
from app.store.corrections import Editor
from app.store.database import Session
from app.store.desks import Choice, Urgency
from app.store.errors import Conflict
from app.store.files import Staged
from app.store.tables import Collection, Desk, Document, Job, Layer, Recording, UploadKey, User
from core.decoding import AudioFile
from core.errors import InputError
from core.flags import FOLLOW_PITCH
from core.formats import LARGEST_FILE, Reading, ReadOptions, read_layer
from core.layers import LayerKind, Layers
from core.settings import Settings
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
        _check_fit(store, recording, Layers(**arrived.contents))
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


def add_layers(
    store: Store, user: User, recording_id: str, annotations: Annotations, as_reference: bool | None
) -> tuple[list[str], int, Job | None]:
    """The layers' ids, and how many are new. A file that its author has sent before is not."""
    if not annotations.files:
        raise InputError("Send at least one file, such as `notes`.")
    with Arrivals(store) as arrived:
        arrived.read(annotations)
        with store.writing() as db:
            recording = access.recording(
                db, user, recording_id, "owner" if as_reference else "annotator"
            )
            _check_fit(store, recording, Layers(**arrived.contents))
            author = collections.credited(
                db, user, db.get_one(Collection, recording.collection_id), annotations.annotator
            )
            twins = {kind: _twin(db, recording, author, row) for kind, row in arrived.rows.items()}
            new = {kind: row for kind, row in arrived.rows.items() if not twins[kind]}
            if not new:
                return [twin.id for twin in twins.values() if twin], 0, None
            editor = Editor(db, author, recording, as_reference)
            digests = {row.source_digest for row in new.values()}
            blobs.keep(store, db, [one for one in arrived.staged if one.digest in digests])
            job = _put_on_desk(editor, new, annotations.batch)
            return [(twins[kind] or row).id for kind, row in arrived.rows.items()], len(new), job


def _twin(db: Session, recording: Recording, author: User, row: Layer) -> Layer | None:
    own = select(Layer).where(Layer.recording_id == recording.id, Layer.author_id == author.id)
    same = (Layer.kind == row.kind, Layer.digest == row.digest, Layer.source_digest.is_not(None))
    return db.scalar(own.where(*same).limit(1))


def _put_on_desk(editor: Editor, rows: dict[LayerKind, Layer], batch: bool) -> Job:
    db, author, choice = editor.db, editor.user, editor.choice
    for kind, row in rows.items():
        in_use = choice.layers.get(kind)
        if in_use and in_use.author_id == author.id and kind != "labels":
            row.parent_id = in_use.id
        row.recording_id, row.author_id, row.audience = editor.recording.id, author.id, author.id
        db.add(row)
    db.flush()
    pitch = rows.get("pitch") or choice.layers.get("pitch")
    for row in rows.values():
        row.pitch_id = pitch.id if pitch and row is not pitch else None
    if "pitch" in rows and not db.get(Desk, (editor.recording.id, author.id)):
        # Someone who brings their own track starts afresh, not from another's notes.
        choice = choice.using(dict.fromkeys(FOLLOW_PITCH))
    return editor.analyse(choice.using(rows), Urgency(batch=batch))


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


def _check_fit(store: Store, recording: Recording, given: Layers) -> None:
    longest = store.settings.max_duration_seconds
    if recording.duration > longest:
        raise InputError(f"The pitch track lasts more than the limit of {longest / 3600:g} hours.")
    # A stream that does not state its length is checked again once it has been decoded.
    if recording.duration:
        fit_layers(given, recording.duration)
