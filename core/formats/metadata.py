"""Tables of metadata: a row for each recording, and a column that names it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.formats import checked, xlsx
from core.formats.cells import unguarded
from core.formats.reading import ReadOptions, Source
from core.formats.table import MOST_COLUMNS, SAMPLE_LINES, Rows, separator_of, split_rows
from core.pairing.names import MARKS, key_of

EXTENSION = re.compile(r"\.(wav|flac|mp3|m4a|aiff?|ogg|opus|mp4|mov|webm|csv|txt)$", re.IGNORECASE)
KEY_NAMES = ("recording", "recordingname", "filename", "file", "name", "track", "trackid", "id")


@dataclass(frozen=True)
class MetadataTable:
    key: str
    """The column that names the recordings."""
    fields: dict[str, dict[str, str]]
    """By recording. Values stay text, so that 007 and 1.10 are not changed."""
    unmatched: list[str]
    notices: Sequence[str] = ()


def name_key(name: str) -> str:
    """What stays the same when a name is typed in another way."""
    plain = unicodedata.normalize("NFKC", EXTENSION.sub("", name.strip()))
    return key_of(re.findall(rf"(?:[^\W_]|{MARKS})+", plain))


def read_metadata(
    data: bytes, recordings: Collection[str], *, name: str, options: ReadOptions | None = None
) -> MetadataTable:
    try:
        source = Source(checked(data), "labels", options or ReadOptions())
        if xlsx.recognises(source):
            rows, lines = xlsx.chosen_sheet(source.data, source.options.tier, "metadata")
        else:
            rows, lines = split_rows(source.text, separator_of(source.text, _evenness))
        notices = [f"{name}: {doubt}" for doubt in source.doubts]
        return replace(_match(rows, lines, recordings), notices=notices)
    except InputError as error:
        raise InputError(f"{name} cannot be read as metadata. {error}") from error


def _evenness(sample: list[str], separator: str) -> float:
    """The number of lines that share the commonest width, with wider tables winning a tie."""
    widths = Counter(len(next(csv.reader([line], delimiter=separator), [])) for line in sample)
    width, lines = max(widths.items(), key=lambda item: (item[0] > 1, item[1]), default=(0, 0))
    return 0.0 if width < 2 or separator == " " else lines + width / 1000


def _match(rows: Rows, lines: list[int], recordings: Collection[str]) -> MetadataTable:
    if max(map(len, rows), default=0) > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS} columns.")
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:SAMPLE_LINES]]
    if max(filled, default=0) < 2:
        raise InputError("It needs a header, a column of recordings' names, and one of values.")
    first = next(i for i, count in enumerate(filled) if count >= max(2, 0.75 * max(filled)))
    header = [_field_name(cell) for cell in rows[first]]
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise InputError(f"Several columns are named {repeated[0]!r}.")
    body = [
        (line, [*(unguarded(cell.strip()) for cell in row), *[""] * (len(header) - len(row))])
        for line, row in zip(lines[first + 1 :], rows[first + 1 :], strict=True)
        if row != rows[first]
    ]
    names = _Names(recordings)
    hits = [len({names.find(row[i]) for _, row in body} - {None}) for i in range(len(header))]
    key = max(range(len(header)), key=lambda i: (hits[i], name_key(header[i]) in KEY_NAMES, -i))
    if not hits[key]:
        raise InputError(
            f"None of its columns names a recording, such as {min(recordings, default='')!r}."
        )
    if names.find(rows[first][key]):
        raise InputError(
            f"Line {lines[first]} names a recording, so the header is missing or incomplete."
        )
    fields: dict[str, dict[str, str]] = {}
    unmatched = []
    for line, row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"Line {line} has more cells than the header. Put quotes around a value that "
                "holds the separator."
            )
        values = {name: row[i] for i, name in enumerate(header) if name and row[i] and i != key}
        if (recording := names.find(row[key])) is None:
            unmatched.append(row[key])
        elif fields.setdefault(recording, values) != values:
            raise InputError(f"Line {line} describes {recording!r} again, with other values.")
    return MetadataTable(header[key], fields, unmatched)


def _field_name(cell: str) -> str:
    """`Singer` and `singer` must be one field, or a study would not see who sings."""
    return " ".join(cell.lower().split())


class _Names:
    def __init__(self, recordings: Collection[str]) -> None:
        self._exact = set(recordings)
        keys = Counter(map(name_key, self._exact))
        self._loose = {name_key(name): name for name in self._exact if keys[name_key(name)] == 1}

    def find(self, cell: str) -> str | None:
        if cell in self._exact:
            return cell
        base = re.split(r"[/\\]", cell)[-1]
        return (
            (self._loose.get(name_key(cell)) or self._loose.get(name_key(base))) if cell else None
        )
