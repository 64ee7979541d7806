"""Errors on synthesised singing, whose true features are known. It needs no data."""

from collections import Counter
from itertools import product

import numpy as np

from core.layers import Layers, PitchTrack
from core.pipeline import analyse
from core.pitch import track
from core.synthesis import Phrase
from core.units import to_semitones

HOPS = (0.003, 0.005, 0.0058, 0.008, 0.01)


def vibrato_errors(pitch: PitchTrack) -> tuple[float, float]:
    """Against a 6 Hz, 50-cent sine from time 0: the extent's relative error, and the delay."""
    inner = (pitch.time > 0.2) & (pitch.time < pitch.end - 0.2)
    angle = 2 * np.pi * 6 * pitch.time[inner]
    basis = np.column_stack([np.sin(angle), np.cos(angle), np.ones_like(angle)])
    sine, cosine, _ = np.linalg.lstsq(basis, to_semitones(pitch.hz[inner]))[0]
    return np.hypot(sine, cosine) / 0.5 - 1, -np.arctan2(cosine, sine) / (2 * np.pi * 6)


def ornament_phrase(name: str, random: np.random.Generator) -> Phrase:
    """Two notes with one ornament, of a random size, speed and direction."""
    pitch, sign = random.uniform(50, 74), random.choice([-1, 1])
    phrase = Phrase(pitch).rest(0.2)
    if name == "slide":
        phrase.glide(pitch + sign * random.uniform(1.5, 4), random.uniform(0.1, 0.25))
    else:
        phrase.hold(random.uniform(0.4, 0.8))
    if name == "portamento":
        phrase.glide(pitch + sign * random.uniform(1, 7), random.uniform(0.08, 0.35))
    if name == "mordent":
        seconds = random.uniform(0.05, 0.1)
        phrase.glide(pitch + sign * random.uniform(1, 2.5), seconds).glide(pitch, seconds)
    if name == "glissando":
        step, seconds = sign * random.uniform(1.5, 3), random.uniform(0.06, 0.12)
        phrase.glide(pitch + step, seconds).hold(random.uniform(0.03, 0.045))
        phrase.glide(pitch + 2 * step, seconds)
    return phrase.hold(random.uniform(0.4, 0.8)).rest(0.2)


def versions(phrase: Phrase, seed: int) -> list[Layers]:
    """As pitch tracks at each hop, with 2 cents of jitter, and as our tracker hears it."""
    tracks = [phrase.track(hop, jitter=0.02, seed=seed) for hop in HOPS]
    return [Layers(pitch=pitch) for pitch in (*tracks, track(phrase.sing(seed=seed)))]


def main() -> None:
    errors = [
        vibrato_errors(track(Phrase(pitch).hold(2, rate=6, extent=0.5).sing()))
        for pitch in np.arange(45.0, 81.1, 1.5)
    ]
    extent, delay = np.abs(errors).max(axis=0)
    print(
        f"Tracked vibrato, 110 to 880 Hz: extent within {extent:.1%}, timing within "
        f"{delay * 1e3:.2f} ms"
    )

    worst, missed, cases = np.zeros(2), 0, 0
    for seed, (rate, extent) in enumerate(product((4, 5, 6, 7, 8), (0.2, 0.3, 0.5, 1, 1.5))):
        phrase = Phrase(60).rest(0.2).hold(0.5).glide(64, 0.15).hold(1.5, rate=rate, extent=extent)
        for layers in versions(phrase.rest(0.2), seed):
            found = [e.features for e in analyse(layers=layers).elements if e.type == "modulating"]
            cases, missed = cases + 1, missed + (len(found) != 1)
            for vibrato in found:
                ratios = np.array([vibrato.rate_hz / rate, vibrato.extent_semitones / extent])
                worst = np.maximum(worst, np.abs(ratios - 1))
    print(
        f"Vibratos found whole: {cases - missed} of {cases}. Rate within {worst[0]:.1%}, extent "
        f"within {worst[1]:.1%}"
    )

    random = np.random.default_rng(0)
    for name in ("glissando", "portamento", "mordent", "slide"):
        named = Counter(
            " ".join(str(ornament.type) for ornament in analyse(layers=layers).ornaments)
            for seed in range(40)
            for layers in versions(ornament_phrase(name, random), seed)
        )
        print(
            f"{name}: {named[name]} of {named.total()}",
            {k: n for k, n in named.items() if k != name},
        )


if __name__ == "__main__":
    main()
