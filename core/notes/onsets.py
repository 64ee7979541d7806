"""Where notes begin and sound, from a network on pitch and spectrum, and from the elements."""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.audio import Audio
from core.contour import Contour
from core.layers import Segments
from core.lazy import cues, spectrum
from core.network import Network, sigmoid
from core.units import Floats, Mask, Samples

ONSET, OFFSET, ACTIVE = range(3)
OUTPUTS = 3

# Probabilities, and then frames.
THRESHOLD, THRESHOLD_IN_VIBRATO, LEAST_AT_A_STEP = 0.35, 0.5, 0.05
NEAREST_ONSETS, VIBRATO_MARGIN = 12, 12
LEAST_STEP, SHORTEST_STEP = 0.8, 0.12
"""Semitones between two held elements, and seconds that each lasts, for them to be two notes."""


class Evidence(NamedTuple):
    onsets: list[int]
    sounding: Mask
    strength: Samples
    """For each frame, how much it looks like an onset."""


def note_inputs(semitones: Floats, levels: Samples | None, first: int, end: int) -> Samples:
    """Without audio, the spectral cues are zero."""
    inputs = np.zeros((end - first, cues.COUNT + spectrum.COUNT), np.float32)
    inputs[:, : cues.COUNT] = cues.contour_cues(semitones, first, end)
    if levels is not None:
        inputs[:, cues.COUNT :] = spectrum.spectral_cues(levels, first, end)
    return inputs


def probabilities(network: Network, contour: Contour, audio: Audio | None) -> Samples:
    """Shape (OUTPUTS, frames)."""
    frames = len(contour.semitones)
    levels = spectrum.band_levels(audio, frames) if audio else None
    logits = network.logits(lambda a, b: note_inputs(contour.semitones, levels, a, b), frames)
    return np.ascontiguousarray(sigmoid(logits).T)


def evidence(found: Samples, contour: Contour, elements: Segments) -> Evidence:
    """`elements` must have been measured."""
    strength = found[ONSET]
    threshold = np.full(len(strength), THRESHOLD)
    for element in elements:
        if element.type == "modulating":
            threshold[contour.frames(element)][VIBRATO_MARGIN:-VIBRATO_MARGIN] = (
                THRESHOLD_IN_VIBRATO
            )
    candidates = np.flatnonzero(strength > threshold)
    windows = sliding_window_view(np.pad(strength, NEAREST_ONSETS), 2 * NEAREST_ONSETS + 1)
    peaks = candidates[windows[candidates].argmax(axis=1) == NEAREST_ONSETS].tolist()
    onsets = sorted([*peaks, *_missed_steps(contour, elements, peaks, strength)])
    return Evidence(onsets, found[ACTIVE] > 0.5, strength)


def _missed_steps(
    contour: Contour, elements: Segments, peaks: list[int], strength: Samples
) -> list[int]:
    """Two held pitches are two notes, however softly the singer moves from one to the other."""
    held = [e for e in elements if e.type != "transitory" and e.duration >= SHORTEST_STEP]
    missed = []
    for earlier, later in pairwise(held):
        if abs(later.features.median_semitones - earlier.features.median_semitones) >= LEAST_STEP:
            before, after = contour.frames(earlier), contour.frames(later)
            first, end = max(before.stop - 10, before.start + 1), min(after.start + 10, after.stop)
            if first < end and bisect_left(peaks, first - 10) == bisect_left(peaks, end + 10):
                missed.append(first + int(strength[first:end].argmax()))
    return [frame for frame in missed if strength[frame] > LEAST_AT_A_STEP]
