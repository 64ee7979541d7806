import numpy as np
import pytest

from core.layers import Layers, Segment
from core.pipeline import analyse
from core.settings import Settings
from core.synthesis import STEP, Phrase, example


def only_ornament(phrase, **settings):
    """With the true elements, so that only the rule is on trial."""
    layers = Layers(pitch=phrase.track(), elements=phrase.elements)
    (ornament,) = analyse(layers=layers, settings=Settings(**settings)).ornaments
    return ornament.type, ornament.features


@pytest.mark.parametrize("hop", [0.003, 0.0058, 0.01, "audio"])
def test_all_four_types_are_recognised_by_default(hop):
    if hop == "audio":
        result = analyse(example().sing())
    else:
        result = analyse(layers=Layers(pitch=example().track(hop, jitter=0.02)))
    assert [o.type for o in result.ornaments] == [
        "slide",
        "portamento",
        "mordent",
        "glissando",
        "slide",
    ]
    (vibrato,) = [e.features for e in result.elements if e.type == "modulating"]
    assert vibrato.rate_hz == pytest.approx(5.5, rel=0.01)
    assert vibrato.extent_semitones == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize(("interval", "growth", "skew"), [(4, 40, 1), (-2, 60, 0.4), (7, 30, 3)])
def test_a_logistic_glide_gives_back_its_parameters(interval, growth, skew):
    time = np.arange(-0.5, 0.3, STEP)
    curve = 60 + interval / (1 + skew * np.exp(-growth * time)) ** (1 / skew)
    kind, features = only_ornament(
        Phrase(60 + interval).add(np.full(900, 60.0), "steady").add(curve, "transitory").hold(0.5)
    )
    moving = time[np.abs(np.gradient(curve, STEP)) > 0.861]
    assert kind == "portamento"
    assert features.growth_per_second == pytest.approx(growth, rel=0.02)
    assert features.fit_interval_semitones == pytest.approx(abs(interval), rel=0.01)
    assert features.fit_middle_seconds == pytest.approx(0.5, abs=0.004)
    assert features.fit_duration_seconds == pytest.approx(np.ptp(moving), rel=0.02)
    assert features.inflection_time == pytest.approx(-moving[0] / np.ptp(moving), abs=0.01)
    height = (np.interp(0, time, curve) - curve.min()) / abs(interval)
    assert features.inflection_pitch == pytest.approx(height, abs=0.015)


def test_a_failed_fit_is_null_with_its_reason():
    phrase = Phrase(60).hold(0.5).glide(62.9, 0.1).glide(60.1, 0.1).glide(63, 0.1).hold(0.5)
    kind, features = only_ornament(phrase)
    assert kind == "portamento"
    assert np.isnan(features.growth_per_second)
    assert "S-shaped" in features.null_reason
    assert features.interval_semitones == pytest.approx(3)


def test_a_glissando_is_divided_at_its_touch_notes():
    phrase = Phrase(60).hold(0.5).glide(62, 0.08).hold(0.04).glide(65, 0.08).hold(0.04)
    kind, features = only_ornament(phrase.glide(66.5, 0.08).hold(0.5))
    assert (kind, features.touch_notes, features.direction) == ("glissando", 2, "up")
    assert features.step_intervals_semitones == pytest.approx([2, 3, 1.5], abs=0.05)
    assert features.step_durations_seconds == pytest.approx([0.1, 0.12, 0.1], abs=0.008)
    assert features.touch_note_durations_seconds == pytest.approx([0.04, 0.04], abs=0.01)
    assert features.slope_semitones_per_second == pytest.approx(6.5 / 0.32, rel=0.02)


def test_the_longest_touch_note_is_a_setting():
    phrase = Phrase(60).hold(0.5).glide(62, 0.1).hold(0.2).glide(64, 0.1).hold(0.5)
    assert only_ornament(phrase, ornaments={"longest_touch_note": 0.3})[0] == "glissando"
    layers = Layers(pitch=phrase.track(), elements=phrase.elements)
    assert [o.type for o in analyse(layers=layers).ornaments] == ["portamento"] * 2


def test_a_mordent_returns_to_its_note():
    kind, features = only_ornament(Phrase(60).hold(0.5).glide(58.5, 0.07).glide(60, 0.07).hold(0.5))
    assert (kind, features.direction) == ("mordent", "down")
    assert features.interval_semitones == pytest.approx(1.5, abs=0.02)
    assert features.duration_seconds == pytest.approx(0.14)


