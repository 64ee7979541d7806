import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from core.audio import Audio
from core.errors import InputError
from core.layers import ELEMENT_TYPES, TYPES, Layers, PitchTrack, Segment
from core.pipeline import analyse
from core.settings import Settings
from core.synthesis import Phrase, example


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(44_100), "silent"),
        (np.zeros(0), "too short"),
        (Phrase(60).hold(0.05).sing().samples, "too short"),
        (np.random.default_rng(0).normal(size=44_100), "noise"),
    ],
)
def test_an_empty_result_says_why(samples, reason):
    result = analyse(Audio(samples, 44_100))
    assert not any(result.results.values())
    assert reason in result.notices[0]
    assert json.loads(result.to_json())["summary"]["median_semitones"] is None


def test_an_excluded_passage_counts_in_nothing():
    syllables = [Segment(0.25, 1.03), Segment(1.03, 2.5)]
    layers = Layers(pitch=example().track(), syllables=syllables, exclusions=[Segment(1.1, 2.6)])
    result = analyse(layers=layers)
    found = [segment for segments in result.results.values() for segment in segments]
    assert not [s for s in found if s.end > 1.1 + 0.003 and s.start < 2.6 - 0.003]
    assert np.isnan(result.summary.vibrato_rate_hz)
    assert len(result.syllables) == 1


def test_labels_past_the_end_are_remarked_on_and_far_past_it_refused():
    pitch = Phrase(60).hold(2).track()
    assert "ends at 3.00 s" in analyse(layers=Layers(pitch=pitch, notes=[Segment(1, 3)])).notices[0]
    with pytest.raises(InputError, match="unit of time"):
        analyse(layers=Layers(pitch=pitch, notes=[Segment(100, 1900)]))


@pytest.mark.parametrize(
    "settings",
    [
        {"pitch": {"min_hz": 400, "max_hz": 410}},
        {"pich": {}},
        {"contour": {"smoothing": float("nan")}},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        Settings(**settings)


def test_progress_rises_and_can_stop_the_work():
    reports = []
    analyse(example().sing(), progress=lambda stage, done: reports.append(done))
    assert len(reports) > 3
    assert reports == sorted(reports)
    with pytest.raises(ZeroDivisionError):
        analyse(example().sing(), progress=lambda stage, done: 1 / 0)


@given(seed=st.integers(0, 10**6), smoothing=st.sampled_from([0, 0.058, 0.25]))
def test_any_labels_on_any_contour_give_valid_json(seed, smoothing):
    random = np.random.default_rng(seed)
    hz = np.repeat(
        random.choice([0, 8, 110, 111, 220, 440, 19_000], 80), random.integers(1, 12, 80)
    )
    pitch = PitchTrack(0, 0.01, hz * (1 + random.choice([0, 0.02]) * random.normal(size=len(hz))))

    def labels(types):
        edges = np.sort(random.uniform(0, pitch.end, 60)).reshape(-1, 2).tolist()
        found = [Segment(a, b, types and str(random.choice(types))) for a, b in edges]
        return found if random.random() < 0.7 else None

    layers = Layers(
        pitch,
        labels(ELEMENT_TYPES),
        labels(None),
        labels(TYPES["ornaments"]),
        syllables=labels(None),
    )
    result = analyse(layers=layers, settings=Settings(contour={"smoothing": smoothing}))
    document = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert all(s["start"] < s["end"] for kind in result.results for s in document[kind])


@pytest.mark.parametrize("start", [1.0, 1.002, 1.004])
def test_results_beside_an_exclusion_survive_being_supplied(start):
    layers = Layers(pitch=Phrase(60).hold(3).track(), exclusions=[Segment(start, start + 0.5)])
    first = analyse(layers=layers)
    again = analyse(layers=replace(layers, notes=first.notes, elements=first.elements))
    assert (len(again.notes), len(again.elements)) == (len(first.notes), len(first.elements))
    assert len(first.notes) == 2


def test_an_exclusion_outside_the_recording_is_remarked_or_refused():
    def notices(start):
        exclusions = [Segment(start, start + 1)]
        return analyse(layers=Layers(pitch=example().track(), exclusions=exclusions)).notices

    assert "begins after the recording ends" in notices(9)[0]
    with pytest.raises(InputError, match="unit of time"):
        notices(2000)
