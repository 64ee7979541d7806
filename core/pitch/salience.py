"""A network that says, every 23 ms, which pitch the voice sings, or that it is silent.

Each semitone is a position that sees the spectrum at its own harmonics, and all positions share
their weights. A block looks along time, then along pitch. It also recalls the seconds before and
after, through an LSTM over each frame's strongest positions, which is what tells a voice's pauses.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, sparse
from scipy.special import log_softmax

from core.audio import ANALYSIS_RATE
from core.units import Integers, Samples, padded, to_hz
from core.weights import bundled_file, pack, unpack

STEP = 256
LOWEST, POSITIONS, PARTS = 37, 52, 3
"""From C♯2 to E6, in thirds of a semitone."""
BINS = POSITIONS * PARTS
SEMITONES = LOWEST + (np.arange(BINS) - 1) / PARTS
HARMONICS = np.array([0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 12])
WINDOWS = (640, 2048)
"""A long window sharpens steady instruments and blurs the voice, which tells them apart."""
INPUTS = 3 * len(HARMONICS) * PARTS

_SHIFTS = np.rint(12 * PARTS * np.log2(2 * HARMONICS)).astype(np.int64)
_BANDS = BINS + int(_SHIFTS[-1])
_PLACES = (
    np.arange(BINS).reshape(POSITIONS, PARTS, 1, 1) + _SHIFTS[:, None] + _BANDS * np.arange(3)
).reshape(-1)


@cache
def _filters(size: int) -> sparse.csr_array:
    centres = to_hz(SEMITONES[0] - 12 + np.arange(_BANDS) / PARTS)
    widths = np.maximum(centres * (2 ** (1 / 12 / PARTS) - 1), ANALYSIS_RATE / size)
    weights = np.maximum(
        1 - np.abs(np.fft.rfftfreq(size, 1 / ANALYSIS_RATE) - centres[:, None]) / widths[:, None], 0
    )
    return sparse.csr_array(
        (weights / np.sqrt(weights.sum(axis=1, keepdims=True).clip(1))).astype(np.float32)
    )


@cache
def _surroundings() -> Samples:
    near = np.maximum(1 - np.abs(np.arange(_BANDS)[:, None] - np.arange(_BANDS)) / (6 * PARTS), 0)
    return (near / near.sum(axis=0)).astype(np.float32)


def harmonic_cues(samples: Samples, gain: float, first: int, end: int) -> Samples:
    """Shape (end - first, POSITIONS, INPUTS). Frame i is centred on sample `i * STEP`."""
    half = max(WINDOWS) // 2
    excerpt = padded(samples, first * STEP - half, (end - 1) * STEP + half)
    levels = []
    for window in WINDOWS:
        size = 1 << (window - 1).bit_length()
        frames = sliding_window_view(excerpt[half - window // 2 :], window)[::STEP][: end - first]
        taper = (np.hanning(window) * gain * 600 / window).astype(np.float32)
        levels.append(np.log1p(np.abs(fft.rfft(frames * taper, size)) @ _filters(size).T))
    short, long = levels
    planes = np.hstack(
        [short / 2 - 1, short - short @ _surroundings(), long - long @ _surroundings()]
    )
    return planes.take(_PLACES, axis=1).reshape(end - first, POSITIONS, INPUTS)


def gain_of(samples: Samples) -> float:
    """What brings the loud passages to a level of one."""
    blocks = samples[: len(samples) // 1024 * 1024].reshape(-1, 1024)
    power = np.einsum("ij,ij->i", blocks, blocks, dtype=np.float64) / 1024
    return float(1 / np.sqrt(max(np.quantile(power, 0.9), power.max() / 1000) or 1))


@dataclass(frozen=True, eq=False)
class Salience:
    entry: Samples
    places: Samples
    """Each position's own bias, by which it knows its register."""
    reaches: Integers
    """For each block, how far it looks in frames and in semitones."""
    gates: Samples
    """The LSTM of each block, and then that of the voicing."""
    time: Samples
    """Shape (blocks, 3, channels, inner): earlier, here and later."""
    context: Samples
    biases: Samples
    pitch: Samples
    """Shape (blocks, 3, inner, channels): lower, here and higher."""
    head: Samples
    silence: Samples
    silence_bias: Samples

    def logits(self, cues: Samples) -> Samples:
        """Shape (frames, BINS + 1). The last column is for no voice."""
        h = _times(cues, self.entry)
        np.maximum(np.add(h, self.places, out=h), 0, out=h)
        for block, (frames, semitones) in enumerate(self.reaches):
            (earlier, now, later), (lower, here, higher) = self.time[block], self.pitch[block]
            inner = _times(h, now)
            inner[frames:] += _times(h[:-frames], earlier)
            inner[:-frames] += _times(h[frames:], later)
            recalled = _recall(h, self.gates[block])
            inner += (recalled @ self.context[block] + self.biases[block])[:, None]
            np.maximum(inner, 0, out=inner)
            h += _times(inner, here)
            h[:, semitones:] += _times(inner, lower)[:, :-semitones]
            h[:, :-semitones] += _times(inner, higher)[:, semitones:]
        pitches = log_softmax(_times(h, self.head).reshape(len(h), BINS), axis=1)
        return np.hstack([pitches, _recall(h, self.gates[-1]) @ self.silence + self.silence_bias])

    def to_bytes(self) -> bytes:
        return pack(**vars(self))


def _times(cells: Samples, weights: Samples) -> Samples:
    """One large product is far faster than one for each frame."""
    return (cells.reshape(-1, len(weights)) @ weights).reshape(*cells.shape[:2], len(weights.T))


def _recall(h: Samples, gates: Samples) -> Samples:
    strongest = h.max(axis=1)
    return np.hstack([_lstm(strongest, gates[0]), _lstm(strongest[::-1].copy(), gates[1])[::-1]])


@njit(cache=True, fastmath=True)
def _lstm(inputs: Samples, gates: Samples) -> Samples:
    """The rows of `gates` weigh an input, the last output and a constant."""
    width, size = inputs.shape[1], gates.shape[1] // 4
    driven, recurrent = inputs @ gates[:width] + gates[-1], gates[width:-1]
    outputs, cell = np.zeros((len(inputs) + 1, size), np.float32), np.zeros(size, np.float32)
    one = np.float32(1)
    for frame in range(len(inputs)):
        sums = (driven[frame] + outputs[frame] @ recurrent).reshape(4, size)
        admit, keep, show = [one / (one + np.exp(-sums[gate])) for gate in (0, 1, 3)]
        cell = keep * cell + admit * np.tanh(sums[2])
        outputs[frame + 1] = show * np.tanh(cell)
    return outputs[1:]


@cache
def bundled() -> Salience:
    return Salience(**unpack(bundled_file("melody")))
