import csv
import io

import openpyxl
import pytest
from pyarrow import parquet

from benchmarks.datasets import repeated, wav
from core.formats import read_layer
from core.formats.writers import WRITERS
from core.synthesis import example
from tests.calls import analysed, items, layer_of, ok, refusal, upload
from tests.files import SYLLABLES, example_wav, tony_pitch, xlsx


@pytest.fixture
def corpus(client, collection):
    pitch = tony_pitch(example().track())
    first = analysed(
        client,
        pitch=pitch,
        syllables=SYLLABLES,
        collection=collection,
        name='霸王"',
        metadata={"role": "dan", "type": "=A1"},
    )
    analysed(client, pitch=pitch, collection=collection, name="two", metadata={"role": "sheng"})
    return f"/v1/collections/{collection}", *first


def rows_of(response, name):
    assert response.is_success, response.text
    if name == "parquet":
        return parquet.read_table(io.BytesIO(response.content)).to_pylist()
    if name == "csv":
        assert response.content.startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    header, *rows = openpyxl.load_workbook(io.BytesIO(response.content)).active.rows
    assert all(cell.data_type != "f" for row in rows for cell in row)
    return [{key.value: cell.value for key, cell in zip(header, row, strict=True)} for row in rows]


@pytest.mark.parametrize("name", ["csv", "xlsx", "parquet"])
def test_a_table_has_a_row_for_each_segment_and_keeps_text_as_text(client, corpus, name):
    rows = rows_of(client.get(f"{corpus[0]}/export/syllables.{name}"), name)
    guard = "'" * (name == "csv")
    assert [(row["label"], row["tone"]) for row in rows] == [
        ("ma", "2"),
        ("妈", "1"),
        (f"{guard}=1+1", "4"),
    ]
    assert (rows[0]["role"], rows[0]["metadata_type"], rows[0]["annotator"]) == (
        "dan",
        f"{guard}=A1",
        "admin",
    )
    stored = corpus[2]["analysis"]["syllables"]["items"]
    assert [float(row["dct_1"]) for row in rows] == pytest.approx(
        [s["features"]["dct"][1] for s in stored], rel=1e-14
    )
    ornaments = rows_of(client.get(f"{corpus[0]}/export/ornaments.{name}"), name)
    assert [row["recording"] for row in ornaments] == ['霸王"'] * 5 + ["two"] * 5
    assert not ornaments[0]["touch_notes"]


def test_a_table_is_limited_by_metadata_or_to_checked_layers(client, corpus):
    def names(**query):
        return [
            row["recording"]
            for row in rows_of(
                client.get(f"{corpus[0]}/export/recordings.csv", params=query), "csv"
            )
        ]

    assert (names(where='{"role": ["sheng"]}'), names(checked=True)) == (["two"], [])
    for kind in ("pitch", "syllables"):
        ok(
            client.patch(
                f"{corpus[1]}/layers/{layer_of(corpus[2]['analysis'], kind)}",
                json={"checked": True},
            )
        )
    assert names(checked=True) == ['霸王"']
    assert "role, type" in refusal(
        client.get(f"{corpus[0]}/export/notes.csv", params={"where": '{"rol": 1}'}), 422
    )


def test_a_recording_without_an_analysis_is_not_left_out_silently(client, collection, corpus):
    flac = wav(example().sing(), format="FLAC")
    upload(client, audio=("broken.flac", flac[: len(flac) // 2]), collection=collection)
    assert "'broken'" in refusal(client.get(f"{corpus[0]}/export/notes.csv"), 409)
    assert len(rows_of(client.get(f"{corpus[0]}/export/recordings.csv?partial=true"), "csv")) == 2


@pytest.mark.parametrize("name", WRITERS)
def test_a_recording_comes_back_from_every_format(client, name):
    url, body = analysed(client, audio=example_wav(), name='../"霸王"')
    response = client.get(f"{url}/export/{name}")
    assert response.headers["content-disposition"].startswith('attachment; filename=".._')
    if name in ("pitchtier", "tony", "svl"):
        found = read_layer(response.content, "pitch").content.hz
        assert found[found > 0].tolist() == list(filter(None, ok(client.get(f"{url}/pitch"))["hz"]))
    else:
        found = [note.start for note in read_layer(response.content, "notes").content]
        assert found == pytest.approx(
            [note["start"] for note in body["analysis"]["notes"]["items"]], abs=1e-3
        )


def test_a_table_sets_metadata(client, collection, corpus):
    table = xlsx({"a": [["File", "Singer"], ["TWO.wav", "梅"], ["three.wav", "x"]]})
    assert ok(client.post(f"{corpus[0]}/metadata", files={"table": table}))["unmatched"] == [
        "three.wav"
    ]
    assert items(client, "/v1/recordings", collection=collection)[1]["metadata"] == {
        "role": "sheng",
        "singer": "梅",
    }


def test_an_annotators_export_waits_for_their_latest_analysis(client, collection, member):
    url, _ = analysed(client, audio=wav(repeated(example().sing(8000), 50)), collection=collection)
    annotator, slow = member("annotator"), {"settings": {"pitch": {"tracker": "melody"}}}
    table = f"/v1/collections/{collection}/export/recordings.csv?annotator={annotator.name}"
    job = ok(annotator.post(f"{url}/analyses", json=slow))["job"]
    assert "Wait for their jobs" in refusal(client.get(table), 409)
    ok(annotator.post(f"/v1/jobs/{job['id']}/cancel"))
    refusal(client.get(table), 409)
    ok(annotator.post(f"/v1/jobs/{job['id']}/retry"))
    client.get(f"/v1/jobs/{job['id']}?wait=60")
    assert len(client.get(table).text.splitlines()) == 2
