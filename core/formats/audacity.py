"""Audacity's label tracks. Unlike other tables, they never quote a label."""

import re

from core.formats import delimited
from core.formats.cells import guarded, is_number
from core.formats.reading import Reading, Source
from core.formats.segments import label_of
from core.formats.writing import Annotated

LINE = re.compile(rb"^\d+[.,]\d{6}\t\d+[.,]\d{6}\t([^\t\r\n]*)\r?$", re.MULTILINE)


def recognises(source: Source) -> bool:
    labels = LINE.findall(source.head) if LINE.match(source.head) else []
    return source.kind != "pitch" and not all(is_number(text.decode("latin-1")) for text in labels)


def read(source: Source) -> Reading:
    lines = enumerate(re.split(r"\r\n?|\n", source.text), 1)
    rows = {number: tuple(line.split("\t", 2)) for number, line in lines if line.strip()}
    options = source.options
    columns = options.columns or ["start", "end", "label"]
    named = Source(source.data, source.kind, options.model_copy(update={"columns": columns}))
    return delimited.read_rows(list(rows.values()), list(rows), named)


def write(recording: Annotated, kind: str) -> bytes:
    return "".join(
        f"{s.start:.6f}\t{s.end:.6f}\t{guarded(' '.join(label_of(s, kind).split()))}\n"
        for s in recording.of_kind(kind)
    ).encode()
