"""Corrections to segments. Each names its segment by the `index` that listings show."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from core.corrections.pitch import Seconds, Stretch
from core.errors import InputError
from core.layers import TYPES, Segment, overlap
from core.settings import Section
from core.units import PITCH_RANGE

MAY_OVERLAP = ("detections", "exclusions", "labels")
"""In other kinds, a segment takes its time from the neighbours that it runs into."""
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00]*$")
]


class SegmentEdit(Section):
    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        raise NotImplementedError


class OfOne(SegmentEdit):
    index: int = Field(ge=0)

    def take(self, segments: list[Segment]) -> Segment:
        if self.index >= len(segments):
            raise InputError(
                f"There is no segment {self.index}: the layer has {len(segments)}, from 0."
            )
        return replace(segments.pop(self.index), confidence=None)


class Naming(Section):
    type: str | None = Field(
        None, max_length=40, description="For elements, ornaments and detections."
    )
    label: Text | None = None
    hz: float | None = Field(None, ge=PITCH_RANGE[0], le=PITCH_RANGE[1], description="For notes.")
    attributes: dict[Text, Text] = Field(
        {}, max_length=200, description="An empty value removes one."
    )

    def name(self, segment: Segment, kind: str) -> Segment:
        """Fields that were not sent stay as they are."""
        changes: dict[str, Any] = {
            key: getattr(self, key) or None
            for key in {"type", "label", "hz"} & self.model_fields_set
        }
        attributes = {k: v for k, v in {**segment.attributes, **self.attributes}.items() if v}
        named = replace(segment, **changes, attributes=attributes)
        if kind in TYPES and named.type not in TYPES[kind]:
            raise InputError(f"Its `type` must be one of {', '.join(TYPES[kind])}.")
        if self.type and kind not in TYPES:
            raise InputError(f"{kind.capitalize()} take a `label`, not a `type`.")
        if self.hz and kind != "notes":
            raise InputError("Only notes have a pitch of their own.")
        return named


class Move(OfOne):
    """Set the start, the end or both. A neighbour that shared a boundary keeps sharing it."""

    op: Literal["move"]
    start: Seconds | None = None
    end: Seconds | None = None

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        old = self.take(segments)
        start = old.start if self.start is None else round(self.start, 6)
        end = old.end if self.end is None else round(self.end, 6)
        if end <= start:
            raise InputError(f"The segment would run from {start:g} to {end:g} s.")

        def following(other: Segment) -> Segment:
            if other.end == old.start < start:
                return _moved(other, other.start, min(start, old.end))
            if other.start == old.end > end:
                return _moved(other, max(end, old.start), other.end)
            return other

        if kind not in MAY_OVERLAP:
            segments = list(map(following, segments))
        return _placed(_moved(old, start, end), segments, kind)


class Split(OfOne):
    op: Literal["split"]
    at: Seconds

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        old, at = replace(self.take(segments), hz=None), round(self.at, 6)
        if not old.start < at < old.end:
            raise InputError(
                f"`at` must lie inside the segment, from {old.start:g} to {old.end:g} s."
            )
        return [*segments, replace(old, end=at), replace(old, start=at)]


class Merge(OfOne):
    """Join a segment to the next. The longer gives its type, and both their labels."""

    op: Literal["merge"]

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        first = self.take(segments)
        later = [
            index
            for index in range(self.index, len(segments))
            if kind != "detections" or segments[index].type == first.type
        ]
        if not later:
            raise InputError("No segment follows it.")
        second = segments.pop(later[0])
        merged = Segment(
            first.start,
            max(first.end, second.end),
            max(first, second, key=lambda segment: segment.duration).type,
            " ".join(dict.fromkeys(filter(None, [first.label, second.label]))) or None,
            attributes={**second.attributes, **first.attributes},
        )
        return [*segments, merged]


class Relabel(OfOne, Naming):
    op: Literal["relabel"]

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        renamed = self.name(self.take(segments), kind)
        return [*segments, renamed]


class Add(SegmentEdit, Stretch, Naming):
    op: Literal["add"]

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        return _placed(
            self.name(Segment(round(self.start, 6), round(self.end, 6)), kind), segments, kind
        )


class Delete(OfOne):
    op: Literal["delete"]

    def apply(self, segments: list[Segment], kind: str) -> list[Segment]:
        self.take(segments)
        return segments


def _moved(old: Segment, start: float, end: float) -> Segment:
    """A note that now lies mostly elsewhere has the pitch that is measured there."""
    new = replace(old, start=start, end=end)
    return new if overlap(old, new) >= new.duration / 2 else replace(new, hz=None)


def _placed(new: Segment, others: list[Segment], kind: str) -> list[Segment]:
    placed = [new]
    for other in others:
        if kind in MAY_OVERLAP or other.end <= new.start or other.start >= new.end:
            placed.append(other)
        else:
            remains = replace(other, end=new.start), replace(other, start=new.end)
            placed += [part for part in remains if part.end > part.start]
    return placed
