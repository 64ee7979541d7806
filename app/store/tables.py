"""The domain model. docs/architecture.md says what each thing means."""

import secrets
import time
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from core.layers import LayerKind

Role = Literal["viewer", "annotator", "owner"]
JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
TokenKind = Literal["api", "session", "invitation"]
QueueName = Literal["interactive", "batch"]
Document = dict[str, Any]
OWNERS = "owners"


def new_id() -> str:
    """Ids sort by age, so that they can serve as cursors."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones, and PostgreSQL answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


Id = Annotated[str, mapped_column(String(24), primary_key=True, default=new_id)]
Created = Annotated[datetime, mapped_column(default=now)]


def link(target: str, on_delete: str | None = None, *, key: bool = False) -> Any:
    return mapped_column(ForeignKey(target, ondelete=on_delete), primary_key=key, index=not key)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        datetime: Moment,
        Document: JSON(none_as_null=True),
        list[str]: JSON,
        list[Document]: JSON,
        Literal: Text,
    }


class Restricted:
    """A row that is made from people's layers, and so may be hidden in a blind collection."""

    audience: Mapped[str | None] = mapped_column(String(24))
    """Who may see it there besides owners: one user, everyone (None), or nobody (`OWNERS`)."""


class User(Base):
    __tablename__ = "users"
    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    personal_collection_id: Mapped[str] = link("collections.id")
    created_at: Mapped[Created]


class Token(Base):
    __tablename__ = "tokens"
    id: Mapped[Id]
    user_id: Mapped[str] = link("users.id", "CASCADE")
    name: Mapped[str]
    kind: Mapped[TokenKind] = mapped_column(default="api")
    digest: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    revoked_at: Mapped[datetime | None]


class Collection(Base):
    __tablename__ = "collections"
    id: Mapped[Id]
    name: Mapped[str]
    blind: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class Member(Base):
    __tablename__ = "members"
    user_id: Mapped[str] = link("users.id", "CASCADE", key=True)
    collection_id: Mapped[str] = link("collections.id", "CASCADE", key=True)
    role: Mapped[Role]
    user: Mapped[User] = relationship(lazy="joined")


class Blob(Base):
    """An uploaded file. Its row is the lock under which the file is placed or removed."""

    __tablename__ = "blobs"
    digest: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class Recording(Base):
    __tablename__ = "recordings"
    id: Mapped[Id]
    collection_id: Mapped[str] = link("collections.id")
    uploader_id: Mapped[str] = link("users.id")
    name: Mapped[str]
    details: Mapped[Document] = mapped_column("metadata")
    duration: Mapped[float]
    audio_digest: Mapped[str | None] = link("blobs.digest")
    audio: Mapped[Document | None]
    # No foreign key, because analyses refer back to recordings.
    reference_id: Mapped[str | None] = mapped_column(String(24))
    created_at: Mapped[Created]
    reference: Mapped["Analysis | None"] = relationship(
        primaryjoin="foreign(Recording.reference_id) == Analysis.id", viewonly=True
    )


class Layer(Restricted, Base):
    """Its content never changes. It has a person or an algorithm as its author."""

    __tablename__ = "layers"
    id: Mapped[Id]
    recording_id: Mapped[str] = link("recordings.id", "CASCADE")
    kind: Mapped[LayerKind]
    parent_id: Mapped[str | None] = link("layers.id", "CASCADE")
    author_id: Mapped[str | None] = link("users.id")
    algorithm: Mapped[Document | None]
    source_digest: Mapped[str | None] = link("blobs.digest")
    source: Mapped[Document | None]
    notices: Mapped[list[str]] = mapped_column(default=list)
    content: Mapped[bytes] = mapped_column(deferred=True)
    digest: Mapped[str]
    edits: Mapped[list[Document]] = mapped_column(default=list)
    """What was done to the parent."""
    offset: Mapped[float] = mapped_column(default=0.0)
    pitch_id: Mapped[str | None] = mapped_column(String(24))
    """The pitch layer that its author or checker saw. None is the first version of the track."""
    checker_id: Mapped[str | None] = link("users.id")
    checked_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    author: Mapped[User | None] = relationship(foreign_keys="Layer.author_id", lazy="joined")
    checker: Mapped[User | None] = relationship(foreign_keys="Layer.checker_id", lazy="joined")


class Comment(Restricted, Base):
    __tablename__ = "comments"
    id: Mapped[Id]
    layer_id: Mapped[str] = link("layers.id", "CASCADE")
    author_id: Mapped[str] = link("users.id")
    text: Mapped[str]
    time: Mapped[float | None]
    created_at: Mapped[Created]
    author: Mapped[User] = relationship(lazy="joined")


class Model(Restricted, Base):
    """An element model that was taught from a collection's labels."""

    __tablename__ = "models"
    id: Mapped[Id]
    collection_id: Mapped[str] = link("collections.id", "CASCADE")
    author_id: Mapped[str] = link("users.id")
    name: Mapped[str]
    method: Mapped[str]
    report: Mapped[Document]
    content: Mapped[bytes] = mapped_column(deferred=True)
    created_at: Mapped[Created]


