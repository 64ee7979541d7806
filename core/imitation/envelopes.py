"""Pitch, loudness and spectral centroid over time, on the contour's frames."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.audio import Sound, excerpts
from core.contour import Contour
from core.layers import Segments, covered
from core.spectra import powers
from core.units import HOP, Floats

RATE, STEP, WINDOW = 44_100, 256, 1536
"""The window holds about four periods of a low voice, so that they leave no ripple."""
UNITS = {"pitch": "semitones", "loudness": "dB", "centroid": "Hz"}
RANGE_DB, SILENCE_DB = 45, -200


def envelopes(
    contour: Contour, audio: Sound | None, exclusions: Segments = ()
) -> dict[str, Floats]:
    """Each is trimmed to the sound, with gaps bridged. Without audio there is only pitch."""
    found = {"pitch": contour.semitones}
    if audio:
        level, centroid = _level_and_centroid(audio)
        level[covered(np.arange(len(level)) * HOP, exclusions)] = -np.inf
        # The window overhangs the two ends of a sound.
        is_whole = (
            np.convolve(level > max(level.max() - RANGE_DB, SILENCE_DB), np.ones(9), "same") == 9
        )
        found |= {
            "loudness": np.where(is_whole, level, np.nan),
            "centroid": np.where(is_whole, centroid, np.nan),
        }
    known = {name: np.flatnonzero(~np.isnan(values)) for name, values in found.items()}
    return {
        name: np.interp(np.arange(at[0], at[-1] + 1), at, found[name][at])
        for name, at in known.items()
        if len(at) > 20
    }


def _level_and_centroid(audio: Sound) -> tuple[Floats, Floats]:
    hz, parts = np.fft.rfftfreq(WINDOW, 1 / RATE).astype(np.float32), []
    for _, samples, own in excerpts(audio, RATE, 2000 * STEP / RATE, 10 * STEP / RATE):
        frames = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[own][::STEP]
        for power in powers(frames):
            magnitude = np.sqrt(power)
            parts.append([power.sum(axis=1), magnitude @ hz, magnitude.sum(axis=1)])
    energy, moment, total = np.hstack(parts, dtype=np.float64)
    return 10 * np.log10(energy + 1e-21), moment / (total + 1e-21)
