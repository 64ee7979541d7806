"""Tony's two CSV files, which `delimited` reads."""

import csv
import io

import numpy as np

from core.errors import InputError
from core.formats.cells import guarded
from core.formats.writing import Annotated


def write(recording: Annotated, kind: str) -> bytes:
    if kind == "pitch":
        pitch = recording.pitch
        frames = zip(pitch.time.tolist(), np.nan_to_num(pitch.hz).tolist(), strict=True)
        return "".join(f"{time:.9f},{hz!r}\n" for time, hz in frames).encode()
    if kind != "notes":
        raise InputError(f"Tony has files for pitch and for notes, but not for {kind}.")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [
            f"{note.start:.9f}",
            note.hz or 0,
            f"{note.duration:.9f}",
            *filter(None, [guarded(note.label or "")]),
        ]
        for note in recording.of_kind(kind)
    )
    return text.getvalue().encode()
