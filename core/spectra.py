"""Spectra of many frames, a few at a time, so that the work stays in the processor's cache."""

from collections.abc import Iterator

import numpy as np
from scipy.fft import rfft

from core.units import Samples

FRAMES = 32


def powers(frames: Samples) -> Iterator[Samples]:
    """Under a Hann window. Each block has shape (frames, bins)."""
    taper = np.hanning(frames.shape[1]).astype(np.float32)
    for first in range(0, len(frames), FRAMES):
        parts = np.square(rfft(frames[first : first + FRAMES] * taper).view(np.float32))
        yield parts[:, ::2] + parts[:, 1::2]
