"""Mehrabi's control stimuli (3.2.1) and drum sounds, synthesised with known parameters."""

import numpy as np

from core.audio import Audio
from core.units import Floats

RATE = 44_100
TIME = np.arange(2 * RATE) / RATE
SHAPES = ("RU", "RD", "MF", "MS")
RATES = {"MF": 5.0, "MS": 2.0}


def envelope(shape: str) -> Floats:
    """From 0 to 1, with half a second of plateau at each end. A modulation is a triangle."""
    middle = (TIME - 0.5).clip(0, 1)
    if shape in RATES:
        return 0.5 + np.arcsin(np.sin(2 * np.pi * RATES[shape] * middle)) / np.pi
    return middle if shape == "RU" else 1 - middle


def stimulus(feature: str, shape: str, base: float) -> tuple[Audio, float]:
    """A sawtooth through a low-pass filter, and the true range or extent of the feature."""
    moving, still = envelope(shape), np.zeros(len(TIME))
    ramp, swing = {"pitch": (12, 3), "loudness": (24, 12), "centroid": (1000, 1000)}[feature]
    size = swing if shape in RATES else ramp
    hz = base * 2 ** ((size * moving if feature == "pitch" else still) / 12)
    gain = 10 ** ((size * moving if feature == "loudness" else still) / 20)
    cutoff = 300 + size * moving if feature == "centroid" else still + 1300
    phase = 2 * np.pi * np.cumsum(hz) / RATE
    samples = still.copy()
    moments = np.zeros((2, len(TIME)))
    for k in range(1, 45):
        ratio = k * hz / cutoff
        level = 1 / k / np.hypot(1 - ratio**2, ratio / 2)
        samples += level * np.sin(k * phase)
        moments += [level * k * hz, level]
    truth = np.ptp(moments[0] / moments[1]) if feature == "centroid" else size
    return Audio((gain * samples / 50).astype(np.float32), RATE), float(truth)


def drum(name: str, random: np.random.Generator) -> Floats:
    """A `kick`, `snare`, `hat` or `tom`, a little different each time."""
    time, vary = TIME[: RATE // 2], random.uniform(0.85, 1.15)
    noise = random.normal(size=len(time))
    if name == "kick":
        return np.sin(2 * np.pi * 55 * vary * (time + 0.03 * (1 - np.exp(-35 * time)))) * np.exp(
            -18 * vary * time
        )
    if name == "tom":
        return np.sin(2 * np.pi * 190 * vary * time) * np.exp(-12 * vary * time)
    if name == "snare":
        return (0.3 * noise + 0.5 * np.sin(2 * np.pi * 240 * vary * time)) * np.exp(
            -22 * vary * time
        )
    return 0.1 * np.diff(noise, 3, prepend=[0, 0, 0]) * np.exp(-60 * vary * time)