class Analysis(Restricted, Base):
    __tablename__ = "analyses"
    id: Mapped[Id]
    recording_id: Mapped[str] = link("recordings.id", "CASCADE")
    author_id: Mapped[str] = link("users.id")
    settings: Mapped[Document]
    model_id: Mapped[str | None] = link("models.id")
    follows_edits: Mapped[bool]
    """Whether a correction caused it. Older ones of these are pruned."""
    software: Mapped[Document]
    summary: Mapped[Document]
    notices: Mapped[list[str]]
    created_at: Mapped[Created]
    uses: Mapped[list["LayerUse"]] = relationship(
        lazy="selectin", passive_deletes="all", order_by="LayerUse.kind"
    )
    author: Mapped[User] = relationship(lazy="joined")

    @property
    def layers(self) -> dict[LayerKind, Layer]:
        return {use.kind: use.layer for use in self.uses}

    @property
    def supplied(self) -> dict[LayerKind, Layer]:
        return {use.kind: use.layer for use in self.uses if use.supplied}


class LayerUse(Base):
    __tablename__ = "layer_uses"
    analysis_id: Mapped[str] = link("analyses.id", "CASCADE", key=True)
    kind: Mapped[LayerKind] = mapped_column(primary_key=True)
    layer_id: Mapped[str] = link("layers.id", "CASCADE")
    supplied: Mapped[bool]
    """False if the analysis made the layer, and would make it again."""
    layer: Mapped[Layer] = relationship(lazy="joined")


class Desk(Base):
    """What one person works with on a recording, and their current analysis of it."""

    __tablename__ = "desks"
    recording_id: Mapped[str] = link("recordings.id", "CASCADE", key=True)
    user_id: Mapped[str] = link("users.id", key=True)
    layers: Mapped[Document]
    settings: Mapped[Document]
    job_id: Mapped[str] = mapped_column(String(24))
    """The last that was asked for. Jobs can end out of order, and this one must win."""
    analysis_id: Mapped[str | None] = link("analyses.id", "SET NULL")


class SegmentRow(Base):
    __tablename__ = "segments"
    analysis_id: Mapped[str] = link("analyses.id", "CASCADE", key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    index: Mapped[int] = mapped_column(primary_key=True)
    start: Mapped[float]
    end: Mapped[float]
    type: Mapped[str | None]
    label: Mapped[str | None]
    hz: Mapped[float | None]
    confidence: Mapped[float | None]
    attributes: Mapped[Document]
    features: Mapped[Document]


class Study(Restricted, Base):
    __tablename__ = "studies"
    id: Mapped[Id]
    collection_id: Mapped[str] = link("collections.id", "CASCADE")
    author_id: Mapped[str] = link("users.id")
    job_id: Mapped[str] = link("jobs.id", "CASCADE")
    name: Mapped[str]
    kind: Mapped[str]
    request: Mapped[Document]
    selection: Mapped[Document]
    result: Mapped[Document | None] = mapped_column(deferred=True)
    tables: Mapped[Document | None] = mapped_column(deferred=True)
    plots: Mapped[Document | None] = mapped_column(deferred=True)
    created_at: Mapped[Created]


class StudyInput(Base):
    """Pins an analysis. The row outlives a deleted recording, so that the study can say so."""

    __tablename__ = "study_inputs"
    study_id: Mapped[str] = link("studies.id", "CASCADE", key=True)
    index: Mapped[int] = mapped_column(primary_key=True)
    analysis_id: Mapped[str | None] = link("analyses.id", "SET NULL")
    annotator_id: Mapped[str | None] = link("users.id")
    """Set if it was chosen as this person's current analysis, and not as the reference."""
    role: Mapped[str | None]
    """The name under which the study sees it, if it is not one of the main inputs."""
    name: Mapped[str]
    details: Mapped[Document] = mapped_column("metadata")
    """The recording's name and metadata when the study was asked for."""


class Job(Restricted, Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "queue", "id"),)
    id: Mapped[Id]
    kind: Mapped[str]
    queue: Mapped[QueueName]
    collection_id: Mapped[str] = link("collections.id", "CASCADE")
    recording_id: Mapped[str | None] = link("recordings.id", "CASCADE")
    author_id: Mapped[str] = link("users.id")
    arguments: Mapped[Document]
    state: Mapped[JobState] = mapped_column(default="queued")
    stage: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    result: Mapped[Document | None]
    error: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)
    """Only ever rises, so it also tells the worker that holds the job from any earlier one."""
    interruptions: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None]
    """It waits until then, in case more edits follow."""
    lease_ends_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class UploadKey(Base):
    """An idempotency key. It lasts as long as the recording that it made."""

    __tablename__ = "upload_keys"
    user_id: Mapped[str] = link("users.id", "CASCADE", key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    job_id: Mapped[str] = link("jobs.id", "CASCADE")
