"""Excel workbooks, whose sheets are read like any other table."""

import datetime
import warnings
from dataclasses import replace
from io import BytesIO
from typing import Any

from core.errors import InputError
from core.formats import delimited
from core.formats.compressed import check_archive
from core.formats.reading import Reading, Source
from core.formats.table import MOST_COLUMNS, SAMPLE_LINES, Rows
from core.formats.tiers import choose_among

MOST_ROWS = 1 << 20
Sheet = tuple[Rows, list[int]]


def recognises(source: Source) -> bool:
    return source.data.startswith(b"PK\x03\x04")


def read(source: Source) -> Reading:
    sheets, wanted = _sheets(source.data), source.options.tier
    name = next(iter(sheets), "")
    # In the only sheet, `tier` chooses among the values of a column of that name.
    has_tiers = len(sheets) == 1 and any(
        cell.strip().lower() == "tier" for row in sheets[name][0][:SAMPLE_LINES] for cell in row
    )
    if not has_tiers or str(wanted).lower() == name.lower():
        name = _chosen(list(sheets), wanted, source.kind)
        source = replace(source, options=source.options.model_copy(update={"tier": None}))
    reading = delimited.read_rows(*sheets[name], source)
    return Reading(reading.content, {"tier": name, **reading.how}, reading.notices)


def chosen_sheet(data: bytes, wanted: str | int | None, topic: str) -> Sheet:
    sheets = _sheets(data)
    return sheets[_chosen(list(sheets), wanted, topic)]


def _chosen(names: list[str], wanted: str | int | None, topic: str) -> str:
    """The one that was asked for, or that is named after the topic, or the only one in use."""
    named = [
        one for one in names if one.strip().lower().removesuffix("s") == topic.removesuffix("s")
    ]
    return names[choose_among(names, wanted or next(iter(named), None), "sheet with cells")]


def _sheets(data: bytes) -> dict[str, Sheet]:
    import openpyxl  # It parses with defusedxml, which refuses entities.

    try:
        check_archive(data)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _cells(sheet) for sheet in book.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl lets many kinds through.
        raise InputError("It is not an xlsx workbook that can be read. Save it again.") from error
    return {name: sheet for name, sheet in sheets.items() if sheet[0]}


def _cells(sheet: Any) -> Sheet:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    rows, lines = [], []
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > MOST_ROWS or any(value is not None for value in values[MOST_COLUMNS:]):
            raise InputError(f"A sheet has more than {MOST_ROWS:,} rows or {MOST_COLUMNS} columns.")
        row = tuple(map(_text, values[:MOST_COLUMNS]))
        if "".join(row).strip():
            rows.append(row)
            lines.append(line)
    return rows, lines


def _text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
