"""Delimited text as rows of cells, however a person or a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, islice
from operator import itemgetter

import numpy as np

from core.errors import InputError
from core.formats.cells import (
    decimal_mark,
    is_missing,
    is_number,
    number_in,
)
from core.units import Floats

SEPARATORS = "\t;| ,"
"""In order of preference. A comma is last, because it may be a decimal mark."""

SAMPLE_LINES = 200
MOST_COLUMNS = 200
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])", re.IGNORECASE)
Rows = list[tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Table:
    header: list[str] | None
    columns: list[list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""

    def numbers(self, column: int) -> Floats:
        """A column's values, with NaN where a cell is empty. Clock times become seconds."""
        cells = self.columns[column]
        try:
            values: Floats = np.array(cells, dtype=np.float64)
        except ValueError:
            values = self._spelled_numbers(cells)
        if np.isinf(values).any():
            raise self.fault(int(np.isinf(values).argmax()), "has an infinite value")
        return values

    def is_numeric(self, column: int) -> bool:
        cells = [cell for cell in self.columns[column][:SAMPLE_LINES] if not is_missing(cell)]
        return sum(map(is_number, cells)) > len(cells) / 2

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"Line {self.lines[row]} {problem}.")

    def _spelled_numbers(self, cells: list[str]) -> Floats:
        marks = {decimal_mark(cell.strip()) for cell in cells} & {".", ","}
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = number_in(cell, marks)
            except ValueError:
                raise self.fault(row, f"has {cell[:40]!r} where a number belongs") from None
        return values


def separator_of(text: str, score: Callable[[list[str], str], float] | None = None) -> str:
    """`score` rates a separator on some lines. By default, the one with the most times wins."""
    sample = [
        line[:4000]
        for line in islice(filter(str.strip, io.StringIO(text[: 1 << 20], None)), SAMPLE_LINES)
    ]
    return max(SEPARATORS, key=lambda mark: (score or _numeric_rows)(sample, mark))


def split_rows(text: str, separator: str) -> tuple[Rows, list[int]]:
    """The rows of delimited text that hold anything, and their line numbers."""
    stream = io.StringIO(text, None)
    lines = (
        (line.strip().replace("\t", " ") + "\n" for line in stream) if separator == " " else stream
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        # Tuples of text cost the garbage collector nothing, unlike a million lists.
        rows = list(map(tuple, reader))
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} cannot be read as a table: {error}.") from error
    numbers = list(range(1, len(rows) + 1))
    if reader.line_num > len(rows):
        numbers = list(accumulate(1 + "".join(row).count("\n") for row in rows))
    is_filled = list(map(str.strip, map("".join, rows)))
    if not all(is_filled):
        rows, numbers = list(compress(rows, is_filled)), list(compress(numbers, is_filled))
    if rows and rows[-1][-1].endswith("\n") and text.count('"') % 2:
        previous = numbers[-2] if len(numbers) > 1 else 0
        raise InputError(f"A quotation mark after line {previous} is never closed.")
    return rows, numbers


def _numeric_rows(sample: list[str], separator: str) -> float:
    score = 0.0
    for line in sample:
        text = line.strip().replace("\t", " ") if separator == " " else line
        row = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
        # A pitch track may open with a long rest, in which only the time is a number.
        if _opens_with_time(row) and (is_number(row[1]) or is_missing(row[1])):
            score += 1
        elif sum(map(is_number, row)) >= 2:
            score += 0.5 if separator == " " else 1
    return score


def _opens_with_time(row: Sequence[str]) -> bool:
    return len(row) >= 2 and is_number(row[0])


def make_table(rows: Rows, lines: list[int], is_header: Callable[[list[str]], bool]) -> Table:
    """Find the header, if there is one, and drop titles, comments and columns that are empty."""
    header, first = None, len(rows)
    for index, row in enumerate(rows[:SAMPLE_LINES]):
        if is_header([row[0].lstrip("#% "), *row[1:]]):
            header, first = [row[0].lstrip("#% "), *row[1:]], index + 1
            break
    else:
        is_data = (_opens_with_time(row) or sum(map(is_number, row)) >= 2 for row in rows)
        first = next(
            (i for i, data in enumerate(is_data) if data and not _is_comment(rows[i])), first
        )
        if 0 < first < len(rows) and _is_mistyped_data(rows[first - 1], rows[first]):
            first -= 1
    repeated = rows[first - 1] if header else None
    rows, lines = rows[first:], lines[first:]
    starts = "\n".join(["", *map(itemgetter(0), rows)])
    if repeated in rows or "\n#" in starts or "\n\\" in starts:
        # Where labels come first, one of them may well begin with #.
        labels_lead = not any(is_number(row[0]) for row in rows[:SAMPLE_LINES])
        kept = [
            i
            for i, row in enumerate(rows)
            if row != repeated
            and (not _is_comment(row) or (labels_lead and sum(map(is_number, row)) >= 2))
        ]
        rows, lines = [rows[i] for i in kept], [lines[i] for i in kept]
    if not rows:
        raise InputError("It holds no rows of times. Give a table, or a TextGrid.")

    width = max(max(map(len, rows)), len(header or ()))
    if width > MOST_COLUMNS:
        raise InputError(f"It has {width} columns, and the limit is {MOST_COLUMNS}.")
    whole = min(map(len, rows))
    columns = [list(map(itemgetter(i), rows)) for i in range(whole)]
    columns += [[row[i] if i < len(row) else "" for row in rows] for i in range(whole, width)]
    names = [name.strip() for name in header or ()]
    names += [""] * (width - len(names))
    used = [i for i in range(width) if names[i] or any(map(str.strip, columns[i]))]
    return Table([names[i] for i in used] if header else None, [columns[i] for i in used], lines)


def _is_mistyped_data(row: Sequence[str], below: Sequence[str]) -> bool:
    """A first row with a slip in it must be reported, not dropped as a title."""
    return len(row) == len(below) and any(map(is_number, row)) and not _is_comment(row)


def _is_comment(row: Sequence[str]) -> bool:
    # Audacity puts a label's frequency range on a line that starts with a backslash.
    return row[0][:1] in ("#", "\\") and not SPREADSHEET_ERROR.fullmatch(row[0])
