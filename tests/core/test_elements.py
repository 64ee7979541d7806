import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.contour import prepare
from core.elements import hmm
from core.layers import ELEMENT_TYPES, Layers, PitchTrack, Segment
from core.pipeline import analyse
from core.synthesis import STEP, Phrase
from core.units import HOP, to_hz


def features_of(curve, kind, hop=HOP, jitter=0.0):
    phrase = Phrase(60).add(curve, kind)
    layers = Layers(pitch=phrase.track(hop, jitter=jitter), elements=phrase.elements)
    return analyse(layers=layers).elements[0].features


TIME = np.arange(0, 2, STEP)


def test_a_steady_element_is_described_by_a_line():
    features = features_of(60 + 0.2 * TIME, "steady")
    assert features.slope_semitones_per_second == pytest.approx(0.2, rel=1e-3)
    assert features.change_semitones == pytest.approx(0.4, rel=1e-3)
    assert features.median_semitones == pytest.approx(60.2, abs=1e-3)
    assert features.instability_semitones_squared == pytest.approx(0.4**2 / 12, rel=0.01)


@given(
    rate=st.floats(2.5, 9),
    extent=st.floats(0.1, 2),
    hop=st.floats(0.003, 0.01),
    slope=st.floats(-2, 2),
)
def test_vibrato_features_hold_at_any_hop_and_on_any_slope(rate, extent, hop, slope):
    curve = 60 + slope * TIME + extent * np.sin(2 * np.pi * rate * TIME)
    features = features_of(curve, "modulating", hop, jitter=extent / 20)
    assert features.rate_hz == pytest.approx(rate, rel=0.02)
    assert features.extent_semitones == pytest.approx(extent, rel=0.05)
    assert features.carrier_slope_semitones_per_second == pytest.approx(slope, abs=0.05)
    assert features.median_semitones == pytest.approx(60 + slope, abs=0.06)
    assert features.regularity > 0.95


def test_a_flick_of_the_pitch_does_not_speed_up_a_vibrato():
    flick = np.exp(-np.square((TIME - 1.88) / 0.012))
    features = features_of(60 + 0.4 * np.sin(2 * np.pi * 5 * TIME) - 1.5 * flick, "modulating")
    assert features.rate_hz == pytest.approx(5, rel=0.06)


def test_a_growing_slowing_vibrato_shows_in_its_dct():
    curve = 60 + (0.3 + 0.3 * TIME) * np.sin(2 * np.pi * (7 * TIME - 0.5 * TIME**2))
    features = features_of(curve, "modulating")
    assert features.extent_dct[1] == pytest.approx(-2.895 * 0.6, rel=0.2)
    assert features.rate_dct[1] == pytest.approx(2.895 * 2, rel=0.2)


def test_an_order_needs_more_half_cycles_than_its_number():
    features = features_of(60 + np.sin(2 * np.pi * 5 * TIME[:1000]), "modulating")
    assert features.half_cycles == 4
    assert np.isnan(features.rate_dct).tolist() == [False] * 4 + [True] * 4


def test_an_uneven_oscillation_is_less_regular():
    rates = np.repeat(np.random.default_rng(0).uniform(3, 10, 20), 200)
    assert (
        features_of(60 + np.sin(2 * np.pi * np.cumsum(rates) * STEP), "modulating").regularity
        < 0.75
    )


def test_a_label_without_an_oscillation_says_why_it_has_no_rate():
    features = features_of(60 + TIME, "modulating")
    assert np.isnan(features.rate_hz)
    assert "half cycle" in features.null_reason


@given(
    seed=st.integers(0, 10**6),
    hop=st.sampled_from([0.001, HOP / 2, HOP, 0.01, 0.023]),
    start=st.floats(0, 3),
)
def test_elements_cover_every_voiced_frame_once(seed, hop, start):
    random = np.random.default_rng(seed)
    voiced = np.repeat(random.random(60) < 0.7, random.integers(1, 30, 60))
    hz = to_hz(60 + np.cumsum(random.normal(0, 0.2, len(voiced))))
    pitch = PitchTrack(start, hop, np.where(voiced, hz, np.nan))
    elements = analyse(layers=Layers(pitch=pitch)).elements
    covered = sum((e.start <= pitch.time) & (pitch.time < e.end) for e in elements)
    assert (covered[voiced] == 1).all()
    assert covered.max() == 1


def test_a_dropout_is_bridged_and_a_rest_is_not():
    contour = prepare(Phrase(60).hold(0.3).rest(0.02).hold(0.3).rest(0.06).hold(0.3).track())
    assert len(contour.runs) == 2
    assert contour.during(Segment(0.3, 0.32)) == pytest.approx(60)


def test_two_modulating_units_are_transitory_and_three_are_not():
    states = hmm.three_unit_rule(np.array([0, 1, 1, 0, 1, 1, 1]))
    assert states.tolist() == [0, 2, 2, 0, 1, 1, 1]


def test_the_hmm_learns_from_labels_and_survives_storage():
    def example(rate):
        phrase = (
            Phrase(60).hold(1).glide(64, 0.2).hold(2, rate=rate, extent=0.3).glide(59, 0.15).hold(1)
        )
        return prepare(phrase.track(jitter=0.02)), phrase.elements

    model = hmm.UnitHmm.from_bytes(hmm.fit([example(rate) for rate in (7.5, 8, 8.5)]).to_bytes())
    contour, truth = example(8.2)
    found = contour.label_frames(model.detect(contour), ELEMENT_TYPES)
    assert np.mean(found == contour.label_frames(truth, ELEMENT_TYPES)) > 0.93
