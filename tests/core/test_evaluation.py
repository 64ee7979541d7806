import mir_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.evaluation.layers import evaluate
from core.layers import PitchTrack, Segment

VOICED = PitchTrack(0.005, 0.01, np.full(1000, 220.0))


def spans(*rows):
    return [Segment(*row) for row in rows]


def test_elements_are_scored_only_where_the_reference_has_labels():
    reference = spans((0, 2, "steady"), (2, 3, "transitory"), (5, 6, "modulating"))
    estimate = spans((0, 1.5, "steady"), (1.5, 3, "transitory"), (3, 10, "modulating"))
    scores = evaluate(reference, estimate, VOICED)
    assert scores.frame_accuracy == 3.5 / 4
    assert scores.confusion["steady"] == {
        "steady": 150,
        "modulating": 0,
        "transitory": 50,
        "unlabelled": 0,
    }
    transitory = scores.types["transitory"].frames
    assert (transitory.precision, transitory.recall, transitory.f_measure) == pytest.approx(
        (2 / 3, 1, 0.8)
    )
    assert (transitory.accuracy, transitory.accuracy_without_negatives) == pytest.approx(
        (3.5 / 4, 2 / 3)
    )
    assert (
        scores.segments.onset_f_measure,
        scores.segments.onset_offset_f_measure,
    ) == pytest.approx((2 / 3, 1 / 3))


def test_each_kind_of_segmentation_error_is_counted():
    reference = spans((0, 1), (2, 2.5), (2.5, 3), (4, 5))
    scores = evaluate(reference, spans((0, 0.5), (0.5, 1), (2, 3), (6, 7), (8, 9)), VOICED).segments
    assert (scores.split, scores.merged, scores.non_detected, scores.spurious) == (
        0.25,
        0.5,
        0.25,
        0.4,
    )


@given(seed=st.integers(0, 10**6))
def test_long_layers_get_mir_evals_scores(seed):
    random = np.random.default_rng(seed)
    edges = np.cumsum(random.uniform(0.03, 0.4, 1000)).reshape(-1, 2)
    other = np.sort(np.abs(edges + random.normal(0, 0.05, edges.shape)).ravel()).reshape(-1, 2)
    scores = evaluate(spans(*edges.tolist()), spans(*other.tolist()), VOICED).segments
    expected = mir_eval.transcription.precision_recall_f1_overlap(
        edges, np.ones(500), other, np.ones(500)
    )
    assert scores.onset_offset_f_measure == pytest.approx(expected[2])
    assert scores.onset_f_measure == pytest.approx(
        mir_eval.transcription.onset_precision_recall_f1(edges, other)[2]
    )


def test_pitch_tracks_are_compared_outside_exclusions():
    hz = VOICED.hz.copy()
    hz[:100], hz[100:300] = 440, np.nan
    estimate = PitchTrack(0.005, 0.01, hz)
    scores = evaluate(VOICED, estimate, VOICED).pitch
    assert (scores.raw_pitch_accuracy, scores.raw_chroma_accuracy, scores.voicing_recall) == (
        0.7,
        0.8,
        0.8,
    )
    assert evaluate(VOICED, estimate, VOICED, spans((0, 3))).pitch.overall_accuracy == 1


def test_a_score_without_cases_has_no_value():
    scores = evaluate(spans((0, 1)), [], VOICED)
    assert np.isnan(scores.frames.precision)
    assert (scores.frames.recall, scores.segments.non_detected) == (0, 1)


def test_a_reference_may_stop_in_the_middle_of_a_note():
    excerpt = PitchTrack(VOICED.start, VOICED.hop, VOICED.hz[:400])
    assert evaluate(excerpt, VOICED, VOICED).pitch.overall_accuracy == 1


def test_a_note_that_an_exclusion_takes_from_one_layer_is_taken_from_both():
    a, b = ([Segment(0, end), Segment(4, 5)] for end in (3.05, 2.99))
    found = evaluate(a, b, PitchTrack(0, 0.01, np.full(800, 220)), [Segment(3, 3.2)])
    assert (found.frames.f_measure, found.segments.spurious, found.segments.estimates) == (1, 0, 1)
