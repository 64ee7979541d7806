"""A folder of any size to import. The singing is real, and the labels and metadata are made up."""

from pathlib import Path

import soundfile

from core.audio import Audio
from core.formats import audacity, tony
from core.formats.writing import Annotated
from core.pipeline import analyse
from core.settings import NoteSettings, Settings

SECONDS = 10
ANNOTATORS = {"first": Settings(), "second": Settings(notes=NoteSettings(method="pitch-hmm"))}


def write_takes(folder: Path, voices: Audio, count: int) -> None:
    """Different excerpts, with syllables."""
    folder.mkdir()
    step = (len(voices.samples) - SECONDS * voices.rate) // count
    for n in range(count):
        excerpt = voices.samples[n * step + count :][: SECONDS * voices.rate]
        soundfile.write(folder / f"take{n}.wav", excerpt, voices.rate)
        rows = "".join(
            f"{i / 2},{i / 2 + 0.5},s{(n + i) % 50},{1 + (n * i + i) % 4}\n" for i in range(20)
        )
        (folder / f"take{n}_syllables.csv").write_text(f"start,end,label,tone\n{rows}")
    rows = "".join(f"take{n},singer{n % 100},{'ab'[n % 2]}\n" for n in range(count))
    (folder / "recordings.csv").write_text(f"recording,singer,role\n{rows}")


def add_annotations(folder: Path) -> None:
    """Two of our own methods stand in for two annotators."""
    for path in folder.glob("*.wav"):
        audio = Audio(*soundfile.read(path, dtype="float32"))
        for name, settings in ANNOTATORS.items():
            found = analyse(audio, settings=settings)
            layers = Annotated(
                "", 0, found.pitch, {"notes": found.notes, "elements": found.elements}
            )
            files = {"notes.csv": tony.write(layers, "notes")}
            if name == "first":
                files["f0.csv"] = tony.write(layers, "pitch")
                files["elements.txt"] = audacity.write(layers, "elements")
            for ending, data in files.items():
                path.with_name(f"{path.stem}_{name}_{ending}").write_bytes(data)
