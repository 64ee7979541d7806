"""Forks processes and keeps them running. The parent must have no threads or open connections."""

import gc
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Sequence
from math import inf, prod
from mmap import mmap
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread

import numpy as np

from core.units import Floats

STOPS = (signal.SIGTERM, signal.SIGINT)
Duty = Callable[[], object]

log = logging.getLogger(__name__)


class SharedTable:
    """Numbers that forked processes share. Each writes only its own part, so none needs a lock."""

    place = 0
    """Of this process, among those that `keep_running` keeps."""

    def __init__(self, processes: int, *shape: int) -> None:
        memory = mmap(-1, 8 * processes * prod(shape))
        self.all: Floats = np.ndarray((processes, *shape), np.float64, memory)

    @property
    def own(self) -> Floats:
        return self.all[SharedTable.place]


def exit_on_signals() -> None:
    """At once, and quietly. An exception could be swallowed by whatever the signal interrupts."""
    for number in STOPS:
        signal.signal(number, lambda *_: os._exit(0))


def _note_signals() -> list[int]:
    """Gives the list that they are added to. A second Ctrl+C exits, as any does in a child."""
    noted: list[int] = []
    parent = os.getpid()

    def note(number: int, _: object) -> None:
        if os.getpid() != parent or (noted and number == signal.SIGINT):
            os._exit(0)
        noted.append(number)

    for number in STOPS:
        signal.signal(number, note)
    return noted


def keep_running(
    duties: Sequence[Duty], *, until_closed: Sequence[int] = (), grace: float = inf
) -> None:
    """One process for each duty, until a signal. They then get `grace` seconds to finish."""
    signals = _note_signals()
    # What is loaded by now stays. Searching it for garbage would copy it, and stall the work.
    gc.freeze()
    processes = [fork(duty, place) for place, duty in enumerate(duties)]
    try:
        while not (wait(until_closed, 0.2) or signals):
            # Asking also reaps any child that was forked for a single task.
            alive = multiprocessing.active_children()
            for place, process in enumerate(processes):
                if process not in alive:
                    log.warning("A process ended with status %s. Replacing it.", process.exitcode)
                    processes[place] = fork(duties[place], place)
    finally:
        _stop(processes, time.monotonic() + grace)


def _stop(processes: Sequence[BaseProcess], deadline: float) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        # `join` would ignore its timeout for a process that has become another program.
        while process.is_alive() and time.monotonic() < deadline:
            time.sleep(0.02)
        process.kill()


def fork(duty: Duty, place: int = 0) -> BaseProcess:
    def run() -> None:
        SharedTable.place = place
        Thread(target=_exit_with_parent, daemon=True).start()
        duty()

    process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    process.start()
    return process


def lifeline() -> int:
    """In a forked process, a pipe that closes when the parent dies, even by SIGKILL."""
    parent = multiprocessing.parent_process()
    assert parent
    return parent.sentinel


def _exit_with_parent() -> None:
    wait([lifeline()])
    os._exit(1)
