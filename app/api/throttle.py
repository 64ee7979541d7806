"""Slows down the guessing of passwords."""

import time
from collections import OrderedDict
from collections.abc import Callable
from threading import BoundedSemaphore, Lock

from fastapi import HTTPException

WINDOW_SECONDS = 300
MOST_FAILURES = {"name": 5, "address": 30}
MOST_REMEMBERED = 10_000


class Throttle:
    """Counts recent failures. An attempt counts as one until it succeeds."""

    def __init__(self) -> None:
        self._failures: OrderedDict[tuple[str, str], list[float]] = OrderedDict()
        self._lock = Lock()
        # Hashing a password takes 32 MB.
        self._hashing = BoundedSemaphore(4)

    def attempt(self, keys: dict[str, str], check: Callable[[], str | None]) -> str | None:
        began = time.monotonic()
        with self._lock:
            recent = {
                key: [at for at in self._failures.get(key, ()) if at > began - WINDOW_SECONDS]
                for key in keys.items()
            }
            for (what, _), times in recent.items():
                if len(times) >= MOST_FAILURES[what]:
                    seconds = int(times[0] + WINDOW_SECONDS - began) + 1
                    detail = f"There have been too many attempts. Try again in {seconds} s."
                    raise HTTPException(429, detail, {"Retry-After": str(seconds)})
            self._failures.update({key: [*times, began] for key, times in recent.items()})
            while len(self._failures) > MOST_REMEMBERED:
                self._failures.popitem(last=False)
        with self._hashing:
            secret = check()
        with self._lock:
            for key in keys.items() if secret else ():
                self._failures[key] = [at for at in self._failures.get(key, ()) if at != began]
        return secret
