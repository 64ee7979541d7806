"""Turns onsets into notes. Each lasts until the next begins, or until the voice stops."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from core import network
from core.audio import Audio
from core.contour import Contour
from core.layers import Layers, Segment, Segments
from core.notes import onsets, pitch_hmm
from core.notes.onsets import Evidence
from core.notes.phonetic import with_phonetic_onsets
from core.settings import NoteSettings
from core.shape import trend
from core.units import HOP, Mask, runs_of, to_hz

LONGEST_LEAD = 12
"""Frames by which an onset may precede the sound, as in a soft attack."""
LEAST_HELD, LEAST_SOUNDING = 0.15, 0.6
"""A pitch held for these seconds is a note, even if the network hears less than this share."""


def segment_notes(
    contour: Contour, audio: Audio | None, elements: Segments, given: Layers, settings: NoteSettings
) -> list[Segment]:
    if settings.method == "pitch-hmm":
        evidence = pitch_hmm.evidence(contour, audio)
    else:
        found = onsets.probabilities(network.bundled("onsets"), contour, audio)
        evidence = onsets.evidence(found, contour, elements)
    return notes_from(evidence, contour, elements, given, settings)


def notes_from(
    evidence: Evidence, contour: Contour, elements: Segments, given: Layers, settings: NoteSettings
) -> list[Segment]:
    starts = with_phonetic_onsets(contour, evidence, given.syllables or (), given.phonemes or ())
    allowed = np.ones(len(contour.semitones), bool)
    for exclusion in given.exclusions or ():
        allowed[contour.frames(exclusion)] = False
    sounding = _sounding(evidence, contour, elements) & allowed
    cuts = [start for start in starts if allowed[start]]
    notes, reached = [], 0
    for first, end in runs_of(sounding).tolist():
        earliest = max(first - LONGEST_LEAD, reached)
        inside = cuts[bisect_left(cuts, earliest) : bisect_left(cuts, end)]
        if inside and not allowed[inside[0] : first].all():
            inside[0] = first
        if not inside or inside[0] > first + 2 * LONGEST_LEAD:
            inside.insert(0, first)
        for start, stop in pairwise([*inside, end]):
            pitch = trend(contour.semitones[start:stop]).median
            if (stop - start) * HOP >= settings.shortest and not np.isnan(pitch):
                notes.append(
                    Segment(contour.edge(start), contour.edge(stop), hz=float(to_hz(pitch)))
                )
                reached = stop
    return notes


def _sounding(evidence: Evidence, contour: Contour, elements: Segments) -> Mask:
    sounding = evidence.sounding.copy()
    for element in elements:
        frames = contour.frames(element)
        is_held = element.type != "transitory" and element.duration >= LEAST_HELD
        if is_held and sounding[frames].sum() < LEAST_SOUNDING * (frames.stop - frames.start):
            inner = slice(frames.start + 6, frames.stop - 10)
            sounding[inner] |= ~np.isnan(contour.semitones[inner])
    return sounding
