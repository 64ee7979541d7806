import json
import os
from importlib.util import find_spec

import numpy as np
import pytest

from core.audio import ANALYSIS_RATE, Audio, excerpts
from core.errors import InputError
from core.evaluation.layers import compare_pitch
from core.layers import Layers, Segment
from core.pipeline import analyse
from core.pitch import EXTRAS, harmonics, track
from core.settings import PitchSettings, Settings
from core.synthesis import Phrase, example
from core.units import to_semitones
from training.instruments import band

VOICE = example().sing(ANALYSIS_RATE).samples
BAND = np.resize(band(np.random.default_rng(3), 6), len(VOICE)) * VOICE.std()


def need(extra):
    if not find_spec(EXTRAS[extra]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The extra {extra} is missing.")


def test_a_solo_is_tracked_by_yin():
    result = analyse(Audio(VOICE, ANALYSIS_RATE))
    assert (result.methods["pitch"], result.notices) == ("yin", [])
    assert [(s.start, s.end) for s in result.activity] == [pytest.approx((0.25, 5.05), abs=0.02)]


def test_an_accompanied_voice_is_followed_and_keeps_its_vibrato():
    mixture = Audio(VOICE + BAND, ANALYSIS_RATE)
    result = analyse(mixture)
    assert result.methods["pitch"].startswith("melody@")
    assert "accompanied" in result.notices[0]
    assert compare_pitch(example().track(), result.pitch).overall_accuracy > 0.85
    assert (
        compare_pitch(
            example().track(), track(mixture, PitchSettings(tracker="yin"))
        ).overall_accuracy
        < 0.7
    )
    assert result.summary.vibrato_extent_semitones == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize(
    ("seed", "level", "tracker"), [(0, 0.3, "yin"), (0, 0.5, "melody"), (1, 1, "melody")]
)
def test_a_plain_accompaniment_changes_the_tracker_once_it_misleads_yin(seed, level, tracker):
    plain = np.resize(band(np.random.default_rng(seed), 6), len(VOICE)) * VOICE.std() * level
    found = track(Audio(VOICE + plain, ANALYSIS_RATE))
    assert found.tracker == tracker
    assert compare_pitch(example().track(), found).overall_accuracy > 0.85


def test_the_melody_tracker_keeps_pitch_and_time_across_its_excerpts():
    phrase = Phrase(60)
    for step in (2, 3, -4, 2, -3, 5, -2, -1, 3, -4):
        phrase.hold(2.4, rate=6, extent=0.5).rest(0.3, then=phrase.pitch + step)
    found = track(phrase.sing(ANALYSIS_RATE), PitchSettings(tracker="melody"))
    assert compare_pitch(phrase.track(), found).overall_accuracy > 0.97


def test_instruments_alone_are_no_singing():
    result = analyse(Audio(band(np.random.default_rng(0), 6), ANALYSIS_RATE))
    assert "No singing" in result.notices[0]
    assert result.activity == []


def test_refinement_restores_a_blunted_vibrato_among_instruments():
    phrase = Phrase(60).hold(3, rate=6, extent=0.5)
    samples, truth = phrase.sing(ANALYSIS_RATE).samples, phrase.track().hz
    rough = truth**0.7 * truth.mean() ** 0.3 * 1.005
    found = harmonics.refined(samples + BAND[: len(samples)], 0, rough, 0.035)
    assert np.median(np.abs(to_semitones(found / truth * 440) - 69)) < 0.04


def test_activity_does_not_bridge_an_exclusion():
    found = analyse(
        layers=Layers(pitch=Phrase(60).hold(2).track(), exclusions=[Segment(1, 1.2)])
    ).activity
    assert [round(span.end, 1) for span in found] == [1, 2]


def test_one_channel_can_be_chosen():
    stereo = Audio(np.column_stack([BAND, VOICE]), ANALYSIS_RATE)
    np.testing.assert_array_equal(
        analyse(stereo, settings=Settings(pitch={"channel": 2})).pitch.hz,
        track(Audio(VOICE, ANALYSIS_RATE)).hz,
    )
    with pytest.raises(InputError, match="only 2"):
        track(stereo, PitchSettings(channel=3))


def test_excerpts_cover_a_sound_once():
    samples = np.random.default_rng(0).normal(size=300_000).astype(np.float32)
    parts = list(excerpts(Audio(samples, 8000), 8000, 4, 0.5))
    np.testing.assert_allclose(
        np.concatenate([part[own] for _, part, own in parts]), samples, atol=1e-5
    )
    assert [first + own.start for first, _, own in parts] == list(range(0, 300_000, 32_000))


def test_a_missing_extra_is_refused_with_its_install_command(monkeypatch):
    monkeypatch.setitem(EXTRAS, "crepe", "no_such_package")
    with pytest.raises(InputError, match=r"pip install '\.\[crepe\]'"):
        track(Audio(VOICE, ANALYSIS_RATE), PitchSettings(tracker="crepe"))


@pytest.mark.parametrize(("name", "seconds"), [("swift-f0", 70), ("melodia", 14), ("crepe", 0)])
def test_other_trackers_keep_pitch_and_time(name, seconds):
    need(name)
    phrase = Phrase(60).rest(seconds + 0.1).hold(0.8, rate=5, extent=1).rest(0.1)
    found = track(phrase.sing(16_000), PitchSettings(tracker=name))
    assert compare_pitch(phrase.track(), found).raw_pitch_accuracy > 0.9
    assert found.tracker == name


def test_open_unmix_loads_weights_from_a_folder_and_runs_first(tmp_path, monkeypatch):
    need("open-unmix")
    import torch
    from openunmix.model import OpenUnmix

    # Its mask passes what lies under 2 kHz and above 150 Hz, so it removes a loud bass.
    model = OpenUnmix(nb_bins=2049, nb_channels=2, hidden_size=8, max_bin=100)
    with torch.no_grad():
        model.output_scale.zero_()
        model.output_mean.copy_(torch.arange(2049).ge(14) & torch.arange(2049).lt(186))
    torch.save(model.state_dict(), tmp_path / "vocals.pth")
    (tmp_path / "vocals.json").write_text(
        json.dumps({"args": {"nfft": 4096, "nb_channels": 2, "hidden_size": 8}})
    )
    (tmp_path / "separator.json").write_text(
        json.dumps({"sample_rate": 44100, "nfft": 4096, "nhop": 1024, "nb_channels": 2})
    )
    monkeypatch.setenv("MELOGRAPH_UNMIX_WEIGHTS", str(tmp_path))
    phrase = Phrase(64).hold(23, rate=5, extent=1)
    voice = phrase.sing(ANALYSIS_RATE).samples
    mixture = Audio(
        voice + np.sin(2 * np.pi * 70 * np.arange(len(voice)) / ANALYSIS_RATE), ANALYSIS_RATE
    )
    plain, separated = (
        track(mixture, PitchSettings(tracker="yin", separation=name))
        for name in (None, "open-unmix")
    )
    assert compare_pitch(phrase.track(), plain).raw_pitch_accuracy < 0.1
    assert compare_pitch(phrase.track(), separated).raw_pitch_accuracy > 0.98
    assert separated.tracker == "open-unmix yin"
