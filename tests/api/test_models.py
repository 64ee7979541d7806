import json
import subprocess

import pytest

from benchmarks.servers import MELOGRAPH
from tests.calls import analysed, ok, refusal
from tests.corpora import in_the_labs_style, teachable


@pytest.mark.parametrize("method", ["context", "pcu-hmm"])
def test_a_taught_model_follows_the_lab_and_can_be_chosen(client, collection, method, tmp_path):
    teachable(client, collection)
    model = ok(
        client.post("/v1/models?wait=200", json={"collection": collection, "method": method})
    )["model"]
    report = model["report"]
    assert report["taught"]["frame_accuracy"] > 0.85 > 0.7 > report["default"]["frame_accuracy"]
    assert (report["folds"], report["bandwidths"] is None) == (3, method == "context")

    pitch = in_the_labs_style(9)[0]
    url, body = analysed(client, pitch=pitch, settings={"elements": {"model": model["id"]}})
    seconds = body["analysis"]["summary"]["element_seconds"]
    assert seconds["steady"] == pytest.approx(6, abs=1.5)
    assert body["analysis"]["provenance"]["layers"]["elements"]["algorithm"]["name"].startswith(
        f"taught-{method}@"
    )

    (tmp_path / "model").write_bytes(client.get(f"/v1/models/{model['id']}/file").content)
    (tmp_path / "a.csv").write_bytes(pitch)
    printed = subprocess.check_output(
        [MELOGRAPH, "analyse", "a.csv", "--model", "model"], cwd=tmp_path
    )
    assert json.loads(printed)["summary"]["element_seconds"] == pytest.approx(seconds)

    refusal(client.delete(f"/v1/models/{model['id']}"), 409)
    client.delete(url)
    ok(client.delete(f"/v1/models/{model['id']}"))


def test_too_few_labels_are_refused(client, collection):
    teachable(client, collection, recordings=2)
    detail = refusal(client.post("/v1/models", json={"collection": collection}), 422)
    assert "2 recordings" in detail
    assert "12 steady" in detail
