"""Scores any layer against any other."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.evaluation.frames import FrameScores, confusion, frame_scores, ratio
from core.evaluation.segments import SegmentScores, segment_scores
from core.features import feature
from core.layers import (
    ELEMENT_TYPES,
    Content,
    PitchTrack,
    Segment,
    Segments,
    Timeline,
    covered,
    overlap,
)
from core.supplied import is_excluded
from core.units import Floats, Integers, runs_of

LONGEST_SLIVER = 0.05


@dataclass(frozen=True)
class PitchScores:
    voicing_recall: float = feature("0 to 1", "Share of voiced frames that are called voiced.")
    voicing_false_alarm: float = feature("0 to 1", "Share of unvoiced frames that are.")
    raw_pitch_accuracy: float = feature("0 to 1", "Share of voiced frames within 50 cents.")
    raw_chroma_accuracy: float = feature("0 to 1", "The same, in any octave.")
    overall_accuracy: float = feature("0 to 1", "Share of all frames that are right.")


@dataclass(frozen=True)
class Agreement:
    frames: FrameScores
    segments: SegmentScores


@dataclass(frozen=True)
class Evaluation:
    """Each part is None where it does not apply to the kinds of layer."""

    pitch: PitchScores | None = None
    frames: FrameScores | None = None
    segments: SegmentScores | None = None
    types: dict[str, Agreement] | None = None
    frame_accuracy: float | None = None
    """For elements: equation 3.10, over the voiced frames that the reference labels."""
    confusion: dict[str, dict[str, int]] | None = None
    """For elements: frames, by the reference's type and then by the estimate's."""


@dataclass(frozen=True)
class PooledScores:
    """Elements over several recordings. Frames are pooled, and onsets and offsets averaged."""

    frame_accuracy: float
    f_measures: dict[str, float]
    onset_offset_f_measure: float


def compare_pitch(
    reference: PitchTrack, estimate: PitchTrack, exclusions: Segments = ()
) -> PitchScores:
    """On the reference's frames, up to its last: it may cover only an excerpt."""
    from mir_eval import melody  # It loads much of SciPy.

    time, hz = _from_zero(reference)
    with warnings.catch_warnings(action="ignore"):
        frames = melody.to_cent_voicing(time, hz, *_from_zero(estimate))
        # mir_eval adds a frame at time 0. The last is the one that was added here.
        kept = np.flatnonzero(~covered(time, exclusions))[:-1] + len(frames[0]) - len(time)
        both = [column[kept] for column in frames]
        recall, false_alarm = melody.voicing_measures(both[0], both[2])
        return PitchScores(
            float(recall),
            float(false_alarm),
            float(melody.raw_pitch_accuracy(*both)),
            float(melody.raw_chroma_accuracy(*both)),
            float(melody.overall_accuracy(*both)),
        )


def _from_zero(pitch: PitchTrack) -> tuple[np.ndarray, np.ndarray]:
    """Unvoiced frames before and after the track, where mir_eval would hold its outer values."""
    lead = int(pitch.start / pitch.hop + 1e-6)
    time = pitch.start + pitch.hop * np.arange(-lead, len(pitch.hz) + 1)
    return time.clip(0), np.pad(np.nan_to_num(pitch.hz), (lead, 1))


def evaluate(
    reference: Content, estimate: Content, pitch: PitchTrack, exclusions: Segments = ()
) -> Evaluation:
    """Only the voiced frames of `pitch` count. Against segments, a track stands for its runs."""
    if isinstance(reference, PitchTrack) and isinstance(estimate, PitchTrack):
        return Evaluation(pitch=compare_pitch(reference, estimate, exclusions))
    marked, found, ignored = clear_of(exclusions, _as_segments(reference), _as_segments(estimate))
    voiced = pitch.voiced_times[~covered(pitch.voiced_times, ignored)]
    names = {segment.type for segment in (*marked, *found)}
    if marked and names <= set(ELEMENT_TYPES):
        return compare_elements(voiced, marked, found)
    overall = compare_spans(voiced, marked, found)
    types = {
        str(name): compare_spans(voiced, of_type(marked, name), of_type(found, name))
        for name in sorted(names, key=str)
        if None not in names
    }
    return Evaluation(frames=overall.frames, segments=overall.segments, types=types or None)


