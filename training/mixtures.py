"""Random mixtures of voices and accompaniments, with the voice's true pitch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from scipy.signal import fftconvolve, lfilter

from benchmarks import datasets
from core.audio import ANALYSIS_RATE, Audio, for_analysis
from core.decoding import AudioFile
from core.layers import PitchTrack
from core.pitch import track
from core.settings import PitchSettings
from core.units import Floats, Samples, to_semitones
from training.augmentation import log_uniform, pitch_at
from training.instruments import band
from training.random_phrases import Improviser

HELD_OUT = ("abjones", "ariel", "khair")
"""Neither their voices nor their accompaniments are trained on."""
HELD_OUT_STUDIO = "EN"
Voice = tuple[Samples, PitchTrack]


@dataclass(frozen=True)
class Excerpt:
    """`count` samples from `first` on, played faster or slower so as to shift their pitch."""

    first: int
    count: int
    shift: float

    @classmethod
    def at_random(
        cls, random: np.random.Generator, length: int, count: int, shift: float
    ) -> "Excerpt":
        spare = int(length - count * 2 ** (shift / 12))
        return cls(int(random.integers(max(spare, 1))), count, shift)

    @property
    def speed(self) -> float:
        return float(2 ** (self.shift / 12))

    def of(self, samples: Samples) -> Samples:
        needed = samples[self.first :][: int(self.count * self.speed) + 2]
        played = soxr.resample(needed, self.speed, 1, "LQ")[: self.count]
        return np.pad(played, (0, self.count - len(played)))

    def semitones(self, pitch: PitchTrack) -> Floats:
        time = (self.first + np.arange(0, self.count, 256) * self.speed) / ANALYSIS_RATE
        frames = ((time - pitch.start) / pitch.hop + 1).clip(0, len(pitch.hz) + 1)
        padded = np.pad(to_semitones(pitch.hz), 1, constant_values=np.nan)
        return pitch_at(padded, frames) + self.shift


@dataclass(frozen=True)
class Stems:
    karaoke: list[Voice]
    other_voices: list[Voice]
    synthesised: list[Voice]
    accompaniments: list[Samples]
    bands: list[Samples]

    @classmethod
    def load(cls, data: Path, random: np.random.Generator) -> "Stems":
        clips = [clip for clip in datasets.mir_1k(data) if clip.singer not in HELD_OUT]
        studio = [
            p
            for p in datasets.files(data, "techniques/*.opus")
            if not p.name.startswith(HELD_OUT_STUDIO)
        ]
        solos = [
            for_analysis(AudioFile(p)) for p in [*studio, *datasets.files(data, "ssvd/*.opus")[::2]]
        ]
        phrases = [Improviser(random).sing(8) for _ in range(30)]
        return cls(
            [(_levelled(clip.voice), clip.pitch) for clip in clips],
            [(_levelled(audio), track(audio, PitchSettings(tracker="yin"))) for audio in solos],
            [(_levelled(phrase.sing(ANALYSIS_RATE)), phrase.track()) for phrase in phrases],
            [_levelled(clip.accompaniment) for clip in clips],
            [band(random, 6) for _ in range(150)],
        )

    def voice(self, random: np.random.Generator, count: int) -> tuple[Samples, Floats]:
        """Some samples, and the pitch in semitones at every 256th."""
        voices = _pick(
            random, {0.56: self.karaoke, 0.38: self.other_voices, 0.06: self.synthesised}
        )
        samples, pitch = voices[random.integers(len(voices))]
        shift = random.uniform(-4, 4) if random.random() < 0.75 else random.uniform(-7, 10)
        excerpt = Excerpt.at_random(random, len(samples), count, shift)
        return recorded(excerpt.of(samples), random, reverb=0.25), excerpt.semitones(pitch)

    def accompaniment(self, random: np.random.Generator, count: int) -> Samples:
        total = np.zeros(count, np.float32)
        for level in (1.0, log_uniform(random, 0.3, 1))[: 1 + (random.random() < 0.3)]:
            stems = _pick(random, {0.75: self.accompaniments, 0.25: self.bands})
            stem = stems[random.integers(len(stems))]
            excerpt = Excerpt.at_random(random, len(stem), count, random.uniform(-5, 6))
            total += level * recorded(excerpt.of(stem), random, reverb=0.1)
        return total

    def performance(
        self, random: np.random.Generator, count: int
    ) -> tuple[Samples, Floats, Samples]:
        """A voice with its own accompaniment, which is in tune with it and often doubles it."""
        clip = random.integers(len(self.karaoke))
        samples, pitch = self.karaoke[clip]
        excerpt = Excerpt.at_random(random, len(samples), count, random.uniform(-4, 4))
        voice, accompaniment = (
            recorded(excerpt.of(stem), random, reverb=0.05)
            for stem in (samples, self.accompaniments[clip])
        )
        return voice, excerpt.semitones(pitch), accompaniment

    def mixture(self, random: np.random.Generator, count: int) -> tuple[Samples, Floats]:
        voice, semitones, accompaniment = (
            self.performance(random, count)
            if random.random() < 0.35
            else (*self.voice(random, count), self.accompaniment(random, count))
        )
        choice = random.random()
        if choice < 0.06:
            voice, semitones = 0 * voice, semitones * np.nan
        ratio = 10 ** (random.normal(0, 4) / 20) if choice < 0.95 else 0.0
        noise = random.normal(0, log_uniform(random, 0.001, 0.1), count)
        mixed = (voice + ratio * accompaniment + noise) / np.hypot(1, ratio)
        if random.random() < 0.12:
            narrow = soxr.resample(mixed, ANALYSIS_RATE, rate := random.uniform(5000, 8000), "LQ")
            mixed = np.resize(soxr.resample(narrow, rate, ANALYSIS_RATE, "LQ"), count)
        return mixed.astype(np.float32), semitones


def _pick(random: np.random.Generator, shares: dict[float, list]) -> list:  # type: ignore[type-arg]
    return shares[random.choice(list(shares), p=list(shares))]


def _levelled(audio: Audio) -> Samples:
    samples = for_analysis(audio).samples
    return samples / samples.std()


def recorded(samples: Samples, random: np.random.Generator, *, reverb: float) -> Samples:
    """Another microphone and, with the probability `reverb`, a room. The level stays."""
    changed = lfilter(
        [1, *random.uniform(-0.4, 0.4, 2)], [1, *random.uniform(-0.4, 0.4, 2)], samples
    )
    if random.random() < reverb:
        time = np.arange(int(log_uniform(random, 0.2, 1.2) * ANALYSIS_RATE))
        tail = random.normal(size=len(time)) * np.exp(-7 * time / len(time)) * (time > 100)
        tail *= log_uniform(random, 0.1, 0.6) / np.linalg.norm(tail)
        changed = changed + fftconvolve(changed, tail)[: len(samples)]
    return (changed * samples.std() / (changed.std() + 1e-9)).astype(np.float32)
