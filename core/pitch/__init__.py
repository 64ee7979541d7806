"""Pitch tracking. A tracker is a module with `track(audio, settings, progress)`."""

from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from core.audio import Audio, Sound, for_analysis
from core.errors import InputError
from core.layers import PitchTrack
from core.progress import Progress, portion, unreported
from core.settings import PitchSettings, Tracker
from core.units import HOP

SHORTEST_CLIP = 0.1

# Imported on demand, because each is slow to load.
TRACKERS: dict[Tracker, str] = {
    "auto": "core.pitch.auto",
    "yin": "core.pitch.melograph_yin",
    "melody": "core.pitch.melody",
    "librosa-pyin": "core.pitch.librosa_pyin",
    "swift-f0": "core.pitch.extras.swift_f0",
    "crepe": "core.pitch.extras.crepe",
    "melodia": "core.pitch.extras.melodia",
}
EXTRAS = {
    "swift-f0": "swift_f0",
    "crepe": "torchcrepe",
    "melodia": "essentia",
    "open-unmix": "openunmix",
}
"""The package behind each optional extra. They get the whole band, and ours the analysis rate."""


def check_installed(settings: PitchSettings) -> None:
    for name in filter(None, (settings.tracker, settings.separation)):
        if name in EXTRAS and not find_spec(EXTRAS[name]):
            raise InputError(
                f"{name} is not installed. In Melograph's folder, run: pip install '.[{name}]'"
            )


def track(
    audio: Sound,
    settings: PitchSettings | None = None,
    *,
    signal: Audio | None = None,
    progress: Progress = unreported,
) -> PitchTrack:
    """The pitch of a voice, from the first sample to the last. Ours have a hop of 5.805 ms.

    `signal` is the chosen channel at the analysis rate, if the caller has it already.
    """
    settings = settings or PitchSettings()
    check_installed(settings)
    sound = audio.channel(settings.channel) if settings.channel else audio
    signal = signal or for_analysis(sound)
    if signal.duration < SHORTEST_CLIP:
        frames = int(signal.duration / HOP) + 1
        name = "yin" if settings.tracker == "auto" else settings.tracker
        return PitchTrack(0.0, HOP, np.full(frames, np.nan), np.zeros(frames), name)
    if settings.separation:
        sound = signal = import_module("core.pitch.extras.open_unmix").voice_of(
            sound, portion(progress, 0, 0.8)
        )
        progress = portion(progress, 0.8, 1)
    tracker = import_module(TRACKERS[settings.tracker])
    pitch: PitchTrack = tracker.track(
        sound if settings.tracker in EXTRAS else signal, settings, progress
    )
    return replace(
        pitch,
        tracker=" ".join(filter(None, [settings.separation, pitch.tracker or settings.tracker])),
    )
