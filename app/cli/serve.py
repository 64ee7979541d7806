from enum import StrEnum
from typing import Annotated

import typer

from app.cli.options import DataDir, open_store


class Queues(StrEnum):
    all = "all"
    interactive = "interactive"
    batch = "batch"


def serve(
    data_dir: DataDir = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(show_default="8000")] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            help="Jobs at a time. 0 leaves them to `melograph worker`.", show_default="2 to 4"
        ),
    ] = None,
) -> None:
    """Migrate the database, then run the API and a worker."""
    from app.cli.server import run_server

    run_server(open_store(data_dir=data_dir, host=host, port=port, workers=workers))


def worker(
    data_dir: DataDir = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Jobs at a time.")] = 1,
    queues: Annotated[Queues, typer.Option(help="The work to take.")] = Queues.all,
) -> None:
    """Run a Celery worker for a server that shares its data folder, database and broker."""
    from app.cli.worker_process import become_worker
    from app.store import blobs

    store = open_store(data_dir=data_dir)
    blobs.require_their_folder(store)
    store.disconnect()
    become_worker(store.settings, concurrency, queues)
