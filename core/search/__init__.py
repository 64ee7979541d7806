"""Finds passages that are like a query: by their melody, or by their sound."""

from typing import Literal, NamedTuple

import numpy as np

from core.audio import Audio
from core.errors import InputError
from core.layers import PitchTrack

Mode = Literal["melody", "sound"]
SHORTEST_MELODY, SHORTEST_SOUND, LONGEST_QUERY = 1.0, 0.03, 60.0


class Hit(NamedTuple):
    source: int
    start: float
    end: float
    score: float
    """From 0 to 1, and higher for a closer match."""


def mode_for(pitch: PitchTrack, audio: Audio | None, asked: Mode | None) -> Mode:
    """A drum has a pitch too, but it dies away, and a hum does not."""
    voiced = len(pitch.voiced_times) * pitch.hop
    too_short = (
        f"The query is too short: it has {voiced:.1f} s of pitch, and a melody needs "
        f"{SHORTEST_MELODY:g} s. Sing more"
    )
    if audio and not audio.peak:
        raise InputError("The query is silent. Check the microphone.")
    if asked != "sound" and voiced >= SHORTEST_MELODY:
        return "melody"
    if asked == "melody" or audio is None:
        raise InputError(f"{too_short}." if asked != "sound" else "A search by sound needs audio.")
    if audio.duration < SHORTEST_SOUND:
        raise InputError(
            f"The query is too short: {audio.duration:.3f} s, under {SHORTEST_SOUND} s."
        )
    power = np.square(
        audio.samples[: len(audio.samples) // 220 * 220].reshape(-1, 220), dtype=np.float64
    ).mean(axis=1)
    sustained = (power > power.max() / 4).sum() * 220 / audio.rate
    if asked is None and voiced > 0.15 and sustained > 0.6 * voiced:
        raise InputError(f"{too_short}, or search by sound (`mode`).")
    if asked is None and audio.duration > 1 and np.quantile(power, 0.1) > power.max() / 4:
        raise InputError(
            "The query holds only steady noise. Check the microphone, or search by sound (`mode`)."
        )
    return "sound"
