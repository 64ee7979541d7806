"""Tells solo from accompanied singing, from what YIN has seen anyway, and tracks accordingly."""

from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.audio import Audio, passage
from core.layers import PitchTrack
from core.pitch.melograph_yin import Hearing, hear
from core.progress import Progress, portion, unreported
from core.settings import PitchSettings
from core.units import Floats, to_semitones
from core.weights import bundled_file, unpack

EVERY, WINDOW = 3, 256
"""Every third frame, in windows of 4.5 s."""
SHORTEST = 1.0
LONG_STRETCH, LEAST_SHARE = 4, 0.15
"""A recording that has this many clearly accompanied windows, and this share, is not solo."""
SURELY_SOLO, SURELY_ACCOMPANIED = -3.5, 2.0
"""Between these odds both trackers run. If they agree, YIN stands, since it is the more exact."""
AGREEMENT_IF_LIKELY, AGREEMENT_IF_UNLIKELY = 0.9, 0.8
SAMPLE_SECONDS = 8.0


def track(audio: Audio, settings: PitchSettings, progress: Progress) -> PitchTrack:
    heard = hear(audio, PitchSettings(), portion(progress, 0, 0.15))
    odds = odds_of_accompaniment(heard) if audio.duration >= SHORTEST else -np.inf
    if (settings.min_hz, settings.max_hz) != (PitchSettings().min_hz, PitchSettings().max_hz):
        # In a narrow range any voice looks aperiodic, so the odds were taken on the whole.
        heard = hear(audio, settings, portion(progress, 0.15, 0.3))
    yin = heard.pitch
    if odds > 0 or (odds > SURELY_SOLO and _is_misled_midway(audio, settings, yin, odds)):
        pitch = _melody(audio, settings, portion(progress, 0.3, 1))
        if odds > SURELY_ACCOMPANIED or _is_misled(yin, pitch, odds):
            return replace(pitch, tracker="melody")
    return replace(yin, tracker="yin")


def odds_of_accompaniment(heard: Hearing) -> float:
    """Log-odds."""
    cues, weights = window_cues(heard)
    if not weights.any():
        return -np.inf
    model = _model()
    hidden = np.maximum(cues @ model["hidden"] + model["hidden_bias"], 0)
    logits = hidden @ model["output"] + model["output_bias"]
    if weights[logits > 3].sum() >= max(LONG_STRETCH, LEAST_SHARE * weights.sum()):
        return np.inf
    return float(np.average(logits.clip(-4, 4), weights=weights))


def _melody(audio: Audio, settings: PitchSettings, progress: Progress) -> PitchTrack:
    return import_module("core.pitch.melody").track(audio, settings, progress)


def _is_misled_midway(audio: Audio, settings: PitchSettings, yin: PitchTrack, odds: float) -> bool:
    """A sample spares a likely solo most of the slower tracker's time."""
    start = max((audio.duration - SAMPLE_SECONDS) / 2, 0)
    sample = passage(audio, int(start * audio.rate), int((start + SAMPLE_SECONDS) * audio.rate))
    return _is_misled(yin, replace(_melody(sample, settings, unreported), start=start), odds)


def _is_misled(yin: PitchTrack, melody: PitchTrack, odds: float) -> bool:
    hz = yin.hz_at(melody.time)
    alike = np.abs(to_semitones(hz) - to_semitones(melody.hz)) < 0.5
    agreement = alike.sum() / max(((hz > 0) | (melody.hz > 0)).sum(), 1)
    if odds > 0:
        return bool(agreement < AGREEMENT_IF_LIKELY)
    return melody.has_pitch and bool(agreement < AGREEMENT_IF_UNLIKELY)


def window_cues(heard: Hearing) -> tuple[Floats, Floats]:
    """A row for each window, and its weight. Silence between phrases has none."""
    count = len(heard.power[::EVERY])
    size = min(WINDOW, count)
    starts = np.unique(np.append(np.arange(0, count - size + 1, size), count - size))

    def windows(frames: np.ndarray) -> Floats:
        return sliding_window_view(frames[::EVERY], size)[starts].astype(np.float64)

    def mean(values: np.ndarray, among: np.ndarray) -> Floats:
        return (values * among).sum(axis=1) / (among.sum(axis=1) + 1)

    level = 10 * np.log10(windows(heard.power) + 1e-10)
    ranks = (np.array([0.03, 0.12, 0.3, 0.55, 0.95]) * size).astype(int)
    ordered = np.sort(level, axis=1)[:, ranks]
    level -= ordered[:, -1:]
    rough, pitch = windows(heard.aperiodicity), windows(heard.likeliest)
    is_voiced, move = windows(heard.pitch.hz) > 0, np.abs(np.diff(pitch, prepend=pitch[:, :1]))
    loud, middle, soft = level > -6, (level <= -6) & (level > -16), level <= -16
    cues = [*((ordered[:, :-1] - ordered[:, -1:]).clip(-45).T / 20 + 1)]
    for band in (loud, middle, soft):
        tests = [
            rough < 0.02,
            rough < 0.06,
            rough < 0.15,
            rough < 0.35,
            rough < 0.6,
            is_voiced,
            pitch < 42,
        ]
        tests += [move < 0.02, move < 0.15, move > 3]
        cues += [band.mean(axis=1), *(2 * mean(test, band) - 1 for test in tests)]
    weights = ((ordered[:, -1] - ordered[:, -1].max() + 25) / 10).clip(0, 1) * (
        heard.power.max() > 0
    )
    return np.column_stack(cues), weights


@cache
def _model() -> dict[str, Floats]:
    return unpack(bundled_file("accompanied"))
