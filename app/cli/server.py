"""Runs the service, and greets a new user with an example and a command that works."""

import gc
import shlex
import signal
import socket
import sys
import tempfile
import time
from threading import Thread

import uvicorn

from app.api.application import create_app
from app.cli.supervisor import supervised_worker
from app.logs import configure_logs
from app.store import Store, example, jobs, passwords, users
from app.store.database import UNAVAILABLE
from core.errors import InputError


def run_server(store: Store) -> None:
    settings = store.settings
    configure_logs(settings)
    # Uploads are spooled there, and the system's folder may be small or in memory.
    tempfile.tempdir = str(store.files.scratch)
    store.files.remove_abandoned()
    listener = _listen(settings.host, settings.port)
    configured = settings.admin_token and settings.admin_token.get_secret_value()
    try:
        store.migrate()
    except UNAVAILABLE as error:
        raise InputError(
            f"The database is unavailable. Check MELOGRAPH_DATABASE_URL. {error}"
        ) from error
    with store.writing() as db:
        admin, is_first_start, generated = users.ensure_admin(db, configured or None)
        code = None if admin.password_hash else passwords.invite(db, admin)
    if generated:
        _say(f"Your token, which is shown only now:\n\n  {generated}\n")
    job = example.submit(store, admin) if is_first_start else None

    config = uvicorn.Config(
        create_app(store), log_config=None, access_log=False, timeout_graceful_shutdown=3
    )
    token = generated or ("$MELOGRAPH_ADMIN_TOKEN" if configured else "$TOKEN")
    Thread(target=_greet, args=[store, token, code, job and job.id], daemon=True).start()
    # uvicorn passes a signal on once it has stopped. Exiting lets the worker be stopped too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    # What is loaded by now stays. Searching it for garbage would stall every request.
    gc.freeze()
    with supervised_worker(settings):
        uvicorn.Server(config).run([listener])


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


def _greet(store: Store, token: str, code: str | None, example_job: str | None) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(store.settings.host, store.settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{store.settings.port}"
    _say(f"Melograph is at {address}, and its API is described at {address}/docs")
    if code:
        _say("\nTo use it in a browser, set the password of `admin` here. The link works once:\n")
        _say(f"  {address}/#/invitation/{code}\n")
    if example_job and store.settings.workers:
        _say("Analysing an example. The first run compiles the tracker, which takes a while.")
        _say(_outcome(store, example_job))
    audio = shlex.quote(f"audio=@{example.audio_file(store)}")
    url = f"{address}/v1/recordings?wait=60"
    _say(f'\nTry:\n\n  curl -H "Authorization: Bearer {token}" -F {audio} "{url}"\n')
    if token == "$TOKEN":
        _say("`melograph token` makes a new token.")


def _outcome(store: Store, job_id: str) -> str:
    while True:
        with store.reading() as db:
            if jobs.has_ended(db, job_id):
                return example.describe(db, job_id)
        time.sleep(0.1)


def _say(text: str) -> None:
    print(text, flush=True)
