"""What a worker loads for a study, and what it saves."""

from functools import partial

from pydantic_core import from_json
from sqlalchemy import Text, cast, select

from app.store import Store, analyses, jobs, sounds
from app.store.database import Session
from app.store.tables import (
    Analysis,
    Document,
    Job,
    Recording,
    SegmentRow,
    Study,
    StudyInput,
)
from core.audio import Sound
from core.errors import InputError
from core.stats.corpus import Outcome, Performance, Row


def load(store: Store, db: Session, job: Job) -> tuple[Document, list[Performance]]:
    """The performances read from the session, so it must stay open."""
    study = db.get(Study, job.arguments["study"])
    if study is None:
        raise jobs.Lost
    query = select(StudyInput, Analysis).outerjoin(Analysis).where(StudyInput.study_id == study.id)
    performances = []
    for pin, analysis in db.execute(query.order_by(StudyInput.index)):
        if analysis is None:
            raise InputError(
                f"The recording {pin.name!r} was deleted meanwhile. Ask for the study again."
            )
        performances.append(
            Performance(
                analysis.recording_id,
                pin.name,
                pin.details,
                analysis.id,
                pin.role,
                {
                    kind: row.algorithm["name"] if row.algorithm else None
                    for kind, row in analysis.layers.items()
                },
                analysis.settings,
                analysis.summary["voiced_seconds"],
                partial(_rows, db, analysis.id),
                partial(analyses.pitch, db, analysis),
                partial(analyses.supplied, analysis),
                partial(_audio, store, db, analysis),
                analysis.software["melograph"],
            )
        )
    return study.request, performances


def _rows(db: Session, analysis_id: str, kind: str) -> list[Row]:
    """One call to the JSON parser for them all is several times faster than one for each."""
    documents = (cast(SegmentRow.attributes, Text), cast(SegmentRow.features, Text))
    query = select(SegmentRow.start, SegmentRow.end, SegmentRow.type, SegmentRow.label, *documents)
    query = query.where(SegmentRow.analysis_id == analysis_id, SegmentRow.kind == kind).order_by(
        SegmentRow.index
    )
    rows = db.connection().execute(query).all()
    if not rows:
        return []
    *plain, attributes, features = zip(*rows, strict=True)
    parsed = [from_json(f"[{','.join(texts)}]") for texts in (attributes, features)]
    return list(zip(*plain, *parsed, strict=True))


def _audio(store: Store, db: Session, analysis: Analysis) -> Sound | None:
    """The upload with all its channels, or the one that was analysed."""
    audio = sounds.upload(store, db.get_one(Recording, analysis.recording_id))
    channel = analysis.settings["pitch"].get("channel")
    return audio.channel(channel) if audio and channel else audio


def save(store: Store, job: Job, outcome: Outcome) -> None:
    with store.writing() as db:
        jobs.succeed(db, job, {"study": job.arguments["study"]})
        study = db.get_one(Study, job.arguments["study"])
        study.result = outcome.result | {
            "tables": list(outcome.tables),
            "figures": list(outcome.plots),
        }
        study.tables, study.plots = outcome.tables, outcome.plots
