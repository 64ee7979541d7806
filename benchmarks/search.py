"""Search by humming, its speed over ten hours, and the errors of the imitation measures."""

from collections import defaultdict
from itertools import product

import librosa
import numpy as np

from benchmarks import stimuli
from benchmarks.datasets import data_folder, files, read_pitch
from benchmarks.timing import cpu_seconds
from core.contour import prepare
from core.decoding import AudioFile
from core.imitation.envelopes import envelopes
from core.imitation.shapes import shape_of
from core.layers import PitchTrack
from core.pitch import track
from core.search import melody
from core.units import Floats

DRAWS = 5


def reciprocal_ranks(
    tunes: dict[str, list[tuple[str, Floats]]], random: np.random.Generator
) -> list[float]:
    """One rendition of each tune is the collection, and other people's are the queries."""
    kept = [own[random.integers(len(own))] for own in tunes.values()]
    ranks = []
    for index, own in enumerate(tunes.values()):
        for query in [outline for person, outline in own if person != kept[index][0]]:
            hits = melody.search(query, [outline for _, outline in kept]) if query.size else []
            order = list(dict.fromkeys(hit.source for hit in hits))
            ranks.append(1 / (order.index(index) + 1) if index in order else 0.0)
    return ranks


def imitation_errors(feature: str, shape: str, base: float) -> list[float]:
    """Relative errors of rate and extent, or of range and slope."""
    audio, size = stimuli.stimulus(feature, shape, base)
    found = shape_of(envelopes(prepare(track(audio)), audio)[feature], feature)
    if shape in stimuli.RATES:
        return [found.rate_hz / stimuli.RATES[shape] - 1, found.extent / size - 1]
    return [found.range / size - 1, found.slope_per_second / (size if shape == "RU" else -size) - 1]


def main() -> None:
    data, random = data_folder(__doc__), np.random.default_rng(0)
    tunes = defaultdict(list)
    for path in files(data, "qbsh/*/*.flac"):
        tunes[path.stem].append((path.parent.name, melody.outline(track(AudioFile(path)))))
    means = [np.mean(reciprocal_ranks(tunes, random)) for _ in range(DRAWS)]
    print(
        f"Mean reciprocal rank among {len(tunes)} tunes: {np.mean(means):.3f}, from "
        f"{min(means):.3f} to {max(means):.3f}"
    )

    tracks = [read_pitch(path) for path in files(data, "jingju/pitch/*.csv")]
    hour = np.resize(np.concatenate([one.hz for one in tracks]), int(3600 / tracks[0].hop))
    corpus = [
        melody.outline(PitchTrack(0, tracks[0].hop, hour * 2 ** (step / 12)))
        for step in range(-5, 5)
    ]
    query, joined = tunes[min(tunes)][0][1], np.hstack(corpus)[1]
    ours = cpu_seconds(lambda: melody.search(query, corpus))
    theirs = cpu_seconds(lambda: librosa.sequence.dtw(query[1], joined, subseq=True), 1)
    print(
        f"Ten hours in every key: {ours:.3f} s. librosa in one key: {theirs:.2f} s, or "
        f"{theirs / ours:.1f} times as long"
    )

    for feature, base in product(("pitch", "loudness", "centroid"), (110, 220)):
        errors = {
            shape: np.round(100 * np.array(imitation_errors(feature, shape, base)), 1).tolist()
            for shape in stimuli.SHAPES
        }
        print(f"{feature} at {base} Hz, errors in percent: {errors}")


if __name__ == "__main__":
    main()
