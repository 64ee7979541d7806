"""The frame grid and the pitch scale that every stage shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Samples = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

HOP = 256 / 44100
"""Seconds between frames: 5.805 ms, as in Tony and in Li's thesis."""

LONGEST_RECORDING = 4 * 3600.0
PITCH_RANGE = (8.0, 20_000.0)
"""Hz. A value outside it is in another unit, or is not a pitch."""


def to_semitones(hz: ArrayLike) -> Floats:
    return np.asarray(69 + 12 * np.log2(np.asarray(hz, dtype=np.float64) / 440))


def to_hz(semitones: ArrayLike) -> Floats:
    return 440 * np.exp2((np.asarray(semitones, dtype=np.float64) - 69) / 12)


def runs_of(mask: Mask) -> Integers:
    """The stretches where `mask` holds, as rows of (first index, index after the last)."""
    framed = np.zeros(len(mask) + 2, bool)
    framed[1:-1] = mask
    return (framed[1:] != framed[:-1]).nonzero()[0].reshape(-1, 2)


def padded(values: NDArray[Any], first: int, end: int, fill: float = 0.0) -> NDArray[Any]:
    """`values[first:end]`, with `fill` wherever that reaches outside them."""
    excerpt = np.full(end - first, fill, values.dtype)
    inside = values[max(first, 0) : max(end, 0)]
    excerpt[max(-first, 0) :][: len(inside)] = inside
    return excerpt
