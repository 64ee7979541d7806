"""The job ledger: the truth about work. The broker only wakes a worker, which then looks here."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, func, or_, select, update

from app.store import access
from app.store.database import Session
from app.store.errors import Conflict
from app.store.paging import Rows, Window, paged
from app.store.tables import Job, JobState, QueueName, User, now

MOST_INTERRUPTIONS = 3
UNFINISHED: tuple[JobState, ...] = ("queued", "running")
LATEST = select(Job).where(
    Job.id.in_(
        select(func.max(Job.id))
        .where(Job.recording_id.in_(bindparam("recordings")), Job.kind == "analysis")
        .where(access.seen(bindparam("user"), Job, Job.collection_id))
        .group_by(Job.recording_id)
    )
)


class Lost(Exception):
    """The worker no longer holds its job: it was cancelled, deleted or given to another."""


def claim(db: Session, queue: QueueName, lease_seconds: float) -> Job | None:
    """Take the oldest job that waits in a queue."""
    waiting = select(Job).where(Job.state == "queued", Job.queue == queue).order_by(Job.id)
    waiting = waiting.where(or_(Job.due_at.is_(None), Job.due_at <= now()))
    job = db.scalar(waiting.limit(1).with_for_update(skip_locked=True))
    if job:
        job.state, job.started_at, job.attempts = "running", now(), job.attempts + 1
        job.lease_ends_at = now() + timedelta(seconds=lease_seconds)
    return job


def seconds_until_due(db: Session, queue: QueueName) -> float | None:
    """For the first job that is waiting for more edits, if there is one."""
    due = db.scalar(select(func.min(Job.due_at)).where(Job.state == "queued", Job.queue == queue))
    return max((due - now()).total_seconds(), 0.0) if due else None


def renew(db: Session, job: Job, lease_seconds: float, stage: str | None, progress: float) -> None:
    lease_ends_at = now() + timedelta(seconds=lease_seconds)
    _update_held(db, job, lease_ends_at=lease_ends_at, stage=stage, progress=progress)


def succeed(db: Session, job: Job, result: dict[str, Any]) -> None:
    """Call this in the transaction that saves the result, so that both happen or neither."""
    _update_held(
        db, job, state="succeeded", result=result, progress=1.0, stage=None, finished_at=now()
    )


def fail(db: Session, job: Job, error: str) -> None:
    _update_held(db, job, state="failed", error=error.replace("\0", ""), finished_at=now())


def _update_held(db: Session, job: Job, **values: object) -> None:
    held = (Job.id == job.id, Job.state == "running", Job.attempts == job.attempts)
    if db.scalar(update(Job).where(*held).values(**values).returning(Job.id)) is None:
        raise Lost


def cancel(job: Job) -> None:
    if job.state in UNFINISHED:
        job.state, job.finished_at = "cancelled", now()
    elif job.state != "cancelled":
        raise Conflict(f"The job has already {job.state}, so it cannot be cancelled.")


def retry(job: Job) -> None:
    if job.state not in ("failed", "cancelled"):
        raise Conflict(
            f"The job's state is {job.state}. Only a failed or cancelled one can be retried."
        )
    job.interruptions = 0
    requeue(job)


def has_expired(db: Session) -> bool:
    return (
        db.scalar(select(Job.id).where(Job.state == "running", Job.lease_ends_at < now()).limit(1))
        is not None
    )


def recover_expired(db: Session) -> None:
    """Queue the jobs whose workers have died again, unless a job seems to be the cause."""
    expired = select(Job).where(Job.state == "running", Job.lease_ends_at < now())
    for job in db.scalars(expired.with_for_update(skip_locked=True)):
        job.interruptions += 1
        if job.interruptions < MOST_INTERRUPTIONS:
            requeue(job)
        else:
            job.state, job.finished_at = "failed", now()
            job.error = (
                f"The worker stopped {MOST_INTERRUPTIONS} times during this job. It may have run "
                "out of memory. Check the server's log, then retry the job."
            )


def requeue(job: Job) -> None:
    """A worker that is running it loses it."""
    job.state, job.progress, job.due_at = "queued", 0.0, now()
    job.stage = job.error = job.started_at = job.finished_at = None


def backlog(db: Session) -> dict[QueueName, int]:
    counts = select(Job.queue, func.count()).where(Job.state == "queued").group_by(Job.queue)
    return {queue: count for queue, count in db.execute(counts)}  # noqa: C416


def tally(db: Session) -> list[tuple[Any, ...]]:
    groups = (Job.kind, Job.queue, Job.state)
    return [tuple(row) for row in db.execute(select(*groups, func.count()).group_by(*groups))]


def longest_wait(db: Session) -> float:
    since = func.coalesce(Job.due_at, Job.created_at)
    oldest = db.scalar(select(func.min(since)).where(Job.state == "queued"))
    return max((now() - oldest).total_seconds(), 0.0) if oldest else 0.0


def has_ended(db: Session, job_id: str) -> bool:
    return db.scalar(select(Job.state).where(Job.id == job_id)) not in UNFINISHED


def latest(db: Session, user: User, recording_ids: Sequence[str]) -> dict[str | None, Job]:
    """By recording, its last analysis job among those that the user may see."""
    found = db.scalars(LATEST, {"user": user.id, "recordings": recording_ids})
    return {job.recording_id: job for job in found}


def visible(
    db: Session, user: User, window: Window, state: JobState | None, recording_id: str | None
) -> Rows[Job]:
    query = select(Job).where(access.seen(user.id, Job, Job.collection_id))
    if state:
        query = query.where(Job.state == state)
    if recording_id:
        query = query.where(Job.recording_id == access.recording(db, user, recording_id).id)
    return paged(db, query, Job.id, window)
