"""A small dilated convolutional network over time, run with NumPy alone.

It works on pairs of frames. Each block adds `relu(conv(h)) @ mix` to its input `h`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.lazy import kernels
from core.units import Integers, Samples
from core.weights import bundled_file, pack, unpack

STRIDE = 2
EXCERPT = 8192
"""Frames at a time, which bounds the memory and keeps the work in the processor's cache."""

Inputs = Callable[[int, int], Samples]
"""Gives the input features of the frames from one index up to another, even outside the contour."""


@dataclass(frozen=True, eq=False)
class Network:
    entry: Samples
    entry_bias: Samples
    dilations: Integers
    taps: Samples
    """Shape (blocks, 3, channels, channels): for the past, the present and the future."""
    tap_biases: Samples
    mixes: Samples
    head: Samples
    head_bias: Samples

    def hidden(self, inputs: Inputs, frames: int) -> Iterator[Samples]:
        """The last block's activations for each pair of frames, an excerpt at a time."""
        reach = int(self.dilations.sum()) * STRIDE
        for first in range(0, frames, EXCERPT):
            end = min(first + EXCERPT, frames + frames % STRIDE)
            features = inputs(first - reach, end + reach)
            h = features.reshape(-1, len(self.entry)) @ self.entry + self.entry_bias
            for d, taps, bias, mix in zip(
                self.dilations, self.taps, self.tap_biases, self.mixes, strict=True
            ):
                inner = kernels.rectified_sum(h @ np.hstack(list(taps)), d, bias)
                h = h[d:-d]
                h += inner @ mix
            yield h

    def logits(self, inputs: Inputs, frames: int) -> Samples:
        parts = [h @ self.head + self.head_bias for h in self.hidden(inputs, frames)]
        return to_frames(np.concatenate(parts), frames)

    def to_bytes(self) -> bytes:
        return pack(**vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Network":
        return cls(**unpack(data))


def to_frames(pairs: Samples, frames: int) -> Samples:
    """Interpolate from the middle of each pair to its two frames."""
    padded = np.concatenate([pairs[:1], pairs, pairs[-1:]])
    both = np.stack([0.75 * pairs + 0.25 * padded[:-2], 0.75 * pairs + 0.25 * padded[2:]], axis=1)
    return both.reshape(-1, pairs.shape[1])[:frames].astype(np.float32, copy=False)


def sigmoid(logits: Samples) -> Samples:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


@cache
def bundled(name: str) -> Network:
    return Network.from_bytes(bundled_file(name))
