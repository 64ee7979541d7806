"""A recording's decoded samples, and the file that browsers play."""

from pathlib import Path

from app.store import Store, access
from app.store.errors import Conflict
from app.store.tables import Recording, User
from core.decoding import AudioFile, save_samples
from core.progress import Progress, unreported
from core.settings import PitchSettings
from core.views import write_playable


def upload(store: Store, recording: Recording) -> AudioFile | None:
    if not (recording.audio_digest and recording.audio):
        return None
    return AudioFile(
        store.files.blob(recording.audio_digest),
        name=recording.audio["filename"],
        longest=store.settings.max_duration_seconds,
        # Once it has been analysed, its layers say which times it has.
        closes_gaps=recording.reference_id is not None,
    )


def decoded_audio(store: Store, recording: Recording, progress: Progress) -> AudioFile | None:
    """The recording's mono samples. The upload is decoded once, by the first job to need it."""

    def decode(target: Path) -> None:
        original = upload(store, recording)
        assert original
        save_samples(original, target, progress)

    if not (recording.audio_digest and recording.audio):
        return None
    return AudioFile(
        store.files.ensure(store.files.samples(recording.audio_digest), decode),
        name=recording.audio["filename"],
    )


def audio_for(
    store: Store, recording: Recording, settings: PitchSettings, progress: Progress
) -> AudioFile | None:
    """One channel must come from the upload, since only their mean is kept decoded."""
    return (
        upload(store, recording) if settings.channel else decoded_audio(store, recording, progress)
    )


def samples(store: Store, user: User, recording_id: str) -> tuple[Path, float]:
    """Their file and their duration."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
    audio = decoded_audio(store, recording, unreported)
    if audio is None:
        raise Conflict("The recording has a pitch track and no audio.")
    return audio.path, audio.duration


def playable(store: Store, recording_id: str, source: Path) -> Path:
    return store.files.ensure(
        store.files.cached(recording_id, "playback.wav"),
        lambda target: write_playable(source, target),
    )
