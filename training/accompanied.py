"""Train the classifier with which `auto` tells solo from accompanied singing, and bundle it."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter
from sklearn.neural_network import MLPClassifier

from benchmarks import datasets
from core.audio import ANALYSIS_RATE, Audio, for_analysis
from core.decoding import AudioFile
from core.pitch.auto import window_cues
from core.pitch.melograph_yin import hear
from core.progress import unreported
from core.settings import PitchSettings
from core.units import Samples
from core.weights import pack
from training.augmentation import log_uniform
from training.mixtures import Stems, recorded
from training.random_phrases import Improviser

MODEL = Path(__file__).parents[1] / "core/models/accompanied.npz"
EXAMPLES = 24_000


def room_noise(random: np.random.Generator, count: int) -> Samples:
    """Of any colour, at times with mains hum, and at a level of one."""
    noise = lfilter([1], [1, -random.choice([0, 0.7, 0.95, 0.99])], random.normal(size=count))
    hum = np.sin(2 * np.pi * random.choice([50, 60, 100, 120]) * np.arange(count) / ANALYSIS_RATE)
    return (
        noise / noise.std() / 2 + hum * log_uniform(random, 1, 10) * (random.random() < 0.2)
    ).astype(np.float32)


def singing(
    stems: Stems, hummed: list[Samples], random: np.random.Generator, count: int
) -> Samples:
    choice = random.random()
    if choice < 0.12:
        voice = hummed[random.integers(len(hummed))][:count]
    elif choice < 0.2:
        singer = Improviser(random)
        singer.tremor *= random.random() < 0.5
        phrase = singer.phrase.hold(5) if choice < 0.14 else singer.sing(5)
        voice = phrase.sing(ANALYSIS_RATE, noise=0).samples[:count]
    else:
        voice = stems.voice(random, count)[0]
    return np.resize(voice, count)


def solo(voice: Samples, random: np.random.Generator) -> Samples:
    voice = recorded(voice, random, reverb=0.2) if random.random() < 0.7 else voice
    if random.random() < 0.4:
        knots = np.sort(random.uniform(0, len(voice), 6))
        decibels = np.interp(np.arange(len(voice)), knots, random.uniform(-30, 0, 6))
        voice = (voice * 10 ** (decibels / 20)).astype(np.float32)
    level = log_uniform(random, 1e-4, 0.5) if random.random() < 0.98 else 100
    return voice + np.float32(level * voice.std()) * room_noise(random, len(voice))


def accompanied(voice: Samples, stems: Stems, random: np.random.Generator) -> Samples:
    count = len(voice)
    if random.random() < 0.2:
        voice, _, band = stems.performance(random, count)
    else:
        band = stems.accompaniment(random, count)
    band = band * np.float32(10 ** (random.uniform(-14, 6) / 20))
    voice = voice * np.float32((random.random() < 0.8) / (voice.std() + 1e-9))
    return voice + band + np.float32(log_uniform(random, 1e-4, 0.05)) * room_noise(random, count)


def main() -> None:
    data, random = datasets.data_folder(__doc__), np.random.default_rng(0)
    stems = Stems.load(data, random)
    people = datasets.files(data, "qbsh/*")[::2]
    hummed = [
        for_analysis(AudioFile(path)).samples
        for folder in people
        for path in datasets.files(folder, "*.flac")
    ]
    rows, classes = [], []
    for number in range(EXAMPLES):
        count = int(min(random.uniform(1, 10), 4.45) * ANALYSIS_RATE)
        # Both classes have the same voices, so that no kind of voice gives the answer away.
        voice = singing(stems, hummed, random, count)
        samples = accompanied(voice, stems, random) if number % 2 else solo(voice, random)
        rows.append(
            window_cues(hear(Audio(samples, ANALYSIS_RATE), PitchSettings(), unreported))[0][0]
        )
        classes.append(number % 2)
    model = MLPClassifier((64,), alpha=0.02, max_iter=400, random_state=0).fit(rows, classes)
    (hidden, output), (hidden_bias, output_bias) = model.coefs_, model.intercepts_
    MODEL.write_bytes(
        pack(
            hidden=hidden, hidden_bias=hidden_bias, output=output[:, 0], output_bias=output_bias[0]
        )
    )


if __name__ == "__main__":
    main()
