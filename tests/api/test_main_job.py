import hashlib
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.datasets import wav
from core.audio import Audio
from core.decoding import AudioFile
from core.pipeline import analyse
from core.synthesis import example
from tests.calls import analysed, ok, refusal, upload
from tests.files import SYLLABLES, example_wav, segments_csv, textgrid, tony_pitch


@pytest.fixture(scope="module")
def sung(server):
    return analysed(server.client, audio=("aria.wav", example_wav()), syllables=SYLLABLES)


def test_one_call_returns_the_analysis_that_python_gives(sung, tmp_path):
    (tmp_path / "a.wav").write_bytes(example_wav())
    expected, analysis = analyse(AudioFile(tmp_path / "a.wav")), sung[1]["analysis"]
    for kind in ("elements", "regions", "notes", "ornaments"):
        found = [(s["start"], s["end"], s["type"]) for s in analysis[kind]["items"]]
        assert found == [(s.start, s.end, s.type) for s in getattr(expected, kind)]
    assert analysis["summary"]["vibrato_rate_hz"] == pytest.approx(5.5, rel=0.01)


def test_the_stored_analysis_is_the_one_that_was_returned(client, sung):
    assert client.get(f"{sung[0]}/analysis").json() == sung[1]["analysis"]


def test_provenance_names_the_inputs_the_methods_and_the_settings(sung):
    provenance = sung[1]["analysis"]["provenance"]
    assert provenance["audio_sha256"] == hashlib.sha256(example_wav()).hexdigest()
    assert provenance["supplied"] == ["syllables"]
    assert provenance["layers"]["pitch"]["algorithm"]["name"] == "yin"
    assert (
        provenance["layers"]["syllables"]["source"]["sha256"]
        == hashlib.sha256(SYLLABLES).hexdigest()
    )
    assert provenance["settings"]["pitch"]["max_hz"] == 1760
    assert provenance["software"]["numpy"] == np.__version__


def test_syllables_keep_their_text_and_tone(client, sung):
    syllables = client.get(f"{sung[0]}/syllables").json()["items"]
    assert [(s["label"], s["attributes"]["tone"]) for s in syllables] == [
        ("ma", "2"),
        ("妈", "1"),
        ("=1+1", "4"),
    ]
    assert [len(s["features"]["dct"]) for s in syllables] == [8] * 3
    assert syllables[0]["features"]["dct"][1] < 0 < syllables[2]["features"]["dct"][1]


def test_a_tracked_pitch_spans_the_audio(client, sung):
    pitch = client.get(f"{sung[0]}/pitch").json()
    np.testing.assert_allclose(np.diff(pitch["time"]), 256 / 44100, atol=1e-8)
    assert pitch["time"][-1] == pytest.approx(example().duration, abs=0.006)
    assert (pitch["time"][0], pitch["hz"][0]) == (0, None)
    part = client.get(f"{sung[0]}/pitch", params={"start": 0.6, "end": 0.7}).json()
    assert part["hz"] == pytest.approx([261.63] * 17, abs=0.2)


def test_results_are_paged_and_filtered(client, sung):
    everything = client.get(f"{sung[0]}/elements").json()["items"]
    items, url = [], f"{sung[0]}/elements?limit=2&type=steady,modulating&start=1.5&end=4.5"
    while url:
        page = client.get(url).json()
        items, url = items + page["items"], page["next"]
    assert len(items) > 2
    assert items == [
        e for e in everything if e["type"] != "transitory" and e["end"] > 1.5 and e["start"] < 4.5
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("type=vibrato", "steady, modulating"),
        ("typ=steady", "'typ'"),
        ("start=2&end=1", "after"),
        ("start=nan", "start"),
        ("limit=0", "limit"),
    ],
)
def test_a_wrong_filter_is_refused(client, sung, query, cause):
    assert cause in refusal(client.get(f"{sung[0]}/elements?{query}"), 422)


def test_the_figure_comes_as_png_and_svg(client, sung):
    assert client.get(f"{sung[0]}/figure.png").content.startswith(b"\x89PNG")
    whole, part = (
        client.get(f"{sung[0]}/figure.svg{span}").content for span in ("", "?start=1&end=2")
    )
    assert ElementTree.fromstring(whole).tag.endswith("svg")
    # The colour of mordents is in the legend of both, and in the lane of only one.
    assert whole.count(b"#56b4e9") > part.count(b"#56b4e9") > 0


def test_an_uploaded_pitch_track_comes_back_unchanged(client):
    track = example().track(0.01)
    url, body = analysed(client, pitch=tony_pitch(track))
    pitch = client.get(f"{url}/pitch").json()
    assert pitch["hz"] == [None if np.isnan(hz) else round(hz, 3) for hz in track.hz.tolist()]
    np.testing.assert_allclose(pitch["time"], track.time, atol=1e-9)
    assert body["audio"] is None
    assert body["analysis"]["summary"]["counts"]["ornaments"]["mordent"] == 1


def test_supplied_layers_replace_the_automatic_steps(client):
    grid = textgrid({"mine": [(0.3, 2.5, "long")], "theirs": [(0.3, 1, "a"), (1, 2.5, "b")]})
    _, body = analysed(
        client,
        audio=example_wav(),
        elements=segments_csv(example().elements),
        notes=grid.encode("utf-16"),
        reading={"notes": {"tier": "mine"}},
    )
    assert [e["type"] for e in body["analysis"]["elements"]["items"]] == [
        e.type for e in example().elements
    ]
    assert [n["label"] for n in body["analysis"]["notes"]["items"]] == ["long"]


def test_an_analysis_gives_the_first_page_of_a_long_list_and_all_of_a_short_one(client):
    rows = "".join(f"{n / 250},{(n + 1) / 250},s{n}\n" for n in range(1001))
    _, body = analysed(client, audio=example_wav(), syllables=f"start,end,label\n{rows}".encode())
    long, short = body["analysis"]["syllables"], body["analysis"]["ornaments"]
    assert [one["index"] for one in long["items"]] == list(range(1000))
    assert [one["label"] for one in ok(client.get(long["next"]))["items"]] == ["s1000"]
    assert (len(short["items"]), short["next"]) == (
        body["analysis"]["summary"]["totals"]["ornaments"],
        None,
    )


def test_silence_gives_an_empty_result_that_says_why(client):
    url, body = analysed(client, audio=wav(Audio(np.zeros(8000), 8000)))
    assert "silent" in body["analysis"]["notices"][0]
    assert client.get(f"{url}/ornaments").json() == {"items": [], "next": None}
    assert client.get(f"{url}/figure.png").status_code == 200


def test_without_wait_the_answer_points_to_the_job(client):
    response = upload(client, wait=0, audio=example_wav())
    assert response.status_code == 202
    job = client.get(response.headers["location"], params={"wait": 60}).json()
    assert (job["id"], job["state"], job["progress"]) == (
        response.json()["job"]["id"],
        "succeeded",
        1,
    )
