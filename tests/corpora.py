"""Small collections with something planted in them."""

from dataclasses import replace

import numpy as np

from core.synthesis import Phrase
from tests.calls import analysed
from tests.files import segments_csv, tony_pitch


def vibrato(rate, seed):
    random, phrase = np.random.default_rng(seed), Phrase(60)
    for step in (3, -2, 4):
        phrase.hold(1, rate=rate + random.normal(0, 0.1), extent=random.uniform(0.4, 0.8)).glide(
            phrase.pitch + step, 0.2
        )
    return tony_pitch(phrase.hold(0.4).track(jitter=0.01, seed=seed))


def fill(client, collection, singers=5, takes=1):
    return [
        analysed(
            client,
            pitch=vibrato(rate, [singer, take, rate]),
            collection=collection,
            metadata={"Style": style, "singer": f"{style}{singer}"},
        )
        for style, rate in (("旦<b>", 5), ("sheng", 7))
        for singer in range(singers)
        for take in range(takes)
    ]


def in_the_labs_style(seed):
    """This lab calls a narrow vibrato steady."""
    random, phrase, labels = np.random.default_rng(seed), Phrase(60), []
    for number in range(12):
        is_wide = number % 2
        phrase.hold(
            random.uniform(0.8, 1.2), rate=random.uniform(5, 6), extent=0.9 if is_wide else 0.2
        )
        labels.append(replace(phrase.elements[-1], type="modulating" if is_wide else "steady"))
        labels.append(phrase.glide(phrase.pitch + (4 if is_wide else -4), 0.2).elements[-1])
    return tony_pitch(phrase.track(jitter=0.01, seed=seed)), segments_csv(labels)


def teachable(client, collection, recordings=3):
    for seed in range(recordings):
        pitch, elements = in_the_labs_style(seed)
        analysed(
            client, pitch=pitch, elements=elements, collection=collection, metadata={"seed": seed}
        )
