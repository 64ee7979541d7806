"""Where two pitch tracks of one recording differ."""

import numpy as np

from core.layers import PitchTrack, Segment
from core.units import runs_of, to_semitones


def changed_stretches(old: PitchTrack, new: PitchTrack, semitones: float = 0.25) -> list[Segment]:
    """Where two tracks differ in voicing, or by more than some semitones."""
    before = old.hz_at(new.time)
    differs = np.isnan(before) != np.isnan(new.hz)
    differs |= np.abs(to_semitones(before) - to_semitones(new.hz)) > semitones
    edges = new.start + (runs_of(differs) - 0.5) * new.hop
    return [Segment(start, end) for start, end in edges.tolist()]
