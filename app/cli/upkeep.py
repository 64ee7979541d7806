"""Commands that run on the server, against its data folder and database."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import DataDir, open_store


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder.")], data_dir: DataDir = None
) -> None:
    """Copy the database and the uploads as they are at one moment, even while serving."""
    from app.store import backups

    # An exception, unlike the default, lets the unfinished copy be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    backups.back_up(open_store(data_dir=data_dir), folder)
    print(f"The backup is in {folder}.")


def restore(
    folder: Annotated[Path, typer.Argument(help="A backup.")], data_dir: DataDir = None
) -> None:
    """Fill an empty database, SQLite or PostgreSQL, and its data folder from a backup."""
    from app.store import backups

    backups.restore(open_store(data_dir=data_dir), folder)
    print(f"Restored from {folder}.")


def check(data_dir: DataDir = None) -> None:
    """Audit the database and the uploads. The status is 1 if anything is damaged."""
    from app.store import audit

    if faults := list(audit.faults(open_store(data_dir=data_dir))):
        sys.exit("\n".join(faults))
    print("Everything is whole.")


def token(data_dir: DataDir = None) -> None:
    """Print a new token for the admin. Run this on the server."""
    from app.store import users

    store = open_store(data_dir=data_dir)
    store.require_current()
    with store.writing() as db:
        admin, _, generated = users.ensure_admin(db, None)
        secret = generated or users.create_token(db, admin, "command line")[1]
    print(secret)
