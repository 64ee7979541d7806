"""The studies that describe a collection, and test no hypothesis."""

import numpy as np
import pytest

from benchmarks.datasets import wav
from core.synthesis import Phrase, example
from tests.calls import analysed, study
from tests.corpora import fill
from tests.files import tony_pitch


def test_an_imitation_is_compared_with_its_model(client, collection):
    def sung(key, pace, rate, extent):
        phrase = (
            Phrase(key)
            .hold(0.5 * pace)
            .glide(key + 1, 0.15 * pace)
            .hold(2 * pace, rate=rate, extent=extent)
        )
        return analysed(
            client,
            audio=wav(phrase.glide(key, 0.15 * pace).hold(0.5 * pace).sing()),
            collection=collection,
        )[1]["id"]

    model, _ = sung(60, 1, 5, 1), sung(55, 1.2, 6, 0.8)
    url, result = study(client, collection, kind="imitation", model=model)
    ratios = {
        row["parameter"]: row["ratio"] for row in result["ratios"] if row["envelope"] == "pitch"
    }
    assert ratios == pytest.approx({"rate_hz": 1.2, "extent": 0.8}, rel=0.05)
    assert result["phrases"][0]["transposition_semitones"] == pytest.approx(-5, abs=0.1)
    (vibrato,) = [row for row in result["elements"] if row["type"] == "modulating"]
    assert (vibrato["rate_ratio"], vibrato["duration_ratio"]) == pytest.approx((1.2, 1.2), rel=0.1)
    assert client.get(f"{url}/report").is_success


def test_intonation_finds_the_steps_of_a_scale_that_is_not_equal(client, collection):
    for tonic in (200, 310):
        key = 69 + 12 * np.log2(tonic / 440)
        phrase = Phrase(key)
        for step in [0, 1.7, 3.5, 7.02, 3.5, 1.7] * 4:
            phrase.glide(key + step, 0.1).hold(0.6, rate=5, extent=0.5 * (step == 3.5))
        analysed(
            client,
            pitch=tony_pitch(phrase.track(jitter=0.03)),
            collection=collection,
            metadata={"tonic": tonic},
        )
    url, result = study(client, collection, kind="intonation")
    assert [peak["cents"] for peak in result["peaks"]] == pytest.approx([0, 170, 350, 702], abs=4)
    assert [row["drift_cents"] for row in result["recordings"]] == pytest.approx([0, 0], abs=5)
    assert client.get(f"{url}/report").is_success


def test_a_style_map_puts_like_with_like(client, collection):
    fill(client, collection)
    url, result = study(client, collection, kind="style_map", colour_by="style", clusters=2)
    sharing = result["sharing"][0]
    assert (sharing["among"], sharing["chance"]) == ("other singers", pytest.approx(4 / 9))
    assert sharing["nearest_shares_it"] >= 0.7
    assert not any("median_semitones" in name for name in result["features"])
    assert client.get(f"{url}/report").is_success


def test_trackers_are_scored_against_a_reference(client, collection):
    analysed(
        client,
        audio=wav(example().sing()),
        pitch=tony_pitch(example().track()),
        collection=collection,
    )
    url, result = study(
        client, collection, kind="trackers", trackers=["auto", {"tracker": "yin", "max_hz": 300}]
    )
    raw = {
        row["tracker"]: row["mean"]
        for row in result["trackers"]
        if row["measure"] == "raw_pitch_accuracy"
    }
    assert raw["auto"] > 0.98 > 0.6 > raw["yin max_hz=300.0"]
    assert result["passages"][-1]["wrong"] > 0
    assert client.get(f"{url}/report").is_success
