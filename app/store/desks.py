"""Each person's choice of layers and settings for a recording, and the job that analyses it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import select

from app.store import access, jobs
from app.store.database import Session
from app.store.tables import Analysis, Desk, Job, Layer, QueueName, Recording, User, now
from core.audio import check_channel
from core.errors import InputError
from core.layers import LayerKind
from core.pitch import check_installed
from core.settings import Settings

LONGEST_INTERACTIVE = 15 * 60
QUIET = timedelta(seconds=0.4)
"""How long a reanalysis waits for the next edit of a burst."""


@dataclass(frozen=True)
class Choice:
    layers: Mapping[LayerKind, Layer]
    settings: Settings

    def using(self, changes: Mapping[LayerKind, Layer | None]) -> "Choice":
        chosen = {**self.layers, **changes}
        return replace(self, layers={kind: layer for kind, layer in chosen.items() if layer})


@dataclass(frozen=True)
class Urgency:
    batch: bool = False
    follows_edits: bool = False
    is_awaited: bool = True


def choice_of(db: Session, user: User, recording: Recording) -> Choice:
    """What the user asked for last. At first, that is the reference, as far as they may see it."""
    if desk := db.get(Desk, (recording.id, user.id)):
        ids, settings = list(desk.layers.values()), desk.settings
    elif recording.reference_id:
        reference = db.get_one(Analysis, recording.reference_id)
        ids, settings = [layer.id for layer in reference.supplied.values()], reference.settings
    else:
        first = db.scalars(
            select(Job).where(Job.recording_id == recording.id).order_by(Job.id).limit(1)
        ).one()
        ids, settings = list(first.arguments["layers"].values()), first.arguments["settings"]
    rows = db.scalars(select(Layer).where(Layer.id.in_(ids)))
    layers = {row.kind: row for row in rows if access.sees(db, user, recording.collection_id, row)}
    if "pitch" not in layers and recording.audio_digest is None:
        original = select(Layer).where(Layer.recording_id == recording.id, Layer.kind == "pitch")
        layers["pitch"] = db.scalars(original.where(Layer.audience.is_(None)).limit(1)).one()
    return Choice(layers, Settings.model_validate(settings))


def last_job(db: Session, user: User, recording: Recording) -> Job | None:
    if desk := db.get(Desk, (recording.id, user.id)):
        return db.get_one(Job, desk.job_id)
    if recording.reference_id:
        return None
    return jobs.latest(db, user, [recording.id]).get(recording.id)


def holds_reference(db: Session, user: User, recording: Recording) -> bool:
    """Whether the user is an owner at work on the reference, so that it follows their edits."""
    desk = db.get(Desk, (recording.id, user.id))
    if desk is None or not access.is_owner(db, user, recording.collection_id):
        return False
    job = db.get_one(Job, desk.job_id)
    if job.state == "succeeded":
        return desk.analysis_id == recording.reference_id
    return bool(job.arguments["reference"])


def submit(
    db: Session,
    user: User,
    recording: Recording,
    choice: Choice,
    *,
    as_reference: bool = False,
    urgency: Urgency = Urgency(),
) -> Job:
    """Put a choice on the user's desk and ask for its analysis. The recording must be locked."""
    if recording.audio_digest is None and "pitch" not in choice.layers:
        raise InputError("The recording has no audio, so an analysis needs a pitch layer.")
    if "pitch" not in choice.layers:
        check_installed(choice.settings.pitch)
    if recording.audio and choice.settings.pitch.channel:
        check_channel(choice.settings.pitch.channel, recording.audio["channels"])
    desk = db.get(Desk, (recording.id, user.id))
    job = db.get(Job, desk.job_id, with_for_update=True) if desk and urgency.follows_edits else None
    if job and job.state in jobs.UNFINISHED and job.arguments["follows_edits"]:
        jobs.requeue(job)
    else:
        job = Job(
            kind="analysis",
            collection_id=recording.collection_id,
            recording_id=recording.id,
            author_id=user.id,
        )
        db.add(job)
    ids = {kind: row.id for kind, row in choice.layers.items()}
    settings = choice.settings.model_dump()
    job.arguments = {
        "layers": ids,
        "settings": settings,
        "reference": as_reference,
        "follows_edits": urgency.follows_edits,
    }
    job.queue = _queue(recording, choice, urgency)
    job.audience = access.audience_of(choice.layers.values())
    job.due_at = None if urgency.is_awaited else now() + QUIET
    db.flush()
    db.merge(
        Desk(
            recording_id=recording.id, user_id=user.id, layers=ids, settings=settings, job_id=job.id
        )
    )
    return job


def _queue(recording: Recording, choice: Choice, urgency: Urgency) -> QueueName:
    is_slow = choice.settings.pitch.is_slow and "pitch" not in choice.layers
    is_long = is_slow or recording.duration > LONGEST_INTERACTIVE
    return "batch" if urgency.batch or (is_long and not urgency.follows_edits) else "interactive"
