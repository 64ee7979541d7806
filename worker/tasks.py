"""What a worker does when it is woken."""

import logging
import time
from contextlib import suppress

from app.store import Store, jobs
from app.store.database import UNAVAILABLE
from app.store.errors import Conflict, Forbidden, NotFound, is_disk_full
from app.store.tables import Job, QueueName
from core.errors import InputError
from worker.handlers import HANDLERS
from worker.lease import Lease

log = logging.getLogger(__name__)


def work(store: Store, queue: QueueName) -> None:
    job = _claim(store, queue)
    if job is None:
        return
    began, state = time.perf_counter(), "lost"
    with suppress(jobs.Lost), Lease(store, job) as lease:
        if error := _attempt(store, job, lease):
            with store.writing() as db:
                jobs.fail(db, job, error)
        state = "failed" if error else "succeeded"
    seconds = round(time.perf_counter() - began, 3)
    log.info(job.kind, extra={"job": job.id, "state": state, "seconds": seconds})
    if job.kind == "correction":
        # It has queued an analysis, for which nobody has rung.
        work(store, queue)


def _claim(store: Store, queue: QueueName) -> Job | None:
    """A job that waits for more edits is waited for once. A further edit rings again."""
    for is_last_try in (False, True):
        with store.writing() as db:
            job = jobs.claim(db, queue, store.settings.lease_seconds)
            delay = None if job else jobs.seconds_until_due(db, queue)
        if delay is None or is_last_try:
            break
        time.sleep(delay)
    return job


def _attempt(store: Store, job: Job, lease: Lease) -> str | None:
    """Why the job failed, if it did. Without a database, its lease is left to run out."""
    try:
        HANDLERS[job.kind](store, job, lease.progress)
    except (InputError, Conflict, Forbidden, NotFound) as error:
        return str(error)
    except Exception as error:
        if is_disk_full(error):
            return "The server's disk is full. Free some space, then retry the job."
        if isinstance(error, (jobs.Lost, *UNAVAILABLE)):
            raise
        log.exception("Job %s failed", job.id)
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        return f"The server could not finish the job ({cause}). Check its log, then retry the job."
    return None
