import socket

import pytest

from benchmarks.datasets import wav
from benchmarks.servers import Server
from core.synthesis import example
from tests.calls import refusal, upload
from tests.files import example_wav, silent_film

AUDIO = example_wav()
CASES = {
    "nothing": ({"metadata": {}}, "`audio`"),
    "corrupt": ({"audio": ("a.mp3", b"junk" * 999)}, "a.mp3 is not an audio"),
    "truncated": ({"audio": ("a.wav", AUDIO[:99_999])}, "a.wav is truncated"),
    "no sound": ({"audio": ("film.mp4", silent_film())}, "film.mp4 has no sound"),
    "no @": ({"audio": "a.wav"}, "put @"),
    "mistyped field": ({"audio": AUDIO, "sylables": b"0,1,a"}, "sylables"),
    "narrow range": (
        {"audio": AUDIO, "settings": {"pitch": {"min_hz": 400, "max_hz": 401}}},
        "500 or more",
    ),
    "no such channel": ({"audio": AUDIO, "settings": {"pitch": {"channel": 2}}}, "only 1"),
    "mistyped setting": (
        {"audio": AUDIO, "settings": {"pitch": {"fmin": 9}}},
        "settings.pitch.fmin",
    ),
    "NaN setting": ({"audio": AUDIO, "settings": '{"pitch": {"min_hz": NaN}}'}, "min_hz"),
    "NaN metadata": ({"audio": AUDIO, "metadata": '{"a": NaN}'}, "metadata"),
    "not JSON": ({"audio": AUDIO, "metadata": "{singer: 1}"}, "metadata: Invalid JSON"),
    "deep JSON": ({"audio": AUDIO, "metadata": "[" * 5000}, "metadata"),
    "NUL in a name": ({"audio": AUDIO, "name": "a\0b"}, "name"),
    "far times": (
        {"pitch": ("p.csv", b"0,220\n1e12,220\n")},
        "p.csv cannot be read as pitch. Line 2",
    ),
    "other recording": ({"audio": AUDIO, "notes": b"start,end\n900,901\n"}, "lasts 5.30 s"),
}


def stored(server):
    recordings = server.client.get("/v1/recordings?limit=10000").json()["items"]
    return len(recordings), sorted(server.data_dir.glob("blobs/*/*"))


@pytest.mark.parametrize("name", CASES)
def test_bad_input_is_refused_with_its_cause_and_leaves_nothing(server, name):
    fields, cause = CASES[name]
    before = stored(server)
    assert cause in refusal(upload(server.client, **fields), 422)
    assert stored(server) == before


def test_a_second_file_in_one_field_is_not_dropped_silently(client):
    response = client.post("/v1/recordings", files=[("audio", AUDIO), ("audio", AUDIO)])
    assert "2 times" in refusal(response, 422)


def test_damage_that_only_decoding_finds_fails_the_job(client):
    flac = wav(example().sing(), format="FLAC")
    body = upload(client, audio=("a.flac", flac[: len(flac) // 2])).json()
    assert (body["job"]["state"], body["analysis"]) == ("failed", None)
    assert "a.flac is truncated" in refusal(client.get(f"/v1/recordings/{body['id']}/notes"), 409)
    retried = client.post(f"/v1/jobs/{body['job']['id']}/retry?wait=60").json()
    assert (retried["state"], retried["attempts"]) == ("failed", 2)


@pytest.mark.parametrize(
    "path",
    ["recordings/%00", "recordings/" + "0" * 24, "jobs/x", "recordings?collection=%00", "nothing"],
)
def test_an_unknown_address_is_a_problem_document(client, path):
    refusal(client.get(f"/v1/{path}"), 404)


@pytest.mark.parametrize("token", ["", "wrong"])
def test_every_route_needs_a_token(server, token):
    stranger = server.client_for(token)
    paths = stranger.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path.startswith("/v1")]
    assert len(routes) > 20
    for method, path in routes:
        refusal(stranger.request(method, path), 401)


@pytest.mark.parametrize(("token", "status"), [("wrong", b"401"), ("test-token", b"413")])
def test_a_huge_upload_is_refused_before_its_body_is_sent(server, token, status):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(
            f"POST /v1/recordings HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
            f"Content-Type: multipart/form-data; boundary=b\r\n"
            f"Content-Length: {9 << 30}\r\n\r\n".encode()
        )
        assert connection.recv(100).split()[1] == status


def test_the_limits_are_settings_and_hold_for_chunked_bodies(tmp_path):
    limits = {"max_upload_bytes": 500_000, "max_duration_seconds": 3, "workers": 0}
    with Server(tmp_path, limits) as server:
        assert "limit" in refusal(upload(server.client, audio=AUDIO), 422)
        head = b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n'
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        response = server.client.post(
            "/v1/recordings", content=iter([head, AUDIO, AUDIO]), headers=headers
        )
        refusal(response, 413)
