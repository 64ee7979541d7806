from concurrent.futures import ThreadPoolExecutor

import pytest

from core.synthesis import example
from tests.calls import analysed, correct, items, layer_of, ok, refusal
from tests.files import SYLLABLES, example_wav, tony_pitch

PITCH = tony_pitch(example().track())
DOWN = {"op": "shift_octave", "start": 0, "end": 1.1, "octaves": -1}
DELETE = {"op": "delete", "index": 0}


@pytest.fixture
def sung(client, collection):
    url, body = analysed(client, audio=example_wav(), syllables=SYLLABLES, collection=collection)
    return url, body["analysis"]


def first_pitch(client, url, **query):
    return round(
        items(client, f"{url}/elements", type="steady", **query)[0]["features"]["median_semitones"]
    )


def test_a_correction_makes_a_version_that_can_be_undone(client, sung):
    url, analysis = sung
    original = layer_of(analysis, "pitch")
    layer = ok(correct(client, url, original, DOWN))["layer"]
    assert (layer["author"], layer["parent"], layer["edits"]) == ("admin", original, [DOWN])
    assert first_pitch(client, url) == 48
    assert first_pitch(client, url, analysis=analysis["id"]) == 60
    restored = ok(client.post(f"{url}/layers/{original}/restore?wait=60"))["layer"]["id"]
    assert first_pitch(client, url) == 60
    assert [v["id"] for v in items(client, f"{url}/layers/{restored}/history")] == [
        restored,
        layer["id"],
        original,
    ]


def test_an_annotators_correction_leaves_the_reference_and_others_alone(client, sung, member):
    (url, analysis), one, other = sung, member("annotator"), member("annotator")
    ok(correct(one, url, layer_of(analysis, "pitch"), DOWN))
    ok(correct(other, url, layer_of(analysis, "pitch"), DOWN | {"octaves": 1}))
    assert [first_pitch(c, url, analysis="current") for c in (one, other, client)] == [48, 72, 60]
    assert first_pitch(one, url) == 60
    refusal(correct(one, url, layer_of(analysis, "notes"), DELETE, reference=True), 403)
    refusal(correct(member("viewer"), url, layer_of(analysis, "notes"), DELETE), 403)


def test_of_simultaneous_edits_to_one_version_only_one_is_made(client, sung):
    url, notes = sung[0], layer_of(sung[1], "notes")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: correct(client, url, notes, DELETE), range(4)))
    (made,) = [answer.json() for answer in answers if answer.is_success]
    for answer in [answer for answer in answers if not answer.is_success]:
        assert made["layer"]["id"] in refusal(answer, 409)
    assert len(items(client, f"{url}/notes")) == len(sung[1]["notes"]["items"]) - 1


def test_a_burst_of_edits_causes_one_analysis(client, sung):
    url, layer = sung[0], layer_of(sung[1], "elements")
    jobs = set()
    for _ in range(5):
        answer = ok(correct(client, url, layer, DELETE, wait=0))
        layer = answer["layer"]["id"]
        jobs.add(answer["job"]["id"])
    (job,) = jobs
    assert ok(client.get(f"/v1/jobs/{job}?wait=60"))["state"] == "succeeded"
    assert len(items(client, f"{url}/analyses")) == 2
    assert len(items(client, f"{url}/elements")) == len(sung[1]["elements"]["items"]) - 5


def test_old_analyses_of_corrections_are_pruned_and_their_layers_kept(client, sung):
    url, layer = sung[0], layer_of(sung[1], "elements")
    for _ in range(7):
        layer = ok(correct(client, url, layer, DELETE))["layer"]["id"]
    assert len(items(client, f"{url}/analyses")) == 6
    assert len(items(client, f"{url}/layers/{layer}/history")) == 8


def test_a_pitch_correction_keeps_a_persons_notes_and_says_that_they_are_outdated(client, sung):
    url, analysis = sung
    named = ok(
        correct(
            client, url, layer_of(analysis, "notes"), {"op": "relabel", "index": 0, "label": "mine"}
        )
    )
    after = ok(correct(client, url, layer_of(analysis, "pitch"), DOWN | {"end": 0.6}))["analysis"]
    assert after["notes"]["items"][0]["label"] == "mine"
    assert any("notes layer is outdated" in notice for notice in after["notices"])
    assert len(items(client, f"{url}/flags", type="outdated")) == 1
    checked = ok(client.patch(f"{url}/layers/{named['layer']['id']}", json={"checked": True}))
    assert checked["checked_by"] == "admin"
    client.get(f"/v1/jobs/{ok(client.get(url))['job']['id']}?wait=60")
    assert items(client, f"{url}/flags", type="outdated") == []


def test_a_stretch_is_tracked_again_by_a_worker(client, sung):
    url, analysis = sung
    gone = ok(
        correct(client, url, layer_of(analysis, "pitch"), {"op": "unvoice", "start": 0, "end": 2.6})
    )
    assert gone["analysis"]["summary"]["vibrato_rate_hz"] is None
    retrack = {"op": "retrack", "start": 0, "end": 2.6, "min_hz": 200, "max_hz": 400}
    back = ok(correct(client, url, gone["layer"]["id"], retrack))
    assert back["analysis"]["summary"]["vibrato_rate_hz"] == pytest.approx(5.5, rel=0.02)
    assert back["layer"]["parent"] == gone["layer"]["id"]
    refusal(correct(client, url, gone["layer"]["id"], retrack), 409)


def test_an_exclusion_leaves_the_indices_that_edits_use(client, sung):
    url, analysis = sung
    ok(client.post(f"{url}/exclusions?wait=60", json={"start": 0, "end": 0.5, "label": "cough"}))
    assert [(s["index"], s["label"]) for s in items(client, f"{url}/syllables")] == [
        (1, "妈"),
        (2, "=1+1"),
    ]
    ok(correct(client, url, layer_of(analysis, "syllables"), {"op": "delete", "index": 1}))
    assert [s["label"] for s in items(client, f"{url}/syllables")] == ["=1+1"]


