import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from core.layers import Layers, Segment
from core.pipeline import analyse
from core.syllables.vowels import vowels_in
from core.synthesis import STEP, Phrase


def measured(phrase, hop=0.0058, phonemes=None):
    layers = Layers(
        pitch=phrase.track(hop), syllables=[Segment(0, phrase.duration)], phonemes=phonemes
    )
    return analyse(layers=layers).syllables[0].features


def rise(seconds, low=60, high=61):
    return np.linspace(low, high, round(seconds / STEP))


@given(seconds=st.floats(0.5, 8), hop=st.floats(0.003, 0.01))
def test_a_rise_of_one_semitone_has_one_dct_at_any_hop_and_duration(seconds, hop):
    features = measured(Phrase(60).rest(0.1).add(rise(seconds), None).rest(0.1), hop)
    assert features.dct[1] == pytest.approx(-2.895, rel=0.04)
    assert features.linear_change_semitones == pytest.approx(1, rel=0.04)
    assert features.median_semitones == pytest.approx(60.5, abs=0.02)
    assert len(features.contour_semitones) == 100


def test_the_dct_is_scipys_orthonormal_one():
    features = measured(Phrase(60).glide(63, 0.2).glide(58, 0.3).hold(0.1))
    assert features.dct == pytest.approx(dct(features.contour_semitones, norm="ortho")[:8])


def test_a_long_vibrato_does_not_alias_into_a_slope():
    assert np.abs(measured(Phrase(60).hold(16.4, rate=6, extent=1)).dct[1:]).max() < 0.1


def test_a_gap_is_bridged_and_reported():
    phrase = Phrase(60).add(rise(0.4, 60, 60.4), None).rest(0.2).add(rise(0.4, 60.6, 61), None)
    features = measured(phrase)
    assert features.dct[1] == pytest.approx(-2.895, rel=0.02)
    assert features.voiced_fraction == pytest.approx(0.8, abs=0.01)
    assert features.longest_gap_seconds == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        (Phrase(60).rest(1), "no pitch"),
        (Phrase(60).rest(0.5).hold(0.03), "shorter"),
        (Phrase(60).hold(0.1).rest(0.5).hold(0.1), "Less than 50%"),
        (Phrase(60).hold(2).rest(1.2).hold(2), "gap"),
    ],
)
def test_past_the_limits_there_is_a_reason_and_no_contour(phrase, reason):
    features = measured(phrase)
    assert (features.dct, features.contour_semitones) == (None, None)
    assert reason in features.null_reason


@pytest.mark.parametrize(
    "labels", [("m", "a"), ("M", "AA1"), ("r\\'", "@n"), ("ŋ", "ɤ̃"), ("sil", "7")]
)
def test_a_phoneme_layer_trims_to_the_vowel(labels):
    phonemes = [Segment(0, 0.2, label=labels[0]), Segment(0.2, 0.7, label=labels[1])]
    features = measured(Phrase(55).glide(60, 0.2).hold(0.5), phonemes=phonemes)
    assert features.trimmed_to == "vowel"
    assert features.linear_change_semitones == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("tier", "vowels"),
    [
        ("M AH1 V IY0 <unk> Y UW Q", "AH1 IY0 UW"),
        ("y ang n v rest sh i4", "ang v i4"),
        ("ky o y a N d e s U", "o a e U"),
        ("t y s a Y M", "y a Y M"),
        ("t y s a v a", "y a a"),
    ],
)
def test_the_whole_tier_says_which_letters_are_vowels(tier, vowels):
    phonemes = [Segment(i, i + 1, label=label) for i, label in enumerate(tier.split())]
    assert [one.label for one in vowels_in(phonemes)] == vowels.split()
