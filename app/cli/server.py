"""Runs the service: several processes for the API, and a worker."""

import socket
import tempfile
from functools import partial

import uvicorn

from app.api.application import create_app
from app.cli.greeting import greet, say
from app.cli.worker_process import become_worker
from app.logs import configure_logs
from app.processes import Duty, exit_on_signals, fork, keep_running, lifeline
from app.store import Store, blobs, example, passwords, users
from core.errors import InputError


def run_server(store: Store) -> None:
    settings = store.settings
    configure_logs(settings)
    # Uploads are spooled there, and the system's folder may be small or in memory.
    tempfile.tempdir = str(store.files.scratch)
    listener = _listen(settings.host, settings.port)
    configured = settings.admin_token and settings.admin_token.get_secret_value()
    store.migrate()
    blobs.require_their_folder(store)
    with store.writing() as db:
        admin, is_first_start, generated = users.ensure_admin(db, configured or None)
        code = None if admin.password_hash else passwords.invite(db, admin)
    if generated:
        say(f"Your token, which is shown only now:\n\n  {generated}\n")
    job = example.submit(store, admin) if is_first_start else None
    token = generated or ("$MELOGRAPH_ADMIN_TOKEN" if configured else "$TOKEN")

    config = uvicorn.Config(
        create_app(store), log_config=None, access_log=False, timeout_graceful_shutdown=3
    )
    duties: list[Duty] = [lambda: uvicorn.Server(config).run([listener])] * settings.api_processes
    if settings.workers:
        duties.append(lambda: become_worker(settings, settings.workers, lifeline=lifeline()))
    store.disconnect()
    exit_on_signals()
    fork(partial(greet, store, token, code, job.id if job else None))
    # A job that takes longer stays in the ledger, and runs again after the next start.
    keep_running(duties, grace=5)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from error
    # asyncio sets this only on sockets that it made, and without it answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
