"""One function for each kind of job: load its inputs, call `core`, save the result."""

from collections.abc import Callable

from pydantic import TypeAdapter

from app.store import (
    Store,
    access,
    analysis_jobs,
    blobs,
    corrections,
    jobs,
    layers,
    models,
    sounds,
    study_jobs,
)
from app.store.tables import Job, User
from core.contour import prepare
from core.corrections import Edit, corrected
from core.corrections.pitch import Retrack
from core.elements.teaching import teach
from core.pipeline import analyse
from core.progress import Progress, portion
from core.stats.requests import Request
from core.stats.studies import run_study
from worker.search import run_search


def run_analysis(store: Store, job: Job, progress: Progress) -> None:
    with store.reading() as db:
        inputs = analysis_jobs.load(db, job)
    try:
        audio = sounds.audio_for(
            store, inputs.recording, inputs.settings.pitch, portion(progress, 0, 0.2)
        )
        result = analyse(
            audio,
            layers=inputs.layers,
            settings=inputs.settings,
            model=inputs.model,
            tracked=inputs.tracked,
            changed=inputs.changed,
            progress=portion(progress, 0.2, 0.9),
        )
        progress("saving", 0.9)
        analysis_jobs.save(store, job, inputs, result)
    except (jobs.Lost, FileNotFoundError):
        # If the recording was deleted meanwhile, the samples decoded here would stay behind.
        blobs.free_unused(store, filter(None, [inputs.recording.audio_digest]))
        raise


def run_correction(store: Store, job: Job, progress: Progress) -> None:
    edits = TypeAdapter(list[Edit]).validate_python(job.arguments["edits"])
    recording_id = str(job.recording_id)
    with store.reading() as db:
        user = db.get_one(User, job.author_id)
        recording = access.recording(db, user, recording_id)
        pitch = layers.pitch_of(access.layer(db, user, recording, job.arguments["layer"]))
    audio = sounds.audio_for(
        store, recording, next(e for e in edits if isinstance(e, Retrack)), progress
    )
    content, notices = corrected(pitch, "pitch", edits, audio)
    with store.writing() as db:
        editor = corrections.editor(db, user, recording_id, job.arguments["reference"], True)
        base = access.layer(db, user, editor.recording, job.arguments["layer"])
        layer, reanalysis = editor.save("pitch", base, content, edits, notices)
        jobs.succeed(db, job, {"layer": layer.id, "job": reanalysis.id})


def run_teaching(store: Store, job: Job, progress: Progress) -> None:
    examples = []
    with store.reading() as db:
        for ids in job.arguments["layers"]:
            progress("loading labels", 0)
            pitch, elements, exclusions = models.load_labels(db, ids)
            examples.append((prepare(pitch, exclusions=exclusions), elements))
    lesson = teach(examples, job.arguments["method"], progress)
    models.save(store, job, lesson.model.to_bytes(), lesson.report)


def run_statistics(store: Store, job: Job, progress: Progress) -> None:
    with store.reading() as db:
        request, performances = study_jobs.load(store, db, job)
        outcome = run_study(performances, TypeAdapter(Request).validate_python(request), progress)
    study_jobs.save(store, job, outcome)


HANDLERS: dict[str, Callable[[Store, Job, Progress], None]] = {
    "analysis": run_analysis,
    "correction": run_correction,
    "teaching": run_teaching,
    "search": run_search,
    "study": run_statistics,
}
