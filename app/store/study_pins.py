"""Which analyses a study needs. What cannot be studied is refused here, before any job."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select

from app.store import users
from app.store.database import Session
from app.store.selection import Selected, Selection, select_analyses
from app.store.tables import (
    Collection,
    Desk,
    Recording,
    User,
)
from core.errors import InputError
from core.pitch import check_installed
from core.stats.corpus import groups_of
from core.stats.requests import Agreement, Comparison, Imitation, Request, StyleMap, Trackers


@dataclass(frozen=True)
class Pin:
    selected: Selected
    annotator: User | None = None
    role: str | None = None


def pins_for(
    db: Session, user: User, collection: Collection, request: Request, selection: Selection
) -> list[Pin]:
    if isinstance(request, Agreement):
        return _shared_work(_of_annotators(db, user, collection, selection), request)
    if isinstance(request, Imitation) and selection.recordings:
        selection = selection.model_copy(
            update={"recordings": [*selection.recordings, request.model]}
        )
    annotator = (
        users.member_named(db, collection, selection.annotator) if selection.annotator else None
    )
    pins = [Pin(one, annotator) for one in select_analyses(db, user, collection, selection)]
    if not pins:
        whose = f"by {annotator.name}" if annotator else "at all"
        limit = "whose layers are checked" if selection.checked else whose
        raise InputError(f"The collection has no analysed recordings {limit}.")
    if isinstance(request, Trackers):
        return _with_references(pins, request)
    if isinstance(request, Imitation) and (
        len(pins) < 2 or request.model not in (pin.selected.recording.id for pin in pins)
    ):
        raise InputError(
            "`model` must be the id of one of the chosen recordings, and there must be another."
        )
    if isinstance(request, StyleMap) and request.colour_by:
        groups_of([pin.selected.recording.details for pin in pins], request.colour_by)
    if isinstance(request, Comparison):
        groups_of([pin.selected.recording.details for pin in pins], request.group_by)
        if request.per_annotator:
            pins += _of_annotators(db, user, collection, selection)
    return pins


def _with_references(pins: list[Pin], request: Trackers) -> list[Pin]:
    for settings in request.chosen:
        check_installed(settings)
    if usable := [
        pin
        for pin in pins
        if pin.selected.recording.audio and "pitch" in pin.selected.analysis.supplied
    ]:
        return usable
    raise InputError(
        f"None of the {len(pins)} recordings has both audio and a supplied pitch layer to score "
        "against."
    )


def _of_annotators(
    db: Session, user: User, collection: Collection, selection: Selection
) -> list[Pin]:
    """Each person's current analyses, where they use a layer of that person's own."""
    working = select(Desk.user_id).join(Recording).where(Recording.collection_id == collection.id)
    return [
        Pin(one, annotator, annotator.name)
        for annotator in db.scalars(select(User).where(User.id.in_(working)).order_by(User.name))
        for one in select_analyses(
            db, user, collection, selection.model_copy(update={"annotator": annotator.name})
        )
        if any(layer.audience == annotator.id for layer in one.analysis.supplied.values())
    ]


def _shared_work(pins: list[Pin], request: Agreement) -> list[Pin]:
    def is_own(pin: Pin) -> bool:
        layer = pin.selected.analysis.supplied.get(request.layer)
        return bool(layer and pin.annotator and layer.author_id == pin.annotator.id)

    own = list(filter(is_own, pins))
    versions = Counter(pin.selected.recording.id for pin in own)
    if shared := [pin for pin in own if versions[pin.selected.recording.id] > 1]:
        return shared
    found = ", ".join(
        f"{name} has {count}" for name, count in Counter(pin.role for pin in own).items()
    )
    raise InputError(
        f"No recording has {request.layer} by two annotators that you can see: "
        f"{found or 'nobody has any'}."
    )