def test_a_slide_has_a_position_a_slope_and_a_dct():
    kind, features = only_ornament(Phrase(60).hold(0.5).add(np.linspace(60, 58, 500), "transitory"))
    assert (kind, features.position) == ("slide", "tail")
    assert features.slope_semitones_per_second == pytest.approx(-8, rel=0.01)
    assert features.dct[1] == pytest.approx(2 * 2.895, rel=0.04)


def test_overshoot_and_preparation_are_measured():
    phrase = Phrase(60).hold(0.5).glide(59.4, 0.08).glide(65, 0.2).glide(64, 0.1).hold(0.5)
    kind, features = only_ornament(phrase)
    assert (kind, features.preparation, features.overshoot) == ("portamento", True, True)
    assert features.overshoot_interval_semitones == pytest.approx(1, abs=0.1)
    assert features.overshoot_duration_seconds == pytest.approx(0.1, abs=0.02)
    assert features.preparation_interval_semitones == pytest.approx(0.6, abs=0.05)
    assert features.overshoot_slope_semitones_per_second < -8
    assert features.preparation_slope_semitones_per_second < -6


@pytest.mark.parametrize("extent", [0, 0.8])
def test_neither_jitter_nor_vibrato_is_an_overshoot(extent):
    phrase = Phrase(60).hold(1, rate=5, extent=extent).glide(64, 0.2).hold(1, rate=5, extent=extent)
    (ornament,) = analyse(layers=Layers(pitch=phrase.track(jitter=0.05))).ornaments
    assert (ornament.features.overshoot, ornament.features.preparation) == (False, False)


def test_a_persons_ornaments_keep_their_names_and_are_measured():
    phrase = Phrase(60).hold(0.5).glide(64, 0.2).hold(0.5).rest(0.5)
    named = [Segment(0.5, 0.7, "slide"), Segment(1.3, 1.5, "mordent")]
    slide, mordent = analyse(layers=Layers(pitch=phrase.track(), ornaments=named)).ornaments
    assert (slide.type, slide.features.position) == ("slide", "middle")
    assert slide.features.interval_semitones == pytest.approx(4, abs=0.05)
    assert np.isnan(mordent.features.interval_semitones)


@pytest.mark.parametrize("start", [0.5, 0.4])
def test_a_rest_under_a_supplied_glissando_is_in_no_step(start):
    pitch = Phrase(60).rest(0.5).glide(62, 0.08).hold(0.08).glide(64, 0.08).hold(1).track()
    layers = Layers(pitch=pitch, ornaments=[Segment(start, 0.74, "glissando")])
    (found,) = analyse(layers=layers).ornaments
    assert found.features.step_durations_seconds == pytest.approx([0.12, 0.12], abs=0.015)


def test_a_slides_direction_is_that_of_its_own_ends():
    phrase = Phrase(60).hold(0.3).glide(63, 0.05).glide(61, 0.2).hold(0.5)
    elements = [Segment(0, 0.35, "steady"), Segment(0.35, 0.55, "transitory")]
    elements.append(Segment(0.55, 1.05, "steady"))
    slide = Segment(0.35, 0.55, "slide")
    layers = Layers(pitch=phrase.track(), elements=elements, ornaments=[slide])
    (found,) = analyse(layers=layers).ornaments
    assert found.features.direction == "down"


@pytest.mark.parametrize(("before", "after"), [(-0.5, 0), (0, -0.5)])
def test_a_vibrato_beside_a_portamento_does_not_skew_its_curve(before, after):
    def fitted(before, after):
        phrase = Phrase(60).hold(1, rate=5, extent=before).glide(64, 0.2)
        phrase.hold(1, rate=5, extent=after)
        (found,) = analyse(layers=Layers(pitch=phrase.track())).ornaments
        return found.features.growth_per_second, found.features.inflection_time

    assert fitted(before, after) == pytest.approx(fitted(0, 0), rel=0.12)


def test_what_an_exclusion_leaves_of_an_ornament_is_no_slide():
    pitch = Phrase(60).hold(1).glide(65, 0.3).hold(1).track()
    result = analyse(layers=Layers(pitch=pitch, exclusions=[Segment(0.8, 1.1)]))
    assert result.ornaments == []
    last = result.notes[-1].features
    assert np.isnan(last.onset_displacement_seconds)
    assert last.offset_displacement_seconds == pytest.approx(0, abs=0.02)
