"""Fits the layers that a person supplied to the recording that they describe."""

from dataclasses import replace
from typing import Any, get_args

from core.errors import InputError
from core.layers import TYPES, Content, LayerKind, Layers, Segment, SegmentKind, Segments, Timeline
from core.units import HOP

OVERHANG = 0.1
"""Seconds by which a layer may outlast its recording without remark."""

LARGEST_OVERLAP = 0.02
"""Seconds by which two elements may overlap, as hand-placed boundaries do."""


def check_segments(kind: SegmentKind, segments: Segments) -> None:
    """Refuse segments, in order of their starts, that cannot be a layer of this kind."""
    for previous, segment in zip([None, *segments], segments, strict=False):
        where = f"In the {kind}, the segment from {segment.start:g} to {segment.end:g} s"
        if not 0 <= segment.start < segment.end:
            raise InputError(f"{where} must start at or after 0, and end after it starts.")
        if kind in TYPES and segment.type not in TYPES[kind]:
            raise InputError(f"{where} has type {segment.type!r}. Use {', '.join(TYPES[kind])}.")
        if kind == "elements" and previous and previous.end - segment.start > LARGEST_OVERLAP:
            raise InputError(
                f"{where} overlaps the one before, which ends at {previous.end:g} s. "
                "Elements must not overlap."
            )


def fit_layers(layers: Layers, duration: float) -> tuple[Layers, list[str]]:
    """Sort each layer and drop what reaches into an exclusion. Also gives remarks for the user.

    A segment that is partly excluded is dropped whole: cutting it would falsify its duration.
    """
    excluded = Timeline(sorted(layers.exclusions or (), key=lambda segment: segment.start))
    notices = []
    if layers.pitch and layers.pitch.end > duration + OVERHANG:
        notices.append(_overhang("pitch", layers.pitch.start, layers.pitch.end, duration))
    fitted: dict[str, Any] = {}
    for kind in get_args(SegmentKind):
        if given := getattr(layers, kind):
            segments = sorted(given, key=lambda segment: segment.start)
            check_segments(kind, segments)
            if kind == "exclusions":
                notices += _idle_exclusions(segments, duration)
            elif (end := max(segment.end for segment in segments)) > duration + OVERHANG:
                notices.append(_overhang(kind, segments[0].start, end, duration))
            fitted[kind] = [
                one for one in segments if kind == "exclusions" or not is_excluded(one, excluded)
            ]
    return replace(layers, **fitted), notices


def is_excluded(segment: Segment, exclusions: Timeline) -> bool:
    """Automatic segments end between frames, so those beside an exclusion graze it."""
    slack = min(HOP, segment.duration / 4)
    return bool(exclusions.during(segment.start + slack, segment.end - slack))


def fit_layer(kind: LayerKind, content: Content, duration: float) -> None:
    """Refuse one layer that cannot belong to a recording of this length."""
    contents: dict[str, Any] = {kind: content}
    fit_layers(Layers(**contents), duration)


def _idle_exclusions(exclusions: Segments, duration: float) -> list[str]:
    """One may run on past the end, and a pitch track may stop before the applause does."""
    last = exclusions[-1]
    if last.start > 10 * duration + 10:
        return [_overhang("exclusions", exclusions[0].start, last.end, duration)]
    return [
        f"The exclusion at {last.start:g} s begins after the recording ends at {duration:.2f} s."
    ] * (last.start >= duration)


def _overhang(kind: str, start: float, end: float, duration: float) -> str:
    if start >= duration or end > 10 * duration + 10:
        raise InputError(
            f"The {kind} layer runs from {start:g} to {end:g} s, but the recording lasts "
            f"{duration:.2f} s. Check that the files belong together, and the unit of time."
        )
    return f"The {kind} layer ends at {end:.2f} s, after the recording does at {duration:.2f} s."
