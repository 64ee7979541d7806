import numpy as np
import pytest

from benchmarks.datasets import wav
from benchmarks.stimuli import RATE, drum
from core.audio import Audio
from core.synthesis import Phrase
from tests.calls import analysed, ok, refusal
from tests.files import tony_pitch

DRUMS = ["kick", "snare", "hat", "tom"]


def tune(seed, notes, key=60, beat=0.35, phrase=None):
    phrase = phrase or Phrase(key)
    for step in np.random.default_rng(seed).choice([0, 2, 4, 5, 7, 9], notes):
        phrase.glide(key + step, beat / 7).hold(6 * beat / 7)
    return phrase


def search(client, collection, audio=None, **fields):
    files = (
        {"audio": wav(audio)}
        if audio
        else {name: (None, str(value)) for name, value in fields.items()}
    )
    return client.post(f"/v1/collections/{collection}/search?wait=60", files=files)


@pytest.fixture
def songs(client, collection):
    """The second has tune 7 from 21 to 26.6 s, and again from 33.6 s in another key."""
    long = tune(7, 16, 65, phrase=tune(2, 20, phrase=tune(7, 16, phrase=tune(1, 60))))
    return [
        analysed(client, pitch=tony_pitch(one.track()), collection=collection)[1]["id"]
        for one in (tune(3, 80), long)
    ]


@pytest.mark.parametrize(("key", "beat"), [(48.4, 0.25), (71, 0.55)])
def test_a_tune_is_found_inside_a_recording_in_any_key_and_tempo(
    client, collection, songs, key, beat
):
    result = ok(search(client, collection, tune(7, 16, key, beat).sing(16_000)))["result"]
    best = sorted(result["items"][:2], key=lambda item: item["start"])
    assert [item["recording"] for item in best] == [songs[1]] * 2
    assert [(item["start"], item["end"]) for item in best] == [
        pytest.approx(span, abs=0.45) for span in ((21, 26.6), (33.6, 39.2))
    ]
    assert result["items"][1]["score"] > result["items"][2]["score"] + 0.1


def test_a_passage_finds_its_repeat_but_not_itself_nor_what_is_excluded(client, collection, songs):
    def best():
        answer = search(client, collection, recording=songs[1], start=21, end=26.6)
        return ok(answer)["result"]["items"][0]

    assert best()["start"] == pytest.approx(33.6, abs=0.4)
    ok(client.post(f"/v1/recordings/{songs[1]}/exclusions?wait=60", json={"start": 33, "end": 40}))
    assert best()["score"] < 0.85


def test_an_unpitched_query_finds_its_drum(server, client, collection):
    random = np.random.default_rng(0)
    analysed(
        client,
        audio=wav(Audio(np.concatenate([drum(name, random) for name in DRUMS]) / 2, RATE)),
        collection=collection,
    )
    for place, name in enumerate(DRUMS):
        query = Audio(np.pad(drum(name, random), 5000) / 9, RATE)
        result = ok(search(client, collection, query))["result"]
        assert (result["mode"], result["items"][0]["start"]) == (
            "sound",
            pytest.approx(place / 2, abs=0.04),
        ), name
    assert not list(server.data_dir.glob("scratch/query*"))


def test_a_passage_of_many_sounds_does_not_crowd_out_the_others(client, collection):
    random = np.random.default_rng(0)
    beats = np.concatenate([np.tile(drum("snare", random), 8), np.tile(drum("hat", random), 4)])
    recording = analysed(client, audio=wav(Audio(beats / 2, RATE)), collection=collection)[1]["id"]
    asked = {"recording": recording, "start": 0, "end": 3.9, "mode": "sound", "limit": 3}
    found = ok(search(client, collection, **asked))["result"]["items"]
    assert [item["start"] > 3.9 for item in found] == [True] * 3


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (Audio(np.zeros(16_000), 8000), "silent"),
        (Phrase(60).hold(0.4).sing(), "too short"),
        (Phrase(60).hold(61).sing(8000), "limit is 60"),
    ],
    ids=["silent", "short", "long"],
)
def test_a_useless_query_says_why(client, collection, audio, cause):
    assert cause in refusal(search(client, collection, audio), 422)
