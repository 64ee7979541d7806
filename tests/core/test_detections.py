from typing import get_args

import numpy as np
import pytest

from core.layers import Layers, Segment
from core.pipeline import analyse
from core.settings import Settings, StablePreset
from core.synthesis import STEP, Phrase, example
from training.random_phrases import Improviser

VARIED = Improviser(np.random.default_rng(0)).sing(60)


def seconds_of(phrase, name, *, hop=0.0058, jitter=0.01, **presets):
    settings = Settings(detections=presets)
    result = analyse(layers=Layers(pitch=phrase.track(hop, jitter=jitter)), settings=settings)
    return sum(found.duration for found in result.detections if found.type == name)


def test_each_detector_finds_its_own_in_the_example():
    found = {}
    for detection in analyse(example().sing()).detections:
        found.setdefault(detection.type, []).append(detection)
    (vibrato,) = found["vibrato"]
    assert (vibrato.start, vibrato.end) == pytest.approx((1.23, 2.5), abs=0.12)
    assert vibrato.features.rate_hz == pytest.approx(5.5, rel=0.02)
    assert any(p.start < 1.13 < p.end for p in found["portamento"])
    assert [round(s.features.median_semitones) for s in found["stable"]] == [60, 65, 65, 60]
    assert all(0.5 < one.confidence <= 1 for one in (vibrato, *found["stable"]))


@pytest.mark.parametrize("hop", [0.003, 0.01])
@pytest.mark.parametrize(("rate", "extent"), [(6, 0.1), (2, 0.5), (2.5, 0.2), (3, 1), (8, 1.5)])
def test_narrow_and_slow_oscillations_are_found(rate, extent, hop):
    phrase = Phrase(60).hold(3, rate=rate, extent=extent)
    summary = analyse(layers=Layers(pitch=phrase.track(hop, jitter=0.01))).summary
    assert summary.element_seconds["modulating"] > 2.5
    assert summary.vibrato_rate_hz == pytest.approx(rate, rel=0.03)
    assert seconds_of(phrase, "vibrato", hop=hop) > 2.5


@pytest.mark.parametrize("jitter", [0.02, 0.05, 0.08])
@pytest.mark.parametrize("hop", [0.0058, 0.01])
def test_jitter_is_not_vibrato(jitter, hop):
    phrase = Phrase(60).hold(10)
    assert seconds_of(phrase, "vibrato", hop=hop, jitter=jitter) == 0
    elements = analyse(layers=Layers(pitch=phrase.track(hop, jitter=jitter))).elements
    assert "modulating" not in {element.type for element in elements}


def test_the_decay_preset_drops_small_moves_and_keeps_a_large_one():
    plain, decayed = (
        seconds_of(VARIED, "portamento", portamento=name) for name in ("pcu-hmm", "decay")
    )
    assert 0.5 * plain < decayed < 0.97 * plain
    assert (
        seconds_of(Phrase(60).hold(0.5).glide(66, 0.15).hold(0.5), "portamento", portamento="decay")
        > 0.1
    )


@pytest.mark.parametrize("preset", get_args(StablePreset))
def test_only_prsr_and_the_default_remove_a_short_stable_region(preset):
    phrase = Phrase(60).hold(1).rest(0.2).hold(0.12)
    expected = 1.0 if preset == "context" or "prsr" in preset else 1.12
    assert seconds_of(phrase, "stable", stable=preset) == pytest.approx(expected, abs=0.03)


def test_opd_follows_the_scale():
    def stable(smallest, largest):
        return seconds_of(
            VARIED,
            "stable",
            stable="opd",
            smallest_step_semitones=smallest,
            largest_step_semitones=largest,
        )

    assert stable(0.01, 0.02) == pytest.approx(
        seconds_of(VARIED, "stable", stable="pcu-hmm"), rel=0.01
    )
    assert stable(3.5, 4) > 1.02 * stable(0.01, 0.02)


def test_the_thesiss_hmm_can_be_chosen_and_is_recorded():
    layers = Layers(pitch=example().track())
    default = analyse(layers=layers)
    chosen = analyse(layers=layers, settings=Settings(elements={"model": "pcu-hmm"}))
    assert default.methods["elements"].startswith("context@")
    assert chosen.methods["elements"].startswith("pcu-hmm@")
    assert [e.start for e in default.elements] != [e.start for e in chosen.elements]
    assert all(0 < element.confidence <= 1 for element in default.elements)


def test_a_long_contour_has_no_seams():
    time = np.arange(0, 100, STEP)
    phrase = Phrase(60).add(60 + 0.5 * np.sin(2 * np.pi * 5 * time), None)
    assert [
        e.type for e in analyse(layers=Layers(pitch=phrase.track())).elements if e.duration > 0.2
    ] == ["modulating"]


def test_supplied_detections_are_measured():
    layers = Layers(pitch=example().track(), detections=[Segment(1.3, 2.4, "vibrato")])
    (found,) = analyse(layers=layers).detections
    assert found.features.extent_semitones == pytest.approx(0.5, rel=0.03)
