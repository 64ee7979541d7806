"""The job behind a search."""

from collections.abc import Iterator
from itertools import islice

from app.store import Store, jobs, searches
from app.store.searches import Searched
from app.store.tables import Job
from core.audio import Sound, for_analysis
from core.errors import InputError
from core.layers import PitchTrack
from core.pitch import track
from core.progress import Progress
from core.search import Hit, Mode, melody, mode_for, sound


def run_search(store: Store, job: Job, progress: Progress) -> None:
    asked = job.arguments
    try:
        with store.reading() as db:
            audio, pitch = searches.load_query(store, db, job)
            signal = for_analysis(audio) if audio else None
            if pitch is None:
                assert signal
                pitch = track(signal)
            mode = mode_for(pitch, signal, asked["mode"])
            corpus = [
                one
                for one in searches.searched(store, db, job)
                if mode == "melody" or one.recording.audio
            ]
            hits = _search(mode, audio, pitch, corpus, progress)
    except InputError:
        searches.query_file(store, job).unlink(missing_ok=True)
        raise
    # A passage always matches itself, and one of many sounds does so many times.
    others = (
        (corpus[source].recording, start, end, score)
        for source, start, end, score in hits
        if corpus[source].recording.id != asked.get("recording")
        or min(end, asked["end"]) - max(start, asked["start"]) < (end - start) / 2
    )
    items = [
        {
            "recording": recording.id,
            "name": recording.name,
            "start": round(start, 3),
            "end": round(end, 3),
            "score": score,
        }
        for recording, start, end, score in islice(others, asked["limit"])
    ]
    with store.writing() as db:
        jobs.succeed(db, job, {"mode": mode, "searched": len(corpus), "items": items})
    searches.query_file(store, job).unlink(missing_ok=True)


def _search(
    mode: Mode,
    audio: Sound | None,
    pitch: PitchTrack,
    corpus: list[Searched],
    progress: Progress,
) -> list[Hit]:
    def each() -> Iterator[Searched]:
        for number, one in enumerate(corpus):
            progress("searching", number / len(corpus))
            yield one

    if mode == "melody" or audio is None:
        return melody.search(melody.outline(pitch), [one.outline() for one in each()])
    query = sound.events(audio)
    if not len(query.spans):
        raise InputError("No sound begins in the query. Record it again, from before its start.")
    return sound.search(query, (one.events() for one in each()))