def test_an_ornament_is_renamed_and_a_layer_moved(client, sung):
    url, analysis = sung
    ok(
        correct(
            client,
            url,
            layer_of(analysis, "ornaments"),
            {"op": "relabel", "index": 1, "type": "slide"},
        )
    )
    assert items(client, f"{url}/ornaments")[1]["features"]["position"] == "middle"
    moved = ok(
        correct(client, url, layer_of(analysis, "syllables"), {"op": "offset", "seconds": 0.1})
    )
    assert (moved["layer"]["offset"], items(client, f"{url}/syllables")[0]["start"]) == (0.1, 0.35)


def test_a_refused_edit_stores_nothing(client, sung):
    url, analysis = sung
    before = items(client, f"{url}/layers")
    assert "Edit 2" in refusal(
        correct(client, url, layer_of(analysis, "notes"), DELETE, {"op": "delete", "index": 99}),
        422,
    )
    assert items(client, f"{url}/layers") == before


def test_comments_follow_a_layer_through_its_versions(client, sung):
    url, first = sung[0], layer_of(sung[1], "notes")
    ok(client.post(f"{url}/layers/{first}/comments", json={"text": "Too early?", "time": 1.1}))
    second = ok(correct(client, url, first, DELETE))["layer"]["id"]
    (comment,) = items(client, f"{url}/layers/{second}/comments")
    assert (comment["text"], comment["author"], comment["layer"]) == ("Too early?", "admin", first)


def test_two_annotators_layers_are_combined_and_compared(client, sung, member):
    url, one, other = sung[0], member("annotator"), member("annotator")

    def add(user, **files):
        answer = ok(user.post(f"{url}/layers?wait=60", files=files))
        return [layer["id"] for layer in answer["layers"]]

    def scored(reference, estimate):
        return ok(client.get(f"{url}/evaluation?reference={reference}&estimate={estimate}"))

    (mine,) = add(one, notes=b"start,end\n0.25,1\n1,2.5\n")
    pitch, notes = add(other, notes=b"start,end\n0.25,2.5\n", pitch=PITCH)
    asked = {"layers": {"notes": mine, "pitch": pitch}}
    mixed = ok(client.post(f"{url}/analyses?wait=60", json=asked))["analysis"]
    authors = {kind: layer["author"] for kind, layer in mixed["provenance"]["layers"].items()}
    assert (authors["notes"], authors["pitch"]) == (one.name, other.name)
    assert len(mixed["notes"]["items"]) == 2
    scores = scored(mine, notes)["segments"]
    assert (scores["merged"], scores["onset_precision"], scores["onset_recall"]) == (1, 1, 0.5)
    assert scored(pitch, layer_of(sung[1], "pitch"))["pitch"]["raw_pitch_accuracy"] > 0.98


def test_a_preview_shows_the_reading_and_stores_nothing(server, client):
    before = sorted(server.data_dir.glob("blobs/*/*"))
    files = {"syllables": SYLLABLES + b"6,7,new,1\n", "notes": b"0.5,0.9,220\n", "pitch": PITCH}
    preview = ok(client.post("/v1/preview", files=files))
    assert (preview["syllables"]["count"], preview["syllables"]["segments"][1]["label"]) == (
        4,
        "妈",
    )
    assert preview["pitch"]["hop"] == 256 / 44100
    assert "MIREX" in preview["notes"]["error"]
    assert sorted(server.data_dir.glob("blobs/*/*")) == before


def test_an_earlier_file_can_be_sent_again_but_not_by_a_batch(client, sung):
    def sent(notes, **fields):
        answer = client.post(f"{sung[0]}/layers?wait=60", files={"notes": notes}, data=fields)
        return ok(answer)["added"], len(items(client, f"{sung[0]}/notes", analysis="current"))

    two, one = b"start,end\n0,1\n1,2\n", b"start,end\n0,2\n"
    assert [sent(notes) for notes in (two, one, two, two)] == [(1, 2), (1, 1), (1, 2), (0, 2)]
    assert sent(one, batch="true") == (0, 2)
    ok(client.post(f"{sung[0]}/analyses?wait=60", json={"layers": {"notes": None}}))
    assert sent(two, reference="true") == (0, 2)
    assert len(items(client, f"{sung[0]}/notes")) == 2


def test_a_hidden_correction_of_the_pitch_leaves_no_flag(client, collection, member):
    ok(client.patch(f"/v1/collections/{collection}", json={"blind": True}))
    url, body = analysed(client, audio=example_wav(), collection=collection)
    shift = {"op": "shift_octave", "start": 1.5, "end": 2, "octaves": 1}
    ok(correct(client, url, layer_of(body["analysis"], "pitch"), shift))
    other, relabel = member("annotator"), {"op": "relabel", "index": 0, "label": "x"}
    ok(correct(other, url, layer_of(body["analysis"], "notes"), relabel))
    assert items(other, f"{url}/flags", analysis="current") == []


def test_edited_notes_are_exported_at_the_corrected_pitch(client):
    url, body = analysed(client, audio=example_wav())
    notes, pitch = (layer_of(body["analysis"], kind) for kind in ("notes", "pitch"))
    ok(correct(client, url, notes, {"op": "delete", "index": 1}))
    ok(correct(client, url, pitch, {"op": "shift_octave", "start": 0, "end": 1.2, "octaves": 1}))
    exported = client.get(f"{url}/export/tony", params={"kind": "notes"}).text
    assert float(exported.split(",")[1]) == pytest.approx(523.3, abs=2)
