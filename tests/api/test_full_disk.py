"""A server gets a small file system of its own, which is filled to the last byte."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from benchmarks.servers import MELOGRAPH, Process, Server, free_port, postgres_program, until
from tests.calls import analysed, items, ok, refusal, start, upload
from tests.files import example_wav

PRIVATE = ["unshare", "--user", "--map-root-user", "--mount", "--ipc", "sh", "-c"]
MOUNT = 'mount -t tmpfs -o size=160m tmpfs "$0" && exec "$@"'
# As under compose, it is started again whenever it gives up.
POSTGRES = """"$0" -D "$2" --username=melograph --auth=trust --encoding=UTF8 --no-sync
while true; do "$1" -D "$2" -p "$3" -h 127.0.0.1 -k "" -c dynamic_shared_memory_type=mmap; done"""


def on_small_disk(folder):
    """What to put before a command."""
    folder.mkdir()
    inside = [*PRIVATE, MOUNT, str(folder)]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"]).returncode:
        pytest.skip("This system gives a process no file system of its own.")
    return inside


@pytest.fixture
def cramped(own_backing, tmp_path):
    server = Server(tmp_path, {**own_backing[0], "workers": 1, "lease_seconds": 1.5})
    server.command = on_small_disk(server.data_dir) + server.command
    with server:
        yield server


@pytest.fixture
def cramped_database(cluster, tmp_path):
    """Its address, and a path on its disk."""
    disk, port = tmp_path / "disk", free_port()
    unprivileged = ["unshare", "--user", "--map-user=nobody", "sh", "-c", POSTGRES]
    programs = map(postgres_program, ("initdb", "postgres"))
    command = [*on_small_disk(disk), *unprivileged, *programs, f"{disk}/cluster", str(port)]
    url = f"postgresql://melograph@127.0.0.1:{port}/postgres"
    with Process(command, tmp_path / "postgres.log", cwd=tmp_path) as running:
        until(lambda: psycopg.connect(url)).close()
        yield url, Path(f"/proc/{running.process.pid}/root{disk}/filler")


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


def test_a_full_database_refuses_uploads_and_loses_none(cramped_database, tmp_path):
    url, filler = cramped_database
    with Server(tmp_path, {"database_url": url, "workers": 1, "lease_seconds": 1.5}) as server:
        client, accepted = server.client, []
        until(server.is_idle)
        before = len(items(client, "/v1/recordings"))
        fill(filler)
        while (answer := upload(client, wait=0, audio=example_wav(), name="x" * 200)).is_success:
            accepted.append(answer.json())
            assert len(accepted) < 200
        assert answer.status_code in (503, 507), answer.text
        # Time for the worker to meet the full disk too.
        time.sleep(2)

        filler.unlink()
        until(lambda: client.get("/readyz").is_success and server.is_idle())
        assert len(items(client, "/v1/recordings", limit=1000)) == before + len(accepted)
        for one in accepted:
            job = ok(client.get(f"/v1/jobs/{one['job']['id']}"))
            if job["state"] == "failed":
                assert "disk is full" in job["error"]
                ok(client.post(f"/v1/jobs/{job['id']}/retry?wait=60"))
            assert len(items(client, f"/v1/recordings/{one['id']}/analyses")) == 1
        assert server.run("check").returncode == 0
