"""Real processes are killed here. Each test ends with an audit of what was kept."""

import json
import os
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from app.queue import Dispatcher
from app.settings import ServerSettings
from app.store import Store, audit
from benchmarks.datasets import repeated, wav
from benchmarks.servers import Server, crash_postgres, until
from core.synthesis import example
from tests.calls import analysed, items, ok, refusal, start, upload
from tests.conftest import backing
from tests.files import example_wav


@pytest.fixture(scope="module")
def fragile(request, mode, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    for urls, redis in backing(request, mode, folder):
        with Server(
            folder, {**urls, "workers": 1, "lease_seconds": 1.5, "log_level": "info"}
        ) as server:
            server.redis = redis
            server.store = Store(ServerSettings(data_dir=server.data_dir, **urls))
            analysed(server.client, audio=example_wav())
            yield server


@pytest.fixture
def service(fragile):
    yield fragile
    assert list(audit.faults(fragile.store)) == []


@pytest.fixture(scope="module")
def long():
    """Long enough to be caught in the act."""
    audio = repeated(example().sing(8000), 50)
    return {"audio": wav(audio), "settings": {"pitch": {"tracker": "melody"}}, "batch": "true"}


def state_of(job):
    return job["state"], job["attempts"]


def until_running(client, job, attempt=1):
    until(lambda: state_of(ok(client.get(job))) == ("running", attempt))


def ending(client, job):
    return state_of(ok(client.get(f"{job}?wait=60")))


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return bool(Path(f"/proc/{pid}/cmdline").read_text())
    return False


def test_jobs_survive_the_death_of_the_whole_service(service, long):
    client = service.client
    running, recording = start(client, **long)
    until_running(client, running)
    queued, _ = start(client, audio=example_wav(), batch="true")
    before = len(items(client, "/v1/recordings"))
    with socket.create_connection(("127.0.0.1", service.port)) as unfinished:
        unfinished.sendall(
            b"POST /v1/recordings HTTP/1.1\r\nHost: lab\r\nAuthorization: Bearer test-token\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n"
            b"Content-Length: 9000000\r\n\r\n--b\r\n"
            b'Content-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'
            + long["audio"][:2_000_000]
        )
        service.kill()
    # The broker forgets everything too.
    if service.redis:
        service.redis.kill()
        service.redis.start()
    for message in service.data_dir.glob("queue/*"):
        message.unlink()
    service.start()
    assert [ending(client, job) for job in (running, queued)] == [
        ("succeeded", 2),
        ("succeeded", 1),
    ]
    assert len(items(client, f"{recording}/analyses")) == 1
    assert len(items(client, "/v1/recordings")) == before


def test_a_job_that_kills_its_worker_every_time_fails_and_others_go_on(service, long):
    job, recording = start(service.client, **long)
    for attempt in (1, 2, 3):
        until_running(service.client, job, attempt)
        for pid in service.pool():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    assert ending(service.client, job) == ("failed", 3)
    assert "stopped 3 times" in ok(service.client.get(job))["error"]
    assert items(service.client, f"{recording}/analyses") == []
    analysed(service.client, audio=example_wav())


def test_batch_work_holds_up_nobody_and_a_deletion_frees_its_files(service, long):
    client = service.client
    own = long | {"audio": long["audio"][:-2] + b"\1\2"}
    (first, one), (second, other) = start(client, **own), start(client, **own)
    until_running(client, first)
    analysed(client, audio=example_wav())
    assert ok(client.get(second))["state"] == "queued"
    digest = ok(client.get(one))["audio"]["sha256"]
    for recording in (other, one):
        ok(client.delete(recording))
    analysed(client, audio=example_wav(), batch="true")
    assert list(service.data_dir.rglob(f"{digest}*")) == []


def test_repeated_messages_and_uploads_make_one_result(service):
    def send(name):
        files, key = {"audio": (f"{name}.wav", example_wav())}, {"Idempotency-Key": "take 1"}
        return service.client.post(
            "/v1/recordings?wait=60", files=files, data={"name": name}, headers=key
        )

    with ThreadPoolExecutor() as threads:
        answers = threads.map(send, ["once"] * 4)
        for _ in range(5):
            Dispatcher(service.store).wake("interactive")
    (recording,) = items(service.client, "/v1/recordings", name="once")
    assert {(ok(one)["id"], ok(one)["job"]["attempts"]) for one in answers} == {
        (recording["id"], 1)
    }
    assert len(items(service.client, f"/v1/recordings/{recording['id']}/analyses")) == 1
    assert "different upload" in refusal(send("other"), 409)


def test_an_upload_that_the_disk_refuses_stores_nothing(service, long):
    def limit_files(size):
        for pid in service.api():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    before = items(service.client, "/v1/recordings")
    limit_files(2 << 20)
    try:
        assert "disk is full" in refusal(upload(service.client, **long), 507)
    finally:
        limit_files(resource.RLIM_INFINITY)
    assert items(service.client, "/v1/recordings") == before
    analysed(service.client, audio=example_wav())


def test_the_api_processes_count_as_one_and_are_replaced(service):
    def answered_by(pid, call):
        (other,) = set(service.api()) - {pid}
        os.kill(other, signal.SIGSTOP)
        try:
            with service.client_for("test-token") as client:
                return call(client)
        finally:
            os.kill(other, signal.SIGCONT)

    def guess(client):
        body = {"name": "nobody", "password": "a guess"}
        return client.post("/auth/session", json=body, headers={"X-Melograph": "1"}).status_code

    # The greeting has a process of its own, until the example is done.
    until(lambda: service.is_idle() and len(service.api()) == 2)
    first = service.api()
    assert [answered_by(pid, guess) for pid in first * 3] == [401] * 5 + [429]
    for pid in first:
        os.kill(pid, signal.SIGKILL)
    until(lambda: service.client.get("/healthz").is_success and len(service.api()) == 2)
    assert set(service.api()).isdisjoint(first)
    metrics = service.client.get("/v1/metrics").text
    assert 'melograph_request_seconds_count{operation="sign_in",status="401"} 5.0' in metrics


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(service, stop):
    everyone = service.api() + until(service.pool)
    service.process.send_signal(stop)
    try:
        until(lambda: not any(map(is_running, everyone)), 10)
        assert service.process.wait(10) == (0 if stop == signal.SIGTERM else -stop)
    finally:
        service.kill()
        service.start()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_group_ends_it_without_a_word(service, stop):
    analysed(service.client, audio=example_wav())
    said = service.log.stat().st_size
    os.killpg(service.process.pid, stop)
    try:
        assert service.process.wait(10) == 0
        lines = service.log.read_bytes()[said:].splitlines()
        assert [line for line in lines if b'"level": "INFO"' not in line] == []
    finally:
        service.kill()
        service.start()


def test_logs_and_metrics_describe_the_work_and_hold_no_secret(service):
    url, body = analysed(service.client, audio=example_wav())
    metrics = service.client.get("/v1/metrics").text
    assert 'melograph_jobs{kind="analysis",queue="interactive",state="succeeded"}' in metrics
    assert 'melograph_request_seconds_count{operation="upload_recording",status="201"}' in metrics
    ok(service.client.post("/v1/users", json={"name": "guest"}))
    token = ok(service.client.post("/v1/tokens", json={"user": "guest"}))["token"]
    refusal(service.client_for(token).get("/v1/metrics"), 403)
    refusal(service.client_for(token).get(url), 404)
    log = until(lambda: body["job"]["id"] in (text := service.log.read_text()) and text)
    entries = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [one["state"] for one in entries if one.get("job") == body["job"]["id"]] == ["succeeded"]
    assert token not in log
    assert "test-token" not in log


def test_work_goes_on_after_redis_and_postgresql_restart(request, service, long):
    client = service.client
    assert client.get("/readyz").status_code == 200
    if not service.redis:
        pytest.skip("The embedded set-up has neither.")
    service.redis.kill()
    assert "broker" in refusal(client.get("/readyz"), 503)
    job, _ = start(client, audio=example_wav())
    service.redis.start()
    assert ending(client, job) == ("succeeded", 1)

    job, recording = start(client, **long)
    until_running(client, job)
    postgres, _ = request.getfixturevalue("cluster")
    crash_postgres(postgres)
    try:
        assert "database" in refusal(upload(client, audio=example_wav()), 503)
    finally:
        postgres.start()
    until(lambda: client.get("/readyz").is_success)
    assert ending(client, job)[0] == "succeeded"
    assert len(items(client, f"{recording}/analyses")) == 1
