"""Annotation files as layers. The contents decide the format, never the file's name."""

from typing import Protocol

from core.corrections import shifted
from core.errors import InputError
from core.formats import (
    audacity,
    delimited,
    elan,
    jams,
    midi,
    praat_pitch,
    sonic_visualiser,
    textgrid,
    xlsx,
)
from core.formats.compressed import expanded
from core.formats.reading import LARGEST_FILE, FormatName, Reading, ReadOptions, Source
from core.layers import LayerKind

__all__ = ["LARGEST_FILE", "ReadOptions", "Reading", "read_layer"]


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Reading: ...


FORMATS: dict[FormatName, Format] = {
    "midi": midi,
    "xlsx": xlsx,
    "sonic-visualiser": sonic_visualiser,
    "elan": elan,
    "jams": jams,
    "textgrid": textgrid,
    "praat-pitch": praat_pitch,
    "audacity": audacity,
    "table": delimited,
}
"""The first that recognises a file reads it. Any other name is that of a table's layout."""
UNREADABLE = {
    b"ooBinaryFile": "It is one of Praat's binary files. Save it from Praat as a text file.",
    b"\xd0\xcf\x11\xe0": "It is an old or a protected Excel file. Save it as plain xlsx or CSV.",
}


def read_layer(
    data: bytes, kind: LayerKind, *, name: str = "The file", options: ReadOptions | None = None
) -> Reading:
    """Read a file as a layer of some kind, or refuse it with the cause and the remedy."""
    options = options or ReadOptions()
    try:
        source = Source(checked(data), kind, options)
        found = options.format or next(k for k, one in FORMATS.items() if one.recognises(source))
        reading = FORMATS.get(found, delimited).read(source)
        content, remarks = shifted(reading.content, options.offset)
    except InputError as error:
        raise InputError(f"{name} cannot be read as {kind}. {error}") from error
    how = {"format": found, "encoding": source.encoding, **reading.how}
    notices = reading.notices + remarks + source.doubts
    return Reading(content, how, [f"{name}: {notice}" for notice in notices])


def checked(data: bytes) -> bytes:
    if len(data) > LARGEST_FILE:
        raise InputError(f"It is larger than the limit of {LARGEST_FILE >> 20} MB.")
    data = expanded(data)
    if not data or data.isspace():
        raise InputError("It is empty.")
    for signature, remedy in UNREADABLE.items():
        if data.startswith(signature):
            raise InputError(remedy)
    return data
