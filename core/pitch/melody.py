"""The pitch of a voice among instruments: salience, a path through it, and refinement."""

import numpy as np
from threadpoolctl import threadpool_limits

from core.audio import Audio
from core.kernels import moving_average, regrid
from core.layers import PitchTrack
from core.pitch import harmonics, salience
from core.pitch.path import best_path
from core.pitch.salience import BINS, SEMITONES
from core.progress import Progress
from core.settings import PitchSettings
from core.units import HOP, Samples, runs_of, to_hz, to_semitones

EXCERPT, MARGIN, CANDIDATES = 512, 48, 3
FRAMES_PER_STEP = salience.STEP // harmonics.STEP
LEAP_COST, SWITCH_COST, SILENCE_BIAS = 0.7, 0.7, -0.2
SHORTEST_RUN = 3
TOLERANCES = (0.035, 0.015)
LEAST_SINGING = 0.9
"""Somewhere, a second must be voiced with this probability, or there is no singing at all."""


def track(audio: Audio, settings: PitchSettings, progress: Progress) -> PitchTrack:
    semitones, shares, silence = _listen(audio, settings, progress)
    steps = len(silence)
    unvoiced = np.log(silence + 1e-6, dtype=np.float64) + SILENCE_BIAS
    path = best_path(semitones, np.log(shares + np.float32(1e-6)), unvoiced, LEAP_COST, SWITCH_COST)
    second = min(round(0.5 / HOP / FRAMES_PER_STEP), steps)
    if np.convolve(1 - silence, np.full(second, 1 / second), "valid").max() < LEAST_SINGING:
        path[:] = -1

    count, every = len(audio.samples) // harmonics.STEP + 1, np.arange(steps)
    hz, confidence = np.full(count, np.nan), np.zeros(count)
    chosen, sure = semitones[every, path].astype(np.float64), shares[every, path]
    for first, end in runs_of(path >= 0).tolist():
        if end - first >= SHORTEST_RUN:
            positions = np.arange(first, end, dtype=np.float64) * FRAMES_PER_STEP
            frames = slice(max(int(positions[0]) - 2, 0), min(int(positions[-1]) + 2, count))
            found = to_hz(regrid(positions, chosen[first:end], frames.start, frames.stop))
            for tolerance in TOLERANCES:
                found = harmonics.refined(
                    audio.samples, frames.start, moving_average(found, 4.0), tolerance
                )
            hz[frames] = found
            confidence[frames] = np.interp(
                np.arange(frames.start, frames.stop), positions, sure[first:end]
            )
    return PitchTrack(0.0, HOP, hz, confidence)


def _listen(audio: Audio, settings: PitchSettings, progress: Progress) -> list[Samples]:
    steps, gain = len(audio.samples) // salience.STEP + 1, salience.gain_of(audio.samples)
    low, high = to_semitones([settings.min_hz, settings.max_hz])
    parts = []
    # NumPy and numba each bring a BLAS, whose threads would take the cores from one another.
    with threadpool_limits(1, "blas"):
        for first in range(0, steps, EXCERPT):
            progress("tracking pitch", first / steps)
            before, after = max(first - MARGIN, 0), min(first + EXCERPT + MARGIN, steps)
            cues = salience.harmonic_cues(audio.samples, gain, before, after)
            logits = salience.bundled().logits(cues)[first - before :][:EXCERPT]
            logits[:, :BINS][:, (low - 0.5 > SEMITONES) | (high + 0.5 < SEMITONES)] = -40
            parts.append(_candidates(logits))
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def _candidates(logits: Samples) -> tuple[Samples, Samples, Samples]:
    """The centres and the probabilities of each frame's strongest peaks, and that of no voice."""
    p = np.exp(logits - logits.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    rest, rows = np.pad(p[:, :BINS], [(0, 0), (2, 2)]), np.arange(len(p))[:, None]
    semitones, shares = np.empty((2, len(p), CANDIDATES), np.float32)
    for k in range(CANDIDATES):
        near = rest[:, 2:-2].argmax(axis=1)[:, None] + np.arange(5)
        masses = rest[rows, near] + np.float32(1e-12)
        shares[:, k] = masses.sum(axis=1)
        semitones[:, k] = (
            SEMITONES[0] + ((masses * near).sum(axis=1) / shares[:, k] - 2) / salience.PARTS
        )
        rest[rows, near] = 0
    return semitones, shares, p[:, BINS]
