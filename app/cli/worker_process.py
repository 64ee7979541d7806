"""The worker is a program of its own, so that the API never loads its kernels and models."""

import os
import sys
from typing import NoReturn

from app.settings import ServerSettings


def become_worker(
    settings: ServerSettings, concurrency: int, queues: str = "all", lifeline: int | None = None
) -> NoReturn:
    """It stops when `lifeline` is closed."""
    # -P keeps a folder named `worker` or `core` in the current directory from being imported.
    command = [sys.executable, "-P", "-m", "worker", f"--concurrency={concurrency}"]
    command.append(f"--queues={'interactive,batch' if queues == 'all' else queues}")
    if lifeline is not None:
        os.set_inheritable(lifeline, True)
        command.append(f"--lifeline={lifeline}")
    environment = {**os.environ, "MELOGRAPH_DATA_DIR": str(settings.data_dir)}
    # Celery warns root users because of pickle, which is never accepted here.
    environment["PYTHONWARNINGS"] = "ignore:You're running the worker with superuser"
    os.execve(command[0], command, environment)
