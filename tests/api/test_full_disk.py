"""The data folder is a small file system of the server's own, which is filled to the last byte."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.servers import MELOGRAPH, Server, until
from tests.api.test_jobs import start
from tests.files import analysed, example_wav, items, ok, refusal, upload

PRIVATE = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
MOUNT = 'mount -t tmpfs -o size=160m tmpfs "$0" && exec "$@"'


@pytest.fixture
def cramped(own_backing, tmp_path):
    server = Server(tmp_path, {**own_backing[0], "workers": 1, "lease_seconds": 1.5})
    server.data_dir.mkdir()
    inside = [*PRIVATE, MOUNT, str(server.data_dir)]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"]).returncode:
        pytest.skip("This system gives a process no file system of its own.")
    server.command = inside + server.command
    with server:
        yield server


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))


def test_a_full_disk_is_named_and_costs_nothing_that_was_accepted(cramped):
    client, pid = cramped.client, cramped.process.pid
    earlier, _ = analysed(client, audio=example_wav())
    until(cramped.is_idle)
    notes, workers = items(client, f"{earlier}/notes"), cramped.pool()
    for worker in workers:
        os.kill(worker, signal.SIGSTOP)
    job, recording = start(client, audio=example_wav()[:-2] + b"\1\2")
    before = [one["id"] for one in items(client, "/v1/recordings")]
    filler = Path(f"/proc/{pid}/root{cramped.data_dir}/filler")
    fill(filler)
    for worker in workers:
        os.kill(worker, signal.SIGCONT)

    assert "disk is full" in refusal(upload(client, audio=example_wav()[:-2] + b"\3\4"), 507)
    assert "disk" in refusal(client.get("/readyz"), 503)
    assert items(client, f"{earlier}/notes") == notes
    for path in ("playback.wav", "figure.png"):
        assert "disk is full" in refusal(client.get(f"{earlier}/{path}"), 507)
    renamed = client.patch(earlier, json={"metadata": {"remark": "long " * 10_000}})
    assert renamed.is_success or "disk is full" in refusal(renamed, 507)
    # The embedded database cannot even note a failure, so there the job waits.
    assert ok(client.get(f"{job}?wait=2"))["state"] != "succeeded"

    filler.unlink()
    if (ended := ok(client.get(f"{job}?wait=60")))["state"] == "failed":
        assert "disk is full" in ended["error"]
        ok(client.post(f"{job}/retry"))
    assert ok(client.get(f"{job}?wait=60"))["state"] == "succeeded"
    assert len(items(client, f"{recording}/analyses")) == 1
    assert [one["id"] for one in items(client, "/v1/recordings")] == before
    assert len(client.get(f"{earlier}/playback.wav").content) == len(example_wav())
    enter = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]
    subprocess.run([*enter, MELOGRAPH, "check"], env=cramped.environment, check=True)
