from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.datasets import repeated, wav
from benchmarks.servers import until
from core.synthesis import example
from tests.calls import refusal, start


@pytest.fixture(scope="module")
def slow():
    """librosa's tracker takes long enough to be caught in the act."""
    audio = repeated(example().sing(8000), 12)
    return {
        "audio": wav(audio),
        "settings": {"pitch": {"tracker": "librosa-pyin", "min_hz": 180, "max_hz": 450}},
    }


def until_tracking(client, job):
    return until(lambda: (state := client.get(job).json())["stage"] == "tracking pitch" and state)


def test_a_running_job_shows_progress_and_is_cancelled_and_retried(client, slow):
    job, recording = start(client, **slow)
    assert 0 < until_tracking(client, job)["progress"] < 1
    assert "Only a failed or cancelled" in refusal(client.post(f"{job}/retry"), 409)
    assert client.post(f"{job}/cancel").json()["state"] == "cancelled"
    assert "cancelled" in refusal(client.get(f"{recording}/elements"), 409)

    retried = client.post(f"{job}/retry?wait=200").json()
    assert (retried["state"], retried["attempts"]) == ("succeeded", 2)
    (analysis,) = client.get(f"{recording}/analyses").json()["items"]
    assert analysis["summary"]["vibrato_rate_hz"] == pytest.approx(5.5, rel=0.03)
    assert "already succeeded" in refusal(client.post(f"{job}/cancel"), 409)


def test_clients_that_wait_for_a_job_hold_up_no_other_read(client, slow):
    job, recording = start(client, **slow)
    until_tracking(client, job)
    with ThreadPoolExecutor(8) as threads:
        waiting = [threads.submit(client.get, f"{job}?wait=100") for _ in range(8)]
        for _ in range(5):
            assert client.get(recording).json()["job"]["state"] == "running"
        client.post(f"{job}/cancel")
    assert {one.result().json()["state"] for one in waiting} == {"cancelled"}
