import numpy as np
import pytest

from benchmarks import stimuli
from benchmarks.search import imitation_errors
from core.imitation.shapes import shape_of
from core.stats.tuning import drift
from core.units import HOP


@pytest.mark.parametrize("shape", stimuli.SHAPES)
@pytest.mark.parametrize("feature", ["pitch", "loudness", "centroid"])
def test_the_control_stimuli_are_measured_within_five_percent(feature, shape):
    assert np.abs(imitation_errors(feature, shape, 110)).max() < 0.05


def test_a_sine_is_not_sharpened_into_a_triangle():
    found = shape_of(1.5 * np.sin(2 * np.pi * 5 * HOP * np.arange(350)), "pitch")
    assert (found.shape, found.rate_hz, found.extent) == (
        "modulation",
        pytest.approx(5, rel=0.01),
        pytest.approx(3, rel=0.01),
    )


@pytest.mark.parametrize("change", [0, -70, 130])
def test_drift_is_found_in_a_scale_that_is_not_equal(change):
    random = np.random.default_rng(0)
    cents = np.repeat(random.choice([0, 170, 345, 520, 700], 80) + random.normal(0, 8, 80), 80)
    total, course = drift(np.arange(len(cents)) * HOP, cents + np.linspace(0, change, len(cents)))
    assert total == pytest.approx(change, abs=10)
    assert course[-1][1] - course[0][1] == pytest.approx(0.875 * change, abs=15)


def test_notes_that_never_recur_show_no_drift():
    cents = np.repeat(np.random.default_rng(0).uniform(0, 1200, 24), 80)
    assert drift(np.arange(len(cents)) * HOP, cents) == (None, [])
