import numpy as np
import pytest

from benchmarks.synthetic import vibrato_errors
from core.audio import Audio
from core.errors import InputError
from core.pitch import track
from core.settings import PitchSettings
from core.synthesis import Phrase, example
from core.units import HOP, to_hz, to_semitones


@pytest.mark.parametrize("hz", [55, 82.7, 220, 443.1, 987, 1760])
@pytest.mark.parametrize("rate", [8000, 44_100, 96_000])
def test_a_steady_note_is_right_to_a_cent(hz, rate):
    found = track(Phrase(float(to_semitones(hz))).hold(0.6).sing(rate)).hz[15:-15]
    assert np.abs(to_semitones(found) - to_semitones(hz)).max() < 0.01


@pytest.mark.parametrize("pitch", [45, 57, 69, 81])
def test_a_vibrato_keeps_its_extent_and_timing(pitch):
    extent, delay = vibrato_errors(track(Phrase(pitch).hold(2, rate=6, extent=0.5).sing()))
    assert abs(extent) < 0.01
    assert abs(delay) < 0.0003


@pytest.mark.parametrize("gain", [1e-12, 1e-4, 32768])
def test_gain_changes_nothing(gain):
    audio = example().sing()
    scaled = track(Audio(audio.samples * gain, audio.rate))
    np.testing.assert_allclose(scaled.hz, track(audio).hz, rtol=1e-4)


def test_the_track_spans_the_audio_and_rests_are_unvoiced():
    phrase = example()
    pitch, truth = track(phrase.sing()), phrase.track()
    assert (pitch.start, pitch.hop) == (0, HOP)
    assert pitch.end == pytest.approx(phrase.duration, abs=HOP)
    assert np.mean(np.isnan(pitch.hz[: len(truth.hz)]) == np.isnan(truth.hz)) > 0.98
    assert np.median(pitch.confidence[pitch.hz > 0]) > 0.9
    assert pitch.confidence.max() <= 1


def test_it_agrees_with_librosa():
    audio = example().sing()
    ours = track(audio)
    reference = track(audio, PitchSettings(tracker="librosa-pyin", min_hz=150, max_hz=500))
    difference = np.abs(to_semitones(ours.hz) - to_semitones(reference.hz))
    assert np.nanpercentile(difference, 95) < 0.12
    assert np.mean(np.isnan(ours.hz) == np.isnan(reference.hz)) > 0.96


def test_hum_in_a_rest_is_not_singing_but_a_soft_note_is():
    audio = Phrase(62).hold(1).rest(1, then=64).hold(1).sing(noise=0.0005)
    time = np.arange(len(audio.samples)) / audio.rate
    samples = audio.samples * np.where(time > 2, 0.05, 1)
    pitch = track(Audio(samples + 0.004 * np.sin(2 * np.pi * 60 * time) * (time < 2), audio.rate))
    assert np.isnan(pitch.hz[(pitch.time > 1.1) & (pitch.time < 1.9)]).all()
    np.testing.assert_allclose(pitch.hz[(pitch.time > 2.1) & (pitch.time < 2.9)], to_hz(64), 0.003)


@pytest.mark.parametrize("mains", [60, 100, 120])
def test_hum_around_a_low_voice_is_not_singing(mains):
    audio = Phrase(47).rest(12).hold(1).glide(43.35, 0.1).hold(1).rest(12).sing(8000, noise=0.0003)
    hum = 0.003 * np.sin(2 * np.pi * mains * np.arange(len(audio.samples)) / audio.rate)
    sung = track(Audio(audio.samples + hum, audio.rate)).voiced_times
    assert (sung[0], sung[-1]) == pytest.approx((12, 14.1), abs=0.05)
    assert len(sung) > 350


def test_a_soft_note_at_the_pitch_of_the_mains_is_singing():
    audio = Phrase(50).hold(1).rest(1, then=43.35).hold(1).sing(8000, noise=0.0005)
    is_late = np.arange(len(audio.samples)) > 2 * audio.rate
    pitch = track(Audio(audio.samples * np.where(is_late, 0.1, 1), audio.rate))
    np.testing.assert_allclose(pitch.hz[(pitch.time > 2.1) & (pitch.time < 2.9)], 100, 0.003)


def test_noise_has_no_pitch():
    assert not track(Audio(np.random.default_rng(0).normal(size=88_200), 44_100)).has_pitch


def test_a_long_note_has_no_seams():
    pitch = track(Phrase(57).hold(100).sing(8000))
    np.testing.assert_allclose(pitch.hz[10:-10], 220, rtol=1e-3)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.full(9000, np.nan), 8000, "NaN"),
        (np.ones((2, 900)), 8000, "transpose"),
        ([0], 0, "rate"),
    ],
)
def test_impossible_audio_is_refused(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        track(Audio(samples, rate))


def test_a_clip_too_short_to_track_names_the_same_tracker_as_other_solos():
    assert track(Audio(np.zeros(100), 8000)).tracker == "yin"
