"""Real servers on loopback, for the benchmarks and the tests."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psycopg

MELOGRAPH = str(Path(sys.executable).with_name("melograph"))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def until(condition: Callable[[], Any], seconds: float = 120) -> Any:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError, psycopg.OperationalError, ConnectionError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"Still waiting after {seconds} s.")


def _children(pid: int, command: str = ".") -> list[int]:
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", command], capture_output=True, text=True)
    return list(map(int, found.stdout.split()))


def peak_megabytes(pids: list[int]) -> int:
    """Of the largest of these processes, so far."""
    reports = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", reports))) >> 10


class Process:
    """A command in a process group of its own, so that all of it can be killed."""

    def __init__(self, command: list[str], log: Path, **options: Any) -> None:
        self.command, self.log, self.options = command, log, options

    def start(self) -> Self:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        return self

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()


class Server(Process):
    """`melograph serve`, with an HTTP client for its admin. Settings are its variables' names."""

    def __init__(
        self, folder: Path, settings: Mapping[str, object], executable: str = MELOGRAPH
    ) -> None:
        self.data_dir, self.port = folder / "data", free_port()
        chosen = {"admin_token": "test-token", "data_dir": self.data_dir, **settings}
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("MELOGRAPH_")}
        self.environment |= {
            f"MELOGRAPH_{key.upper()}": str(value) for key, value in chosen.items()
        }
        command = [executable, "serve", "--port", str(self.port)]
        super().__init__(command, folder / "server.log", env=self.environment, cwd=folder)
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = self.client_for(str(chosen["admin_token"]))

    def client_for(self, token: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=1000, trust_env=False)

    def start(self) -> Self:
        super().start()
        until(lambda: self.process.poll() is not None or self.client.get("/healthz").is_success)
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        return self

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        """A command such as `backup`, with the server's settings."""
        command = [self.command[0], *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def all(self, path: str, **query: str) -> list[dict[str, Any]]:
        return (
            self.client.get(path, params={"limit": 10_000, **query})
            .raise_for_status()
            .json()["items"]
        )

    def job(self, path: str, **request: Any) -> Any:
        """The answer to a call that starts a job, once the job has succeeded."""
        answer = self.client.post(path, params={"wait": 900}, **request).raise_for_status().json()
        assert answer["job"]["state"] == "succeeded", answer["job"]
        return answer

    def is_idle(self) -> bool:
        waiting = (f"/v1/jobs?state={state}&limit=1" for state in ("queued", "running"))
        return not any(self.client.get(url).json()["items"] for url in waiting)

    def api(self) -> list[int]:
        """The ids of the processes that answer requests."""
        return _children(self.process.pid, " serve ")

    def pool(self) -> list[int]:
        """The ids of the processes that run jobs."""
        return [pid for worker in _children(self.process.pid) for pid in _children(worker)]

    def cpu_seconds(self) -> float:
        """So far, of the API and the processes that run jobs."""
        stats = (Path(f"/proc/{pid}/stat").read_text() for pid in (*self.api(), *self.pool()))
        ticks = sum(int(field) for stat in stats for field in stat.split()[13:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def worker(self) -> Process:
        return Process(
            [MELOGRAPH, "worker"], self.log.with_name("worker.log"), env=self.environment
        )


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


@contextmanager
def postgres() -> Iterator[tuple[Process, str]]:
    """A new cluster, and its address without a database's name."""
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        cluster, port = f"{folder}/cluster", free_port()
        create = [postgres_program("initdb"), "-D", cluster, "--username=melograph", "--no-sync"]
        create += ["--auth=trust", "--encoding=UTF8"]
        subprocess.run(create, check=True, capture_output=True, user=user, cwd=folder)
        command = [postgres_program("postgres"), "-D", cluster, "-k", folder]
        command += ["-h", "127.0.0.1", "-p", str(port)]
        with Process(command, Path(folder, "log"), user=user, cwd=folder) as server:
            address = f"postgresql://melograph@127.0.0.1:{port}"
            until(lambda: psycopg.connect(f"{address}/postgres")).close()
            try:
                yield server, address
            finally:
                crash_postgres(server)


def crash_postgres(server: Process) -> None:
    """Its children leave the process group, so it must end them itself. It saves nothing."""
    server.process.send_signal(signal.SIGQUIT)
    server.process.wait()


def redis(folder: Path) -> tuple[Process, str]:
    """A server that keeps nothing, not yet started, and its address."""
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return Process(command, folder / "redis.log", cwd=folder), f"redis://127.0.0.1:{port}/0"
