"""Search by auditory image (Pampalk et al. 2008; Mehrabi 5.2.1), for drums and short sounds."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.audio import Sound, excerpts
from core.layers import Segments, covered
from core.search import Hit
from core.spectra import powers
from core.units import Floats, Integers, Samples, runs_of

RATE, WINDOW, STEP, BANDS = 44_100, 4096, 512, 72
RANGE_DB, ONSET_DB, LONGEST_FRAMES = 60, 6, 86


class Events(NamedTuple):
    """The sounds of one recording."""

    spans: Floats
    images: np.ndarray
    """Decibels above the floor, for the frames of each event in turn. Shape (frames, BANDS)."""
    edges: Integers


@cache
def _bands() -> Samples:
    khz = np.fft.rfftfreq(WINDOW, 1 / RATE)[1:] / 1000
    ear = -3.64 * khz**-0.8 + 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) - 1e-3 * khz**4  # Terhardt
    bark = 13 * np.arctan(0.76 * khz) + 3.5 * np.arctan((khz / 7.5) ** 2)
    weights = np.maximum(1 - np.abs(bark[:, None] * BANDS / 24 - np.arange(BANDS) - 0.5), 0)
    return (weights * 10 ** (ear.clip(-100) / 10)[:, None]).astype(np.float32)


def _power(sound: Sound) -> Samples:
    """A frame ends where its step does, so that a sound at time 0 is seen to begin."""
    parts = []
    for _, samples, own in excerpts(sound, RATE, 1000 * STEP / RATE, WINDOW / RATE):
        is_last = own.stop == len(samples)
        windows = sliding_window_view(np.pad(samples, WINDOW), WINDOW)
        frames = windows[own.start : own.stop + WINDOW * is_last : STEP]
        parts += [power[:, 1:] @ _bands() for power in powers(frames)]
    return np.concatenate(parts)


def events(sound: Sound, exclusions: Segments = ()) -> Events:
    """Each runs from a rise in level to the next, and is scaled to its own peak."""
    power = _power(sound)
    level = 10 * np.log10(power + power.max() * 1e-6 + 1e-30)
    rise = np.pad(np.maximum(level[2:] - level[:-2], 0).mean(axis=1), (2, 0))
    loudness = level.max(axis=1)
    peaks = [first + int(rise[first:end].argmax()) for first, end in runs_of(rise > ONSET_DB / 3)]
    spans, images = [], [np.empty((0, BANDS), np.uint8)]
    for onset, following in zip(peaks, [*peaks[1:], len(level)], strict=False):
        frames = slice(onset, min(following - 1, onset + LONGEST_FRAMES))
        if frames.stop - onset < 3 or loudness[frames].max() < loudness.max() - 35:
            continue
        image = (10 * np.log10(power[frames] / power[frames].max() + 1e-12) + RANGE_DB).clip(0)
        length = int(np.flatnonzero(image.max(axis=1) > 15)[-1]) + 1
        start = max(onset - 2, 0) * STEP / RATE
        end = max(min(start + length * STEP / RATE, sound.duration), start + STEP / RATE)
        if not (exclusions and covered(np.linspace(start, end, 20), exclusions).any()):
            spans.append((start, end))
            images.append(image[:length].round().astype(np.uint8))
    return Events(
        np.array(spans).reshape(-1, 2),
        np.concatenate(images),
        np.cumsum([len(one) for one in images]),
    )


def search(query: Events, recordings: Iterable[Events]) -> list[Hit]:
    """For the query's fullest sound. The shorter of two images is padded with silence."""
    asked = max(np.split(query.images, query.edges[1:-1]), key=np.sum).astype(np.float32)
    hits = []
    for source, found in enumerate(recordings):
        for (start, end), stored in zip(
            found.spans.tolist(), np.split(found.images, found.edges[1:-1]), strict=False
        ):
            image, shared = stored.astype(np.float32), min(len(stored), len(asked))
            both = np.vdot(image, image) + np.vdot(asked, asked)
            distance = np.sqrt(
                max(both - 2 * np.vdot(image[:shared], asked[:shared]), 0) / np.vdot(asked, asked)
            )
            hits.append(Hit(source, start, end, 1 / (1 + float(distance))))
    return sorted(hits, key=lambda hit: -hit.score)
