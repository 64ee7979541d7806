"""Greets a new user with an example and a command that works."""

import shlex
import time

from app.store import Store, example, jobs


def greet(store: Store, token: str, code: str | None, example_job: str | None) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(store.settings.host, store.settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{store.settings.port}"
    say(f"Melograph is at {address}, and its API is described at {address}/docs")
    if code:
        say("\nTo use it in a browser, set the password of `admin` here. The link works once:\n")
        say(f"  {address}/#/invitation/{code}\n")
    if example_job and store.settings.workers:
        say("Analysing an example. The first run compiles the tracker, which takes a while.")
        say(_outcome(store, example_job))
    audio = shlex.quote(f"audio=@{example.audio_file(store)}")
    url = f"{address}/v1/recordings?wait=60"
    say(f'\nTry:\n\n  curl -H "Authorization: Bearer {token}" -F {audio} "{url}"\n')
    if token == "$TOKEN":
        say("`melograph token` makes a new token.")


def _outcome(store: Store, job_id: str) -> str:
    while True:
        with store.reading() as db:
            if jobs.has_ended(db, job_id):
                return example.describe(db, job_id)
        time.sleep(0.1)


def say(text: str) -> None:
    print(text, flush=True)
