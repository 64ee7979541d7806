"""The default tracker: candidates, voicing, a path through them, and refinement."""

from typing import NamedTuple

import numpy as np

from core.audio import ANALYSIS_RATE, Audio
from core.layers import PitchTrack
from core.pitch import yin
from core.pitch.path import best_path
from core.pitch.refine import refine_periods
from core.pitch.voicing import voicing_log_odds
from core.progress import Progress
from core.settings import PitchSettings
from core.units import HOP, Samples, to_semitones

FRAMES_PER_REPORT = 1 << 14
LEAP_COST = 1.3
SWITCH_COST = 13.0
RANGE_SLACK = 1.03
"""Half a semitone, so that a note on the edge of the range keeps its vibrato."""


class Hearing(NamedTuple):
    """A track, and what was seen in each frame before any voicing was decided."""

    pitch: PitchTrack
    aperiodicity: Samples
    power: Samples
    likeliest: Samples
    """In semitones."""


def track(audio: Audio, settings: PitchSettings, progress: Progress) -> PitchTrack:
    return hear(audio, settings, progress).pitch


def hear(audio: Audio, settings: PitchSettings, progress: Progress) -> Hearing:
    frames = len(audio.samples) // yin.STEP + 1
    x = yin.condition(audio.samples, 1 / (audio.peak or 1.0))
    shortest = ANALYSIS_RATE / settings.max_hz / RANGE_SLACK
    longest = ANALYSIS_RATE / settings.min_hz * RANGE_SLACK
    parts = []
    for first in range(0, frames, FRAMES_PER_REPORT):
        progress("tracking pitch", first / frames)
        end = min(first + FRAMES_PER_REPORT, frames)
        parts.append(yin.find_dips(x, first, end, shortest, longest))
    lags, depths, shares, power = (np.concatenate(part) for part in zip(*parts, strict=True))

    every = np.arange(frames)
    semitones = to_semitones(ANALYSIS_RATE / np.maximum(lags, 1)).astype(np.float32)
    likeliest = shares.argmax(axis=1)
    aperiodicity = np.minimum.reduce(list(depths.T))
    relative = shares / (shares[every, likeliest][:, None] + np.float32(1e-9))
    scores = np.log(relative + np.float32(1e-3)) - 2 * (depths - aperiodicity[:, None])
    scores[lags == 0] = -1e4
    voicing = voicing_log_odds(aperiodicity, power, semitones[every, likeliest])
    path = best_path(semitones, scores, -voicing, LEAP_COST, SWITCH_COST)

    voiced = path >= 0
    rough = np.where(voiced, lags[every, path], 0).astype(np.float64)
    periods = refine_periods(x, yin.MARGIN, yin.STEP, rough)
    hz = ANALYSIS_RATE / np.where(voiced, periods, np.nan)
    confidence = np.where(voiced, shares[every, path], 0).astype(np.float64)
    return Hearing(
        PitchTrack(0.0, HOP, hz, confidence), aperiodicity, power, semitones[every, likeliest]
    )