def clear_of(exclusions: Segments, a: Segments, b: Segments) -> tuple[Segments, Segments, Segments]:
    """Both layers, and the time that is ignored. What one layer loses, the other loses too."""
    if not exclusions:
        return a, b, ()
    excluded = Timeline(exclusions)
    ignored = [*exclusions, *(one for one in (*a, *b) if is_excluded(one, excluded))]
    timeline = Timeline(sorted(ignored, key=lambda one: one.start))

    def counts(segment: Segment) -> bool:
        near = timeline.during(segment.start, segment.end)
        return all(overlap(one, segment) <= segment.duration / 2 for one in near)

    return list(filter(counts, a)), list(filter(counts, b)), ignored


def compare_spans(voiced: Floats, reference: Segments, estimate: Segments) -> Agreement:
    """Where two layers have segments, whatever their types."""
    frames = frame_scores(covered(voiced, reference), covered(voiced, estimate))
    return Agreement(frames, segment_scores(reference, estimate))


def compare_elements(voiced: Floats, reference: Segments, estimate: Segments) -> Evaluation:
    """Only the time that the reference labels counts, and equal neighbours are one element."""
    truth, found = _classes(voiced, reference), _classes(voiced, estimate)
    truth, found = truth[truth >= 0], found[truth >= 0]
    reference = joined(reference)
    estimate = _cut_to(joined(estimate), joined([replace(s, type=None) for s in reference]))
    counts = confusion(truth, found, len(ELEMENT_TYPES)).tolist()
    return Evaluation(
        frame_accuracy=ratio((truth == found).sum(), len(truth)),
        confusion={
            name: dict(zip((*ELEMENT_TYPES, "unlabelled"), row, strict=True))
            for name, row in zip(ELEMENT_TYPES, counts, strict=True)
        },
        segments=segment_scores(reference, estimate),
        types={
            name: Agreement(
                frame_scores(truth == index, found == index),
                segment_scores(of_type(reference, name), of_type(estimate, name)),
            )
            for index, name in enumerate(ELEMENT_TYPES)
        },
    )


def pool_elements(evaluations: Sequence[Evaluation]) -> PooledScores:
    counts = np.sum(
        [[list(row.values()) for row in (one.confusion or {}).values()] for one in evaluations],
        axis=0,
    )
    hits = np.diagonal(counts)
    totals = counts.sum(axis=1) + counts.sum(axis=0)[:-1]
    return PooledScores(
        frame_accuracy=ratio(hits.sum(), counts.sum()),
        f_measures={name: ratio(2 * hits[i], totals[i]) for i, name in enumerate(ELEMENT_TYPES)},
        onset_offset_f_measure=float(
            np.mean([one.segments.onset_offset_f_measure for one in evaluations if one.segments])
        ),
    )


def _as_segments(layer: Content) -> Segments:
    if not isinstance(layer, PitchTrack):
        return layer
    edges = layer.start + (runs_of(~np.isnan(layer.hz)) - 0.5) * layer.hop
    return [Segment(start, end) for start, end in edges.clip(0).tolist()]


def _classes(times: Floats, elements: Segments) -> Integers:
    classes = np.full(len(times), -1)
    for index, name in enumerate(ELEMENT_TYPES):
        classes[covered(times, of_type(elements, name))] = index
    return classes


def of_type(segments: Segments, name: str | None) -> list[Segment]:
    return [segment for segment in segments if name is None or segment.type == name]


def joined(segments: Segments) -> list[Segment]:
    """Close the slivers between neighbours, and merge those of one type."""
    result: list[Segment] = []
    for segment in segments:
        if result and segment.start - result[-1].end < LONGEST_SLIVER:
            if result[-1].type == segment.type:
                result[-1] = replace(result[-1], end=max(segment.end, result[-1].end))
                continue
            result[-1] = replace(result[-1], end=segment.start)
        result.append(segment)
    return result


def _cut_to(segments: Segments, spans: Segments) -> list[Segment]:
    timeline = Timeline(spans)
    return [
        replace(segment, start=max(segment.start, span.start), end=min(segment.end, span.end))
        for segment in segments
        for span in timeline.during(segment.start, segment.end)
    ]
