import numpy as np
import pytest

from core.corrections import shifted
from core.layers import Layers, PitchTrack, Segment
from core.pipeline import analyse
from core.synthesis import Phrase, example


def tune():
    phrase = Phrase(60).rest(0.5)
    for seconds in np.random.default_rng(0).uniform(0.2, 0.8, (14, 2)):
        phrase.hold(seconds[0]).rest(seconds[1])
    return phrase.rest(1)


def test_an_octave_error_is_flagged_with_its_remedy_and_a_sung_octave_is_not():
    pitch = Phrase(60).hold(2).glide(72, 0.12).hold(0.5).track(0.01)
    assert not analyse(layers=Layers(pitch=pitch)).flags
    hz = pitch.hz.copy()
    hz[80:110] /= 2
    result = analyse(layers=Layers(pitch=PitchTrack(0, 0.01, hz)))
    (flag,) = result.flags
    assert (flag.type, flag.features.octaves) == ("octave_jump", 1)
    assert (flag.start, flag.end) == pytest.approx((0.795, 1.095), abs=0.006)
    np.testing.assert_array_equal(result.pitch.hz, hz)


def test_labels_at_the_wrong_time_get_the_offset_that_fits():
    phrase = tune()
    notes = [Segment(element.start, element.end) for element in phrase.elements]
    assert analyse(layers=Layers(pitch=phrase.track(), notes=notes)).notices == []
    result = analyse(layers=Layers(pitch=phrase.track(), notes=shifted(notes, 0.4)[0]))
    assert "`offset` of -0.40 s" in result.notices[-1]
    assert {flag.type for flag in result.flags} == {"no_pitch"}


def test_a_pitch_track_at_the_wrong_time_is_remarked_on():
    phrase = tune()
    assert analyse(phrase.sing(8000), layers=Layers(pitch=phrase.track())).notices == []
    early = shifted(phrase.track(), -0.3)[0]
    assert (
        "`offset` of +0.30 s" in analyse(phrase.sing(8000), layers=Layers(pitch=early)).notices[0]
    )


def test_a_label_past_the_end_is_flagged():
    (flag,) = analyse(layers=Layers(pitch=example().track(), syllables=[Segment(4.5, 6)])).flags
    assert (flag.type, flag.features.layer) == ("past_the_end", "syllables")


def test_a_burst_far_above_the_tune_is_flagged_but_a_high_passage_is_not():
    hz = np.repeat([220, 0, 1760, 0, 220, 0, 880], [200, 20, 10, 20, 400, 50, 150])
    (flag,) = analyse(layers=Layers(pitch=PitchTrack(0, 0.01, hz))).flags
    assert (flag.start, flag.features.octaves) == (pytest.approx(2.2, abs=0.01), -3)


def test_a_beep_long_before_the_singing_is_flagged():
    hz = np.repeat([1760, 0, 220], [40, 500, 400])
    (flag,) = analyse(layers=Layers(pitch=PitchTrack(0, 0.01, hz))).flags
    assert (flag.end, flag.features.octaves) == (pytest.approx(0.4, abs=0.01), -3)


@pytest.mark.parametrize(("harmonic", "octaves"), [(2, -1), (3, None), (4, -2)])
def test_a_leap_to_any_harmonic_is_flagged(harmonic, octaves):
    hz = np.repeat([220, 220 * harmonic, 220], [200, 150, 200])
    (flag,) = analyse(layers=Layers(pitch=PitchTrack(0, 0.01, hz))).flags
    assert (flag.start, flag.end) == pytest.approx((2, 3.5), abs=0.015)
    assert flag.features.octaves == octaves
