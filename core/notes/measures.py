"""Note types and boundary displacements (Li 4.3.2)."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import Segment, Segments, Timeline, overlap
from core.notes.regions import Region
from core.shape import trend
from core.units import to_hz

NoteType = Literal["steady-dominant", "modulation-dominant", "transitory-dominant"]
DOMINANT: dict[str | None, NoteType] = {
    "steady": "steady-dominant",
    "modulating": "modulation-dominant",
    "transitory": "transitory-dominant",
}


@dataclass(frozen=True)
class NoteFeatures:
    duration_seconds: float = feature("s", "End less start.")
    median_semitones: float = feature("semitones", "Median pitch of the whole note.")
    median_hz: float = feature("Hz", "The same, in Hz.")
    held_regions: int = feature("count", "Held regions that belong to the note.", 0)
    onset_displacement_seconds: float = feature(
        "s",
        "Start of the first held region less the onset (equation 4.1). Null for a "
        "transitory-dominant note or beside an exclusion, as are the features below.",
    )
    onset_transition_seconds: float = feature(
        "s", "Duration of the transitional region that leads into the first held one."
    )
    onset_displacement_proportion: float = feature(
        "ratio", "The displacement over that duration (equation 4.3), unless it is negative."
    )
    offset_displacement_seconds: float = feature(
        "s", "The offset less the end of the last held region (equation 4.2)."
    )
    offset_transition_seconds: float = feature(
        "s", "Duration of the transitional region that leads out of the last held one."
    )
    offset_displacement_proportion: float = feature(
        "ratio", "The displacement over that duration (equation 4.3), unless it is negative."
    )


def measure_notes(
    contour: Contour, notes: Segments, elements: Segments, regions: list[Region]
) -> list[Segment]:
    held: defaultdict[int | None, list[Region]] = defaultdict(list)
    for region in regions:
        held[region.note].append(region)
    timeline = Timeline(elements)
    return [
        _measure(contour, note, timeline.during(note.start, note.end), held[index])
        for index, note in enumerate(notes)
    ]


def note_type(note: Segment, elements: Segments, held: list[Region]) -> NoteType | None:
    """The type of the element that fills most of the note, if the note has a held region."""
    if not elements:
        return None
    longest = max(elements, key=lambda element: overlap(element, note))
    return DOMINANT[longest.type] if held else "transitory-dominant"


def _measure(contour: Contour, note: Segment, elements: Segments, held: list[Region]) -> Segment:
    median = trend(contour.during(note)).median
    kind = note_type(note, elements, held)
    onset = offset = (np.nan, np.nan, np.nan)
    if held and kind != "transitory-dominant":
        if not contour.is_cut_at((_transition(held[0].before) or held[0]).start):
            onset = _displacement(held[0].start - note.start, held[0].before)
        if not contour.is_cut_at((_transition(held[-1].after) or held[-1]).end):
            offset = _displacement(note.end - held[-1].end, held[-1].after)
    hz = float(to_hz(median))
    return note.measured(NoteFeatures(note.duration, median, hz, len(held), *onset, *offset), kind)


def _transition(neighbour: Region | None) -> Region | None:
    return neighbour if neighbour and not neighbour.held else None


def _displacement(seconds: float, neighbour: Region | None) -> tuple[float, float, float]:
    transition = region.span.duration if (region := _transition(neighbour)) else np.nan
    return seconds, transition, seconds / transition if seconds >= 0 else np.nan
