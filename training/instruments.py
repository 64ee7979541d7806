"""Synthesised bands, so that the melody tracker hears more than karaoke."""

import numpy as np

from core.audio import ANALYSIS_RATE
from core.units import Floats, Samples, to_hz
from training.augmentation import log_uniform

RHYTHMS = ([1, 1, 2], [1, 2], [2, 4], [4, 8], [40])
SCALE = np.array([0, 2, 4, 5, 7, 9, 11])


def band(random: np.random.Generator, seconds: float) -> Samples:
    """One to three instruments in one key, often with drums."""
    samples = np.zeros(int(seconds * ANALYSIS_RATE))
    beat, key = log_uniform(random, 0.15, 0.6), random.uniform(0, 12)
    for _ in range(random.integers(1, 4)):
        part = _part(random, len(samples), beat, key)
        samples += part / part.std() * log_uniform(random, 0.4, 1)
    if random.random() < 0.5:
        drums = _drums(random, len(samples), beat)
        samples += drums / drums.std() * log_uniform(random, 0.2, 0.8)
    return (samples / samples.std()).astype(np.float32)


def _part(random: np.random.Generator, count: int, beat: float, key: float) -> Floats:
    harmonics = np.arange(1, 17)
    spectrum = harmonics ** -random.uniform(0.4, 2) * random.lognormal(0, 0.6, len(harmonics))
    is_plucked = random.random() < 0.5
    register = random.integers(2, 7)
    voices = random.choice([1, 1, 2, 3])
    wobble = 0.0 if is_plucked or random.random() < 0.6 else log_uniform(random, 0.002, 0.012)
    decay, beats = log_uniform(random, 1, 8) * is_plucked, RHYTHMS[random.integers(len(RHYTHMS))]
    samples, first, degree = np.zeros(count), 0, 0
    while first < count:
        length = int(beat * random.choice(beats) * ANALYSIS_RATE)
        time = np.arange(min(int(length * (1 + is_plucked)), count - first)) / ANALYSIS_RATE
        envelope = np.minimum(time / (0.004 if is_plucked else 0.05), 1) * np.minimum(
            time[::-1] / 0.03, 1
        )
        degree = int(np.clip(degree + random.integers(-2, 3), 0, 8))
        for step in degree + 2 * np.arange(voices):
            hz = float(to_hz(12 * (register + step // 7) + key + SCALE[step % 7]))
            phase = 2 * np.pi * hz * (time + wobble * np.sin(35 * time) / 35)
            for k in harmonics[harmonics * hz < 0.48 * ANALYSIS_RATE]:
                tone = np.sin((k * phase).astype(np.float32)) * np.exp(-decay * k**0.5 * time)
                samples[first : first + len(time)] += spectrum[k - 1] * envelope * tone
        first += length
    return samples + 1e-6 * random.normal(size=count)


def _drums(random: np.random.Generator, count: int, beat: float) -> Floats:
    time, samples = np.arange(3000) / ANALYSIS_RATE, np.zeros(count + 3000)
    noise = random.normal(size=len(time))
    kit = [
        2
        * np.sin(2 * np.pi * random.uniform(45, 110) * (time + 0.02 * (1 - np.exp(-40 * time))))
        * np.exp(-15 * time),
        (noise + np.sin(2 * np.pi * random.uniform(150, 900) * time)) * np.exp(-25 * time),
        0.3 * np.diff(noise, prepend=0) * np.exp(-60 * time),
    ]
    for first in range(0, count, int(beat * ANALYSIS_RATE)):
        samples[first : first + len(time)] += kit[random.integers(3)]
    return samples[:count]
