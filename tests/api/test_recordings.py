import hashlib

from benchmarks.datasets import wav
from core.synthesis import Phrase
from tests.calls import analysed, refusal
from tests.files import SYLLABLES, example_wav, tony_pitch

PITCH = tony_pitch(Phrase(60).hold(0.5).glide(62, 0.1).hold(0.2).glide(64, 0.1).hold(0.5).track())


def test_recordings_are_listed_by_collection_and_name(client):
    collection = client.post("/v1/collections", json={"name": "Yodel"}).json()["id"]
    for name in ("one", "100% two", "three"):
        analysed(client, pitch=PITCH, collection=collection, name=name)
    first = client.get("/v1/recordings", params={"collection": collection, "limit": 2}).json()
    rest = client.get(first["next"]).json()
    assert [r["name"] for r in first["items"] + rest["items"]] == ["one", "100% two", "three"]
    assert rest["next"] is None
    found = client.get("/v1/recordings", params={"collection": collection, "name": "%"}).json()
    assert [r["name"] for r in found["items"]] == ["100% two"]
    assert "3 recordings" in refusal(client.delete(f"/v1/collections/{collection}"), 409)


def test_a_collection_is_renamed_and_deleted(client):
    url = "/v1/collections/" + client.post("/v1/collections", json={"name": "a"}).json()["id"]
    client.patch(url, json={"name": "b"})
    assert client.get(url).json()["name"] == "b"
    assert client.delete(url).status_code == 204
    refusal(client.get(url), 404)


def test_an_edit_keeps_the_metadata_that_it_does_not_name(client):
    url, _ = analysed(client, pitch=PITCH, metadata={"singer": "梅", "tonic": 220, "style": "x"})
    client.patch(url, json={"name": "Aria", "metadata": {"tonic": None, "style": "dan"}})
    recording = client.get(url).json()
    assert (recording["name"], recording["metadata"]) == ("Aria", {"singer": "梅", "style": "dan"})


def test_another_analysis_leaves_the_reference_until_it_is_picked(client):
    url, first = analysed(client, pitch=PITCH)
    settings = {"ornaments": {"longest_touch_note": 0.3}}
    again = client.post(f"{url}/analyses?wait=60", json={"settings": settings}).json()

    def ornaments(**query):
        return [o["type"] for o in client.get(f"{url}/ornaments", params=query).json()["items"]]

    assert ornaments() == ["portamento", "portamento"]
    assert ornaments(analysis=again["id"]) == ornaments(analysis="current") == ["glissando"]
    client.patch(url, json={"reference": again["id"]})
    assert ornaments() == ["glissando"]
    assert ornaments(analysis=first["reference"]) == ["portamento", "portamento"]
    assert [a["reference"] for a in client.get(f"{url}/analyses").json()["items"]] == [False, True]


def test_analysing_again_keeps_supplied_layers_unless_told(client):
    url, first = analysed(client, audio=example_wav(), syllables=SYLLABLES)
    kept = client.post(f"{url}/analyses?wait=60").json()["analysis"]
    assert kept["syllables"] == first["analysis"]["syllables"]
    assert kept["provenance"]["layers"] == first["analysis"]["provenance"]["layers"]
    dropped = client.post(f"{url}/analyses?wait=60", json={"layers": {"syllables": None}}).json()
    assert dropped["analysis"]["syllables"]["items"] == []
    assert len(client.get(f"{url}/layers?kind=syllables").json()["items"]) == 1


def test_one_recordings_ids_do_not_work_on_another(client):
    (url, _), (_, other) = analysed(client, pitch=PITCH), analysed(client, pitch=PITCH)
    refusal(client.get(f"{url}/pitch", params={"analysis": other["reference"]}), 404)
    layer = other["analysis"]["provenance"]["layers"]["pitch"]["id"]
    refusal(client.post(f"{url}/analyses", json={"layers": {"pitch": layer}}), 404)
    assert "no audio" in refusal(
        client.post(f"{url}/analyses", json={"layers": {"pitch": None}}), 422
    )


def test_a_file_is_freed_with_the_last_recording_that_uses_it(client, server):
    audio = wav(Phrase(50).hold(0.77).sing())
    (first, body), (second, _) = analysed(client, audio=audio), analysed(client, audio=audio)
    client.get(f"{first}/figure.png")
    assert client.delete(first).status_code == 204
    refusal(client.get(f"{first}/elements"), 404)
    refusal(client.get(f"/v1/jobs/{body['job']['id']}"), 404)
    assert client.get(f"{second}/audio").content == audio
    client.delete(second)
    for name in (hashlib.sha256(audio).hexdigest(), body["id"]):
        assert not list(server.data_dir.rglob(f"{name}*"))
