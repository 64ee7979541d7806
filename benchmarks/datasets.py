"""Loaders for the public data sets. docs/benchmarks.md describes the folder that holds them."""

import argparse
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from core.audio import Audio, for_analysis
from core.contour import Contour, prepare
from core.decoding import AudioFile
from core.formats import read_layer
from core.layers import PitchTrack, Segment, SegmentKind, Segments
from core.pitch import track
from core.units import to_hz


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    folder: Path = parser.parse_args().data
    return folder


def read_pitch(path: Path) -> PitchTrack:
    content = read_layer(path.read_bytes(), "pitch", name=path.name).content
    assert isinstance(content, PitchTrack)
    return content


def read_segments(path: Path, kind: SegmentKind) -> Segments:
    content = read_layer(path.read_bytes(), kind, name=path.name).content
    assert not isinstance(content, PitchTrack)
    return content


def files(folder: Path, pattern: str) -> list[Path]:
    found = sorted(folder.glob(pattern))
    if not found:
        raise SystemExit(f"There is no {pattern} in {folder}.")
    return found


def jingju(data: Path, labels: str, kind: SegmentKind) -> dict[str, tuple[Contour, Segments]]:
    """The recordings that have labels in one of the jingju folders."""
    return {
        path.stem: (
            prepare(read_pitch(data / "jingju/pitch" / path.name)),
            read_segments(path, kind),
        )
        for path in files(data, f"jingju/{labels}/*.csv")
    }


class Karaoke(NamedTuple):
    singer: str
    voice: Audio
    accompaniment: Audio
    pitch: PitchTrack

    @property
    def mixture(self) -> Audio:
        return Audio((self.voice.samples + self.accompaniment.samples) / 2, self.voice.rate)


def mir_1k(data: Path) -> Iterator[Karaoke]:
    for path in files(data, "mir-1k/*.flac"):
        samples, rate = soundfile.read(path, dtype="float32")
        midi = np.loadtxt(path.with_suffix(".pv"))
        reference = PitchTrack(0.02, 0.02, np.where(midi > 0, to_hz(midi), np.nan))
        yield Karaoke(
            path.stem.split("_")[0],
            Audio(samples[:, 1], rate),
            Audio(samples[:, 0], rate),
            reference,
        )


def singing(data: Path, seconds: float, rate: int = 44_100) -> Audio:
    """Studio clips by many singers, end to end and repeated if need be. Nothing is fitted on it."""
    clips, wanted = [], int(seconds * rate)
    for path in files(data, "techniques/*.opus"):
        samples, own_rate = soundfile.read(path, dtype="float32")
        clips.append(soxr.resample(Audio(samples, own_rate).samples, own_rate, rate))
        if sum(map(len, clips)) >= wanted:
            break
    return Audio(np.resize(np.concatenate(clips), wanted), rate)


def wav(audio: Audio, **options: str) -> bytes:
    buffer = BytesIO()
    soundfile.write(buffer, audio.samples, audio.rate, **{"format": "WAV", **options})
    return buffer.getvalue()


def repeated(audio: Audio, times: int) -> Audio:
    return Audio(np.tile(audio.samples, times), audio.rate)


def strings(data: Path, labels: str) -> dict[str, tuple[Contour, Segments]]:
    """The erhu and the violin, with their `vibratos` or their `portamentos`."""
    found = {}
    for path in files(data, "strings/*_pitch.csv"):
        name = path.stem.removesuffix("_pitch")
        spans = read_segments(path.with_name(f"{name}_{labels}.csv"), "labels")
        found[name] = (prepare(read_pitch(path)), spans)
    return found


def sung_vibratos(data: Path) -> dict[str, tuple[Contour, Segments]]:
    """Von Coler's excerpts, as our tracker hears them."""
    found: dict[str, tuple[Contour, Segments]] = {}
    for path in files(data, "vibrato/*.flac"):
        audio = AudioFile(path)
        rows = [
            line.split()
            for line in path.with_suffix(".txt").read_text().splitlines()
            if line.strip()
        ]
        marks = [(float(row[0].replace(",", ".")), row[-1]) for row in rows]
        spans = [
            Segment(start, end)
            for (start, mark), (end, _) in pairwise([*marks, (audio.duration, "")])
            if mark == "vib_on"
        ]
        found[path.stem] = (prepare(track(audio)), spans)
    return found


class Transcribed(NamedTuple):
    """A recording with one person's notes."""

    contour: Contour
    audio: Audio | None
    notes: Segments


def ssvd(data: Path) -> dict[str, Transcribed]:
    found = {}
    for path in files(data, "ssvd/*.opus"):
        audio = for_analysis(AudioFile(path))
        notes = [
            Segment(start, end) for start, end, _ in np.loadtxt(path.with_suffix(".txt")).tolist()
        ]
        found[path.stem] = Transcribed(prepare(track(audio)), audio, notes)
    return found


def vocadito(data: Path) -> dict[str, Transcribed]:
    """The one recording, by annotator."""
    audio = for_analysis(AudioFile(data / "vocadito/vocadito_1.wav"))
    contour = prepare(track(audio))
    return {
        path.stem[-2:]: Transcribed(contour, audio, read_segments(path, "notes"))
        for path in files(data, "vocadito/*_notes*.csv")
    }


def vocalnotes(data: Path) -> dict[tuple[str, str], Transcribed]:
    """By song and annotator, each on that annotator's own pitch track."""
    found = {}
    for path in files(data, "vocalnotes/*/*/*f0*.csv"):
        # There is also a `note_sv.csv`, whose times can be scaled by a wrong sample rate.
        notes = read_segments(files(path.parent, "*note.csv")[0], "notes")
        found[path.parts[-3], path.parts[-2]] = Transcribed(prepare(read_pitch(path)), None, notes)
    return found
