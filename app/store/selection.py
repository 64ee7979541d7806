"""Which analyses of a collection an export, a model or a study is made from."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field
from sqlalchemy import select

from app.store import access, analyses, users
from app.store.database import Session
from app.store.errors import Conflict
from app.store.tables import Analysis, Collection, Desk, Job, Recording, User
from core.errors import InputError
from core.settings import Section
from core.stats.corpus import canonical, field_of
from core.tables import text_of


class Selection(Section):
    annotator: str | None = Field(
        None,
        max_length=200,
        description="Only what this member has worked on, in their own analyses.",
    )
    where: dict[str, Any] = Field(
        {},
        description="Metadata that a recording must have, in any letter case. A list allows any "
        "of its values.",
        examples=[{"role": ["dan", "laosheng"]}],
    )
    recordings: list[str] = Field([], max_length=10_000, description="Only those with these ids.")
    checked: bool = Field(
        False, description="Only analyses with a checked layer, and no unchecked one by a person."
    )
    partial: bool = Field(False, description="Go on although some recordings have no analysis.")


@dataclass(frozen=True)
class Selected:
    recording: Recording
    analysis: Analysis


def select_analyses(
    db: Session, user: User, collection: Collection, selection: Selection
) -> list[Selected]:
    query = select(Recording).where(Recording.collection_id == collection.id).order_by(Recording.id)
    recordings = list(db.scalars(query))
    if wanted := set(selection.recordings):
        if wanted - {one.id for one in recordings}:
            raise InputError("One of the `recordings` is not in this collection.")
        recordings = [one for one in recordings if one.id in wanted]
    recordings = _matching(recordings, selection.where)
    of_collection = select(Analysis).join(Recording, Recording.id == Analysis.recording_id)
    of_collection = of_collection.where(
        Recording.collection_id == collection.id, access.seen(user.id, Analysis, collection.id)
    )
    if selection.annotator:
        annotator = users.member_named(db, collection, selection.annotator)
        own = of_collection.join(Desk, Desk.analysis_id == Analysis.id).where(
            Desk.user_id == annotator.id
        )
        awaited = _awaited(db, user, collection, annotator)
    else:
        awaited = set()
        own = of_collection.where(Analysis.id == Recording.reference_id)
    found = {analysis.recording_id: analysis for analysis in db.scalars(own)}
    chosen, missing = [], []
    for recording in recordings:
        if recording.id in awaited:
            missing.append(recording.name)
            continue
        analysis = found.get(recording.id)
        if analysis is None and not selection.annotator:
            analysis = analyses.default(db, user, recording)
            missing += [recording.name] * (analysis is None)
        if analysis and (not selection.checked or _is_checked(analysis)):
            chosen.append(Selected(recording, analysis))
    if missing and not selection.partial:
        raise Conflict(
            f"{len(missing)} of the {len(recordings)} recordings have no current analysis that you "
            f"can see, such as {missing[0]!r}. Wait for their jobs or retry them, or set `partial` "
            "to go on without them."
        )
    return chosen


def _awaited(db: Session, user: User, collection: Collection, annotator: User) -> set[str]:
    """The recordings whose latest layers by this person have not been analysed."""
    query = select(Desk.recording_id).join(Job, Job.id == Desk.job_id)
    query = query.where(Desk.user_id == annotator.id, Job.state != "succeeded")
    return set(db.scalars(query.where(access.seen(user.id, Job, collection.id))))


def _matching(recordings: list[Recording], where: dict[str, Any]) -> list[Recording]:
    fields = sorted({name for recording in recordings for name in recording.details})
    for name, wanted in where.items():
        if name.casefold() not in map(str.casefold, fields):
            raise InputError(
                f"No recording has the field {name[:60]!r}. They have: "
                f"{', '.join(fields) or 'none'}."
            )
        allowed = {_key(text_of(one)) for one in (wanted if isinstance(wanted, list) else [wanted])}
        present = {field_of(recording.details, name) for recording in recordings}
        recordings = [one for one in recordings if _key(field_of(one.details, name)) in allowed]
        if not recordings:
            values = ", ".join(sorted(filter(None, present))[:30])
            raise InputError(
                f"No recording has that value of {name!r}. They have: {values or 'none'}."
            )
    return recordings


def _key(value: str | None) -> str | None:
    """Spellings that make one group in a study are one value here too."""
    return value and canonical(value)


def _is_checked(analysis: Analysis) -> bool:
    layers = analysis.layers.values()
    return any(one.checker_id for one in layers) and all(
        one.checker_id or not one.author_id for one in layers
    )
