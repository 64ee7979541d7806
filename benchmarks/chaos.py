"""200 uploads while processes are killed at random, in both set-ups. Each must end exactly once."""

import os
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.datasets import repeated, wav
from benchmarks.servers import Process, Server, crash_postgres, postgres, redis, until
from core.synthesis import example

JOBS, KILLS = 200, 10


def send(server: Server, number: int) -> None:
    """As a careful client does: again and again with one key, until it is accepted."""
    audio = repeated(example().sing(16_000, seed=number), 12)
    files, key = {"audio": wav(audio)}, {"Idempotency-Key": str(number)}
    until(lambda: server.client.post("/v1/recordings", files=files, headers=key).is_success)


def strike(server: Server, victim: str, others: dict[str, Process]) -> None:
    if victim == "job":
        for pid in server.pool():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return
    process = others.get(victim, server)
    (crash_postgres if victim == "postgresql" else Process.kill)(process)
    process.start()
    until(lambda: server.client.get("/readyz").is_success)


def survive(folder: Path, urls: dict[str, str], others: dict[str, Process]) -> None:
    chance, kills = random.Random(0), Counter[str]()
    with Server(folder, urls) as server, ThreadPoolExecutor(1) as client:
        sent = [client.submit(send, server, number) for number in range(JOBS)]
        for _ in range(KILLS):
            until(
                lambda: (
                    server.all("/v1/jobs", state="running")
                    or (sent[-1].done() and server.is_idle())
                )
            )
            time.sleep(chance.uniform(0, 1))
            victim = chance.choice(["job", "job", "service", *others])
            strike(server, victim, others)
            kills[victim] += 1
        for one in sent:
            one.result()
        recovered = time.monotonic()
        until(server.is_idle, 300)
        seconds, jobs = time.monotonic() - recovered, server.all("/v1/jobs")
        analyses = Counter(
            len(server.all(f"/v1/recordings/{one['id']}/analyses"))
            for one in server.all("/v1/recordings")
        )
        print(f"Kills: {dict(kills)}. Everything had ended {seconds:.0f} s after the last.")
        print(f"  Jobs, with the example's: {dict(Counter(job['state'] for job in jobs))}")
        print(f"  Run more than once: {sum(job['attempts'] > 1 for job in jobs)}")
        print(f"  Recordings by their number of analyses: {dict(analyses)}")
        audit = server.run("check")
        print(f"  {audit.stdout}{audit.stderr}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        survive(Path(folder), {}, {})
    with tempfile.TemporaryDirectory() as folder, postgres() as (database, address):
        broker, broker_url = redis(Path(folder))
        with broker:
            urls = {"database_url": f"{address}/postgres", "broker_url": broker_url}
            survive(Path(folder), urls, {"redis": broker, "postgresql": database})


if __name__ == "__main__":
    main()
