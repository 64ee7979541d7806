"""CSV and its relatives."""

from core.formats.columns import is_header
from core.formats.headers import with_units, with_whole_names
from core.formats.pitch_table import read_pitch
from core.formats.reading import Reading, Source
from core.formats.segment_table import read_segments
from core.formats.table import Rows, make_table, separator_of, split_rows


def recognises(source: Source) -> bool:
    return True


def read(source: Source) -> Reading:
    separator = separator_of(source.text)
    return read_rows(*split_rows(source.text, separator), source, is_spaced=separator == " ")


def read_rows(rows: Rows, lines: list[int], source: Source, *, is_spaced: bool = False) -> Reading:
    table = make_table(rows, lines, is_header)
    if is_spaced and not source.options.columns:
        table = with_whole_names(table)
    table = with_units(table)
    if source.kind == "pitch":
        return read_pitch(table, source.options)
    return read_segments(table, source.kind, source.options)
