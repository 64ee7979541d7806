"""Mono sound, in memory or read in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Protocol

import numpy as np
import soxr

from core.errors import InputError
from core.progress import Progress, unreported
from core.units import Samples

BLOCK = 1 << 17
LOWEST_RATE, HIGHEST_RATE = 4_000, 768_000

ANALYSIS_RATE = 11_025
"""Keeps three harmonics of the highest sung note, and makes a hop exactly 64 samples."""


class Sound(Protocol):
    @property
    def rate(self) -> int: ...

    @property
    def duration(self) -> float:
        """Seconds. A file that has not been read to its end may give an estimate."""

    def blocks(self) -> Iterator[Samples]:
        """Consecutive stretches of mono samples."""

    def channel(self, number: int) -> "Sound":
        """One of its channels, from 1, in place of their mean."""


@dataclass(frozen=True, eq=False)
class Audio:
    """Samples in memory, at any scale: shape (n,), or (n, channels) to be mixed to mono."""

    samples: Samples
    rate: int
    _channels: Samples = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_rate(self.rate)
        samples = np.asarray(self.samples, dtype=np.float32)
        if samples.ndim not in (1, 2) or (samples.ndim == 2 and not 1 <= samples.shape[1] <= 64):
            raise InputError(
                f"Samples have shape {samples.shape}. Give shape (n,) or (n, channels); "
                "transpose an array from librosa."
            )
        object.__setattr__(self, "_channels", samples if samples.ndim == 2 else samples[:, None])
        object.__setattr__(self, "samples", mix_down(samples) if samples.ndim == 2 else samples)

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @cached_property
    def peak(self) -> float:
        return float(np.maximum(self.samples.max(initial=0), -self.samples.min(initial=0)))

    def blocks(self) -> Iterator[Samples]:
        for first in range(0, len(self.samples), BLOCK):
            yield self.samples[first : first + BLOCK]

    def channel(self, number: int) -> "Audio":
        check_channel(number, self._channels.shape[1])
        return Audio(self._channels[:, number - 1], self.rate)


def check_channel(number: int, channels: int) -> None:
    if number > channels:
        raise InputError(f"The setting `channel` is {number}, but the audio has only {channels}.")


def check_rate(rate: float) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(
            f"The sample rate is {rate} Hz. It must lie between {LOWEST_RATE} and {HIGHEST_RATE}."
        )


def mix_down(frames: Samples, channel: int | None = None) -> Samples:
    """The mean of the channels of an (n, channels) array, or one of them."""
    if channel:
        check_channel(channel, frames.shape[1])
        return frames[:, channel - 1]
    # Several times faster than a mean over the short axis.
    total: Samples = sum(frames.T[1:], start=frames[:, 0])
    return total if frames.shape[1] == 1 else total / np.float32(frames.shape[1])


def for_analysis(sound: Sound, progress: Progress = unreported) -> Audio:
    """Read a sound once, into the form that every later stage works on."""
    if isinstance(sound, Audio) and sound.rate == ANALYSIS_RATE:
        return _finite(sound.samples)
    resampler = soxr.ResampleStream(sound.rate, ANALYSIS_RATE, 1, quality="MQ")
    # A bytearray grows in place, where joining blocks would hold the recording twice.
    buffer = bytearray()
    for block in sound.blocks():
        buffer += resampler.resample_chunk(np.ascontiguousarray(block)).data
        progress("decoding", len(buffer) / 4 / ANALYSIS_RATE / max(sound.duration, 1.0))
    buffer += resampler.resample_chunk(np.empty(0, np.float32), last=True).data
    return _finite(np.frombuffer(buffer, np.float32))


def _finite(samples: Samples) -> Audio:
    audio = Audio(samples, ANALYSIS_RATE)
    if not np.isfinite(audio.peak):
        raise InputError(
            "The audio holds NaN or infinite samples. Export it again from its source."
        )
    return audio


def excerpts(
    sound: Sound, rate: int, seconds: float, margin: float
) -> Iterator[tuple[int, Samples, slice]]:
    """Overlapping stretches at another rate, so that a slow tool needs little memory.

    Each comes with the index of its first sample, and the part of it that is its own.
    """
    resampler = soxr.ResampleStream(sound.rate, rate, 1)
    step = round(seconds * rate)
    lead = round(margin * rate)
    waiting, first, own = np.empty(0, np.float32), 0, 0
    for block in chain(sound.blocks(), [None]):
        part = np.empty(0, np.float32) if block is None else np.ascontiguousarray(block)
        waiting = np.concatenate([waiting, resampler.resample_chunk(part, last=block is None)])
        while len(waiting) >= own + step + lead:
            yield first, waiting[: own + step + lead], slice(own, own + step)
            dropped = own + step - lead
            waiting, first, own = waiting[dropped:], first + dropped, lead
    yield first, waiting, slice(own, len(waiting))


def passage(sound: Sound, first: int, end: int) -> Audio:
    """The samples from one index up to another."""
    parts, reached = [np.empty(0, np.float32)], 0
    for block in sound.blocks():
        parts.append(block[max(first - reached, 0) : end - reached].copy())
        reached += len(block)
        if reached >= end:
            break
    return Audio(np.concatenate(parts), sound.rate)
