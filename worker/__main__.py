"""The worker, as `melograph worker` and `melograph serve` start it.

Each process is a Celery worker of its own. In Celery's pool, one that is killed while it waits for
a task keeps the lock that all of them need, and no task ever runs again.
"""

import argparse
import os
from functools import partial

from celery.signals import setup_logging, worker_shutting_down
from celery.worker import state

from app.logs import configure_logs
from app.processes import exit_on_signals, keep_running
from app.queue import WORK, create_celery
from app.settings import ServerSettings
from app.store import Store
from app.store.tables import QueueName
from core.warmup import warm_up
from worker.tasks import work


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--concurrency", type=int, required=True)
    parser.add_argument("--queues", required=True)
    parser.add_argument("--lifeline", type=int, action="append", default=[])
    arguments = parser.parse_args()
    settings = ServerSettings()
    configure_logs(settings)
    exit_on_signals()
    # Before the fork, so that every process starts with compiled code.
    warm_up()
    served = [arguments.queues] * arguments.concurrency
    if "," in arguments.queues:
        # One more is kept from batch work, so that nothing holds up a correction or a search.
        served.append("interactive")
    duties = [partial(_consume, settings, queues) for queues in served]
    keep_running(duties, until_closed=arguments.lifeline)


def _consume(settings: ServerSettings, queues: str) -> None:
    if "batch" in queues:
        # On a busy machine, requests go first.
        os.nice(15)
    store = Store(settings)
    celery = create_celery(store)
    # Without a receiver, Celery would replace our log format.
    setup_logging.connect(lambda **_: None, weak=False)
    # It announces its shutdown on standard output, whatever it is told.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    worker_shutting_down.connect(_exit_if_idle)

    @celery.task(name=WORK)
    def wake(queue: QueueName) -> None:
        work(store, queue)

    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery.worker_main(
        ["--quiet", "worker", "--pool=solo", "--concurrency=1", f"--queues={queues}", *alone]
    )


def _exit_if_idle(**_: object) -> None:
    """Celery would wait for seconds, for messages that the ledger can replace."""
    if not state.active_requests:
        os._exit(0)


if __name__ == "__main__":
    main()
