"""Celery as a doorbell. A message says only that a queue has work; the ledger says which."""

import logging
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from threading import Event
from typing import Any

from celery import Celery
from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from app.store import Store, jobs
from app.store.database import UNAVAILABLE
from app.store.tables import QueueName

WORK = "melograph.work"
SWEEP_SECONDS = 2.0
MOST_WAKES = 16

log = logging.getLogger(__name__)


class FolderChannel(filesystem.Channel):
    # Without fanout, kombu keeps no routing files that a crash could leave half-written.
    supports_fanout = False

    def _put(self, queue: str, payload: Any, **_: Any) -> None:  # type: ignore[override]
        """kombu writes a message in place, where a worker can find it still empty."""
        name = f"{time.time_ns()}_{uuid.uuid4()}"
        draft = Path(self.data_folder_out, name)
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_name(f"{name}.{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        """kombu moves a message before reading it, and two workers can both move one."""
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            with suppress(FileNotFoundError):
                text = path.read_text()
                path.unlink()
                return loads(text)
        raise Empty


class FolderTransport(filesystem.Transport):
    Channel = FolderChannel


def create_celery(store: Store) -> Celery:
    celery = Celery("melograph", set_as_current=False)
    celery.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        # Together, these keep a busy worker from hoarding messages.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
    )
    if url := store.settings.broker_url:
        celery.conf["broker_url"] = url.get_secret_value()
        celery.conf.broker_transport_options = {
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "max_retries": 0,
        }
    else:
        folder = str(store.files.queue)
        celery.conf["broker_url"] = "filesystem://localhost"
        celery.conf.broker_transport = f"{__name__}:FolderTransport"
        celery.conf.broker_transport_options = {
            "data_folder_in": folder,
            "data_folder_out": folder,
            "polling_interval": 0.02,
        }
    return celery


class Dispatcher:
    def __init__(self, store: Store) -> None:
        self._store, self._celery = store, create_celery(store)

    def wake(self, queue: QueueName) -> None:
        """Call this after the commit. If the broker is down, a later sweep makes up for it."""
        try:
            self._celery.send_task(WORK, [queue], queue=queue)
        except Exception as error:
            log.warning("The broker took no message (%s). The job waits in the ledger.", error)

    def is_reachable(self) -> bool:
        try:
            self._messages("interactive")
        except Exception:
            return False
        return True

    def _messages(self, queue: QueueName) -> int:
        with self._celery.connection_for_write() as connection:
            channel: Any = connection.default_channel
            return int(channel.queue_declare(queue).message_count)

    def sweep_until(self, stop: Event) -> None:
        while True:
            self._store.files.remove_abandoned()
            try:
                self._sweep()
            except UNAVAILABLE as error:
                log.warning("The database is unavailable: %s", error)
            except Exception as error:
                log.warning("The broker is unavailable: %s", error)
            if stop.wait(SWEEP_SECONDS):
                return

    def _sweep(self) -> None:
        """Recover the jobs of dead workers, and replace messages that were lost."""
        with self._store.reading() as db:
            has_expired, backlog = jobs.has_expired(db), jobs.backlog(db)
        if has_expired:
            with self._store.writing() as db:
                jobs.recover_expired(db)
                backlog = jobs.backlog(db)
        for queue, count in backlog.items():
            for _ in range(min(count, MOST_WAKES) - self._messages(queue)):
                self.wake(queue)
