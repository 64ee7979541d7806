"""The melody tracker and the choice of tracker, on singers that neither was trained on."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soxr

from benchmarks import datasets
from benchmarks.timing import cpu_seconds
from core.audio import ANALYSIS_RATE, Audio, for_analysis
from core.contour import prepare
from core.decoding import AudioFile
from core.elements.measures import measure_modulating
from core.evaluation.layers import compare_pitch
from core.layers import Layers, PitchTrack
from core.pipeline import analyse
from core.pitch import EXTRAS, track
from core.settings import PitchSettings, Tracker
from core.units import Samples
from training.instruments import band
from training.mixtures import HELD_OUT, HELD_OUT_STUDIO

PEERS: tuple[Tracker, ...] = ("melodia", "swift-f0")


def accuracy(name: str, cases: list[tuple[Audio, PitchTrack]], tracker: Tracker = "auto") -> None:
    scores = [
        compare_pitch(truth, track(audio, PitchSettings(tracker=tracker))) for audio, truth in cases
    ]
    raw, overall = np.mean(
        [(one.raw_pitch_accuracy, one.overall_accuracy) for one in scores], axis=0
    )
    print(f"| {name} | {len(cases)} | `{tracker}` | {raw:.3f} | {overall:.3f} |")


def mixed(voice: Audio, accompaniment: Samples, decibels: float = 0.0) -> Audio:
    other = np.resize(accompaniment, len(voice.samples))
    other = other * np.float32(10 ** (decibels / 20) / other.std())
    return Audio(voice.samples / voice.samples.std() + other, ANALYSIS_RATE)


def choices(name: str, sounds: Iterable[Audio], right: str) -> None:
    chosen = [track(audio).tracker == right for audio in sounds]
    print(f"{name}: {right} for {sum(chosen)} of {len(chosen)}")


def load(paths: Iterable[Path]) -> list[Audio]:
    return [for_analysis(AudioFile(path)) for path in paths]


def extent_errors(voice: Audio, mixture: Audio) -> list[float]:
    """Over the solo's own vibratos of at least two cycles."""
    contour = prepare(track(mixture))
    found = analyse(layers=Layers(pitch=track(voice))).detections
    return [
        measure_modulating(contour.during(one), one.duration).extent_semitones
        / one.features.extent_semitones
        - 1
        for one in found
        if one.type == "vibrato" and one.features.half_cycles >= 4
    ]


def speed(clips: list[datasets.Karaoke]) -> None:
    song = np.concatenate([clip.mixture.samples for clip in clips[:8]])
    audio = Audio(soxr.resample(song, clips[0].voice.rate, 44_100), 44_100)
    ours = cpu_seconds(lambda: track(audio))
    print(f"`auto` on a mixture: {audio.duration / ours:.0f} times real time")
    if find_spec(EXTRAS["melodia"]):
        print(
            f"{cpu_seconds(lambda: track(audio, PitchSettings(tracker='melodia')), 1) / ours:.1f} "
            "times Melodia's speed"
        )


def main() -> None:
    data, random = datasets.data_folder(__doc__), np.random.default_rng(1)
    clips = [clip for clip in datasets.mir_1k(data) if clip.singer in HELD_OUT]
    backing = [for_analysis(clip.accompaniment).samples for clip in clips]
    studio = load(datasets.files(data, f"techniques/{HELD_OUT_STUDIO}*.opus"))
    others = [
        *load(datasets.files(data, "vibrato/*.flac")),
        *load([data / "vocadito/vocadito_1.wav"]),
        *studio,
    ]
    truths = [track(voice, PitchSettings(tracker="yin")) for voice in others]
    remixed = [mixed(voice, backing[random.integers(len(backing))]) for voice in others]
    installed = [name for name in PEERS if find_spec(EXTRAS[name])]
    print("| Audio | Clips | Tracker | Raw pitch | Overall |")
    trackers: list[Tracker] = ["auto", "yin", *installed]
    for tracker in trackers:
        accuracy("MIR-1K mixtures", [(clip.mixture, clip.pitch) for clip in clips], tracker)
    accuracy("Other voices, held-out accompaniments", list(zip(remixed, truths, strict=True)))
    synthesised = [mixed(voice, band(random, voice.duration)) for voice in others]
    accuracy("Other voices, synthesised bands", list(zip(synthesised, truths, strict=True)))

    choices("MIR-1K mixtures", (clip.mixture for clip in clips), "melody")
    soft = (
        mixed(for_analysis(clip.voice), own, -10) for clip, own in zip(clips, backing, strict=True)
    )
    choices("MIR-1K mixtures, accompanied 10 dB more softly", soft, "melody")
    choices("Other mixtures", remixed + synthesised, "melody")
    choices("MIR-1K voices", (clip.voice for clip in clips), "yin")
    choices("Other voices", others, "yin")
    choices("SSVD", load(datasets.files(data, "ssvd/*.opus")[1::2]), "yin")
    people = datasets.files(data, "qbsh/*")[1::2]
    choices("QBSH", load(path for person in people for path in person.glob("*.flac")), "yin")
    choices("Mandarin", load(datasets.files(data, "mandarin/*.mp3")), "yin")
    silent = [not track(clip.accompaniment).has_pitch for clip in clips]
    print(f"Accompaniment alone: no singing in {sum(silent)} of {len(silent)}")

    pairs = [*zip(others, remixed, strict=True), *((clip.voice, clip.mixture) for clip in clips)]
    errors = np.abs([error for voice, mixture in pairs for error in extent_errors(voice, mixture)])
    print(
        f"Vibrato extent: median error {np.nanmedian(errors):.1%}, mean {np.nanmean(errors):.1%}, "
        f"{np.isnan(errors).sum()} lost, and "
        f"{np.mean(errors <= 0.1):.0%} of {len(errors)} within 10%"
    )

    speed(clips)


if __name__ == "__main__":
    main()
