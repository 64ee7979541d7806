"""The worker, as `melograph worker` and `melograph serve` start it.

Each process is a Celery worker of its own. In Celery's pool, one that is killed while it waits for
a task keeps the lock that all of them need, and no task ever runs again.
"""

import argparse
import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]
from celery.signals import setup_logging

from app.logs import configure_logs
from app.queue import WORK, create_celery
from app.settings import ServerSettings
from app.store import Store
from app.store.tables import QueueName
from core.warmup import warm_up
from worker.tasks import work

STOPS = (signal.SIGTERM, signal.SIGINT)

log = logging.getLogger("worker")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--concurrency", type=int, required=True)
    parser.add_argument("--queues", required=True)
    parser.add_argument("--supervised", action="store_true")
    arguments = parser.parse_args()
    settings = ServerSettings()
    configure_logs(settings)
    for stop in STOPS:
        signal.signal(stop, _stop)
    # Before the fork, so that every process starts with compiled code.
    warm_up()
    gc.freeze()

    # One more is kept from batch work, so that nothing holds up a correction or a search.
    duties = [arguments.queues] * arguments.concurrency + ["interactive"] * (
        "," in arguments.queues
    )
    processes = [_start(settings, queues) for queues in duties]
    # The supervisor holds our standard input open for as long as it lives.
    lifeline = [sys.stdin.fileno()] * arguments.supervised
    while not set(lifeline) & set(wait([*lifeline, *(one.sentinel for one in processes)])):
        time.sleep(0.2)
        for place, process in enumerate(processes):
            if not process.is_alive():
                log.warning("A process ended with status %s. Starting another.", process.exitcode)
                processes[place] = _start(settings, duties[place])


def _stop(*_: object) -> None:
    """Running jobs are waited for, unless a second signal comes. They then run again later."""
    for stop in STOPS:
        signal.signal(stop, signal.SIG_DFL)
    sys.exit(0)


def _start(settings: ServerSettings, queues: str) -> BaseProcess:
    """When we exit, a daemon is asked to stop after its job, and is waited for."""
    process = multiprocessing.get_context("fork").Process(
        target=_consume, args=[settings, queues], daemon=True
    )
    process.start()
    return process


def _consume(settings: ServerSettings, queues: str) -> None:
    set_pdeathsig("SIGKILL")
    if "batch" in queues:
        # On a busy machine, requests go first.
        os.nice(15)
    store = Store(settings)
    celery = create_celery(store)
    # Without a receiver, Celery would replace our log format.
    setup_logging.connect(lambda **_: None, weak=False)

    @celery.task(name=WORK)
    def wake(queue: QueueName) -> None:
        work(store, queue)

    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery.worker_main(
        ["--quiet", "worker", "--pool=solo", "--concurrency=1", f"--queues={queues}", *alone]
    )


if __name__ == "__main__":
    main()
