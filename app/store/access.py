"""Who may see and change what. Everything belongs to a collection, whose members have roles."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar, get_args

from sqlalchemy import BindParameter, ColumnElement, Select, bindparam, or_, select
from sqlalchemy.orm import InstrumentedAttribute, joinedload

from app.store.database import Session
from app.store.errors import Forbidden, NotFound
from app.store.tables import (
    OWNERS,
    Analysis,
    Base,
    Collection,
    Job,
    Layer,
    Member,
    Model,
    Recording,
    Restricted,
    Role,
    User,
)

Row = TypeVar("Row", bound=Base)
RANKS: tuple[Role, ...] = get_args(Role)
ROLE = select(Member.role).where(
    Member.user_id == bindparam("user"), Member.collection_id == bindparam("collection")
)
ID = re.compile("[0-9a-f]{24}")
VIEWED = (
    select(Recording)
    .join(Member, Member.collection_id == Recording.collection_id)
    .where(Recording.id == bindparam("id"), Member.user_id == bindparam("user"))
    # Most reads need it next, and then find it in the session.
    .options(joinedload(Recording.reference).lazyload(Analysis.uses))
)


def find(db: Session, table: type[Row], row_id: str, *, lock: bool = False) -> Row:
    if ID.fullmatch(row_id) and (row := db.scalar(_by_id(table, lock), {"id": row_id})):
        return row
    raise NotFound(table.__name__.lower())


@cache
def _by_id(table: Any, lock: bool) -> Select[Any]:
    query = select(table).where(table.id == bindparam("id"))
    return query.with_for_update() if lock else query


def collections_of(user: User) -> Select[str]:
    return select(Member.collection_id).where(Member.user_id == user.id)


def _role(db: Session, user: User, collection_id: str) -> Role | None:
    return db.scalar(ROLE, {"user": user.id, "collection": collection_id})


def require(db: Session, user: User, collection_id: str, needed: Role, what: str) -> Role:
    role = _role(db, user, collection_id)
    if role is None:
        raise NotFound(what)
    if RANKS.index(role) < RANKS.index(needed):
        raise Forbidden(f"This needs the role of {needed}, and yours is {role}. Ask an owner.")
    return role


def collection(db: Session, user: User, collection_id: str, needed: Role = "viewer") -> Collection:
    row = find(db, Collection, collection_id, lock=needed != "viewer")
    require(db, user, row.id, needed, "collection")
    return row


def recording(db: Session, user: User, recording_id: str, needed: Role = "viewer") -> Recording:
    """Whoever may change a recording locks it, so that changes to it happen one at a time."""
    if needed != "viewer":
        locked = find(db, Recording, recording_id, lock=True)
        require(db, user, locked.collection_id, needed, "recording")
        return locked
    if ID.fullmatch(recording_id) and (
        row := db.scalar(VIEWED, {"id": recording_id, "user": user.id})
    ):
        return row
    raise NotFound("recording")


def is_owner(db: Session, user: User, collection_id: str) -> bool:
    return _role(db, user, collection_id) == "owner"


def audience_of(inputs: Iterable[Restricted]) -> str | None:
    """What is derived is visible only to those who may see all its inputs."""
    audiences = {row.audience for row in inputs} - {None}
    return OWNERS if len(audiences) > 1 else next(iter(audiences), None)


def sees(db: Session, user: User, collection_id: str, row: Restricted) -> bool:
    """For a member of the collection."""
    return (
        row.audience in (None, user.id)
        or not db.get_one(Collection, collection_id).blind
        or is_owner(db, user, collection_id)
    )


def seen(
    user_id: BindParameter[str] | str,
    table: type[Restricted],
    collection_id: InstrumentedAttribute[str] | str,
) -> ColumnElement[bool]:
    """The same as a condition, which also asks for membership."""
    is_open = or_(
        table.audience.is_(None),
        table.audience == user_id,
        ~Collection.blind,
        Member.role == "owner",
    )
    membership = select(Member.user_id).join(Collection).correlate_except(Member, Collection)
    return membership.where(
        Member.user_id == user_id, Collection.id == collection_id, is_open
    ).exists()


def check_seen(
    db: Session, user: User, collection_id: str, row: Restricted, needed: Role = "viewer"
) -> None:
    what = type(row).__name__.lower()
    require(db, user, collection_id, "viewer", what)
    if not sees(db, user, collection_id, row):
        raise NotFound(what)
    require(db, user, collection_id, needed, what)


def layer(db: Session, user: User, recording: Recording, layer_id: str) -> Layer:
    row = find(db, Layer, layer_id)
    if row.recording_id != recording.id:
        raise NotFound("layer")
    check_seen(db, user, recording.collection_id, row)
    return row


def model(db: Session, user: User, model_id: str, *, to_change: bool = False) -> Model:
    row = find(db, Model, model_id)
    check_seen(db, user, row.collection_id, row, role_to(to_change, user, row.author_id))
    return row


def job(db: Session, user: User, job_id: str, *, to_change: bool = False) -> Job:
    row = find(db, Job, job_id, lock=to_change)
    check_seen(db, user, row.collection_id, row, role_to(to_change, user, row.author_id))
    return row


def role_to(change: bool, user: User, author_id: str | None) -> Role:
    """An annotator may change what is their own, and an owner anything."""
    return "viewer" if not change else "annotator" if author_id == user.id else "owner"


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("This needs an admin of the server.")
