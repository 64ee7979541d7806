"""Held regions, where a note's pitch is kept, and the transitional ones between (Li 4.3.2)."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import Segment, Segments, Timeline, overlap
from core.settings import OrnamentSettings
from core.shape import trend

SHORTEST_HELD = 0.05
LONGEST_JOIN = 0.05
"""People leave slivers between the elements that they label."""

Position = Literal["head", "tail", "connect", "intra"]


@dataclass(frozen=True)
class HeldFeatures:
    duration_seconds: float = feature("s", "End less start.")
    median_semitones: float = feature("semitones", "Median pitch.")
    elements: int = feature("count", "Steady and modulating elements in the region.", 0)


@dataclass(frozen=True)
class TransitionalFeatures:
    duration_seconds: float = feature("s", "End less start.")
    position: Position | None = feature(
        "",
        "`head` leads into a held region, and `tail` out of one. `connect` joins those of two "
        "notes, and `intra` two of one note. Null if the region touches no held one.",
        None,
    )
    change_semitones: float = feature(
        "semitones", "Median of the held region after it, less that of the one before."
    )


@dataclass(eq=False)
class Region:
    """A region, linked to the neighbours that it touches."""

    start: float
    end: float
    held: bool
    note: int | None = None
    elements: list[Segment] = field(default_factory=list)
    median: float = np.nan
    before: "Region | None" = None
    after: "Region | None" = None

    @cached_property
    def span(self) -> Segment:
        """Ask only once the region is complete."""
        return Segment(self.start, self.end, "held" if self.held else "transitional")

    @property
    def position(self) -> Position | None:
        if self.before and self.after:
            same_note = self.before.note is not None and self.before.note == self.after.note
            return "intra" if same_note else "connect"
        return "head" if self.after else "tail" if self.before else None

    def cut_to(self, start: float, end: float, contour: Contour) -> "Region":
        """The part of a held region that lies between two times."""
        part = replace(self, start=max(self.start, start), end=min(self.end, end))
        part.median = trend(contour.during(part.span)).median
        return part


def find_regions(
    contour: Contour, elements: Segments, notes: Segments, settings: OrnamentSettings
) -> list[Region]:
    timeline = Timeline(notes)
    joined = [False, *(_touch(contour, a, b) for a, b in pairwise(elements)), False]
    regions: list[Region] = []
    for i, element in enumerate(elements):
        in_passing = joined[i] and joined[i + 1] and _is_passing(*elements[i - 1 : i + 2])
        limit = settings.longest_touch_note if in_passing else SHORTEST_HELD
        if element.type != "transitory" and element.duration > limit + 1e-9:
            pieces = _held_pieces(element, timeline)
        else:
            pieces = [Region(element.start, element.end, held=False, elements=[element])]
        for piece in pieces:
            last = regions[-1] if joined[i] or piece is not pieces[0] else None
            if last and (last.held, last.note) == (piece.held, piece.note):
                last.end = piece.end
                last.elements.append(element)
                continue
            if last:
                last.after, piece.before = piece, last
            regions.append(piece)
    for region in regions:
        if region.held:
            region.median = trend(contour.during(region.span)).median
    return regions


def measure_regions(regions: list[Region]) -> list[Segment]:
    return [region.span.measured(_features(region)) for region in regions]


def _features(region: Region) -> HeldFeatures | TransitionalFeatures:
    duration = region.span.duration
    if region.held:
        return HeldFeatures(duration, region.median, len(region.elements))
    change = (
        region.after.median - region.before.median if region.before and region.after else np.nan
    )
    return TransitionalFeatures(duration, region.position, change)


def _touch(contour: Contour, a: Segment, b: Segment) -> bool:
    if b.start <= a.end:
        return True
    between = contour.during(Segment(a.end, b.start))
    return b.start - a.end < LONGEST_JOIN and not np.isnan(between).any()


def _is_passing(before: Segment, element: Segment, after: Segment) -> bool:
    return element.type == "steady" and before.type == after.type == "transitory"


def _held_pieces(element: Segment, notes: Timeline) -> list[Region]:
    """An element is shared among the notes that each hold it for long enough."""
    shares = {
        index: overlap(element, notes.segments[index])
        for index in notes.indices(element.start, element.end)
    }
    owners: list[int | None] = []
    starts: list[float] = []
    for index, share in shares.items():
        onset = notes.segments[index].start
        if share > SHORTEST_HELD and (not owners or onset - starts[-1] > SHORTEST_HELD):
            starts.append(onset if owners else element.start)
            owners.append(index)
    if not owners:
        starts, owners = [element.start], [max(shares, key=shares.__getitem__, default=None)]
    return [
        Region(start, end, held=True, note=owner, elements=[element])
        for (start, end), owner in zip(pairwise([*starts, element.end]), owners, strict=True)
    ]
