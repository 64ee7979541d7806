"""Shows how far a command has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from core.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line a second."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress as Bar

        with Bar(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("starting", total=1)
            yield lambda stage, done: bar.update(task, description=stage, completed=done)
        return
    reported = time.monotonic()

    def log(stage: str, done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 1:
            reported = time.monotonic()
            print(f"{done:4.0%} {stage}", file=sys.stderr)

    yield log
