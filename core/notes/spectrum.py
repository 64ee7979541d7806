"""Spectral evidence of onsets: how level and timbre change, whatever the voice or the room."""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from core.audio import ANALYSIS_RATE, Audio
from core.units import HOP, Samples, padded

BANDS = 16
COUNT = BANDS + 6
WINDOW, STEP = 320, 128
REACH = 30
FLOOR_DB = -65.0
BLOCK = 1024


def _filters() -> Samples:
    """Triangles on the mel scale. librosa has these, but takes a second to load them."""
    mel = np.log1p(np.fft.rfftfreq(WINDOW, 1 / ANALYSIS_RATE) / 700)
    centres = np.linspace(np.log1p(40 / 700), np.log1p(5000 / 700), BANDS + 2)
    distance = np.abs(mel[:, None] - centres[1:-1]) / (centres[1] - centres[0])
    # Twice over, for the real and the imaginary part of each bin.
    return np.repeat(np.maximum(1 - distance, 0), 2, axis=0).astype(np.float32)


def band_levels(audio: Audio, frames: int) -> Samples:
    """Decibels under the recording's loud passages, for each band of each frame of a contour."""
    taper = (np.hanning(WINDOW) * WINDOW / (audio.peak or 1.0)).astype(np.float32)
    filters, origin = _filters(), round(HOP / 2 * audio.rate) - WINDOW // 2
    power = np.zeros((max(frames // 2, len(audio.samples) // STEP) + 1, BANDS), np.float32)
    for first in range(0, len(power), BLOCK):
        count, low = min(BLOCK, len(power) - first), origin + first * STEP
        excerpt = padded(audio.samples, low, low + (count - 1) * STEP + WINDOW)
        # NumPy stays in single precision only if it is asked to scale.
        spectra = np.fft.rfft(sliding_window_view(excerpt, WINDOW)[::STEP] * taper, norm="forward")
        parts = spectra.view(np.float32)
        power[first : first + count] = np.square(parts, out=parts) @ filters
    loud = float(np.quantile(power @ np.ones(BANDS, np.float32), 0.97)) + 1e-9
    levels = 10 * np.log10(power / np.float32(loud) + np.float32(10 ** (FLOOR_DB / 10)))
    return np.repeat(levels, 2, axis=0)


def spectral_cues(levels: Samples, first: int, end: int) -> Samples:
    """Shape (end - first, COUNT)."""
    frames = np.arange(first - REACH - 1, end + REACH).clip(0, len(levels) - 1)
    return _cues(levels[frames])


@njit(cache=True, fastmath=True, error_model="numpy")
def _cues(levels: Samples) -> Samples:
    cues = np.empty((len(levels) - 2 * REACH - 1, COUNT), np.float32)
    totals = np.zeros(BANDS)
    for frame in range(2 * REACH + 1):
        for band in range(BANDS):
            totals[band] += levels[frame, band]
    for i in range(len(cues)):
        frame = i + REACH + 1
        low = high = FLOOR_DB
        rise = fall = change = 0.0
        for band in range(BANDS):
            totals[band] += levels[frame + REACH, band] - levels[i, band]
            deviation = (levels[frame, band] - totals[band] / (2 * REACH + 1)) / 10
            cues[i, band] = 2 * deviation / (1 + abs(deviation))
            step = levels[frame + 2, band] - levels[frame - 2, band]
            rise, fall = rise + max(step, 0), fall + max(-step, 0)
            change += abs(levels[frame + 7, band] - levels[frame - 7, band])
            if band < BANDS // 2:
                low = max(low, levels[frame, band])
            else:
                high = max(high, levels[frame, band])
        cues[i, BANDS], cues[i, BANDS + 1], cues[i, BANDS + 2] = 1, low / 20 + 1, high / 20 + 1.5
        cues[i, BANDS + 3], cues[i, BANDS + 4] = 3 * rise / (rise + 60), 3 * fall / (fall + 60)
        cues[i, BANDS + 5] = 3 * change / (change + 120)
    return cues
