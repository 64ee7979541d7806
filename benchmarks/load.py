"""Two workers against one, and reads by 20 clients of 1,000 recordings during analysis."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.datasets import data_folder, repeated, singing, wav
from benchmarks.servers import Server, postgres, redis, until
from core.audio import Audio

RECORDINGS, CLIENTS, SECONDS = 1000, 20, 10
READS = ("", "/analysis", "/elements", "/notes", "/pitch")


def upload(server: Server, audio: Audio, count: int) -> list[str]:
    data = wav(audio)
    return [
        server.client.post(
            "/v1/recordings",
            files={"audio": data[:-4] + random.randbytes(4)},
            data={"batch": "true"},
        ).json()["id"]
        for _ in range(count)
    ]


def analyse_again(server: Server, ids: list[str]) -> list[str]:
    """With a new range each time, so that the pitch is tracked again. Gives the jobs."""
    jobs = []
    for one in ids:
        settings = {"settings": {"pitch": {"min_hz": random.uniform(55, 56)}}}
        answer = server.client.post(f"/v1/recordings/{one}/analyses", json=settings)
        jobs.append(answer.raise_for_status().json()["job"]["id"])
    return jobs


def throughput(song: Audio, workers: int) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), {"workers": workers}) as server,
    ):
        ids = upload(server, repeated(song, 6), 6)
        until(server.is_idle)
        # Timed on a second analysis, so that uploading takes no core from the workers.
        jobs = analyse_again(server, ids * 2)
        ended = [server.client.get(f"/v1/jobs/{job}?wait=300").json() for job in jobs[::-1]]
    assert {job["state"] for job in ended} == {"succeeded"}
    times = [
        datetime.fromisoformat(job[at]) for job in ended for at in ("created_at", "finished_at")
    ]
    return len(jobs) / (max(times) - min(times)).total_seconds()


def reads(server: Server, ids: list[str], pause: float) -> list[float]:
    times, end = [], time.monotonic() + SECONDS
    # The lightest client, because it shares the processor with the server.
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        while time.monotonic() < end:
            time.sleep(random.uniform(0, 2 * pause))
            began = time.perf_counter()
            path = f"/v1/recordings/{random.choice(ids)}{random.choice(READS)}"
            connection.request("GET", path, headers=dict(server.client.headers))
            answer = connection.getresponse()
            body = answer.read()
            assert answer.status == 200, body
            times.append(time.perf_counter() - began)
    return times


def under_load(server: Server, name: str, ids: list[str], long: list[str]) -> None:
    # Several runs without pauses, because they show every change in the machine's own speed.
    for pause in (0.5, 0.0, 0.0, 0.0):
        analyse_again(server, long * (10 if pause else 5))
        with ThreadPoolExecutor(CLIENTS) as clients:
            runs = [clients.submit(reads, server, ids, pause) for _ in range(CLIENTS)]
        times = [seconds for run in runs for seconds in run.result()]
        assert not server.is_idle()
        print(
            f"{name}, pauses of {pause} s: {len(times) / SECONDS:.0f} reads a second, 95% within "
            f"{1000 * np.percentile(times, 95):.0f} ms"
        )
        until(server.is_idle)


def main() -> None:
    data = data_folder(__doc__)
    song = singing(data, 180)
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root)
        with Server(folder, {}) as server:
            ids = upload(server, singing(data, 10, 16_000), RECORDINGS)
            long = upload(server, repeated(song, 6), 2)
            until(server.is_idle, 600)
            server.run("backup", folder / "backup").check_returncode()
            under_load(server, "Embedded", ids, long)
        broker, broker_url = redis(folder)
        with postgres() as (_, address), broker:
            urls = {"database_url": f"{address}/postgres", "broker_url": broker_url}
            server = Server(folder, urls | {"data_dir": str(folder / "lab")})
            server.run("restore", folder / "backup").check_returncode()
            with server:
                under_load(server, "Lab server", ids, long)
    print(f"Two workers against one: {throughput(song, 2) / throughput(song, 1):.2f} times")


if __name__ == "__main__":
    main()
